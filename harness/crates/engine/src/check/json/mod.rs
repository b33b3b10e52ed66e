//! Compares what a function returned with its answer, as JSON values.

mod value;

use judge_base::{Fault, text};
use judge_model::{Comparison, Layout, NearMiss, Tolerance, Verdict};

use self::value::{JsonError, JsonValue, quoted};
use super::builtin::numbers::{are_close, are_equal, canonical};
use crate::judgement::Judgement;

const SHOWN_CHARS: usize = 100;
/// A result is read up to this many values beyond what the answer could hold, which bounds the memory.
const SPARE_VALUES: usize = 100_000;

fn shown(value: impl ToString) -> String {
    text::inline(text::clip(&value.to_string(), SHOWN_CHARS))
}

/// Why `bytes` are not one JSON value, worded to follow their name.
pub fn flaw(bytes: &[u8]) -> Option<String> {
    parse(bytes, usize::MAX).err()
}

fn parse(bytes: &[u8], most: usize) -> Result<JsonValue<'_>, String> {
    let text = str::from_utf8(bytes).map_err(|_| "is not UTF-8")?;
    JsonValue::parse(text, most).map_err(|error| match error {
        JsonError::TooLarge => "is too large or too deeply nested".into(),
        JsonError::Invalid(rest) if rest.is_empty() => "is not JSON: it ends too soon".into(),
        JsonError::Invalid(rest) => format!(
            "is not JSON, at `{}`; JSON has \"text\" in double quotes, true, false and null",
            text::inline(rest)
        ),
    })
}

fn is_float(number: &str) -> bool {
    number.contains(['.', 'e', 'E'])
}

fn same_number(expected: &str, got: &str, rules: Comparison) -> bool {
    // Languages write one double with different numbers of digits.
    let is_same_double =
        || expected.parse().is_ok_and(|one: f64| one.is_finite() && got.parse() == Ok(one));
    let (a, b) = (expected.as_bytes(), got.as_bytes());
    if !is_float(expected) && !is_float(got) {
        return are_equal(a, b);
    }
    are_equal(a, b)
        || (is_float(expected) && is_float(got) && is_same_double())
        || rules.tolerance.is_some_and(|tolerance| are_close(a, b, tolerance))
}

/// The path to the first place where the values differ, and what differs there.
fn difference(
    expected: &JsonValue,
    got: &JsonValue,
    rules: Comparison,
) -> Option<(String, String)> {
    let below = |step: String, expected, got| {
        difference(expected, got, rules).map(|(path, what)| (step + &path, what))
    };
    let here = |what: String| Some((String::new(), what));
    let is_same = match (expected, got) {
        (JsonValue::List(wanted), JsonValue::List(items)) => {
            let mut pairs = wanted.iter().zip(items).enumerate();
            let first = pairs.find_map(|(at, (expected, got))| {
                difference(expected, got, rules).map(|(path, what)| (format!("[{at}]{path}"), what))
            });
            if first.is_some() || items.len() == wanted.len() {
                return first;
            }
            return here(format!(
                "has {}, expected {}",
                text::count(items.len(), "item"),
                wanted.len()
            ));
        }
        (JsonValue::Object(wanted), JsonValue::Object(fields)) => {
            if let Some(key) = fields.keys().find(|key| !wanted.contains_key(*key)) {
                return here(format!("has the extra key {}", shown(quoted(key))));
            }
            return wanted.iter().find_map(|(key, expected)| match fields.get(key) {
                Some(got) => below(format!("[{}]", shown(quoted(key))), expected, got),
                None => here(format!("lacks the key {}", shown(quoted(key)))),
            });
        }
        (JsonValue::Number(expected), JsonValue::Number(got)) => same_number(expected, got, rules),
        (JsonValue::Text(a), JsonValue::Text(b)) if rules.ignore_case => {
            quoted(a).eq_ignore_ascii_case(&quoted(b))
        }
        _ => expected == got,
    };
    if is_same { None } else { here(format!("is {}, expected {}", shown(got), shown(expected))) }
}

/// A key that equal values share, however their numbers are written, and that no others do.
fn sort_key(value: &JsonValue, rules: Comparison) -> String {
    match value {
        JsonValue::Number(text) => {
            let double =
                text.parse().ok().filter(|double: &f64| is_float(text) && double.is_finite());
            canonical(double.map_or(text.to_string(), |double| format!("{double:e}")).as_bytes())
        }
        JsonValue::List(items) => {
            format!(
                "[{}]",
                items.iter().map(|item| sort_key(item, rules) + ",").collect::<String>()
            )
        }
        JsonValue::Object(fields) => {
            let field = |(key, field): (&Vec<u16>, _)| quoted(key) + &sort_key(field, rules) + ",";
            format!("{{{}}}", fields.iter().map(field).collect::<String>())
        }
        _ if rules.ignore_case => value.to_string().to_ascii_lowercase(),
        _ => value.to_string(),
    }
}

