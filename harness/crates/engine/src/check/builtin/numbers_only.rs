//! The `numbers` checker: the numbers of the output, in order, and the words that the problem's
//! answers differ in.

use judge_base::text;
use judge_model::{Tolerance, Verdict};

use super::difference::Difference;
use super::items::{Item, Items, Number};
use super::labels::mislabelling;
use super::negation::denial;
use super::numbers::{are_close, are_equal};
use super::units::other_quantity;
use super::wording::Wording;

/// The items of one text that are to be compared.
struct Side<'a> {
    items: Items<'a>,
    is_wanted: &'a dyn Fn(&Item) -> bool,
    /// The members of a list that are yet to be given, the next at the end.
    members: Vec<Number>,
}

impl<'a> Side<'a> {
    fn next(&mut self) -> Option<Item<'a>> {
        self.members.pop().map(Item::Number).or_else(|| self.items.find(self.is_wanted))
    }
}

fn number_count(text: &str, wording: &Wording, most: usize) -> usize {
    wording.items(text).filter(is_number).take(most).count()
}

fn is_number(item: &Item) -> bool {
    matches!(item, Item::Number(_))
}

pub fn has_number(text: &str, wording: &Wording) -> bool {
    number_count(text, wording, 1) > 0
}

fn shown(item: Option<Item>) -> String {
    let text = match &item {
        Some(Item::Number(number)) => &number.text,
        Some(Item::Word(word)) => *word,
        None => "nothing more",
    };
    text::clip(&text::inline(text), 40)
}

/// The excerpts are left for the caller to fill.
fn wrong(message: String, line: Option<u64>) -> Difference {
    let (expected, output) = Default::default();
    Difference { verdict: Verdict::Wa, message, expected, output, line }
}

fn first_difference(
    texts: [&str; 2],
    is_wanted: &dyn Fn(&Item) -> bool,
    wording: &Wording,
    tolerance: Option<Tolerance>,
) -> Option<Difference> {
    let [mut answer, mut output] =
        texts.map(|text| Side { items: wording.items(text), is_wanted, members: Vec::new() });
    let agree = |a: &Number, b: &Number| {
        if wording.has_padding && a.padding() != b.padding() {
            return false;
        }
        let (a, b) = (a.plain().into_bytes(), b.plain().into_bytes());
        are_equal(&a, &b) || tolerance.is_some_and(|error| are_close(&a, &b, error))
    };
    let mut count = 1;
    loop {
        let (expected, got) = (answer.next(), output.next());
        match (&expected, &got) {
            (None, None) => return None,
            (Some(Item::Word(a)), Some(Item::Word(b))) if wording.key(a) == wording.key(b) => {
                continue;
            }
            (Some(Item::Number(a)), Some(Item::Number(b))) if agree(a, b) => {
                count += 1;
                continue;
            }
            // `100,200` is not the other side's number, but it may be a list that starts with it.
            (Some(Item::Number(a)), Some(Item::Number(b))) => {
                let (a, b) = (a.parts(), b.parts());
                if a.len() != b.len() && agree(&a[0], &b[0]) {
                    answer.members.extend(a.into_iter().rev());
                    output.members.extend(b.into_iter().rev());
                    continue;
                }
            }
            _ => {}
        }
        let place = if [&expected, &got].into_iter().flatten().all(is_number) {
            format!("number {count}")
        } else {
            "the words differ in meaning".into()
        };
        let message = format!("{place}: expected {}, got {}", shown(expected), shown(got));
        return Some(wrong(message, Some(answer.items.line())));
    }
}

/// Reads `3x-4` as `3x - 4`, if the problem's answers differ in that sign.
fn with_operators_apart(output: &str, wording: &Wording) -> String {
    let mut apart = String::new();
    for piece in output.split_inclusive(['+', '-']) {
        apart += piece;
        let Some(before) = piece.strip_suffix(['+', '-']) else { continue };
        let is_exponent = before
            .strip_suffix(['e', 'E'])
            .is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
        let follows_term = before.ends_with(|c: char| c.is_alphabetic() || c == ')');
        if follows_term && !is_exponent && wording.counts(&piece[before.len()..]) {
            apart.push(' ');
        }
    }
    apart
}

