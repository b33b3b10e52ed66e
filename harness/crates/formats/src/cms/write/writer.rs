//! What the parts of the writer share.

use serde::Serialize;
use serde_saphyr::FlowSeq;

use crate::export::Export;
use crate::export::groups::FlatGroup;
use crate::export::values::Number;

pub struct CmsWriter<'a> {
    pub export: &'a Export<'a>,
    /// The subtasks. `gen/GEN` lists each one's own cases, so a shared case is written again.
    pub groups: Vec<FlatGroup>,
    /// Whether part of a case's score counts.
    pub is_partial: bool,
}

#[derive(Default, Serialize)]
pub struct TaskYaml {
    pub name: String,
    pub title: String,
    pub time_limit: Number,
    pub memory_limit: u64,
    pub infile: String,
    pub outfile: String,
    pub primary_language: String,
    pub token_mode: &'static str,
    pub n_input: usize,
    pub public_testcases: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_value: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub score_type_parameters: Vec<FlowSeq<(Number, String)>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_precision: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_only: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub num_processes: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_io: Option<&'static str>,
}