pub fn compare(answer: &[u8], output: &[u8], rules: Comparison) -> Result<Judgement, Fault> {
    let mut expected =
        parse(answer, usize::MAX).map_err(|flaw| Fault::Problem(format!("the answer {flaw}")))?;
    let (wanted, output) = (shown(&expected), output.trim_ascii());
    let wrong = |message: String, got: &str| Judgement {
        excerpts: Some((format!("{wanted}\n"), format!("{got}\n"))),
        ..Judgement::new(Verdict::Wa, message)
    };
    if output.is_empty() {
        return Ok(wrong(format!("ended without returning, expected {wanted}"), ""));
    }
    let Ok(mut got) = parse(output, answer.len() + SPARE_VALUES) else {
        let got = shown(String::from_utf8_lossy(&output[..output.len().min(4 * SHOWN_CHARS)]));
        return Ok(wrong(format!("returned {got}, expected {wanted}"), &got));
    };
    let returned = shown(&got);
    let is_unordered = rules.layout == Layout::Unordered;
    for value in [&mut expected, &mut got] {
        if is_unordered && let JsonValue::List(items) = value {
            items.sort_by_cached_key(|item| sort_key(item, rules));
        }
    }
    let Some((path, what)) = difference(&expected, &got, rules) else {
        return Ok(Judgement::accepted());
    };
    let mut message = format!("returned {returned}, expected {wanted}");
    let is_cut = returned.ends_with('…') || wanted.ends_with('…');
    if is_cut && !is_unordered {
        message += &format!("\nthe result{} {what}", text::clip(&path, SHOWN_CHARS));
    }
    let is_within = |decimals: &u8| {
        let error = 0.1f64.powi((*decimals).into());
        let tolerance = Some(Tolerance { absolute: error, relative: error });
        difference(&expected, &got, Comparison { tolerance, ..rules }).is_none()
    };
    let mut judgement = wrong(message, &returned);
    if !is_unordered {
        judgement.near_miss = [9, 6, 4].into_iter().find(is_within).map(NearMiss::Rounding);
    }
    Ok(judgement)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(checker: &str, answer: &str, output: &str) -> bool {
        let rules = Comparison::named(checker).unwrap();
        compare(answer.as_bytes(), output.as_bytes(), rules).unwrap().verdict == Verdict::Ac
    }

    #[test]
    fn values_count_and_not_their_spelling() {
        assert!(accepts(
            "tokens",
            r#"{"a": [1, "é😀"], "b": null}"#,
            r#"{"b":null,"a":[1.0,"\u00e9\ud83d\ude00"]}"#
        ));
        assert!(accepts(
            "tokens",
            "[0.1, 1e21, 0, NaN]",
            "[0.10000000000000001, 1.0E21, -0.0, NaN]"
        ));
        for (answer, output) in [
            ("100000000000000000000001", "100000000000000000000000"),
            ("9007199254740993", "9007199254740992.0"),
            ("1", "true"),
            ("1", "\"1\""),
            ("\"a b\"", "\"a  b\""),
            ("[1]", "[1, 1]"),
            ("[1, 2]", "[2, 1]"),
            ("{}", "{\"a\": null}"),
            (r#"{"1": 2}"#, r#"{"1": 0, "1": 2}"#),
            ("0.3", "0.30000000000000004"),
            ("null", ""),
        ] {
            assert!(!accepts("tokens", answer, output), "{answer} {output}");
        }
    }

    #[test]
    fn the_checker_sets_the_tolerance_and_the_order() {
        assert!(accepts("float", "[{\"x\": 0.3}]", "[{\"x\": 0.30000000000000004}]"));
        assert!(!accepts("float", "0.3", "0.31"));
        assert!(accepts("unordered", "[[1, 2], 10, 9]", "[9, 1e1, [1, 2]]"));
        assert!(!accepts("unordered", "[[1, 2]]", "[[2, 1]]"));
        assert!(accepts("unordered", "[0.1, 0.15]", "[0.15, 0.10000000000000001]"));
        for [a, b] in
            [["[1, [2]]", "[[1, 2]]"], [r#"{"a":{"b":1},"c":2}"#, r#"{"a":{"b":1,"c":2}}"#]]
        {
            assert!(accepts("unordered", &format!("[{a}, {b}]"), &format!("[{b}, {a}]")));
        }
    }

    #[test]
    fn a_long_result_shows_where_it_differs() {
        let list = |last| format!("[{}{last}]", "0, ".repeat(99));
        let judgement = compare(list(1).as_bytes(), list(2).as_bytes(), Comparison::default());
        assert!(judgement.unwrap().message.ends_with("\nthe result[99] is 2, expected 1"));
    }
}
