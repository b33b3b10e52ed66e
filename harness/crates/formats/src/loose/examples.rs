//! The folders `invalid_input/`, `invalid_output/` and `valid_output/` in `tools/`, which test the tools.

use anyhow::Result;
use judge_base::walk;
use judge_model::{
    Case, CaseFile, CaseOptions, ExampleKind, GROUP_FLAG, Problem, ToolExample, ValidatorCall,
};

use crate::context::LoadContext;

/// Adds the examples to a problem that has its cases and its validator.
pub fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    for top in ["invalid_input", "invalid_output", "valid_output"] {
        let folder = problem.meta.root.join("tools").join(top);
        if !(walk::exists_within(&folder, context.bounds())? && folder.is_dir()) {
            continue;
        }
        let mut files = walk::files(&folder, context.bounds(), |_| false)?.files;
        files.sort_by(|a, b| a.name.cmp(&b.name));
        let extension = if top == "invalid_input" { ".in" } else { ".out" };
        for name in files.iter().filter_map(|file| file.name.strip_suffix(extension)) {
            let beside = |end: &str| -> Result<_> {
                let file = files.iter().find(|file| file.name == format!("{name}.{end}"));
                file.map(|file| Ok(CaseFile::File(file.usable()?.to_owned()))).transpose()
            };
            let missing = || CaseFile::Missing(String::new());
            // An output with no input beside it is one for the problem's first case.
            let (input, answer) = match (beside("in")?, problem.tests.cases.first()) {
                (None, Some(first)) => (first.input.clone(), first.answer.clone()),
                (input, _) => (input.unwrap_or_else(missing), missing()),
            };
            let mut case =
                Case::new(&format!("{top}/{name}"), input, beside("ans")?.unwrap_or(answer));
            // An input in a subtask's folder need break only that subtask's limits.
            if let Some((subtask, _)) = name.split_once('/') {
                let calls = ValidatorCall::of_each(
                    &problem.tools.validators,
                    &[GROUP_FLAG.into(), subtask.into()],
                );
                case.options = Some(
                    CaseOptions { validator_calls: Some(calls), ..CaseOptions::default() }.into(),
                );
            }
            let kind = match (top, beside("out")?) {
                ("invalid_output", Some(output)) => ExampleKind::InvalidOutput(output),
                ("valid_output", Some(output)) => ExampleKind::ValidOutput(output),
                _ => ExampleKind::InvalidInput,
            };
            problem.tools.examples.push(ToolExample { case, kind });
        }
    }
    Ok(())
}
