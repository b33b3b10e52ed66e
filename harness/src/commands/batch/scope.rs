//! Turns a batch request into a problem and a program, and keeps it inside the allowed folders.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use judge_base::Fault;
use judge_languages::ids;
use judge_model::{
    Case, CaseFile, CaseOptions, Checker, Problem, Program, Source, Task, TestSource, Tool,
    UnitTests,
};
use serde_json::Value;

use super::requests::{Answers, InlineCase, InlineChecker, RequestSettings};
use crate::settings::{ProblemSettings, SettingsOrigin, withhold_answers};
use crate::targets::{Loader, only_problem};

/// What all the requests of a batch share: the command's settings, and the folders that they may name.
pub struct RequestScope {
    /// Real paths. The first is the working folder.
    folders: Vec<PathBuf>,
    loader: Loader,
    flags: ProblemSettings,
    /// The language of a request that names none.
    language: Option<String>,
}

impl RequestScope {
    /// `allowed` are real paths, besides the working folder and the problems of its `judge.toml`.
    pub fn new(
        loader: Loader,
        flags: ProblemSettings,
        language: Option<String>,
        allowed: Vec<PathBuf>,
    ) -> Result<Self> {
        let here = std::env::current_dir().context("cannot find the working folder")?;
        let problems = loader.config.problem_folders().into_iter();
        let problems = problems.filter_map(|(_, folder)| folder.canonicalize().ok());
        let mut folders = vec![here.clone()];
        folders.extend(problems.chain(allowed).filter(|folder| !folder.starts_with(&here)));
        Ok(Self { folders, loader, flags, language })
    }

    /// A problem with no cases for each allowed folder. A judge that starts with these keeps the
    /// folders closed to programs, and sizes itself by the command's memory limit.
    pub fn placeholders(&self) -> Vec<Problem> {
        let placeholder = |folder: &PathBuf| {
            let mut problem = Problem::new(String::new(), folder.clone());
            let memory = self.flags.memory.or(self.loader.config.defaults.memory);
            problem.rules.limits.memory = memory.unwrap_or(problem.rules.limits.memory);
            problem
        };
        self.folders.iter().map(placeholder).collect()
    }

    /// Of a path that does not exist, the part that does is checked. The error is then the same either
    /// way, so a request cannot learn which files exist outside the allowed folders.
    fn check_path(&self, key: &str, path: &Path) -> Result<()> {
        let full = self.folders[0].join(path);
        let real = full.ancestors().find_map(|part| part.canonicalize().ok());
        ensure!(
            real.is_some_and(|real| self.folders.iter().any(|folder| real.starts_with(folder))),
            "`{key}`: {} is outside the allowed folders; --allow-problems FOLDER adds one",
            path.display()
        );
        Ok(())
    }

    /// Every string is checked as if it were a path, so a new key cannot be forgotten. One that is
    /// no path, such as `2s`, lies in the working folder.
    fn check_strings(&self, key: &str, value: &Value) -> Result<()> {
        match value {
            Value::String(text) => {
                ensure!(text.len() <= 4096, "`{key}` is longer than the limit of 4096 bytes");
                self.check_path(key, text.as_ref())
            }
            Value::Array(items) => items.iter().try_for_each(|item| self.check_strings(key, item)),
            Value::Object(fields) => {
                fields.values().try_for_each(|field| self.check_strings(key, field))
            }
            _ => Ok(()),
        }
    }

