//! Java, of which just enough is read to know what to call a file and which class to start.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use judge_base::skip::is_in_hidden_folder;
use regex_lite::Regex;

use super::java_drivers;
use crate::lexer::{Syntax, TokenKind};
use crate::mutation::{ArraySizes, Directives, MutationRules, Schema, SchemaStart};
use crate::paths::{Files, extension_of, text_of};
use crate::rules::{Assertions, Linking, PortableCommands, Rules, TestRunner};

/// What any language needs whose programs start from a class.
pub const CLASS_NAMING: Rules = Rules {
    main_class: Some(|source, stem, syntax| {
        outline(source, syntax).main_class.unwrap_or_else(|| stem.to_owned())
    }),
    ..Rules::NONE
};

pub const ASSERTIONS: Assertions =
    Assertions { run: &["-ea"], for_class: Some("-ea:"), ..Assertions::ALWAYS_ON };

pub const JAVA: Rules = Rules {
    assertions: ASSERTIONS,
    family: "java",
    starter: "import java.io.*;\nimport java.util.*;\n\nclass Main {\n    public static void main(String[] args) throws IOException {\n        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));\n    }\n}\n",
    linking: Linking::Classes,
    // A class often has a main method only to test itself.
    helpers_may_have_main: true,
    package_path: Some(|source, syntax| {
        outline(source, syntax).package.unwrap_or_default().replace('.', "/").into()
    }),
    add_own_search_path: Some(|line, files, main, syntax| {
        add_class_path(line, files, main, syntax)
    }),
    stubs: Some(stubs),
    product_extension: Some("class"),
    required_name: Some(|source, syntax| Some(outline(source, syntax).public_type? + ".java")),
    declared_types: Some(|source, syntax| outline(source, syntax).types),
    function_driver: Some(java_drivers::FUNCTION),
    test_runner: Some(TestRunner::Joined(&java_drivers::JUNIT)),
    leetcode: Some(java_drivers::LEETCODE),
    prompt_driver: Some(java_drivers::PROMPTS),
    crash_guard: Some(&java_drivers::CRASH_GUARD),
    mutation: Some(&MUTATION),
    portable_commands: Some(PortableCommands {
        build: "javac -encoding UTF-8 -d . {sources}",
        run: "java -XX:+UseSerialGC -Xmx1g -Xss64m -cp {dir} {class}",
    }),
    ..CLASS_NAMING
};

const MUTATION: MutationRules = MutationRules {
    directives: Directives::None,
    statements_are_lines: false,
    empty_statement: ";",
    word_operators: &[],
    range_function: None,
    infinity_function: None,
    narrowings: &[("long", "int")],
    converts_numbers: false,
    returns_exit_code: false,
    allows_unset_variables: false,
    brackets_conditions: true,
    schema: Some(Schema {
        opening: "",
        start: SchemaStart::FirstToken,
        ending: r#"
class JudgeMutant { static final int ID = Integer.parseInt(System.getenv().getOrDefault("JUDGE_MUTANT", "0")); }
"#,
        expression: ("(JudgeMutant.ID == {id} ? ({mutated}) : (", "))"),
        statement: ("if (JudgeMutant.ID == {id}) {} else ", ""),
        separators: &["?", "->"],
        has_closure_bars: false,
        chooses_assignments: false,
        array_sizes: ArraySizes::AtRunTime,
    }),
};

#[derive(Default)]
struct Outline {
    /// The public top-level type, which the file must be named after.
    public_type: Option<String>,
    package: Option<String>,
    /// The top-level types, with their package.
    types: Vec<String>,
    /// The class that has a main method, with its package.
    main_class: Option<String>,
}

/// Adds the folder that the packages start from, Maven's `resources` beside it, and every jar.
fn add_class_path(line: &mut [String], files: &Files, main: &Path, syntax: &Syntax) {
    let Some(at) = line.iter().position(|word| word == "-cp") else { return };
    let package = outline(&text_of(files, main), syntax).package.unwrap_or_default();
    let mut root = main.parent().unwrap_or(main);
    if !package.is_empty() && root.ends_with(package.replace('.', "/")) {
        root = root.ancestors().nth(package.split('.').count()).unwrap_or(root);
    }
    let is_library = |path: &Path| extension_of(path) == "jar" && !is_in_hidden_folder(path);
    let jars = files.keys().filter(|path| is_library(path)).cloned();
    for place in [root.into(), root.with_file_name("resources")].into_iter().chain(jars) {
        if let Some(class_path) = line.get_mut(at + 1) {
            *class_path += &format!(":{{dir}}/{}", place.display());
        }
    }
}

