//! Puts into an answer what a program printed on the cases that have nothing to check it against.

use std::path::Path;

use judge_base::{Size, read};
use judge_engine::saved_output;
use judge_model::BatchAnswer;
use serde_json::Value;

/// The most that the outputs of one request hold together.
const MAX_OUTPUTS: Size = Size::mib(64);

/// `folder` is where the grading saved them.
pub fn with_outputs(answer: &BatchAnswer, folder: &Path) -> std::io::Result<Value> {
    let mut answer = serde_json::to_value(answer)?;
    let mut room = MAX_OUTPUTS.0 as usize;
    for (at, case) in answer["cases"].as_array_mut().into_iter().flatten().enumerate() {
        let path = saved_output(folder, 0, at);
        // A case that `fail_fast` cancelled may have run before the failure was known.
        if !path.exists() || case["wall_ms"] == 0.0 {
            continue;
        }
        let mut printed = read::start(&path, room as u64 + 1)?;
        if printed.len() > room {
            printed.truncate(room);
            case["output_is_cut"] = true.into();
        }
        room -= printed.len();
        case["output"] = String::from_utf8_lossy(&printed).into();
    }
    Ok(answer)
}
