//! The settings of a folder or a case in `data/`.

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::export::ExportedPackage;
use crate::export::values::Number;

/// It has the keys of both versions of the format.
#[derive(Default, PartialEq, Serialize)]
pub struct DataYaml {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on_reject: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accept_score: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grader_flags: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_validator_flags: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_validator_flags: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_score: Option<Number>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score_aggregation: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub require_pass: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_validator_args: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_validator_args: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
}

/// The legacy format gives arguments as one line of words.
pub fn as_line(args: &[String]) -> Result<String> {
    ensure!(
        !args.iter().any(|arg| arg.contains(char::is_whitespace)),
        "a validator's argument holds a space"
    );
    Ok(args.join(" "))
}

impl DataYaml {
    /// A group that the legacy format's default grader scores, out of `points`.
    pub fn legacy_group(on_reject: &'static str, grader_flags: &'static str, points: f64) -> Self {
        Self {
            on_reject: Some(on_reject),
            range: Some(format!("0 {points}")),
            grader_flags: Some(grader_flags),
            ..Self::default()
        }
    }

    pub fn current_group(score_aggregation: &'static str, points: f64) -> Self {
        Self {
            max_score: Some(Number(points)),
            score_aggregation: Some(score_aggregation),
            ..Self::default()
        }
    }

    pub fn set_output_args(&mut self, args: &[String], is_legacy: bool) -> Result<()> {
        if args.is_empty() {
            return Ok(());
        }
        if is_legacy {
            self.output_validator_flags = Some(as_line(args)?);
        } else {
            self.output_validator_args = Some(args.to_vec());
        }
        Ok(())
    }

    /// Tells the input validators which group they are checking.
    pub fn set_validated_group(&mut self, group: &str, is_legacy: bool) {
        let args = vec![judge_model::GROUP_FLAG.to_owned(), group.to_owned()];
        if is_legacy {
            self.input_validator_flags = Some(args.join(" "));
        } else {
            self.input_validator_args = Some(args);
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Adds it as the file `name`, unless it sets nothing.
    pub fn add_as(&self, name: &str, package: &mut ExportedPackage) -> Result<()> {
        if self.is_empty() { Ok(()) } else { package.add_yaml(name, self) }
    }
}
