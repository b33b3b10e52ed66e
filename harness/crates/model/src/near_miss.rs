//! Ways in which an output can be wrong that may be only of form.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NearMiss {
    LetterCase,
    /// The numbers agree to this many decimals.
    Rounding(u8),
    LineEnds,
    LineOrder,
    Prompts,
    Wording,
    PromptsAndWording,
    /// It `is_forgiven` if `numbers` would accept it.
    Punctuation {
        is_forgiven: bool,
    },
    /// `numbers` would accept it, but it has words of its own, which may mean something else.
    OtherWords,
}

impl NearMiss {
    /// The flags that would accept the output. No flag is advised for the order of lines, as
    /// nothing can show that it is not the task.
    pub fn flags(self) -> Option<String> {
        Some(match self {
            Self::LetterCase => "--ignore-case".into(),
            Self::Rounding(decimals) => format!("--tolerance 1e-{decimals}"),
            Self::LineEnds => "--checker trimmed".into(),
            Self::LineOrder | Self::OtherWords | Self::Punctuation { is_forgiven: false } => {
                return None;
            }
            Self::Prompts => "--ignore-prompts".into(),
            Self::Wording | Self::Punctuation { is_forgiven: true } => "--checker numbers".into(),
            Self::PromptsAndWording => "--ignore-prompts --checker numbers".into(),
        })
    }

    /// What differs, in words that a student may read.
    pub fn description(self) -> &'static str {
        match self {
            Self::LetterCase => "only the letter case differs",
            Self::Rounding(_) => "only the rounding differs",
            Self::LineEnds => "only the spacing at the ends of lines differs",
            Self::LineOrder => "the lines are the answer's, in another order",
            Self::Prompts => "only prompts seem to differ",
            Self::Wording => "only the words around the numbers differ",
            Self::Punctuation { .. } => "only the punctuation differs",
            Self::OtherWords => "the numbers are right, but the words are not the answer's",
            Self::PromptsAndWording => {
                "only prompts and the words around the numbers seem to differ"
            }
        }
    }

    /// Prompts are told from the text alone here, so what is said of them is less sure.
    pub fn hint(self) -> String {
        let is_sure = !matches!(self, Self::Prompts | Self::PromptsAndWording);
        let (what, would) = (self.description(), if is_sure { "would" } else { "may" });
        match self.flags() {
            Some(flags) => format!("{what}; {flags} {would} accept it"),
            None => what.into(),
        }
    }
}
