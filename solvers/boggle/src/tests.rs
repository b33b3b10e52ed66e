use super::*;

#[path = "../../../cases/toolkit.rs"]
mod toolkit;

const SAMPLE: &str = "1\nABC\nDEF\nGHI\n4\nADG\nAFI\nA\nABCFI\n";
const WORTH: [u32; 10] = [0, 0, 0, 1, 1, 2, 3, 5, 11, 11];

fn scored(input: impl Read) -> String {
    let mut out = Vec::new();
    solve(input, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn touch(a: usize, b: usize) -> bool {
    (a / 3).abs_diff(b / 3).max((a % 3).abs_diff(b % 3)) == 1
}

fn next_dice(path: &[usize]) -> Vec<usize> {
    let follows = |die: &usize| path.last().is_none_or(|&last| touch(last, *die));
    (0..DICE)
        .filter(follows)
        .filter(|die| !path.contains(die))
        .collect()
}

fn naive(dice: &[u8], word: &[u8], path: &[usize]) -> bool {
    word.get(path.len()).is_none_or(|&letter| {
        let mut matching = next_dice(path)
            .into_iter()
            .filter(|&die| dice[die] == letter);
        matching.any(|die| naive(dice, word, &[path, &[die]].concat()))
    })
}

/// A random game and its scores. Its words follow paths, some with a letter changed.
fn random_game(rng: &mut toolkit::Rng, words: usize) -> (String, String) {
    let letters = [2, 4, 26][rng.below(3)];
    let dice: Vec<u8> = (0..DICE).map(|_| b'Z' - rng.below(letters) as u8).collect();
    let rows = String::from_utf8(dice.clone()).unwrap();
    let mut input = format!("{}\n{}\n{}\n{words}", &rows[..3], &rows[3..6], &rows[6..]);
    let mut scores = String::new();
    let spacing = [&["\n"][..], &["\r\n"], &["\n", "\n", " ", " \t\n\n"]][rng.below(3)];
    for _ in 0..words {
        let mut path = Vec::new();
        for _ in 0..rng.range(1..=12) {
            let next = next_dice(&path);
            if !next.is_empty() {
                path.push(next[rng.below(next.len())]);
            }
        }
        let mut word: Vec<u8> = path.iter().map(|&die| dice[die]).collect();
        if rng.chance(50) {
            word[rng.below(path.len())] = b'Z' - rng.below(letters) as u8;
        }
        let points = WORTH[word.len()];
        scores += &format!("{}\n", if naive(&dice, &word, &[]) { points } else { 0 });
        input += spacing[rng.below(spacing.len())];
        input += std::str::from_utf8(&word).unwrap();
    }
    (input, scores)
}

/// Hands over its bytes in pieces of random size, as a pipe may.
struct Trickle<'a>(&'a [u8], toolkit::Rng);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.1.range(1..=200) as usize);
        self.0.read(&mut buffer[..most])
    }
}

#[test]
fn solves_the_sample_in_any_spacing() {
    let windows = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"));
    for input in [
        SAMPLE,
        SAMPLE.trim_end(),
        &SAMPLE.replace('\n', " \t"),
        &windows,
    ] {
        assert_eq!(scored(input.as_bytes()), "Case #1:\n1\n0\n0\n2\n");
    }
}

#[test]
fn matches_a_search_per_word_however_the_input_arrives() {
    let mut rng = toolkit::Rng::new(1);
    for seed in 0..12 {
        let boards = rng.range(1..=5);
        let (mut input, mut expected) = (boards.to_string(), String::new());
        for number in 1..=boards {
            // The tuned program scores 512 words at a time, and some games must have more.
            let words = rng.below(712);
            let (game, scores) = random_game(&mut rng, words);
            input += &format!("\n{game}");
            expected += &format!("Case #{number}:\n{scores}");
        }
        assert_eq!(scored(input.as_bytes()), expected, "{input}");
        let trickle = Trickle(input.as_bytes(), toolkit::Rng::new(seed));
        assert_eq!(scored(trickle), expected, "{input}");
    }
}

#[test]
fn only_the_right_ninth_letter_scores() {
    let words: String = ('A'..='Z')
        .map(|last| format!("ABCFEDGH{last}\n"))
        .collect();
    let expected = format!("Case #1:\n{}11\n{}", "0\n".repeat(8), "0\n".repeat(17));
    assert_eq!(
        scored(format!("1 ABC DEF GHI 26 {words}").as_bytes()),
        expected
    );
}

#[test]
fn finds_every_path_of_a_board() {
    let mut paths = vec![Vec::new()];
    let (mut words, mut expected) = (String::new(), String::from("Case #1:\n"));
    while let Some(path) = paths.pop() {
        for die in next_dice(&path) {
            let longer = [&path[..], &[die]].concat();
            words.extend(longer.iter().map(|&die| char::from(b'A' + die as u8)));
            words.push('\n');
            expected += &format!("{}\n", WORTH[longer.len()]);
            paths.push(longer);
        }
    }
    // Several copies, to outgrow both the input and the output buffers.
    let input = format!("1 ABC DEF GHI {}\n{}", 3 * 10_305, words.repeat(3));
    expected += &expected["Case #1:\n".len()..].repeat(2);
    assert!(scored(input.as_bytes()) == expected);
}

#[test]
fn a_word_longer_than_the_board_scores_nothing() {
    let words: String = (9..109).map(|len| "A".repeat(len) + "\n").collect();
    let input = format!("1 AAA AAA AAA 100\n{words}");
    let expected = format!("Case #1:\n11\n{}", "0\n".repeat(99));
    assert_eq!(scored(input.as_bytes()), expected);
}

#[test]
fn refuses_any_other_byte_among_the_words() {
    let mut rng = toolkit::Rng::new(2);
    let header = "1 ABC DEF GHI 20\n";
    let legal = |byte: &u8| byte.is_ascii_uppercase() || byte.is_ascii_whitespace();
    for byte in (0..=u8::MAX).filter(|byte| !legal(byte)) {
        let mut input = (header.to_owned() + &"ABCFEDGHI\n".repeat(20)).into_bytes();
        let place = header.len() + rng.below(200);
        input[place] = byte;
        assert!(solve(&input[..], io::sink()).is_err(), "{byte} at {place}");
    }
}

#[test]
fn refuses_malformed_games() {
    let changes = [
        (SAMPLE, ""),
        ("1", "2"),
        ("1", "x"),
        ("DEF", "DE"),
        ("DEF", "def"),
        ("4", "3"),
        ("4", "5"),
        ("4", "-4"),
        ("4", "9999999999999999999"),
    ];
    for (old, new) in changes {
        assert!(
            solve(SAMPLE.replace(old, new).as_bytes(), io::sink()).is_err(),
            "{new:?}"
        );
    }
}
