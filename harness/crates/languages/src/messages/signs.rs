//! Phrases that runtimes print. They word a message or a hint, and decide no verdict.

/// One of these is in a stack trace, which a runtime prints when a program dies.
pub const STACK_TRACE: [&str; 4] =
    ["Traceback (most recent call last)", "Exception in thread \"", "\n    at ", "\ngoroutine 1 ["];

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

/// The exceptions that beginners meet, and that feedback may name for a hidden case. Any other name
/// could have been made from the case's input.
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
