//! Source code that was handed in as something else: a Jupyter notebook, or `name.py.txt`.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use judge_base::{Size, clean, read};
use serde_json::Value;

use crate::course::Course;
use crate::names;

/// A notebook holds its pictures too.
const MAX_SIZE: Size = Size::mib(64);
/// The cell magics that leave the rest of their cell as code.
const CODE_MAGICS: [&str; 5] = ["time", "timeit", "capture", "writefile", "file"];

fn without_extension<'a>(name: &'a str, extension: &str) -> Option<&'a str> {
    let (stem, end) = name.rsplit_once('.')?;
    end.eq_ignore_ascii_case(extension).then_some(stem)
}

/// The name of the source file that a file would give, if it needs converting.
pub fn source_name(name: &str, course: &Course) -> Option<String> {
    let as_text = without_extension(name, "txt").filter(|name| course.is_source(name.as_ref()));
    without_extension(name, "ipynb").map(|stem| format!("{stem}.py")).or(as_text.map(Into::into))
}

/// What the teacher is told when a converted file is graded.
pub fn note(name: &str, source_name: &str) -> String {
    match without_extension(name, "ipynb") {
        Some(_) => format!("took the code cells of the notebook {name}"),
        None => format!("took {name} as {source_name}"),
    }
}

/// Turns IPython's own lines, such as `%matplotlib inline` and `!pip install`, into `pass`.
fn plain_python(cell: &str) -> String {
    let magic =
        cell.trim_start().strip_prefix("%%").and_then(|rest| rest.split_whitespace().next());
    if magic.is_some_and(|magic| !CODE_MAGICS.contains(&magic)) {
        return String::new();
    }
    let (mut code, mut open_brackets, mut in_string, mut is_continued) =
        (String::new(), 0, false, false);
    for line in cell.lines() {
        let statement = line.trim_start();
        // Within an expression or a long string, `%` and `!=` may start a line of real code.
        if statement.starts_with(['%', '!']) && open_brackets <= 0 && !in_string && !is_continued {
            code += &format!("{}pass  # {statement}\n", &line[..line.len() - statement.len()]);
            continue;
        }
        in_string ^= (line.matches("\"\"\"").count() + line.matches("\'\'\'").count()) % 2 == 1;
        let unquoted: String = line.split(['"', '\'']).step_by(2).collect();
        let unquoted = if in_string { "" } else { unquoted.split('#').next().unwrap_or_default() };
        open_brackets += unquoted.matches(['(', '[', '{']).count() as isize;
        open_brackets -= unquoted.matches([')', ']', '}']).count() as isize;
        is_continued = line.ends_with('\\');
        code.extend([line, "\n"]);
    }
    code
}

/// The extension of a notebook's language, and its code cells in order.
fn notebook_code(bytes: &[u8]) -> Result<(String, String)> {
    let notebook: Value = serde_json::from_slice(&clean::bytes(bytes))
        .map_err(|error| anyhow!("it is not a sound notebook ({error})"))?;
    let cells = notebook["cells"].as_array().context("it is not a notebook, as it has no cells")?;
    let extension =
        notebook["metadata"]["language_info"]["file_extension"].as_str().unwrap_or("py");
    let extension: String = extension.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
    let code = |cell: &Value| {
        let lines =
            cell["source"].as_array().map_or(std::slice::from_ref(&cell["source"]), Vec::as_slice);
        let source: String = lines.iter().filter_map(Value::as_str).collect();
        if extension == "py" { plain_python(&source) } else { source + "\n" }
    };
    let code = cells.iter().filter(|cell| cell["cell_type"] == "code").map(code).collect();
    Ok((extension, code))
}

/// The name and the contents of the source file in `path`, for which [`source_name`] gave a name.
pub fn read(path: &Path, course: &Course) -> Result<(String, Vec<u8>)> {
    let (name, bytes) = (names::of(path), read::whole(path, MAX_SIZE)?);
    let Some(stem) = without_extension(&name, "ipynb") else {
        return Ok((source_name(&name, course).context("it holds no source code")?, bytes));
    };
    let (extension, code) = notebook_code(&bytes)?;
    Ok((format!("{stem}.{extension}"), code.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn magics_go_and_code_that_looks_like_them_stays() {
        assert_eq!(plain_python("if x:\n  !ls\n%time"), "if x:\n  pass  # !ls\npass  # %time\n");
        assert_eq!(plain_python("%%bash\nrm a"), "");
        for code in ["print('(%d'\n  % n)\n", "x = a \\\n  % b\n", "s = \"\"\"\n% of all\n\"\"\"\n"]
        {
            assert_eq!(plain_python(code), code);
        }
    }
}
