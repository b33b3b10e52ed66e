//! The arguments of the default output validator.

use anyhow::{Context, Result, bail};
use judge_model::{Comparison, Layout, Tolerance};

pub fn comparison(flags: &[String]) -> Result<Comparison> {
    let mut rules = Comparison { ignore_case: true, ..Comparison::default() };
    let mut flags = flags.iter();
    while let Some(flag) = flags.next() {
        let (absolute, relative) = match flag.as_str() {
            "case_sensitive" => {
                rules.ignore_case = false;
                continue;
            }
            "space_change_sensitive" => {
                rules.layout = Layout::Spacing;
                continue;
            }
            "float_tolerance" => (true, true),
            "float_absolute_tolerance" => (true, false),
            "float_relative_tolerance" => (false, true),
            _ => bail!("the default output validator has no flag `{flag}`"),
        };
        let error = flags.next().and_then(|word| word.parse().ok());
        let error = error
            .filter(|error: &f64| error.is_finite() && *error >= 0.0)
            .with_context(|| format!("{flag} must be followed by a number, such as 1e-6"))?;
        let tolerance = rules.tolerance.get_or_insert(Tolerance { absolute: 0.0, relative: 0.0 });
        if absolute {
            tolerance.absolute = error;
        }
        if relative {
            tolerance.relative = error;
        }
    }
    Ok(rules)
}

/// The flags of the format's default validator, if it can compare in this way.
pub fn default_flags(comparison: Comparison) -> Option<Vec<String>> {
    let mut flags = Vec::new();
    if !comparison.ignore_case {
        flags.push("case_sensitive".to_owned());
    }
    match comparison.layout {
        Layout::Tokens => {}
        Layout::Exact | Layout::Spacing => flags.push("space_change_sensitive".into()),
        _ => return None,
    }
    if let Some(error) = comparison.tolerance {
        for (kind, error) in [("absolute", error.absolute), ("relative", error.relative)] {
            flags.extend([format!("float_{kind}_tolerance"), format!("{error:e}")]);
        }
    }
    Some(flags)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::words;

    #[test]
    fn flags_set_the_case_the_spacing_and_each_tolerance() {
        for (flags, layout, ignore_case, errors) in [
            ("", Layout::Tokens, true, None),
            ("case_sensitive space_change_sensitive", Layout::Spacing, false, None),
            ("float_tolerance 1e-6", Layout::Tokens, true, Some((1e-6, 1e-6))),
            ("float_relative_tolerance 0.5", Layout::Tokens, true, Some((0.0, 0.5))),
            (
                "float_tolerance 1 float_absolute_tolerance 2",
                Layout::Tokens,
                true,
                Some((2.0, 1.0)),
            ),
        ] {
            let tolerance = errors.map(|(absolute, relative)| Tolerance { absolute, relative });
            let expected = Comparison { layout, ignore_case, tolerance };
            assert_eq!(comparison(&words(flags)).unwrap(), expected, "{flags}");
            assert_eq!(comparison(&default_flags(expected).unwrap()).unwrap(), expected, "{flags}");
        }
        for flags in ["float_tolerance", "float_tolerance -1", "float_tolerance inf", "strict"] {
            assert!(comparison(&words(flags)).is_err(), "{flags}");
        }
        assert_eq!(
            default_flags(Comparison { layout: Layout::Lines, ..Comparison::default() }),
            None
        );
    }
}
