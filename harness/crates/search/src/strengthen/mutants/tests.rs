use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::lexer::SourceSyntax::{self, *};
use super::*;

fn mutants(source: &str, syntax: SourceSyntax) -> Vec<String> {
    let lexemes = lex(source, syntax);
    mutations(&lexemes, syntax)
        .iter()
        .map(|one| one.apply(source, &lexemes, 0..source.len()))
        .collect()
}

#[test]
fn comments_strings_and_types_are_left_alone() {
    assert_eq!(
        mutants("#include <a>\n/* a < b */ map<int, vector<int>> m; char *s = \"1 < 2\"; // 3", C),
        [""; 0]
    );
    assert_eq!(
        mutants("fn f<'a>(v: &'a Vec<(u8, char)>) -> char { '<' }\n#[cfg(test)] mod t { 1 }", Rust),
        [""; 0]
    );
    assert_eq!(mutants("def f():  # 1 < 2\n    '''a < b'''\n", Python), [""; 0]);
}

#[test]
fn each_kind_of_slip_is_made() {
    let has = |source: &str, syntax, mutant: &str| {
        assert!(mutants(source, syntax).iter().any(|one| one == mutant), "{mutant}")
    };
    has("{ for (i=0;i<n;i++) {} }", C, "{ for (i=0;i<=n;i++) {} }");
    has("int a[200005];", C, "int a[100002];");
    has("long long int s; long long t;", C, "int s; int t;");
    has("{ int best = INT_MIN; }", C, "{ int best = 0; }");
    has("{ if (a) seen[v] = t; }", Java, "{ if (a) ; }");
    has("{ for i in a..=b {} }", Rust, "{ for i in a..b {} }");
    has("for i in range(n):\n    s += f(\n  i)\nx", Python, "for i in range(n):\n    pass\nx");
    has("for i in range(n): pass", Python, "for i in range(n - 1): pass");
}

#[test]
fn a_compilers_errors_name_their_lines() {
    let gcc = "a.c:3:5: warning: w\na.c:7:1: error: e\nb.h:9:1: error: e";
    assert_eq!(lines_with_errors(gcc, "a.c"), [7]);
    assert_eq!(
        lines_with_errors("warning: w\n --> a.rs:2:1\nerror[E0308]: e\n --> a.rs:12:9", "a.rs"),
        [12]
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_can_be_mutated(
        source in r#"(fn main|[(){}\[\];<>=+'"\\#é. \n]|1e|10|a|long|MAX|::|float|range|inf|\.\.){0,30}"#,
        syntax in prop::sample::select(vec![C, Java, Rust, Python]),
    ) {
        let lexemes = lex(&source, syntax);
        let (all, schema) = (mutations(&lexemes, syntax), SchemaSource { source: &source, lexemes: &lexemes, syntax });
        for mutation in &all {
            prop_assert_ne!(&mutation.apply(&source, &lexemes, 0..source.len()), &source);
            mutation.diff(&source, &lexemes);
        }
        let held: Vec<_> = all.iter().enumerate().filter_map(|(at, one)| Some((at, one, schema.site(one)?))).collect();
        prop_assert!(schema.render(&held).is_none_or(|text| text.len() > source.len()));
    }
}
