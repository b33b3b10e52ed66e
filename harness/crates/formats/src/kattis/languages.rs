//! The format's codes for languages, where they differ from ours.

/// The rows of our language table that a code of the format stands for. The second is preferred where it is installed.
pub fn language_ids(code: &str) -> Vec<String> {
    let ids: &[&str] = match code {
        "python3" => &["python", "pypy"],
        "python3numpy" => &["python"],
        "cgmp" => &["c"],
        "cppgmp" => &["cpp"],
        "javaalgs4" => &["java"],
        "bash" => &["shell"],
        code => &[code],
    };
    ids.iter().map(|id| id.to_string()).collect()
}

/// The format's code for one of our languages.
pub fn language_code(id: &str) -> &str {
    match id {
        "python" | "pypy" => "python3",
        "shell" => "bash",
        id => id,
    }
}
