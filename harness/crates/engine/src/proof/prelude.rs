//! Runs a prelude by itself. If it fails there, it would fail every submission.

use std::io;

use judge_base::Fault;
use judge_languages::languages_of;
use judge_model::Prelude;

use crate::{Judge, PreparedProblem, ToolCall};

pub fn prove_prelude(judge: &Judge, prepared: &mut PreparedProblem) -> Result<(), Fault> {
    let Some(Prelude::File(path)) = &prepared.problem.rules.prelude else { return Ok(()) };
    let languages = &judge.settings.languages;
    let has_kit = |id: &&str| languages[*id].rules.kit.is_some();
    let failure = match languages_of(languages, path).into_iter().find(has_kit) {
        Some(language) => {
            let (tester, args) = (judge.builder.tester(language)?, ["prelude".to_owned()]);
            let call = ToolCall { input: Some(path), ..ToolCall::new(&tester, &args) };
            let outcome = judge.runner.run_tool(call, &mut io::sink())?;
            if outcome.exit_code == Some(0) {
                return Ok(());
            }
            outcome.description
        }
        None => "is not a Python source".into(),
    };
    prepared.checker = Err(Fault::Problem(format!("the prelude {} {failure}", path.display())));
    Ok(())
}
