//! Tries whether a grader builds with no submission. The compiler's words on a joint build cannot
//! say whose an error is, as a submission can put any text in them.

use judge_base::Fault;

use crate::build::BuildProfile;
use crate::build::setup::LanguageSetup;
use crate::build::sources::{JoinedGrader, Sources};
use crate::build::staged::StagedFiles;

/// The grader's own part of the `joined` sources.
pub fn grader_alone(joined: &Sources, grader: &JoinedGrader) -> Sources {
    let mut files = StagedFiles::default();
    for (path, bytes) in &joined.files.contents {
        if grader.files.contains(path) {
            files.contents.insert(path.clone(), bytes.clone());
        }
    }
    let mut units = joined.units.clone();
    units.retain(|unit| grader.files.contains(unit));
    Sources::new(&joined.language, files, units, joined.main.clone())
}

/// The error that the grader has whatever the submission, where its language can show one.
pub fn own_error(
    setup: &LanguageSetup,
    joined: &Sources,
    mut alone: Sources,
) -> Result<Option<String>, Fault> {
    let mut lines = setup.build_lines(BuildProfile::Release).into_iter();
    let Some(mut line) = lines.find(|line| !setup.is_known_broken(line)) else { return Ok(None) };
    joined.adjust_build_line(&mut line, &setup.row);
    // The build of a script only checks its syntax, for which it needs no other file.
    if setup.row.run.as_ref().is_some_and(|line| line.contains("{main}")) {
        return Ok(setup.attempt(&alone, &line, None, None)?.err());
    }
    let Some([preprocess, compile]) = setup.row.rules.early_stages else { return Ok(None) };
    for unit in std::mem::take(&mut alone.units) {
        alone.units = vec![unit];
        let up_to =
            |stage: &str| setup.attempt(&alone, &[&line[..], &[stage.into()]].concat(), None, None);
        // A grader that includes a file of the submission's means nothing without it.
        if up_to(preprocess)?.is_ok()
            && let Err(error) = up_to(compile)?
        {
            return Ok(Some(error));
        }
    }
    Ok(None)
}
