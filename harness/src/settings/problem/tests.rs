use super::*;

/// Applies each table in turn. One that starts with `*` is a `[defaults]`.
fn applied(tables: &[&str]) -> Result<Problem> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("check.py"), "")?;
    let mut problem = Problem::new("p".into(), folder.path().to_owned());
    for table in tables {
        let settings: ProblemSettings = toml::from_str(table.trim_start_matches('*'))?;
        let origin = SettingsOrigin { folder: folder.path(), is_default: table.starts_with('*') };
        settings.apply(origin, &mut problem)?;
    }
    Ok(problem)
}

#[test]
fn a_later_table_changes_only_what_it_sets() {
    let first = "*time = '3s'\nmemory = '64MiB'\nsanitize = true\nignore_prompts = true";
    let rules = applied(&[first, "time = '4s'\nsanitize = false"]).unwrap().rules;
    assert_eq!((rules.limits.time, rules.limits.memory), (Time::secs(4), Size::mib(64)));
    assert!(rules.ignore_prompts && !rules.sanitize);
}

#[test]
fn a_checker_program_stays_under_defaults_and_when_case_is_not_ignored() {
    for later in ["*checker = 'exact'", "*tolerance = 1e-6", "ignore_case = false"] {
        let checker = applied(&["checker = 'check.py'", later]).unwrap().rules.checker;
        assert!(matches!(checker, Checker::Programs(_)), "{later}");
    }
}

#[test]
fn settings_that_do_not_fit_are_refused() {
    for (table, reason) in [
        ("checker = 'check.py'\nignore_case = true", "for the built-in checkers"),
        ("checker = 'exact'\ntolerance = 1e-6", "take no tolerance"),
        ("checker = 'tokns'", "`tokens`"),
        ("function = 'a b'", "not a function's name"),
        ("solver = 'gone.py'", "does not exist"),
        ("points = -1", "from 0 to 1e9"),
        ("*aliases = ['a']", "belongs to one problem"),
    ] {
        let error = applied(&[table]).unwrap_err().to_string();
        assert!(error.contains(reason), "{table}: {error}");
    }
}

#[test]
fn a_package_takes_the_default_limits_but_not_the_default_checker() {
    let defaults: ProblemSettings = toml::from_str("time = '3s'\nchecker = 'exact'").unwrap();
    let kept = defaults.for_package(&Problem::new("p".into(), "/p".into()));
    assert_eq!((kept.time, kept.checker), (Some(Time::secs(3)), None));
}
