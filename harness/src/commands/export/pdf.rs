//! Has pandoc make a statement's PDF. A statement can name any file, so that runs in the sandbox.

use std::fs;

use anyhow::Result;
use judge_base::{TempDir, text};
use judge_engine::{BuildProfile, BuildRequest, Judge, ToolCall};
use judge_formats::export::StatementToTypeset;
use judge_model::{Program, Source};

/// The programs through which pandoc makes a PDF. The first that is installed is used.
const PDF_ENGINES: [&str; 4] = ["typst", "xelatex", "lualatex", "pdflatex"];

/// Where TeX and the fonts keep their settings. A command may read the paths that it names.
const SETTINGS: &str = "/etc/fonts /etc/texmf /var/lib/texmf /var/cache/fontconfig";

/// Takes pandoc's log and then the PDF. Gives the PDF, unless the log says that something is missing from it.
fn whole_pdf(printed: &[u8]) -> Result<Vec<u8>, String> {
    let start =
        printed.windows(6).position(|bytes| bytes == b"\n%PDF-").ok_or("pandoc made no PDF")?;
    let log: Vec<serde_json::Value> = serde_json::from_slice(&printed[..start])
        .map_err(|error| format!("pandoc's log cannot be read: {error}"))?;
    for entry in &log {
        let field = |name: &str| entry[name].as_str().unwrap_or_default();
        let is_loss = match field("type") {
            // A command that only sets spacing or size is skipped too, but it has no text of its own.
            "SkippedContent" => {
                field("contents").contains('{') && !field("contents").contains("space")
            }
            kind => kind.starts_with("CouldNot") || kind == "MissingCharacter",
        };
        if is_loss {
            let what = ["contents", "path", "message"]
                .map(field)
                .into_iter()
                .find(|text| !text.is_empty());
            return Err(format!(
                "pandoc would leave out {}",
                text::clip(what.unwrap_or(field("type")), 100)
            ));
        }
    }
    Ok(printed[start + 1..].to_vec())
}

/// The inner error says why there is no PDF.
pub fn typeset(judge: &Judge, statement: &StatementToTypeset) -> Result<Result<Vec<u8>, String>> {
    let StatementToTypeset { markup, text, parts, .. } = statement;
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let is_installed =
        |name: &&str| std::env::split_paths(&folders).any(|folder| folder.join(name).is_file());
    let (true, Some(engine)) =
        (is_installed(&"pandoc"), PDF_ENGINES.into_iter().find(is_installed))
    else {
        return Ok(Err("install pandoc, and typst or LaTeX".into()));
    };
    let line = format!(
        "true {SETTINGS}; {engine} --version > /dev/null && pandoc --from={markup} --pdf-engine={engine} \
         --log=./.log --output=./.statement.pdf --variable=papersize:a4 >&2 && cat ./.log && echo && cat ./.statement.pdf"
    );
    let program = Program::new("pandoc", Source::Command(line));
    let pandoc = match judge.builder.build(BuildRequest::tool(&program), BuildProfile::Release) {
        Ok(runnable) => runnable,
        Err(failure) => return Ok(Err(failure.message().into())),
    };
    let scratch = TempDir::new()?;
    let source = scratch.path().join("statement");
    fs::write(&source, text)?;
    let call = ToolCall {
        input: Some(&source),
        cleans_input: false,
        given: parts,
        ..ToolCall::new(&pandoc, &[])
    };
    let mut printed = Vec::new();
    let outcome = judge.runner.run_tool(call, &mut printed)?;
    if outcome.exit_code != Some(0) {
        return Ok(Err(format!("pandoc with {engine} {}", outcome.description)));
    }
    Ok(whole_pdf(&printed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pdf_that_lacks_something_is_not_taken() {
        let after = |entry: &str| whole_pdf(format!("[{entry}]\n%PDF-1").as_bytes());
        for harmless in [
            "",
            r#"{"type": "SkippedContent", "contents": "\\vspace{1em}"}"#,
            r#"{"type": "LoadedResource"}"#,
        ] {
            assert_eq!(after(harmless).unwrap(), b"%PDF-1");
        }
        for (entry, lost) in [
            (r#"{"type": "SkippedContent", "contents": "\\limit{9}"}"#, r"\limit{9}"),
            (r#"{"type": "CouldNotFetchResource", "path": "a.png"}"#, "a.png"),
            (r#"{"type": "MissingCharacter", "message": "no 字"}"#, "字"),
        ] {
            assert!(after(entry).unwrap_err().ends_with(lost), "{entry}");
        }
    }
}
