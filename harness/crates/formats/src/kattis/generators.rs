//! BAPCtools' `generators/generators.yaml`, which says how each file of `data/` is made.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use judge_model::{CaseFile, Problem, Program, Recipe};
use regex_lite::Regex;
use sha2::{Digest, Sha512};

use super::data::DataCase;
use super::programs;
use super::settings::PackageSettings;
use super::yaml::{YamlFile, YamlValue};
use crate::context::LoadContext;
use crate::olympiad::MAX_CASES;
use crate::package_files::PackageFiles;

pub const FILE: &str = "generators/generators.yaml";
/// A map with one of these keys is a case, and any other is a folder.
const CASE_KEYS: [&str; 9] =
    ["copy", "generate", "count", "match", "in", "ans", "out", "in.statement", "interaction"];
/// The order in which the folders of `data/` are read, wherever the file lists them.
const TOP_FOLDERS: [&str; 6] =
    ["sample", "secret", "invalid_output", "invalid_answer", "invalid_input", "valid_output"];
/// What a generator is told that its case is called.
const CASE_NAME: &str = "testcase";
const MAX_COUNT: usize = 100;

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
    bundles: YamlValue<'a>,
    /// Each generator, and whether it writes its input and its answer to files.
    generators: HashMap<String, Result<(Program, [bool; 2]), String>>,
    solutions: HashMap<String, Result<Program, String>>,
    data: GeneratedData,
    /// The cases that each key stands for in an `include`.
    by_key: HashMap<&'a str, std::ops::Range<usize>>,
    /// Cases in lists are numbered through the whole file, to this many digits.
    digits: usize,
    numbered: usize,
}

fn is_case(node: YamlValue) -> bool {
    !node.is_map() || node.entries().any(|(key, _)| CASE_KEYS.contains(&key))
}

/// A folder's entries, in the order in which they are numbered and may be included.
fn children<'a>(folder: YamlValue<'a>) -> Vec<(&'a str, YamlValue<'a>)> {
    let data = folder.get("data");
    let mut children: Vec<_> =
        data.entries().chain(data.items().flat_map(YamlValue::entries)).collect();
    if data.is_map() {
        children.sort_by_key(|(key, _)| {
            TOP_FOLDERS.iter().position(|top| top == key).unwrap_or(TOP_FOLDERS.len())
        });
    }
    children
}

/// The values of `count`, or nothing if the case has none.
fn counts(case: YamlValue) -> Result<Option<Vec<i64>>> {
    let node = case.get("count");
    let number = |word: &str| word.parse::<i32>().ok().map(i64::from);
    let values = match &node.words()?[..] {
        [] if !node.is_set() => return Ok(None),
        [word] if !node.is_list() => {
            let (low, high) = word.split_once("..=").unwrap_or(("1", word));
            number(low)
                .zip(number(high))
                .map(|(low, high)| (low..=high).take(MAX_COUNT + 1).collect())
        }
        words => words.iter().map(|word| number(word)).collect::<Option<Vec<_>>>(),
    };
    let values = values.filter(|values| (1..=MAX_COUNT).contains(&values.len()));
    values.map(Some).ok_or_else(|| node.error("a number, list or range of 1 to 100 values"))
}

fn count_numbered(folder: YamlValue) -> Result<usize> {
    let count = |(_, child)| match is_case(child) {
        true if folder.get("data").is_list() => Ok(counts(child)?.map_or(1, |values| values.len())),
        true => Ok(0),
        false => count_numbered(child),
    };
    children(folder).into_iter().map(count).sum()
}

fn seed(salt: &str, count: i64, command: &str) -> u32 {
    let count = if count == 1 { String::new() } else { format!(":{}", count - 1) };
    let hash = Sha512::digest(format!("{salt}{count}{}", command.trim()));
    u32::from_be_bytes([hash[60], hash[61], hash[62], hash[63]]) % (1 << 31)
}

