//! Results that `--json` saved.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use judge_base::{Size, clean};
use serde::Deserialize;

use crate::{Report, SCHEMA};

pub fn read(path: &Path) -> Result<Report> {
    #[derive(Deserialize)]
    struct SchemaOnly {
        schema: u32,
    }
    let text = clean::read_text(path, Size::mib(2048))?;
    let unlike = || format!("{} is not results that the judge saved with --json", path.display());
    let SchemaOnly { schema } = serde_json::from_str(&text).with_context(unlike)?;
    ensure!(
        schema <= SCHEMA,
        "{} has schema {schema}, so it needs a newer judge; this one reads up to {SCHEMA}",
        path.display()
    );
    serde_json::from_str(&text).with_context(unlike)
}
