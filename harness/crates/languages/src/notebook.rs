//! Jupyter notebooks of Python. A notebook is first made a source in which [`CELL`] starts each
//! code cell, and [`SCRIPT`] then translates that into a program.

/// These three are the same in `notebook.py`.
pub const CELL: &str = "# ---- notebook cell ----\n";
/// How a program begins if it starts IPython.
pub const START: &str = "__import__(\"judge_notebook\").start(globals())";
/// The script's exit code when it needs IPython and finds none.
pub const LACKS_IPYTHON: i32 = 3;

pub const SCRIPT: &str = include_str!("../drivers/notebook.py");
/// The script's name as a module, which lies beside a program that starts IPython.
pub const MODULE: &str = "judge_notebook";
/// The family of the languages that can run one.
pub const FAMILY: &str = "python";
/// The extension of a notebook's code, if the notebook does not state one.
pub const USUAL_EXTENSION: &str = "py";

/// A cell as a part of the source, in the language with this `extension`.
pub fn cell_code(extension: &str, cell: &str) -> String {
    let start = if extension == USUAL_EXTENSION { CELL } else { "" };
    format!("{start}{cell}\n")
}
