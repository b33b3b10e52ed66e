//! Turns the code cells of a Jupyter notebook into plain source.

/// The extension of a notebook's code, if the notebook does not state one.
pub const USUAL_EXTENSION: &str = "py";
/// The cell magics that leave the rest of their cell as code.
const CODE_MAGICS: [&str; 5] = ["time", "timeit", "capture", "writefile", "file"];

/// A cell's code, in the language with this `extension`. It ends with a line break unless it is empty.
pub fn cell_code(extension: &str, cell: &str) -> String {
    if extension == "py" { plain_python(cell) } else { format!("{cell}\n") }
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
