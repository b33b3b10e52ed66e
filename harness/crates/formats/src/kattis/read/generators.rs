//! BAPCtools' `generators/generators.yaml`, which says how each file of `data/` is made.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use judge_model::{CaseFile, Problem, Program, Recipe};
use regex_lite::Regex;

use super::data_case::DataCase;
use super::numbering::{
    children, count_numbered, count_suffixes, counts, is_case, numbered_name, seed,
};
use super::programs;
use super::settings::PackageSettings;
use crate::context::LoadContext;
use crate::reading::command_words;
use crate::reading::jury;
use crate::reading::olympiad::MAX_CASES;
use crate::reading::package_files::PackageFiles;
use crate::reading::yaml::{YamlFile, YamlValue};

pub const FILE: &str = "generators/generators.yaml";

/// What a generator is told that its case is called.
const CASE_NAME: &str = "testcase";

static SEED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{seed(:\d+)?\}").expect("a constant"));

#[derive(Default)]
pub struct GeneratedData {
    pub cases: Vec<DataCase>,
    /// The settings of each folder that has some, by its path below `data/`.
    pub folders: BTreeMap<String, YamlFile>,
}

/// What a case takes from the folders above it, unless it says otherwise.
#[derive(Clone, Default)]
struct Inherited {
    solution: String,
    salt: String,
}

struct GeneratorsReader<'a> {
    problem: &'a Problem,
    package: &'a PackageSettings,
    context: &'a LoadContext<'a>,
    files: PackageFiles<'a>,
    /// The `generators` key, which lists the files of programs that have several.
    files_of_programs: YamlValue<'a>,
    /// Each generator, and whether it writes its input and its answer to files.
    generators: HashMap<String, Result<(Program, bool), String>>,
    solutions: HashMap<String, Result<Program, String>>,
    data: GeneratedData,
    /// The cases that each key stands for in an `include`.
    by_key: HashMap<&'a str, std::ops::Range<usize>>,
    /// Cases in lists are numbered through the whole file, to this many digits.
    digits: usize,
    numbered: usize,
}

impl Inherited {
    fn under(&self, node: YamlValue) -> Result<Self> {
        let setting = |key, above: &String| match node.entries().find(|(own, _)| *own == key) {
            Some((_, value)) => value.text().map(Option::unwrap_or_default),
            None => Ok(above.clone()),
        };
        Ok(Self {
            solution: setting("solution", &self.solution)?,
            salt: setting("random_salt", &self.salt)?,
        })
    }
}

impl<'a> GeneratorsReader<'a> {
    /// A path is below `generators/`, unless a slash makes it start at the package's root.
    fn path(&self, name: &str) -> PathBuf {
        let root = self.files.root();
        name.strip_prefix('/')
            .map_or_else(|| root.join("generators").join(name), |name| root.join(name))
    }

    fn program(&self, path: &Path, is_tool: bool) -> Result<Result<Program, String>> {
        if !path.exists() {
            return Ok(Err(format!("{}: it is not in the package", self.files.label(path))));
        }
        programs::program(self.problem, path, is_tool, self.package, self.context)
    }

    fn find_generator(&self, name: &str) -> Result<Result<(Program, bool), String>> {
        let listed = self.files_of_programs.entries().find(|(known, _)| *known == name);
        let parts = listed.map(|(_, parts)| parts.words()).transpose()?.unwrap_or_default();
        let path = self.path(parts.first().map_or(name, String::as_str));
        let mut program = match self.program(&path, true)? {
            Ok(program) => program,
            Err(why) => return Ok(Err(why)),
        };
        for part in parts.iter().skip(1).map(|part| self.path(part)) {
            program.companions.extend(
                self.files.file(&part)?.filter(|part| part.extension() == path.extension()),
            );
        }
        // Nothing but its source says, before it has run, whether a generator also writes the answer.
        let sources = programs::sources(&path, self.context)?;
        let names = [&format!("{CASE_NAME}.ans"), "\".ans\"", "'.ans'", "}.ans", "$1.ans"];
        let writes_answer =
            sources.iter().any(|(_, text)| names.iter().any(|name| text.contains(name)));
        Ok(Ok((program, writes_answer)))
    }

    /// The input that a command makes, and the answer if it makes that too.
    fn generate(&mut self, command: &str, seed: u32) -> Result<(CaseFile, Option<CaseFile>)> {
        let command = SEED.replace_all(command, seed.to_string()).replace("{name}", CASE_NAME);
        let mut words = command_words::split(&command)?.into_iter();
        let (name, args) =
            (words.next().context("its command is empty")?, words.collect::<Vec<_>>());
        if !self.generators.contains_key(&name) {
            self.generators.insert(name.clone(), self.find_generator(&name)?);
        }
        Ok(match &self.generators[&name] {
            Err(why) => (CaseFile::Missing(format!("cannot run the generator {why}")), None),
            Ok((program, writes_answer)) => {
                let made = |end: &str, may_print| {
                    let file = Some(format!("{CASE_NAME}.{end}"));
                    let recipe = Recipe::new(program.clone(), args.clone());
                    CaseFile::Recipe(Recipe { file, may_print, ..recipe }.into())
                };
                (made("in", true), writes_answer.then(|| made("ans", false)))
            }
        })
    }

    fn solve(&mut self, solution: &str) -> Result<CaseFile> {
        if self.package.is_interactive || self.problem.rules.passes > 1 {
            return Ok(CaseFile::Text("".into()));
        } else if solution.is_empty() {
            return Ok(CaseFile::Missing(format!("{FILE} names no solution to make its answer")));
        } else if !self.solutions.contains_key(solution) {
            self.solutions.insert(solution.to_owned(), self.program(&self.path(solution), false)?);
        }
        Ok(match &self.solutions[solution] {
            Ok(program) => jury::answer_from(program),
            Err(why) => CaseFile::Missing(format!("cannot run the solution {why}")),
        })
    }

