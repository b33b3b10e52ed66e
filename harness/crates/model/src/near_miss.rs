//! Ways in which an output can be wrong that a setting would forgive.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NearMiss {
    LetterCase,
    /// The numbers agree to this many decimals.
    Rounding(u8),
    LineOrder,
    Prompts,
    Wording,
    PromptsAndWording,
}

impl NearMiss {
    /// The flags that would accept the output.
    pub fn flags(self) -> String {
        match self {
            Self::LetterCase => "--ignore-case",
            Self::Rounding(decimals) => return format!("--tolerance 1e-{decimals}"),
            Self::LineOrder => "--checker unordered",
            Self::Prompts => "--ignore-prompts",
            Self::Wording => "--checker numbers",
            Self::PromptsAndWording => "--ignore-prompts --checker numbers",
        }
        .into()
    }

    /// Prompts are told from the text alone here, so what is said of them is less sure.
    pub fn hint(self) -> String {
        let (what, how_sure) = match self {
            Self::LetterCase => ("the letter case differs", "would"),
            Self::Rounding(_) => ("the rounding differs", "would"),
            Self::LineOrder => ("the order of the lines differs", "would"),
            Self::Prompts => ("prompts seem to differ", "may"),
            Self::Wording => ("the words around the numbers differ", "would"),
            Self::PromptsAndWording => {
                ("prompts and the words around the numbers seem to differ", "may")
            }
        };
        format!("only {what}; {} {how_sure} accept it", self.flags())
    }
}
