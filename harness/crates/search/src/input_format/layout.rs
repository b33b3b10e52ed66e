//! The layout of an input: which lines and tokens it has, and which numbers count them.

/// A column is one place in the layout, such as the first number on each edge's line. Columns and
/// repeats share one series of ids, in the order in which they come in the layout.
pub type ColumnId = usize;
/// A repeat is a part of the layout that occurs once for each item of a list.
pub type RepeatId = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum LayoutPart {
    Token(ColumnId),
    LineEnd,
    /// The tokens of a list, or the lines of several records.
    Repeat {
        id: RepeatId,
        length: RepeatLength,
        body: Vec<LayoutPart>,
    },
    /// A line whose first token says what the rest of it holds.
    Tagged {
        tag: ColumnId,
        variants: Vec<(Vec<u8>, Vec<LayoutPart>)>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RepeatLength {
    Counted(CountRule),
    Fixed(usize),
    /// It goes on until this many tokens of the line are left, such as a closing 0.
    RestOfLine {
        leaving: usize,
    },
    /// It goes on until this many lines are left.
    RestOfInput {
        leaving: usize,
    },
}

/// A length that follows from an earlier number: `scale` times that number, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CountRule {
    pub column: ColumnId,
    pub scale: i128,
    pub offset: i128,
}

impl CountRule {
    /// The lengths that inputs use, the likeliest first: n, n − 1, n + 1 and 2n.
    pub fn all_for(columns: &[ColumnId]) -> Vec<Self> {
        let rules =
            |(scale, offset)| columns.iter().map(move |&column| Self { column, scale, offset });
        [(1, 0), (1, -1), (1, 1), (2, 0)].into_iter().flat_map(rules).collect()
    }

    pub fn length(self, count: i128) -> Option<usize> {
        usize::try_from(count * self.scale + self.offset).ok()
    }

    pub fn is_plain(self) -> bool {
        (self.scale, self.offset) == (1, 0)
    }
}
