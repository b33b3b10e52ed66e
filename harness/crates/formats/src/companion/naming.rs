//! Makes a short, safe name for a problem from its title on a web page.

use std::sync::LazyLock;

use regex_lite::Regex;

const MAX_CHARS: usize = 40;

/// The letter or number that starts a title such as `A. Title`, `Problem B2 - Title` or `#17. Title`.
fn index(title: &str) -> Option<String> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let index = r"[A-Z][0-9]{0,5}|Ex|[0-9]{1,8}[A-Z]?";
        Regex::new(&format!(r"^(?:(?:Problem|Task) |# ?)?({index})(?:[.:：)]| [-–—] |$)"))
            .expect("a constant")
    });
    Some(PATTERN.captures(title.trim())?[1].to_ascii_lowercase())
}

/// The first ASCII words of `text`, in lower case, with dashes between.
fn slug(text: &str) -> Option<String> {
    let mut slug = String::new();
    let text = text.replace(['\'', '’'], "").to_ascii_lowercase();
    for word in text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()) {
        if !slug.is_empty() && slug.len() + word.len() >= MAX_CHARS {
            break;
        }
        slug.extend([if slug.is_empty() { "" } else { "-" }, word]);
    }
    slug.truncate(MAX_CHARS);
    if slug.is_empty() { None } else { Some(slug) }
}

/// The name holds only ASCII letters, digits and inner dashes.
pub fn problem_name(title: &str, url: &str) -> String {
    let last = url.trim_end_matches('/').rsplit(['/', '=']).next();
    let from_address = || last.filter(|last| !last.contains('%')).and_then(slug);
    index(title).or_else(|| slug(title)).or_else(from_address).unwrap_or("problem".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_gives_its_index_or_its_words() {
        for (title, name) in [
            ("A. Two Sums", "a"),
            ("C2 - Hard Version", "c2"),
            ("Problem B: Bridges", "b"),
            ("#17. Sum", "17"),
            ("A + B", "a-b"),
            ("Ann's Walk", "anns-walk"),
            ("../../.bashrc", "bashrc"),
            ("迷宫", "p1605"),
        ] {
            assert_eq!(problem_name(title, "https://example.org/problem/P1605/"), name);
        }
        assert_eq!(problem_name("", ""), "problem");
        assert_eq!(problem_name(&"x".repeat(999), "").len(), MAX_CHARS);
    }
}
