//! Tells of C++ that was right when its textbook was written.

use judge_base::Fault;

use super::compiler::BUILD_ADVICE;
use super::setup::LanguageSetup;
use super::sources::Sources;
use super::template::CommandTemplate;

/// What errors say of the things that newer standards removed, or took the names of. These only
/// decide whether another build is worth its time.
const SIGNS: [&str; 9] = [
    "operator>>",
    "is ambiguous",
    "ISO C++17",
    "char8_t",
    "gets",
    "random_shuffle",
    "auto_ptr",
    "concept",
    "requires",
];

impl LanguageSetup {
    /// Adds to the `error` of a build `line` that an older standard builds the program, if one does.
    pub(super) fn with_older_standard(
        &self,
        sources: &Sources,
        mut line: CommandTemplate,
        error: String,
    ) -> Result<String, Fault> {
        let is_new = |word: &String| word.starts_with("-std=") && word.contains("++2");
        let Some(at) = line.iter().position(is_new) else { return Ok(error) };
        if !SIGNS.iter().any(|sign| error.contains(sign)) {
            return Ok(error);
        }
        for year in [17, 11] {
            line[at] = format!("-std=gnu++{year}");
            if self.attempt(sources, &line, None, None)?.is_ok() {
                return Ok(format!(
                    "the program builds as C++{year}, but not under the newer standard that is used here\n\
                    {error}\n{BUILD_ADVICE} uses C++{year} if judge.toml has flags = \"{}\" under [language.{}]",
                    line[at], self.id
                ));
            }
        }
        Ok(error)
    }
}
