//! `NAME.recipe`: the programs that make a case too large to store.

use std::path::{Path, PathBuf};

use anyhow::Result;
use judge_base::{Size, clean, toml_error};
use judge_model::{CaseFile, Recipe};
use serde::Deserialize;
use toml::Spanned;

use crate::context::{LoadContext, own_program};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RecipeFile {
    generator: Option<Spanned<PathBuf>>,
    args: Option<Spanned<String>>,
    reference: Option<Spanned<PathBuf>>,
}

/// The ways to make the input and the answer.
pub fn read(path: &Path, context: &LoadContext) -> Result<(Option<CaseFile>, Option<CaseFile>)> {
    let source = clean::read_text(path, Size::mib(1))?;
    let document: RecipeFile = toml_error::parse(path, &source)?;
    let at = |span, message: &str| toml_error::at(path, &source, span, message);
    let split = |args: Spanned<String>| {
        shlex::split(args.get_ref()).ok_or_else(|| at(args.span(), "a quote is left open"))
    };
    let args = document.args.map(split).transpose()?.unwrap_or_default();
    let recipe = |program: Spanned<PathBuf>, args| -> Result<CaseFile> {
        let real = path.with_file_name("").join(program.get_ref()).canonicalize();
        let real = real.map_err(|error| at(program.span(), &format!("cannot open it: {error}")))?;
        if !context.bounds().holds(&real) {
            return Err(at(
                program.span(),
                &format!("it lies outside {}", context.reach.display()),
            ));
        }
        Ok(CaseFile::Recipe(Recipe::new(own_program(&real, context.reach), args).into()))
    };
    let input = document.generator.map(|program| recipe(program, args)).transpose()?;
    Ok((input, document.reference.map(|program| recipe(program, Vec::new())).transpose()?))
}
