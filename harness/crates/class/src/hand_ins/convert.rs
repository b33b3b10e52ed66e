//! Source code that was handed in as something else: a Jupyter notebook, or `name.py.txt`.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use judge_base::{Size, clean, read};
use judge_languages::notebook::{USUAL_EXTENSION, cell_code};
use serde_json::Value;

use crate::course::Course;
use crate::names;

/// A notebook holds its pictures too.
pub const MAX_SIZE: Size = Size::mib(64);

fn without_extension<'a>(name: &'a str, extension: &str) -> Option<&'a str> {
    let (stem, end) = name.rsplit_once('.')?;
    end.eq_ignore_ascii_case(extension).then_some(stem)
}

/// A browser may save a notebook as `sum.ipynb.json` or `sum.ipynb.txt`.
fn notebook_stem(name: &str) -> Option<&str> {
    let saved = without_extension(name, "json").or(without_extension(name, "txt"));
    without_extension(saved.unwrap_or(name), "ipynb")
}

pub fn is_notebook(name: &str) -> bool {
    notebook_stem(name).is_some()
}

/// The name of the source file that a file would give, if it needs converting.
pub fn source_name(name: &str, course: &Course) -> Option<String> {
    let as_text = without_extension(name, "txt").filter(|name| course.is_source(name.as_ref()));
    notebook_stem(name).map(|stem| format!("{stem}.{USUAL_EXTENSION}")).or(as_text.map(Into::into))
}

/// What the teacher is told when a converted file is graded.
pub fn note(name: &str, source_name: &str) -> String {
    if is_notebook(name) {
        format!("took the code cells of the notebook {name}")
    } else {
        format!("took {name} as {source_name}")
    }
}

/// The extension of a notebook's language, and its code cells in order.
fn notebook_code(bytes: &[u8]) -> Result<(String, String)> {
    let notebook: Value = serde_json::from_slice(&clean::bytes(bytes))
        .map_err(|error| anyhow!("it is not a sound notebook ({error})"))?;
    let cells = notebook["cells"].as_array().context("it is not a notebook, as it has no cells")?;
    let extension =
        notebook["metadata"]["language_info"]["file_extension"].as_str().unwrap_or(USUAL_EXTENSION);
    let extension: String = extension.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
    let code = |cell: &Value| {
        let lines =
            cell["source"].as_array().map_or(std::slice::from_ref(&cell["source"]), Vec::as_slice);
        let source: String = lines.iter().filter_map(Value::as_str).collect();
        cell_code(&extension, &source)
    };
    let code = cells.iter().filter(|cell| cell["cell_type"] == "code").map(code).collect();
    Ok((extension, code))
}

/// The name and the contents of the source file in `path`, for which [`source_name`] gave a name.
pub fn read(path: &Path, course: &Course) -> Result<(String, Vec<u8>)> {
    let (name, bytes) = (names::of(path), read::whole(path, MAX_SIZE)?);
    let Some(stem) = notebook_stem(&name) else {
        return Ok((source_name(&name, course).context("it holds no source code")?, bytes));
    };
    let (extension, code) = notebook_code(&bytes)?;
    Ok((format!("{stem}.{extension}"), code.into()))
}
