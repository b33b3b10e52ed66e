//! Decides whether a precompiled header would leave a C++ build's meaning as it is.

use crate::lexer::{Syntax, TokenKind};

/// The headers worth precompiling, best first. Nearly every C++ program starts with one of them.
const WORTHWHILE: [&str; 2] = ["bits/stdc++.h", "iostream"];

/// The standard lets these headers be included in any order, so ours may go before them.
const STANDARD: &str = "algorithm array bitset cassert cctype cfloat chrono climits cmath complex \
    cstddef cstdint cstdio cstdlib cstring ctime deque fstream functional iomanip iterator limits \
    list map memory numeric queue random set sstream stack string tuple unordered_map \
    unordered_set utility vector assert.h ctype.h limits.h math.h stdint.h stdio.h stdlib.h string.h";

/// Skips white space and comments. Gives nothing at a comment whose end is in doubt.
fn skip_comments<'a>(text: &'a str, syntax: &Syntax) -> Option<&'a str> {
    for token in syntax.tokens(text) {
        if token.kind != TokenKind::Comment {
            return Some(&text[token.start..]);
        }
        // A backslash can join two lines, and so move the end.
        if token.text.trim_ascii_end().ends_with('\\') || token.text.contains("*\\") {
            return None;
        }
    }
    None
}

/// The header that `text` starts by including, and the text after it.
fn first_include<'a>(text: &'a str, syntax: &Syntax) -> Option<(&'a str, &'a str)> {
    let directive = skip_comments(text, syntax)?.strip_prefix('#')?.trim_start_matches([' ', '\t']);
    let name = directive.strip_prefix("include")?.trim_start_matches([' ', '\t']);
    name.strip_prefix(['<', '"'])?.split_once(['>', '"'])
}

/// The standard headers that a source includes before it does anything else. A macro, a pragma or
/// a header of its own ends the list, as it could change what the later ones mean.
pub fn leading_includes<'a>(mut source: &'a str, syntax: &Syntax) -> Vec<&'a str> {
    let is_standard =
        |name: &str| WORTHWHILE.contains(&name) || STANDARD.split(' ').any(|known| known == name);
    let mut names = Vec::new();
    while let Some((name, rest)) =
        first_include(source, syntax).filter(|(name, _)| is_standard(name))
    {
        names.push(name);
        source = rest;
    }
    names
}

pub fn best_header(included: &[&str]) -> Option<&'static str> {
    WORTHWHILE.into_iter().find(|header| included.contains(header))
}

/// The flags of a g++ line that bear on how headers are compiled. Gives nothing for another
/// compiler, or for a line with a word that is not understood.
pub fn compile_flags(line: &[String]) -> Option<Vec<String>> {
    let (compiler, mut words) = (line.first()?.rsplit('/').next()?, line[1..].iter());
    if !compiler.contains("g++") || compiler.contains("clang") {
        return None;
    }
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let starts = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
        match word.as_str() {
            "-x" => {
                if !["c++", "none"].contains(&words.next()?.as_str()) {
                    return None;
                }
            }
            "-o" | "-I" | "-L" | "-l" | "-isystem" => {
                words.next();
            }
            "-D" | "-U" => flags.extend([word, words.next()?].map(String::clone)),
            "{sources}" | "{main}" | "-s" => {}
            _ if starts(&["-I", "-L", "-l", "-Wl,", "-static", "-fuse-ld"]) => {}
            _ if [".a", ".so", ".o"].iter().any(|end| word.ends_with(end)) => {}
            _ if word.contains('{') || starts(&["-Wp,"]) => return None,
            _ if starts(&["-D", "-U", "-O", "-std", "-f", "-m", "-g", "-W", "-w", "-p"]) => {
                flags.push(word.clone());
            }
            _ => return None,
        }
    }
    Some(flags)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_comments_and_standard_headers_may_come_first() {
        let bits = "#include <bits/stdc++.h>\n";
        let cpp = &crate::built_in_languages()["cpp"];
        let header =
            |before: &str| best_header(&leading_includes(&format!("{before}{bits}"), cpp.syntax()));
        for before in ["", "// a\n/* b\n*/ ", "#include<iostream> // c\n", "# include \"vector\"\n"]
        {
            assert_eq!(header(before), Some("bits/stdc++.h"), "{before}");
        }
        for before in [
            "#define _GLIBCXX_DEBUG\n",
            "#pragma GCC optimize(\"O3\")\n",
            "/* a */\n#define NDEBUG\n/* b */\n",
            "#include \"mine.h\"\n",
            "#if 0\n",
            "// joined \\\n",
            "/* open\n",
            "int n;\n",
        ] {
            assert_eq!(header(before), None, "{before}");
        }
        assert_eq!(header("#include <iostream>\n#define NDEBUG\n"), Some("iostream"));
    }

    #[test]
    fn a_line_is_understood_or_left_alone() {
        let flags = |line| compile_flags(&shlex::split(line).unwrap()).map(|flags| flags.join(" "));
        let line = "g++-14 -x c++ -O2 -D A -static -I{folder} -o {exe} {sources} -lm -Wl,-z -Wall";
        assert_eq!(flags(line).unwrap(), "-O2 -D A -Wall");
        for line in ["g++ -include my.h", "g++ @flags", "g++ grader.cpp", "clang++ -O2", "gcc -O2"]
        {
            assert_eq!(flags(line), None, "{line}");
        }
    }
}
