//! Phrases that runtimes print. Those for running out of memory are in each language's row.

/// One of these is in a stack trace, which a runtime prints when a program dies.
pub const STACK_TRACE: [&str; 4] =
    ["Traceback (most recent call last)", "Exception in thread \"", "\n    at ", "\ngoroutine 1 ["];

/// Java and Python say this when a thread dies.
pub const THREAD_DIED: &str = "Exception in thread ";

/// A program asked for input after the last of it.
pub const END_OF_INPUT: [&str; 2] = ["EOFError", "NoSuchElementException"];

/// The system refused a program something.
pub const PERMISSION_DENIED: [&str; 6] = [
    "Permission denied",
    "permission denied",
    "PermissionDenied",
    "Operation not permitted",
    "EACCES",
    "AccessDenied",
];

/// The address sanitizer's complaint when the stack is full.
pub const SANITIZER_STACK_OVERFLOW: &str = "stack-overflow";

/// Valgrind saw the use of a value that was never set.
pub const UNINITIALISED: &str = "uninitialised";

/// The exceptions that beginners meet. Any other name could have been made from a program's input.
pub const COMMON_EXCEPTIONS: [&str; 23] = [
    "AssertionError",
    "AttributeError",
    "EOFError",
    "FileNotFoundError",
    "IndexError",
    "KeyError",
    "ModuleNotFoundError",
    "NameError",
    "RecursionError",
    "ReferenceError",
    "TypeError",
    "UnboundLocalError",
    "ValueError",
    "ZeroDivisionError",
    "java.lang.ArithmeticException",
    "java.lang.ArrayIndexOutOfBoundsException",
    "java.lang.NullPointerException",
    "java.lang.NumberFormatException",
    "java.lang.StackOverflowError",
    "java.util.InputMismatchException",
    "java.util.NoSuchElementException",
    "std::invalid_argument",
    "std::out_of_range",
];
