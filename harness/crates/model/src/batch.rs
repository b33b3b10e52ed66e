//! What `judge batch` writes for each request.

use serde::Serialize;
use serde_json::Value;

use crate::SubmissionResult;

/// One line of output. As in a report, fields may be added but never renamed or removed.
#[derive(Serialize)]
#[serde(untagged)]
pub enum BatchAnswer<'a> {
    Judged {
        id: &'a Value,
        #[serde(flatten)]
        result: Box<SubmissionResult>,
        /// The name of the sandbox that the program ran under.
        sandbox: &'a str,
    },
    Refused {
        id: &'a Value,
        error: String,
        /// Otherwise the judge or a problem's tool failed.
        is_bad_request: bool,
        /// The number of the request's line, which finds it even if it has no `id`.
        line: u64,
    },
}
