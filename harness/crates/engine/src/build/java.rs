//! Reads just enough Java to know what to call a file and which class to start.

use std::path::Path;

use regex_lite::Regex;

#[derive(Debug, Default, PartialEq)]
pub struct JavaOutline {
    /// The public top-level type, which the file must be named after.
    pub public_type: Option<String>,
    pub package: Option<String>,
    /// The class that has a main method, with its package.
    pub main_class: Option<String>,
}

const TOKEN: &str = r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[{}();]|[^\s{}();"'/<>,@=\[\]]+"#;

pub fn is_java(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java"))
}

/// The words and brackets of Java or Kotlin, without comments and literals.
pub fn tokens(source: &str) -> Vec<&str> {
    let pattern = Regex::new(TOKEN).expect("the pattern is a constant");
    let tokens = pattern.find_iter(source).map(|found| found.as_str());
    tokens.filter(|token| !token.starts_with(['/', '"', '\''])).collect()
}

/// The folder that the package names of a file in `folder` start from.
pub fn source_root<'a>(source: &str, folder: &'a Path) -> &'a Path {
    let package = outline(source).package.unwrap_or_default().replace('.', "/");
    let depth = if folder.ends_with(&package) { Path::new(&package).iter().count() } else { 0 };
    folder.ancestors().nth(depth).unwrap_or(folder)
}

pub fn outline(source: &str) -> JavaOutline {
    let tokens = tokens(source);
    let mut outline = JavaOutline::default();
    let (mut package, mut declared, mut public) = (String::new(), None, false);
    // This stack has an item for each open brace: the type that it begins, if any.
    let mut open: Vec<Option<&str>> = Vec::new();
    for at in 0..tokens.len() {
        match tokens[at..] {
            ["package", name, ..] if open.is_empty() => {
                (package, outline.package) = (format!("{name}."), Some(name.to_owned()))
            }
            ["public", ..] => public = open.is_empty(),
            ["class" | "interface" | "enum", name, ..] | ["record", name, "(", ..] => {
                declared = Some(name);
                if public && open.is_empty() {
                    outline.public_type.get_or_insert_with(|| name.to_owned());
                }
            }
            ["{", ..] => open.push(declared.take()),
            ["}", ..] => (_, public) = (open.pop(), false),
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
        let found = outline(source);
        assert_eq!(found.public_type.as_deref(), Some("Sum"));
        assert_eq!(found.main_class.as_deref(), Some("a.b.Sum"));
    }
}