fn numbered_name(number: usize, digits: usize, key: &str) -> String {
    match key {
        "" => format!("{number:0digits$}"),
        key => format!("{number:0digits$}-{key}"),
    }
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
        match path.exists() {
            true => programs::program(self.problem, path, is_tool, self.package, self.context),
            false => Ok(Err(format!("{}: it is not in the package", self.files.label(path)))),
        }
    }

    fn find_generator(&self, name: &str) -> Result<Result<(Program, [bool; 2]), String>> {
        let bundle = self.bundles.entries().find(|(known, _)| *known == name);
        let parts = bundle.map(|(_, parts)| parts.words()).transpose()?.unwrap_or_default();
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
        // Nothing but its source says whether a generator prints its case or writes it to files.
        let sources = programs::sources(&path, self.files.root(), self.context)?;
        let writes = |end: &str| {
            let names = [
                format!("{CASE_NAME}.{end}"),
                format!("\".{end}\""),
                format!("'.{end}'"),
                format!("}}.{end}"),
                format!("$1.{end}"),
            ];
            sources.iter().any(|(_, text)| names.iter().any(|name| text.contains(name)))
        };
        Ok(Ok((program, [writes("in"), writes("ans")])))
    }

    /// The input that a command makes, and the answer if it makes that too.
    fn generate(&mut self, command: &str, seed: u32) -> Result<(CaseFile, Option<CaseFile>)> {
        let command = SEED.replace_all(command, seed.to_string()).replace("{name}", CASE_NAME);
        let mut words = command.split_whitespace().map(String::from);
        let (name, args) =
            (words.next().context("its command is empty")?, words.collect::<Vec<_>>());
        if !self.generators.contains_key(&name) {
            self.generators.insert(name.clone(), self.find_generator(&name)?);
        }
        Ok(match &self.generators[&name] {
            Err(why) => (CaseFile::Missing(format!("cannot run the generator {why}")), None),
            Ok((program, [writes_input, writes_answer])) => {
                let made = |file| {
                    CaseFile::Recipe(
                        Recipe { file, ..Recipe::new(program.clone(), args.clone()) }.into(),
                    )
                };
                let input = made(writes_input.then(|| format!("{CASE_NAME}.in")));
                (input, writes_answer.then(|| made(Some(format!("{CASE_NAME}.ans")))))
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
            Ok(program) => CaseFile::Recipe(Recipe::new(program.clone(), Vec::new()).into()),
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
            text.extend((!text.is_empty() && !text.ends_with('\n')).then_some('\n'));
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
        let (command, copied) = match node.is_map() {
            true => (node.get("generate").text()?, node.get("copy").text()?),
            false => match node.text()? {
                Some(text) if text.ends_with(".in") => {
                    (None, text.strip_suffix(".in").map(String::from))
                }
                command => (command, None),
            },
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
        let settings = match (node.get("yaml").is_set(), copied) {
            (false, Some(base)) => Some(YamlFile::read_with(
                self.path(&format!("{base}.yaml")),
                self.files.root(),
                &self.package.constants,
            )?),
            _ => Some(node.get("yaml").to_file(&self.package.constants)),
        };
        self.push(DataCase { name, input, answer, output, settings })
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

/// Each value of a case's `count`, and what it adds to the case's name.
fn count_suffixes(counts: Option<Vec<i64>>) -> Vec<(i64, String)> {
    let Some(counts) = counts else { return vec![(1, String::new())] };
    let span = counts.iter().max().zip(counts.iter().min()).map_or(0, |(high, low)| high - low + 1);
    let widest = counts.iter().map(|count| count.to_string().len()).max();
    let digits = widest.filter(|_| span == counts.len() as i64).unwrap_or(0);
    counts.iter().map(|&count| (count, format!("-{count:0digits$}"))).collect()
}

/// A package with no such file has nothing to generate.
pub fn read(
    problem: &Problem,
    package: &PackageSettings,
    context: &LoadContext,
) -> Result<GeneratedData> {
    let yaml = YamlFile::read(problem.meta.root.join(FILE), &problem.meta.root)?;
    let mut reader = GeneratorsReader {
        problem,
        package,
        context,
        files: PackageFiles::new(problem, context),
        bundles: yaml.get("generators"),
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