    fn flag_origin(&self) -> SettingsOrigin<'_> {
        SettingsOrigin { folder: &self.folders[0], is_default: false }
    }

    fn check_settings(&self, settings: &RequestSettings) -> Result<()> {
        for (key, value) in &settings.as_given {
            if key != "checker" || settings.checker.is_none() {
                self.check_strings(key, value)?;
            }
        }
        Ok(())
    }

    fn apply(&self, settings: &RequestSettings, problem: &mut Problem) -> Result<()> {
        self.check_settings(settings)?;
        problem.rules.forgives_top_level = false;
        settings.parsed.apply(self.flag_origin(), problem)?;
        ensure!(
            !matches!(
                (&problem.rules.task, &problem.rules.checker),
                (Task::UnitTests(_), Checker::Programs(_))
            ),
            "`tests` give their own verdicts, so they take no `checker` program"
        );
        if let (Some(inline), Checker::Programs(tools)) =
            (&settings.checker, &mut problem.rules.checker)
        {
            for Tool { program, .. } in tools {
                let file = program.path().and_then(Path::file_name).unwrap_or_default();
                program.label = file.to_string_lossy().into_owned();
                (program.language, program.alone) = (inline.language.clone(), true);
                // A `testlib.h` may lie there.
                program.header_dirs = vec![self.folders[0].clone()];
            }
        }
        Ok(())
    }

    /// Writes a request's own checker, if it has one, into the request's `folder`.
    pub fn store_checker(&self, settings: &mut RequestSettings, folder: &Path) -> Result<()> {
        let Some(InlineChecker { language, source }) = &mut settings.checker else { return Ok(()) };
        let folder = folder.join("checker");
        fs::create_dir(&folder).map_err(Fault::from)?;
        let typed = language.as_deref().unwrap_or(ids::PYTHON);
        let program = self.store_program(typed, "checker", source, &folder).context("`checker`")?;
        settings.parsed.checker = program.path().map(|path| path.to_string_lossy().into_owned());
        *language = program.language;
        Ok(())
    }

    /// The loader holds what was unpacked for the problem, so it must be kept as long.
    pub fn target(&self, target: &str, settings: &RequestSettings) -> Result<(Problem, Loader)> {
        self.check_strings("target", &target.into())?;
        self.check_settings(settings)?;
        // These act while the problem is loaded, so they cannot be applied afterwards.
        let mut loader = Loader::new(ProblemSettings {
            tests: settings.parsed.tests.clone().or(self.flags.tests.clone()),
            interactive: settings.parsed.interactive.or(self.flags.interactive),
            dialect: settings.parsed.dialect.or(self.flags.dialect),
            // Each of these may settle a doubt of the loader's.
            time: settings.parsed.time.or(self.flags.time),
            checker: settings.parsed.checker.clone().or(self.flags.checker.clone()),
            interactor: settings.parsed.interactor.clone().or(self.flags.interactor.clone()),
            grader: settings.parsed.grader.clone().or(self.flags.grader.clone()),
            ..self.flags.clone()
        })?;
        loader.machine.clone_from(&self.loader.machine);
        let mut problem = only_problem(loader.problems(&[target])?, &format!("`{target}`"))?;
        // A folder can stand for a package or a problem that lies elsewhere.
        self.check_path("target", problem.meta.archive.as_ref().unwrap_or(&problem.meta.root))?;
        ensure!(!problem.tests.cases.is_empty(), "found no cases in {target}");
        let doubts = problem.doubts.join("\n");
        ensure!(doubts.is_empty(), "a verdict on {target} would rest on a guess:\n{doubts}");
        self.apply(settings, &mut problem)?;
        Ok((problem, loader))
    }

    /// Writes the cases into the request's own `folder`, and names them 1, 2 and so on.
    pub fn inline(
        &self,
        cases: Vec<InlineCase>,
        settings: &RequestSettings,
        folder: &Path,
    ) -> Result<Problem> {
        let mut problem = Problem::new("cases".into(), folder.to_owned());
        for (number, InlineCase { input, answer }) in (1..).zip(cases) {
            let store =
                |end: &str, contents: &str| write(folder.join(format!("{number}.{end}")), contents);
            let mut case = Case::unanswered(&number.to_string(), store("in", &input)?);
            let answers = match answer {
                None => Vec::new(),
                Some(Answers::One(answer)) => vec![answer],
                Some(Answers::AnyOf(answers)) => {
                    ensure!(!answers.is_empty(), "case {number} has an empty list of answers");
                    answers
                }
            };
            let mut options = CaseOptions::default();
            for (at, answer) in answers.iter().enumerate() {
                if at == 0 {
                    case.answer = CaseFile::File(store("ans", answer)?);
                } else {
                    options.other_answers.push(store(&format!("{at}.ans"), answer)?);
                }
            }
            if answers.len() > 1 {
                case.options = Some(options.into());
            }
            problem.tests.cases.push(case);
        }
        let mut problem = self.with_settings(problem, settings)?;
        let Problem { rules, tests, .. } = &mut problem;
        ensure!(
            rules.task.checks_output()
                || tests.cases.iter().all(|case| case.options().other_answers.is_empty()),
            "an interactor takes one answer, and not a list"
        );
        // An interactive problem with no interactor has had its answers taken away.
        for case in &tests.cases {
            if let CaseFile::Missing(why) = &case.answer {
                ensure!(why.is_empty(), "{why}");
            }
        }
        // A checker program may know a right output from the input alone.
        if matches!(rules.checker, Checker::Programs(_)) && rules.needs_answers() {
            for case in &mut tests.cases {
                if case.answer.path().is_none() {
                    case.answer = CaseFile::File(write(folder.join("none.ans"), "")?);
                }
            }
        }
        Ok(problem)
    }

    /// The problem of a request whose `tests` is a path.
    pub fn suite(&self, settings: &RequestSettings) -> Result<Problem> {
        self.check_settings(settings)?;
        let mut problem = Problem::new("tests".into(), self.folders[0].clone());
        self.loader.load_suite(&mut problem, &[(&settings.parsed, &self.folders[0])])?;
        self.with_settings(problem, settings)
    }

    /// Each statement is a case, named 1, 2 and so on.
    pub fn statements(
        &self,
        tests: Vec<String>,
        setup: String,
        settings: &RequestSettings,
        folder: &Path,
    ) -> Result<Problem> {
        let mut problem = Problem::new("tests".into(), folder.to_owned());
        let (language, source) = (ids::PYTHON.into(), TestSource::Statements { setup });
        problem.rules.task = Task::UnitTests(UnitTests { language, source, function: None });
        for (number, statement) in (1..).zip(tests) {
            let options = CaseOptions { test: Some(statement), ..CaseOptions::default() };
            let case = Case::unanswered(&number.to_string(), "/dev/null".into());
            problem.tests.cases.push(Case { options: Some(options.into()), ..case });
        }
        self.with_settings(problem, settings)
    }

    /// Applies `[defaults]`, the flags and the request's keys to a problem that has no folder.
    fn with_settings(&self, mut problem: Problem, settings: &RequestSettings) -> Result<Problem> {
        let config = &self.loader.config;
        if let Some(folder) = &config.folder {
            config.defaults.apply(SettingsOrigin { folder, is_default: true }, &mut problem)?;
        }
        self.flags.apply(self.flag_origin(), &mut problem)?;
        self.apply(settings, &mut problem)?;
        let layers = [&settings.parsed, &self.flags, &config.defaults];
        if layers.iter().find_map(|layer| layer.interactive) == Some(true) {
            withhold_answers(&mut problem);
        }
        Ok(problem)
    }

    /// Writes the source into the request's own `folder`. Its name is always the same, so that
    /// equal sources share a build.
    pub fn program(
        &self,
        language: Option<String>,
        source: &str,
        folder: &Path,
    ) -> Result<Program> {
        let typed = language.or(self.language.clone()).context("the request has no `language`")?;
        self.store_program(&typed, "main", source, folder)
    }

    fn store_program(
        &self,
        language: &str,
        stem: &str,
        source: &str,
        folder: &Path,
    ) -> Result<Program> {
        let id = self.loader.language(language)?;
        let row = &self.loader.languages[id];
        let extension = row.extensions.iter().chain(&row.headers).flatten().next();
        let name = format!("{stem}.{}", extension.map_or(id, String::as_str));
        let path = write(folder.join(&name), source)?;
        Ok(Program {
            language: Some(id.into()),
            alone: true,
            ..Program::new(name, Source::Path(path))
        })
    }
}

/// A file that cannot be written is the machine's fault, and not the request's.
fn write(path: PathBuf, contents: &str) -> Result<PathBuf, Fault> {
    fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(path)
}
