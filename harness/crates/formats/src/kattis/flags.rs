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
        tolerance.absolute = if absolute { error } else { tolerance.absolute };
        tolerance.relative = if relative { error } else { tolerance.relative };
    }
    Ok(rules)
}
