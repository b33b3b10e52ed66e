//! The examples of invalid input and of wrong or right output, which test a problem's tools.

use judge_model::{CaseFile, ExampleKind, ToolExample};

use super::Export;
use super::package::{ExportedPackage, PackageEntry};

/// An example's name within the folder of its kind.
pub fn example_name(example: &ToolExample) -> &str {
    let name = &example.case.name;
    name.split_once('/').map_or(name, |(_, rest)| rest)
}

/// Adds an example's files below `parent`, and gives their path with no extension.
pub fn add_example(
    parent: &str,
    example: &ToolExample,
    name: &str,
    package: &mut ExportedPackage,
) -> Option<String> {
    let ToolExample { case, kind } = example;
    let (folder, output) = match kind {
        ExampleKind::InvalidInput => ("invalid_input", None),
        ExampleKind::InvalidOutput(output) => ("invalid_output", Some(output)),
        ExampleKind::ValidOutput(output) => ("valid_output", Some(output)),
    };
    let mut files = vec![("in", &case.input)];
    if let Some(output) = output {
        files.extend([("ans", &case.answer), ("out", output)]);
    }
    if files.iter().any(|(_, file)| matches!(file, CaseFile::Recipe(_) | CaseFile::Missing(_))) {
        package.warn_of_loss(format!(
            "left out the example {}: its files are not all stored",
            case.name
        ));
        return None;
    }
    let stem = format!("{parent}/{folder}/{name}");
    for (end, file) in files {
        package.add(format!("{stem}.{end}"), PackageEntry::of(file, false));
    }
    Some(stem)
}

impl Export<'_> {
    /// For a target that has no place for examples.
    pub(crate) fn warn_of_lost_examples(&self, package: &mut ExportedPackage) {
        if !self.problem.tools.examples.is_empty() {
            package.warn_of_loss(
                "the examples that test the validator and the checker are not included",
            );
        }
    }
}
