use judge_languages::built_in_languages;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn language(id: &str) -> MutatedLanguage {
    let row = &built_in_languages()[id];
    MutatedLanguage { syntax: row.syntax().clone(), rules: row.rules.mutation.unwrap() }
}

fn mutants(source: &str, id: &str) -> Vec<String> {
    let language = language(id);
    let lexemes = lex(source, &language);
    mutations(&lexemes, language.rules)
        .iter()
        .map(|one| one.apply(source, &lexemes, 0..source.len()))
        .collect()
}

#[test]
fn comments_strings_and_types_are_left_alone() {
    assert_eq!(
        mutants(
            "#include <a>\n/* a < b */ map<int, vector<int>> m; char *s = \"1 < 2\"; // 3",
            "c"
        ),
        [""; 0]
    );
    assert_eq!(
        mutants(
            "fn f<'a>(v: &'a Vec<(u8, char)>) -> char { '<' }\n#[cfg(test)] mod t { 1 }",
            "rust"
        ),
        [""; 0]
    );
    assert_eq!(mutants("def f():  # 1 < 2\n    '''a < b'''\n", "python"), [""; 0]);
}

#[test]
fn each_kind_of_slip_is_made() {
    let has = |source: &str, id, mutant: &str| {
        assert!(mutants(source, id).iter().any(|one| one == mutant), "{mutant}")
    };
    has("{ for (i=0;i<n;i++) {} }", "c", "{ for (i=0;i<=n;i++) {} }");
    has("int a[200005];", "c", "int a[100002];");
    has("long long int s; long long t;", "c", "int s; int t;");
    has("{ int best = INT_MIN; }", "c", "{ int best = 0; }");
    has("{ if (a) seen[v] = t; }", "java", "{ if (a) ; }");
    has("{ for i in a..=b {} }", "rust", "{ for i in a..b {} }");
    has("for i in range(n):\n    s += f(\n  i)\nx", "python", "for i in range(n):\n    pass\nx");
    has("for i in range(n): pass", "python", "for i in range(n - 1): pass");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_can_be_mutated(
        source in r#"(fn main|[(){}\[\];<>=+'"\\#é. \n]|1e|10|a|long|MAX|::|float|range|inf|\.\.){0,30}"#,
        id in prop::sample::select(vec!["c", "java", "rust", "python"]),
    ) {
        let language = &language(id);
        let lexemes = lex(&source, language);
        let all = mutations(&lexemes, language.rules);
        for mutation in &all {
            prop_assert_ne!(&mutation.apply(&source, &lexemes, 0..source.len()), &source);
            mutation.diff(&source, &lexemes);
        }
        let Some(schema) = &language.rules.schema else { return Ok(()) };
        let schema = SchemaSource { source: &source, lexemes: &lexemes, language, schema };
        let held: Vec<_> = all.iter().enumerate().filter_map(|(at, one)| Some((at, one, schema.site(one)?))).collect();
        prop_assert!(schema.render(&held).is_none_or(|text| text.len() > source.len()));
    }
}
