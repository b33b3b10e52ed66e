//! Cuts a text into the numbers and the words that the `numbers` checker compares.

const MINUS_SIGNS: [char; 4] = ['-', '−', '–', '－'];
/// A run of these is a word, as "3 < 5" and "3 > 5" differ in meaning.
const OPERATORS: &str = "<>=≤≥≠+-*/×÷^";

#[derive(Clone, Debug, PartialEq)]
pub enum Item<'a> {
    Number(Number),
    Word(&'a str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    /// Decimal notation with a plain minus sign, and with any commas between its thousands.
    pub text: String,
    /// Whether its commas could also divide a list, as in `100,200`.
    pub may_be_list: bool,
}

impl Number {
    pub fn plain(&self) -> String {
        self.text.replace(',', "")
    }

    /// How many zeros it starts with that add nothing to its value.
    pub fn padding(&self) -> usize {
        let digits = self.text.trim_start_matches('-');
        let zeros = digits.bytes().take_while(|&byte| byte == b'0').count();
        zeros.min(digit_count(digits).saturating_sub(1))
    }

    /// The number itself, or the members of the list that it may be.
    pub fn parts(&self) -> Vec<Self> {
        if !self.may_be_list {
            return vec![self.clone()];
        }
        self.text.split(',').map(|part| Self { text: part.into(), may_be_list: false }).collect()
    }
}

