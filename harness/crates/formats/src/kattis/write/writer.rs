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
}
