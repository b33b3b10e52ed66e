//! Finds students by anything that a person might call them.

use std::collections::HashMap;

use judge_model::StudentInfo;

use crate::cells::is_digits;
use crate::names::fold;

/// The ways in which a key can stand for a student, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum KeyKind {
    /// An ID, a name or an address, to the letter.
    Exact,
    /// The same without letter case, accents and punctuation, and with a name's words in any rotation.
    Folded,
    /// Another ID in a roster's row, such as a login, or an address up to its `@`.
    OtherCell,
    /// A number without its leading zeros, which a spreadsheet may have dropped.
    Number,
}

impl KeyKind {
    /// The form in which such a key is compared. An empty one matches nothing.
    fn normalise(self, key: &str) -> String {
        match self {
            Self::Exact => key.into(),
            Self::Folded | Self::OtherCell => fold(key),
            Self::Number if is_digits(key) => key.trim_start_matches('0').into(),
            Self::Number => String::new(),
        }
    }
}

/// A student is known by their index among those that the index was made of.
#[derive(Default)]
pub struct StudentIndex(HashMap<(KeyKind, String), Vec<usize>>);

impl StudentIndex {
    pub fn of<'a>(students: impl Iterator<Item = &'a StudentInfo>) -> Self {
        let mut index = Self::default();
        for (at, student) in students.enumerate() {
            index.add_student(student, at);
        }
        index
    }

    pub(super) fn add_student(&mut self, student: &StudentInfo, at: usize) {
        let StudentInfo { name, full_name, id, email, .. } = student;
        for key in [name, full_name, id, email] {
            self.add_id(key, at);
            self.add(KeyKind::Folded, key, at);
        }
        // `Ann Lee`, `Lee, Ann` and `leeann` are one person.
        for name in [name, full_name] {
            let mut words: Vec<_> = name.split([' ', ',', '_']).take(10).collect();
            for _ in 0..words.len() {
                words.rotate_left(1);
                self.add(KeyKind::Folded, &words.concat(), at);
            }
        }
        self.add(KeyKind::OtherCell, email.split('@').next().unwrap_or_default(), at);
    }

    pub(super) fn add_id(&mut self, id: &str, student: usize) {
        self.add(KeyKind::Exact, id, student);
        self.add(KeyKind::Number, id, student);
    }

    /// Lets a cell of a student's row in the roster stand for them.
    pub(super) fn add_cell(&mut self, cell: &str, student: usize) {
        // A short number is more likely a mark than anyone's ID.
        let longest_mark = if cell.contains(['.', ',']) { 6 } else { 3 };
        if cell.len() > longest_mark || cell.contains(char::is_alphabetic) {
            self.add(KeyKind::OtherCell, cell, student);
        }
    }

    fn add(&mut self, kind: KeyKind, key: &str, student: usize) {
        let key = kind.normalise(key);
        if key.is_empty() {
            return;
        }
        let students = self.0.entry((kind, key)).or_default();
        if students.last() != Some(&student) {
            students.push(student);
        }
    }

    fn get(&self, kind: KeyKind, key: &str) -> Option<&[usize]> {
        self.0.get(&(kind, kind.normalise(key))).map(Vec::as_slice)
    }

    /// The students who best fit the first of `keys` that fits anyone.
    pub fn find(&self, keys: &[&str]) -> &[usize] {
        let kinds = [KeyKind::Exact, KeyKind::Folded, KeyKind::OtherCell, KeyKind::Number];
        let best_fit = |key: &&str| kinds.iter().find_map(|&kind| self.get(kind, key));
        keys.iter().find_map(best_fit).unwrap_or_default()
    }
}