fn is_currency(c: char) -> bool {
    matches!(c, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20c0}' | '＄' | '￥')
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

fn digit_count(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// What follows a currency such as `$` or `R$ `, if the text starts with one.
fn after_currency(text: &str) -> Option<&str> {
    let country = text.bytes().take(2).take_while(u8::is_ascii_uppercase).count();
    let rest = text[country..].strip_prefix(is_currency)?;
    Some(rest.strip_prefix(' ').unwrap_or(rest))
}

/// The length of the fraction and the exponent that follow a number's whole part.
fn tail_length(text: &str) -> usize {
    let mut length = 0;
    if let Some(digits @ 1..) = text.strip_prefix('.').map(digit_count) {
        length = 1 + digits;
    }
    if let Some(power) = text[length..].strip_prefix(['e', 'E']) {
        let sign = usize::from(power.starts_with(['+', '-']));
        if let digits @ 1.. = digit_count(&power[sign..]) {
            length += 1 + sign + digits;
        }
    }
    length
}

/// The length of a number like `1,234.50` at the start of `text`, if the commas can be its own.
fn grouped_length(before: &str, text: &str) -> Option<usize> {
    let first = digit_count(text);
    let continues_list = before.strip_suffix(',').is_some_and(|rest| rest.ends_with(is_digit));
    if !(1..=3).contains(&first) || text.starts_with('0') || continues_list {
        return None;
    }
    let mut whole = first;
    while text[whole..].strip_prefix(',').map(digit_count) == Some(3) {
        whole += 4;
    }
    let length = whole + tail_length(&text[whole..]);
    let after = &text[length..];
    let list_goes_on = after.strip_prefix(',').is_some_and(|rest| rest.starts_with(is_digit));
    let is_bracketed =
        before.ends_with(['[', '(', '{', '<']) && after.starts_with([']', ')', '}', '>', ',']);
    (whole > first && !list_goes_on && !is_bracketed).then_some(length)
}

/// Whether some comma between two digits cannot be one between thousands.
pub fn has_list_of_numbers(text: &str) -> bool {
    let mut items = Items::new(text, true);
    while let Some(item) = items.next() {
        let rest = text[items.at..].strip_prefix(',');
        if matches!(item, Item::Number(_)) && rest.is_some_and(|rest| rest.starts_with(is_digit)) {
            return true;
        }
    }
    false
}

pub struct Items<'a> {
    text: &'a str,
    /// Where the last item starts and ends.
    start: usize,
    at: usize,
    /// Whether a comma may stand between thousands.
    allows_groups: bool,
}

impl<'a> Items<'a> {
    pub fn new(text: &'a str, allows_groups: bool) -> Self {
        Self { text, start: 0, at: 0, allows_groups }
    }

    /// The line that the last item is on, counted from 1.
    pub fn line(&self) -> u64 {
        1 + self.text[..self.at].trim_end().matches('\n').count() as u64
    }

    /// Gives each item with the spacing and punctuation before it.
    pub fn with_gaps(mut self) -> impl Iterator<Item = (&'a str, Item<'a>)> {
        std::iter::from_fn(move || {
            let (end_of_last, item) = (self.at, self.next()?);
            Some((&self.text[end_of_last..self.start], item))
        })
    }

    /// The number that starts at `at`, and where it ends.
    fn number_at(&self, at: usize) -> Option<(Number, usize)> {
        let (before, mut rest) = self.text.split_at(at);
        // The dash in "1-9" or "----5" is no sign, but the second one in "3--5" is.
        let may_have_sign = match before.strip_suffix(MINUS_SIGNS) {
            Some(earlier) => earlier.ends_with(is_digit),
            None => !before.ends_with(is_digit),
        };
        let mut sign = "";
        if may_have_sign && let Some(unsigned) = rest.strip_prefix(MINUS_SIGNS) {
            (sign, rest) = ("-", unsigned);
        }
        let amount = after_currency(rest);
        rest = amount.unwrap_or(rest);
        let whole = digit_count(rest);
        // In "No.5" and "...5", the point belongs to the words.
        let may_start_with_point =
            !sign.is_empty() || !before.ends_with(|c: char| c.is_alphanumeric() || c == '.');
        let is_fraction = rest.strip_prefix('.').is_some_and(|rest| rest.starts_with(is_digit));
        if whole == 0 && !(is_fraction && may_start_with_point) {
            return None;
        }
        let grouped = if self.allows_groups { grouped_length(before, rest) } else { None };
        let length = grouped.unwrap_or_else(|| whole + tail_length(&rest[whole..]));
        let number = Number {
            text: [sign, &rest[..length]].concat(),
            may_be_list: grouped.is_some() && amount.is_none(),
        };
        Some((number, self.text.len() - rest.len() + length))
    }

    /// Where the word that starts at `start` ends. That is `start` itself if none starts there.
    fn word_end(&self, start: usize) -> usize {
        let is_hour_mark =
            |word: &str| ["a.m", "p.m"].iter().any(|own| word.eq_ignore_ascii_case(own));
        if let Some((word, after)) = self.text[start..].split_at_checked(3)
            && is_hour_mark(word)
            && !after.starts_with(char::is_alphabetic)
        {
            return start + word.len();
        }
        let is_of_letters = self.text[start..].starts_with(char::is_alphabetic);
        for (offset, c) in self.text[start..].char_indices() {
            let (at, after) = (start + offset, &self.text[start + offset + c.len_utf8()..]);
            let belongs = if is_of_letters {
                c.is_alphabetic() || ("'’".contains(c) && after.starts_with(char::is_alphabetic))
            } else {
                let is_plus_sign =
                    c == '+' && after.starts_with(is_digit) && !self.text[..at].ends_with(is_digit);
                let is_operator = OPERATORS.contains(c) || (c == '!' && after.starts_with('='));
                is_operator && !is_plus_sign && self.number_at(at).is_none()
            };
            if !belongs {
                return at;
            }
        }
        self.text.len()
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Item<'a>;

    fn next(&mut self) -> Option<Item<'a>> {
        loop {
            let (start, first) = (self.at, self.text[self.at..].chars().next()?);
            self.start = start;
            if let Some((number, end)) = self.number_at(start) {
                self.at = end;
                return Some(Item::Number(number));
            }
            self.at = self.word_end(start);
            if self.at > start {
                return Some(Item::Word(&self.text[start..self.at]));
            }
            self.at += first.len_utf8();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_points_and_commas_go_with_their_numbers() {
        let show = |item| match item {
            Item::Number(number) => number.plain(),
            Item::Word(word) => word.into(),
        };
        for (text, items) in [
            ("x=-3, y=.50; No.5 (2e3) 7eggs ...12", "x = -3 y = .50 No 5 2e3 7 eggs 12"),
            ("-$5.50 $-5.50 -€ 5 -R$5 −5 is-5 +5", "-5.50 -5.50 -5 -5 -5 is -5 5"),
            ("1-9 3--5 ----5 a - 5", "1 - 9 3 - -5 ---- 5 a - 5"),
            ("1,234.50 $1,234,567 (1,234 items)", "1234.50 1234567 1234 items"),
            ("[100,200] (1,234) 1,23 1,2,345 0,123", "100 200 1 234 1 23 1 2 345 0 123"),
            ("1,234,56 1234,567", "1 234 56 1234 567"),
            ("2+3=+5 1e+2", "2 + 3 = 5 1e+2"),
            ("3!=4! isn't 'so'", "3 != 4 isn't so"),
        ] {
            let found: Vec<_> = Items::new(text, true).map(show).collect();
            assert_eq!(found.join(" "), items);
        }
    }
}
