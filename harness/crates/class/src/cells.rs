//! What a sheet's cell says, however its author's country writes numbers and words.

use std::sync::LazyLock;

use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::names::fold;

pub fn is_digits(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// A number with a decimal point or a decimal comma, in plain or full-width digits.
pub fn number(cell: &str) -> Option<f64> {
    let plain = cell.nfkc().collect::<String>().replace(',', ".");
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Like [`number`], but its thousands may be set apart, as in `1,499.50` and `1 499,50`.
/// Only the sheet's `decimal_sign` can say what `1,499` is.
pub fn grouped_number(cell: &str, decimal_sign: char) -> Option<f64> {
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"^(?<whole>-?[1-9]\d{0,2}(?:(?<gap>[,. '’])\d{3})+)(?<rest>[,.]\d+)?$";
        Regex::new(pattern).expect("the pattern is a constant")
    });
    let cell: String = cell.nfkc().collect();
    let Some(found) = GROUPED.captures(&cell) else { return number(&cell) };
    let rest = found.name("rest").map_or("", |rest| rest.as_str());
    if rest.is_empty() && found["gap"].starts_with(decimal_sign) {
        return number(&cell);
    }
    number(&(found["whole"].replace(&found["gap"], "") + rest))
}

/// The decimal sign of the first of these cells that is a number and leaves no doubt about it.
pub fn decimal_sign<'a>(cells: impl IntoIterator<Item = &'a str>) -> Option<char> {
    cells.into_iter().find_map(|cell| {
        let sign = cell.nfkc().filter(|c| matches!(c, '.' | ',')).last()?;
        let [with_point, with_comma] = ['.', ','].map(|sign| grouped_number(cell, sign));
        (with_point.is_some() && with_point == with_comma).then_some(sign)
    })
}

/// Spreadsheets write a ticked box as TRUE in the user's language.
pub fn yes_or_no(cell: &str) -> Option<bool> {
    let yes = "yes y x true 1 ex excused late ja oui si sim wahr vrai verdadero evet да 是";
    let no = "no n false 0 nein non nao nee falsch faux falso nej hayır нет 否";
    let cell = fold(cell);
    if yes.split(' ').any(|word| word == cell) {
        Some(true)
    } else if no.split(' ').any(|word| word == cell) {
        Some(false)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_have_a_point_or_a_comma() {
        assert_eq!(["7.5", "7,5", "７．５"].map(number), [Some(7.5); 3]);
        assert_eq!(["", "-", "inf", "NaN", "1,000.5"].map(number), [None; 5]);
    }

    #[test]
    fn thousands_may_be_set_apart() {
        for cell in ["1,499.50", "1.499,50", "1\u{a0}499,5", "1'499.5", "1499,5"] {
            assert_eq!(['.', ','].map(|sign| grouped_number(cell, sign)), [Some(1499.5); 2]);
        }
        assert_eq!(['.', ','].map(|sign| grouped_number("1,499", sign)), [1499.0, 1.499].map(Some));
    }

    #[test]
    fn only_a_number_that_reads_one_way_shows_the_decimal_sign() {
        assert_eq!(decimal_sign(["", "7", "1,000", "a,b", "1,2,3"]), None);
        assert_eq!(decimal_sign(["1,000", "7.50"]), Some('.'));
        assert_eq!(decimal_sign(["1.000,00"]), Some(','));
        assert_eq!(decimal_sign(["0,125"]), Some(','));
    }
}
