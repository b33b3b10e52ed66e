//! What `judge strengthen` must know about a language in order to mutate its programs.

#[derive(Debug)]
pub struct MutationRules {
    pub directives: Directives,
    /// Whether a statement ends with its line, and not with `;`. Such a language has no types in `<>`.
    pub statements_are_lines: bool,
    /// What takes the place of a dropped statement.
    pub empty_statement: &'static str,
    /// Words that are operators, each with the one that it may be mistaken for.
    pub word_operators: &'static [(&'static str, &'static str)],
    /// The function that counts up to its last argument, whose bound may be one too low.
    pub range_function: Option<&'static str>,
    /// The function that makes an infinity from a string.
    pub infinity_function: Option<&'static str>,
    /// Each wide type, with the narrower one that it may be mistaken for.
    pub narrowings: &'static [(&'static str, &'static str)],
    /// Whether numbers convert by themselves, so that one use of a type can be narrowed alone.
    pub converts_numbers: bool,
    /// Whether `return 0;` is most likely an exit code, which is no use mutating.
    pub returns_exit_code: bool,
    /// Whether the compiler accepts a read of a variable that was never set.
    pub allows_unset_variables: bool,
    /// Whether the condition of an `if` or a loop is in brackets.
    pub brackets_conditions: bool,
    /// A language with no schema has each mutant built alone.
    pub schema: Option<Schema>,
}

/// What `#` starts, where it does not start a comment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Directives {
    None,
    /// A line for the preprocessor. Only a `#define` is mutated.
    Preprocessor,
    /// An attribute in square brackets. Nothing is mutated after the given one, which starts the tests.
    Attributes {
        tests: &'static str,
    },
}

/// How to write one program that holds many mutants, of which the variable `JUDGE_MUTANT` picks one.
#[derive(Debug)]
pub struct Schema {
    /// The text that goes at `start`. It must hold no line break, so that lines keep their numbers.
    pub opening: &'static str,
    pub start: SchemaStart,
    /// The text that goes after the source.
    pub ending: &'static str,
    /// What goes before and after an expression. `{id}` is the mutant's number, and `{mutated}` its text.
    pub expression: (&'static str, &'static str),
    /// What goes before and after a statement that the mutant `{id}` drops.
    pub statement: (&'static str, &'static str),
    /// The language's own symbols that no expression reaches across.
    pub separators: &'static [&'static str],
    /// Whether `|` also encloses a closure's parameters.
    pub has_closure_bars: bool,
    /// Whether a choice between two assignments is an expression.
    pub chooses_assignments: bool,
    pub array_sizes: ArraySizes,
}

#[derive(Clone, Copy, Debug)]
pub enum SchemaStart {
    /// Before the first token that is not part of a macro.
    FirstToken,
    /// Inside the first brace after these two tokens.
    BodyOf([&'static str; 2]),
}

/// Where the size of an array stands, if the compiler needs its value.
#[derive(Clone, Copy, Debug)]
pub enum ArraySizes {
    AtRunTime,
    /// As in `int a[9]`.
    AfterName,
    /// As in `[0; 9]`.
    AfterSemicolon,
}