/// Each missing class gets every method that the grader calls on anything. They fit any call whose
/// result is a number or is not used.
fn stubs(error: &str, grader: &str) -> Vec<String> {
    let found = |pattern, text: &str| {
        let pattern = Regex::new(pattern).expect("a constant");
        BTreeSet::from_iter(pattern.captures_iter(text).map(|found| found[1].to_owned()))
    };
    let classes = found(r"symbol: +(?:class|variable) (\w+)", error);
    let methods = found(r"\.\s*([A-Za-z_]\w*)\s*\(", grader);
    if classes.is_empty() {
        return Vec::new();
    }
    let with_result = |value| {
        let mut source = String::new();
        for class in &classes {
            source += &format!("class {class} {{\n{class}(Object... given) {{}}\n");
            for method in &methods {
                source += &format!("static int {method}(Object... given) {{ return {value}; }}\n");
            }
            source += "}\n";
        }
        source
    };
    ["0", "-987654271"].map(with_result).into()
}

/// The brackets, semicolons and names of a source. A name such as `a.b.C$D` or `C::class` is one item.
pub fn names_and_brackets<'a>(source: &'a str, syntax: &Syntax) -> Vec<&'a str> {
    let (mut items, mut name_end) = (Vec::<Range<usize>>::new(), None);
    for token in syntax.code(source) {
        let is_in_name = matches!(token.kind, TokenKind::Word | TokenKind::Number)
            || matches!(token.text, "." | "$" | "`" | "::");
        if is_in_name {
            match items.last_mut() {
                Some(name) if name_end == Some(token.start) => name.end = token.bytes().end,
                _ => items.push(token.bytes()),
            }
            name_end = Some(token.bytes().end);
        } else if matches!(token.text, "{" | "}" | "(" | ")" | ";") {
            items.push(token.bytes());
        }
    }
    items.into_iter().map(|bytes| &source[bytes]).collect()
}

fn outline(source: &str, syntax: &Syntax) -> Outline {
    let tokens = names_and_brackets(source, syntax);
    let mut outline = Outline::default();
    let mut package = String::new();
    // The type whose opening brace comes next, and whether it is public.
    let (mut declared, mut public) = (None, false);
    // This stack has an item for each open brace: the type that it begins, if any.
    let mut open: Vec<Option<&str>> = Vec::new();
    for at in 0..tokens.len() {
        match tokens[at..] {
            ["package", name, ..] if open.is_empty() => {
                package = format!("{name}.");
                outline.package = Some(name.to_owned());
            }
            ["public", ..] => public = open.is_empty(),
            ["class" | "interface" | "enum", name, ..] | ["record", name, "(", ..] => {
                declared = Some(name);
                if open.is_empty() {
                    outline.types.push(format!("{package}{name}"));
                }
                if public && open.is_empty() {
                    outline.public_type.get_or_insert_with(|| name.to_owned());
                }
            }
            ["{", ..] => open.push(declared.take()),
            ["}", ..] => {
                open.pop();
                public = false;
            }
            ["void", "main", "(", ..] if !open.is_empty() => {
                let class = open.iter().flatten().copied().collect::<Vec<_>>().join("$");
                if outline.main_class.is_none()
                    || class == "Main"
                    || outline.public_type.as_ref() == Some(&class)
                {
                    outline.main_class = Some(format!("{package}{class}"));
                }
            }
            _ => {}
        }
    }
    outline
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_strings_and_helpers_do_not_mislead() {
        let source = r#"package a.b; // public class Wrong {
            class Reader { char c = '{'; String s = "void main( }"; public class Inner {} }
            public final class Sum<T> { static class Pair {} public static void main(String[] x) {} }"#;
        let found = outline(source, crate::built_in_languages()["java"].syntax());
        assert_eq!(found.public_type.as_deref(), Some("Sum"));
        assert_eq!(found.main_class.as_deref(), Some("a.b.Sum"));
        assert_eq!(found.types, ["a.b.Reader", "a.b.Sum"]);
    }
}