pub fn compare_numbers(
    answer: &str,
    output: &str,
    wording: &Wording,
    tolerance: Option<Tolerance>,
) -> Option<Difference> {
    let found = compare_as_written(answer, output, wording, tolerance)?;
    let apart = with_operators_apart(output, wording);
    if apart != output && compare_as_written(answer, &apart, wording, tolerance).is_none() {
        return None;
    }
    Some(found)
}

/// Whether letters that count touch a number, so that their order counts too: `1F` is not `F1`.
fn is_code(answer: &str, wording: &Wording) -> bool {
    let counts = |word: &str| word.starts_with(char::is_alphabetic) && wording.counts(word);
    let items = Vec::from_iter(wording.items(answer).with_gaps());
    items.windows(2).any(|pair| match pair {
        [(_, Item::Number(_)), ("", Item::Word(word))]
        | [(_, Item::Word(word)), ("", Item::Number(_))] => counts(word),
        _ => false,
    })
}

fn compare_as_written(
    answer: &str,
    output: &str,
    wording: &Wording,
    tolerance: Option<Tolerance>,
) -> Option<Difference> {
    let compare = |is_wanted: &dyn Fn(&Item) -> bool| {
        first_difference([answer, output], is_wanted, wording, tolerance)
    };
    let is_counted_word = |item: &Item| matches!(item, Item::Word(word) if wording.counts(word));
    // Words that can be about only one number may stand on either side of it.
    let found = if number_count(answer, wording, 2) == 1 && !is_code(answer, wording) {
        compare(&is_number).or_else(|| compare(&is_counted_word))
    } else {
        compare(&|item| is_number(item) || is_counted_word(item))
    };
    if found.is_some() {
        return found;
    }
    let why = (wording.stray_phrase(answer, output))
        .map(|phrase| format!("the output also says {phrase}"))
        .or_else(|| denial(answer, output, wording))
        .or_else(|| mislabelling(answer, output, wording))
        .or_else(|| other_quantity(answer, output, wording))?;
    Some(wrong(
        format!("the words differ in meaning: {}", text::clip(&text::inline(why), 70)),
        None,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first of the `answers` is the case's, and the others are those of the other cases.
    fn accepts(answers: &str, output: &str) -> bool {
        let texts = answers.split('|').map(|answer| Ok::<_, ()>(answer.to_owned()));
        let wording = Wording::of(texts, false).unwrap();
        compare_numbers(answers.split('|').next().unwrap(), output, &wording, None).is_none()
    }

    #[test]
    fn another_form_passes() {
        for (answers, output) in [
            ("10", "The sum is 10.00."),
            ("Sum: 10|Sum: 3", "Total = 10"),
            ("0 7", "-0.00 007"),
            ("12.5", "<12.5>"),
            ("12.5", "Number> 12.5"),
            ("Below 5", "< 5"),
            ("3 5", "3 < 5"),
            ("3:05 PM|9:30 AM", "3:05 p.m."),
            ("2000 is a leap year|1900 is not a leap year", "Year 2000 is leap"),
            ("1900 is not a leap year|2000 is a leap year", "1900: not leap"),
            ("-$1,234.50", "-1234.5"),
            ("1234.5", "1,234.50"),
            ("100 200", "[100,200]"),
            ("100 200 300", "100,200,300"),
            ("100,200|1,2", "100 200"),
            ("9 is not prime|7 is prime", "Not prime: 9"),
            ("9 is not prime|7 is prime", "9 isn't a prime."),
            ("85 A|70 C", "a score of 85 earns an A"),
            ("2 + 3 = 5|2 - 3 = -1", "2+3=5"),
            ("2 - 3 = -1|2 + 3 = 5", "2-3=-1"),
            ("2+3=5|2-3=-1", "2 + 3 = 5"),
            ("x = 3 + 4i|x = 3 - 4i", "3+4i"),
            ("3x - 4|3x + 4", "3x-4"),
            ("(1) + 4|(1) - 4", "(1)+4"),
            ("3 apples|1 apple", "3"),
            ("1 apple|3 apples", "1 apple(s)"),
            ("There is 1 penny|There are 2 pennies", "1"),
            ("2 children|1 child|2 boxes|1 box", "2 child(ren)"),
            ("4 is even|5 is odd", "Enter a non-zero value: the no is even, 4"),
            ("5", "No. 5"),
            ("5", "No of items: 5"),
            ("Total 5", "Total no: 5"),
            ("The largest is 5", "The largest no is 5"),
            ("5", "5 numbers are not even"),
            ("3 2", "Passed: 3, not passed: 2"),
            ("3 2", "true: 3 false: 2"),
            ("7 is prime|9 is not prime", "7 has no divisors, so it is prime"),
            ("9 is not prime|7 is prime", "No, 9 is not prime"),
            ("Sum: 10", "Total 10. No more input."),
            ("9 is not prime|8 is not prime", "9"),
            ("3 - 2 = 1", "3 minus 2 is 1"),
            ("min 1 max 9", "1 is the min, 9 is the max"),
            ("min 1 max 9", "1 min 9 max"),
            ("min 1 max 9", "The min and max are 1 and 9"),
            ("min 1 max 9", "Max-min finder\nMinimum: 1\nMaximum: 9\nBye"),
            ("min 1 max 9", "smallest 1 largest 9"),
            ("min 5 max 5", "max 5 min 5"),
            ("The sum of 3 and 4 is 7", "3 plus 4 gives a sum of 7"),
            ("Rectangle area 12 perimeter 14", "Area 12, rectangle perimeter 14"),
            ("Rectangle area 12 perimeter 14", "Area and perimeter of the rectangle: 12 14"),
            ("Sorted list: 1 2", "The list, sorted: 1 2"),
            ("2 hours 5 minutes", "Hours: 2, minutes: 5"),
            ("2 hours 5 minutes", "hours 2 minutes 5"),
            ("Width 3 cm height 4 cm", "width=3 height=4"),
            ("1 - 5", "1 -> 5"),
            ("2 hours 5 minutes", "2h 5m"),
            ("5 hours 5 minutes", "5m 5h"),
            ("1 hours 2 minutes 3 hours 4 minutes", "h 1 m 2 h 3 m 4"),
            ("100 C = 212 F", "100 degrees Celsius is 212 degrees Fahrenheit"),
            ("7 is prime|9 is not prime", "7 is prime? y"),
            ("7 is prime|9 is not prime", "7 is prime\nAgain? n"),
            ("Force 5", "Force: 5 N"),
            ("5! = 120", "5 != 120"),
            ("0011|1010", "In binary: 0011."),
            ("09:05", "It is 09:05"),
            ("0.5|0", ".50"),
            ("5", "5cm"),
            ("3+4i|1+2i", "(3+4j)"),
            ("5i", "5*i"),
            ("5 212", "5m 212F"),
            ("3 4 12", "3x4 = 12"),
            ("Area 5 cm²", "5cm²"),
            ("5 metres", "5m"),
            ("212", "212°F"),
            ("Fahrenheit: 212", "212F"),
            ("5 million", "5 Million"),
            ("5 25", "5 squared is 25"),
            ("2 * 3|2 / 3", "2 × 3"),
            ("2^3 = 8", "2 ** 3 = 8"),
            ("3 <= 5", "3 ≤ 5"),
            ("5 is greater than 3", "5 > 3"),
            ("5 is greater than 3", "5 is larger than 3"),
            ("5 >= 3", "5 is greater than or equal to 3"),
            ("Max 5 kg Min 2 kg", "max 5 min 2"),
        ] {
            assert!(accepts(answers, output), "{answers}: {output}");
        }
    }

    #[test]
    fn another_meaning_fails() {
        for output in ["9 10 11", "10 10", "-10", "is-10", "−10", "-£10", "10.5", "1 0", "", "ten"]
        {
            assert!(!accepts("10", output), "{output}");
        }
        for (answers, output) in [
            ("100000000000000000000001", "100000000000000000000000"),
            ("100200", "[100,200]"),
            ("12.5", "<12.5"),
            ("12.5", "x ≥ 12.5"),
            ("Mean: 12.5", "The mean is less than 12.5"),
            ("3:05 PM|9:30 AM", "3:05 a.m."),
            ("2000 is a leap year|1900 is not a leap year", "2000 is a common year"),
            ("7 is a prime|9 is not a prime", "7 is a composite"),
            ("[100,200]", "100200"),
            ("100,200|1,2", "100200"),
            ("1 234", "$1,234"),
            ("9 is not prime|7 is prime", "9 is prime"),
            ("7 is prime|9 is not prime", "7 is NOT prime"),
            ("7 is prime|9 is not prime", "7 is composite"),
            ("7 is prime|9 is not prime", "7"),
            ("7 prime 9 not prime|4 not prime 5 prime", "7 not prime 9 prime"),
            ("3|Not found", "3 not found"),
            ("x = 3 - 4i|x = 3 + 4i", "3+4i"),
            ("3x + 4|3x - 4", "3x-4"),
            ("3 apples|1 apple|3 pears", "3 pears"),
            ("2 cats|2 cat", "2 cat"),
            ("4 is even|5 is odd", "4 is not even"),
            ("4 is even|5 is odd", "4 isn't an even number"),
            ("7 is prime|9 is composite", "7 is non-prime"),
            ("7 is prime|9 is composite", "7 is no prime"),
            ("7 is prime|5 is prime", "7 is not a prime"),
            ("9 is not prime|8 is not prime", "9 is prime"),
            ("10", "The sum is not 10"),
            ("10", "minus 10"),
            ("10", "Is it 10? No"),
            ("7 is prime|9 is not prime", "7 isnt prime"),
            ("7 is prime|9 is composite", "7 is prime: not true"),
            ("7 is prime|9 is not prime", "7 prime? No"),
            ("7 is prime|9 is not prime", "Is 7 prime?\nNo."),
            ("7 is prime|9 is not prime", "Prime? No. 7"),
            ("7 is prime|9 is not prime", "7 prime: False"),
            ("7 is prime|9 is composite", "7 is not really prime"),
            ("7 is prime|9 is composite", "No, 7 prime"),
            ("9 is not prime|7 is prime", "9 is not prime: false"),
            ("9 is not a prime|8 is not a prime", "9 prime"),
            ("7 ist prim|5 ist prim", "7 ist nicht prim"),
            ("3 valid|4 valid", "3 invalid"),
            ("3 unsorted|4 unsorted", "3 sorted"),
            ("min 1 max 9", "max 1 min 9"),
            ("min 1 max 9", "The maximum is 1 and the minimum is 9."),
            ("Minimum: 1\nMaximum: 9", "1 is the max\n9 is the min"),
            ("min 1 max 9", "max 1, smallest 9"),
            ("min 1 max 9", "max and min: 1 9"),
            ("min 1 max 9 done", "max 1 min 9 done"),
            ("min 1 max 9 mean 5", "max 1 mean 9 min 5"),
            ("a = 1, b = 2", "b = 1, a = 2"),
            ("x 1 y 2 x 3 y 4", "y 1 x 2 y 3 x 4"),
            ("I have 3 apples and 2 pears", "3 pears, 2 apples"),
            ("2 hours 5 minutes", "minutes 2 hours 5"),
            ("2 hours 5 minutes", "2m 5h"),
            ("2 km 5 m", "2 metres and 5 kilometres"),
            ("100 C = 212 F", "100 degrees Fahrenheit is 212°C"),
            ("7 is prime|9 is not prime", "7 is prime? n"),
            ("7 is prime|9 is not prime", "7 prime: N\nBye"),
            ("x = 5", "x != 5"),
            ("0011", "11"),
            ("1010|0011", "01010"),
            ("0|00", "00"),
            ("3,05", "3,5"),
            ("5", "5i"),
            ("5i|2i", "5"),
            ("5 is the root", "5i is the root"),
            ("The root is 5", "The root is 5j"),
            ("3 + 4i", "3i + 4"),
            ("5", "5pi"),
            ("5", "5 π"),
            ("5", "5 million"),
            ("5", "5²"),
            ("5", "5½"),
            ("5", "√5"),
            ("5", "±5"),
            ("1F|2A", "F1"),
            ("5 m", "5 km"),
            ("5 hours", "5 minutes"),
            ("100 C", "100 degrees Fahrenheit"),
            ("3 < 5|2 < 7", "3 > 5"),
            ("3/4", "3^4"),
            ("2 × 2 = 4", "2 + 2 = 4"),
            ("6 ÷ 1 = 6", "6 × 1 = 6"),
            ("5 is greater than 3|9 is greater than 1", "5 is less than 3"),
            ("5 is greater than 3", "5 < 3"),
            ("3 < 5", "3 is bigger than 5"),
            ("2 + 2 = 4|1 + 2 = 3", "2 * 2 = 4"),
        ] {
            assert!(!accepts(answers, output), "{answers}: {output}");
        }
    }
}
