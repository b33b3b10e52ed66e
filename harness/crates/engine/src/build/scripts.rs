//! Programs that bring their own `build` and `run` scripts.

use std::path::Path;
use std::sync::Arc;

use judge_base::Time;
use judge_languages::{Language, first_word};
use judge_model::Program;

use super::builder::NO_LANGUAGE;
use super::setup::LanguageSetup;
use super::sources::Sources;
use super::staged::StagedFiles;
use super::toolchain::Toolchain;
use super::{BuildFailure, Builder};

const BUILD: &str =
    "/bin/sh -c 'if [ -f build ]; then chmod +x build && ./build || exit; fi; chmod +x run'";
/// The script is started through the shell, which can run one that has no `#!` line.
const RUN: &str = r#"/bin/sh -c 'exec "$0" "$@"' {dir}/run"#;

impl Builder {
    pub(super) fn read_scripted(
        &self,
        program: &Program,
        folder: &Path,
    ) -> Result<Sources, BuildFailure> {
        let mut files = StagedFiles::default();
        files.add_folder(Path::new(""), folder, &self.languages, &self.access)?;
        self.add_linked(&mut files, Path::new(""), folder, program)?;
        if program.limits_names {
            files.limit_names(Path::new(""));
        }
        for name in ["build", "run"].map(Path::new) {
            if files.contents.contains_key(name) {
                files.add(name.into(), &folder.join(name), true)?;
            }
        }
        for (name, text) in &program.added_files {
            files.contents.insert(name.clone(), text.clone().into_bytes());
        }
        files.fill(&program.constants);
        Ok(Sources::new(NO_LANGUAGE, files, Vec::new(), "run".into()))
    }

    pub(super) fn script_setup(&self, sources: &Sources) -> Arc<LanguageSetup> {
        // Toolchains outside the system's folders are opened where a script names them.
        let scripts = ["build", "run"].map(|name| sources.files.text(Path::new(name))).join("\n");
        let mut toolchain = Toolchain::default();
        for row in self.languages.values() {
            if let Some(word) =
                row.build.as_deref().and_then(first_word).filter(|word| scripts.contains(word))
                && let Ok(tool) = self.toolchains.tool(&self.cache, &word, Some(row))
            {
                toolchain.add(word, tool);
            }
        }
        let row = Language {
            build: Some(BUILD.into()),
            run: Some(RUN.into()),
            build_time: Some(Time::secs(60)),
            ..Language::default()
        };
        self.new_setup(NO_LANGUAGE, row, toolchain)
    }
}
