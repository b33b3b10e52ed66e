//! What the parts of the writer share.

use crate::export::Export;
use crate::export::groups::FlatGroup;

pub struct KattisWriter<'a> {
    pub export: &'a Export<'a>,
    pub is_legacy: bool,
    /// The folders of `data/secret`. A pass-fail problem has none.
    pub groups: Vec<FlatGroup>,
    /// Whether the package has an output validator of its own.
    pub is_custom: bool,
    /// In a legacy package, the output validator's arguments, if every hidden case has the same.
    pub shared_args: Option<Vec<String>>,
}

impl KattisWriter<'_> {
    /// DOMjudge 9.0 reads no `testdata.yaml`, so it would misjudge a package whose groups have their own arguments.
    pub fn suits_domjudge(&self) -> bool {
        self.shared_args.is_some()
    }

    pub fn is_interactive(&self) -> bool {
        !self.export.problem.rules.task.checks_output()
    }
}