    /// A case's file that is written out in the YAML, or else copied.
    fn given(
        &self,
        node: YamlValue,
        copied: Option<&str>,
        end: &'static str,
    ) -> Result<Option<CaseFile>> {
        if let Some(mut text) = node.get(end).text()? {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            return Ok(Some(CaseFile::Text(text.into())));
        }
        let Some(base) = copied else { return Ok(None) };
        Ok(self.files.file(self.path(&format!("{base}.{end}")))?.map(CaseFile::File))
    }

    fn add_case(
        &mut self,
        name: String,
        node: YamlValue,
        count: i64,
        above: &Inherited,
    ) -> Result<()> {
        let inherited = above.under(node)?;
        let (command, copied) = if node.is_map() {
            (node.get("generate").text()?, node.get("copy").text()?)
        } else {
            match node.text()? {
                Some(text) if text.ends_with(".in") => {
                    (None, text.strip_suffix(".in").map(String::from))
                }
                command => (command, None),
            }
        };
        let command = command
            .map(|text| self.package.constants.fill(&text).replace("{count}", &count.to_string()));
        let made = command
            .map(|command| self.generate(&command, seed(&inherited.salt, count, &command)))
            .transpose()?;
        let (made_input, made_answer) = made.unzip();
        let input = match (self.given(node, copied.as_deref(), "in")?.or(made_input), &copied) {
            (Some(input), _) => input,
            (None, Some(base)) => {
                CaseFile::Missing(format!("{base}.in, which it copies, is not in the package"))
            }
            // Such an entry is only shown in the statement, or stands for a case that is stored.
            (None, None) => return Ok(()),
        };
        let answer = match self.given(node, copied.as_deref(), "ans")?.or(made_answer.flatten()) {
            Some(answer) => answer,
            None => self.solve(&inherited.solution)?,
        };
        let output = self.given(node, copied.as_deref(), "out")?;
        let settings = match copied {
            Some(base) if !node.get("yaml").is_set() => {
                let path = self.path(&format!("{base}.yaml"));
                YamlFile::read_with(path, self.files.bounds(), &self.package.constants)?
            }
            _ => node.get("yaml").to_file(&self.package.constants),
        };
        self.push(DataCase { name, input, answer, output, settings: Some(settings) })
    }

    fn push(&mut self, case: DataCase) -> Result<()> {
        ensure!(self.data.cases.len() < MAX_CASES, "there are more than {MAX_CASES} cases");
        self.data.cases.push(case);
        Ok(())
    }

    fn add_included(&mut self, folder: &str, keys: &[String]) -> Result<()> {
        let mut known = std::collections::HashSet::new();
        for key in keys {
            let Some(range) = self.by_key.get(key.as_str()).cloned() else {
                bail!("{folder} includes `{key}`, which is no earlier case or group");
            };
            let included = self.data.cases[range].to_vec();
            for case in included {
                let name = format!("{folder}/{}", case.name.rsplit('/').next().unwrap_or_default());
                if known.insert(name.clone()) {
                    self.push(DataCase { name, ..case })?;
                }
            }
        }
        Ok(())
    }

    fn add_folder(&mut self, name: &str, folder: YamlValue<'a>, above: &Inherited) -> Result<()> {
        let (inherited, is_numbered) = (above.under(folder)?, folder.get("data").is_list());
        let settings = folder.get("test_group.yaml").or(folder.get("testdata.yaml"));
        if settings.is_set() {
            self.data.folders.insert(name.to_owned(), settings.to_file(&self.package.constants));
        }
        let children = children(folder);
        let group_digits =
            children.iter().filter(|(_, child)| !is_case(*child)).count().to_string().len();
        let mut groups = 0;
        for (key, child) in children {
            ensure!(
                !key.contains('/') && key != "..",
                "`{key}` is not the name of a case or group"
            );
            let below = |own: String| if name.is_empty() { own } else { format!("{name}/{own}") };
            let own_name = |number, digits| {
                if is_numbered { numbered_name(number, digits, key) } else { key.to_owned() }
            };
            let start = self.data.cases.len();
            if !is_case(child) {
                groups += 1;
                self.add_folder(&below(own_name(groups, group_digits)), child, &inherited)?;
            } else {
                let counts = counts(child)?;
                for (count, suffix) in count_suffixes(counts) {
                    self.numbered += usize::from(is_numbered);
                    let case = below(own_name(self.numbered, self.digits) + &suffix);
                    self.add_case(case.clone(), child, count, &inherited).context(case)?;
                }
            }
            self.by_key.insert(key, start..self.data.cases.len());
        }
        self.add_included(name, &folder.get("include").words()?)
    }
}

/// A package with no such file has nothing to generate.
pub fn read(
    problem: &Problem,
    package: &PackageSettings,
    context: &LoadContext,
) -> Result<GeneratedData> {
    let yaml = YamlFile::read_without_repeats(problem.meta.root.join(FILE), context.bounds())?;
    let mut reader = GeneratorsReader {
        problem,
        package,
        context,
        files: PackageFiles::new(problem, context),
        files_of_programs: yaml.get("generators"),
        generators: HashMap::new(),
        solutions: HashMap::new(),
        data: GeneratedData::default(),
        by_key: HashMap::new(),
        digits: count_numbered(yaml.top())?.to_string().len(),
        numbered: 0,
    };
    reader
        .add_folder("", yaml.top(), &Inherited::default())
        .with_context(|| reader.files.label(FILE))?;
    Ok(reader.data)
}
