//! task-maker's `gen/cases.gen`, which has several generators and validators, and constraints on their arguments.

use std::collections::HashMap;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail, ensure};
use judge_model::Program;
use regex_lite::Regex;

use super::plan::{CasePlan, VALIDATED_FILE, with_constraints};
use crate::reading::package_files::PackageFiles;

pub const FILE: &str = "gen/cases.gen";

static OPERATOR: LazyLock<Regex> = LazyLock::new(|| Regex::new("<=|>=|[<>=]").expect("a constant"));

/// The generators, or the validators, that the file has declared.
#[derive(Default)]
struct DeclaredPrograms {
    /// Each program, with a generator's parameters or a validator's arguments.
    by_name: HashMap<String, (Program, Vec<String>)>,
    /// The one called `default`, or else the first.
    default: Option<String>,
}

/// A chain of comparisons, such as `1 <= $N <= 1000`.
struct Constraint(String);

struct CasesGenReader<'a> {
    files: &'a PackageFiles<'a>,
    plan: CasePlan,
    generators: DeclaredPrograms,
    validators: DeclaredPrograms,
    current_generator: Option<String>,
    global_constraints: Vec<Constraint>,
    subtask_constraints: Vec<Constraint>,
}

fn words(text: &str) -> Result<Vec<String>> {
    shlex::split(text).context("a quotation is not closed")
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim())
}

impl DeclaredPrograms {
    fn declare(&mut self, name: &str, rest: &str, files: &PackageFiles) -> Result<()> {
        if self.default.is_none() || name == "default" {
            self.default = Some(name.to_owned());
        }
        let (path, args) = first_word(rest);
        let program = files.program(path)?.map_err(|why| anyhow!("cannot run {why}"))?;
        let declared = (with_constraints(program, files)?, words(args)?);
        ensure!(
            self.by_name.insert(name.to_owned(), declared).is_none(),
            "{name} is declared twice"
        );
        Ok(())
    }

    fn get(&self, name: &str) -> Result<&(Program, Vec<String>)> {
        self.by_name.get(name).with_context(|| format!("{name} has not been declared"))
    }
}

impl Constraint {
    fn parse(text: &str) -> Result<Self> {
        let is_operand =
            |word: &str| word.trim().starts_with('$') || word.trim().parse::<i64>().is_ok();
        ensure!(
            OPERATOR.is_match(text) && OPERATOR.split(text).all(is_operand),
            "a constraint compares integers and variables, as in 1 <= $N <= 1000"
        );
        Ok(Self(text.to_owned()))
    }

    /// A comparison is passed over if the case does not give an integer for one of its variables.
    fn holds(&self, variables: &HashMap<String, String>) -> bool {
        let value = |word: &str| match word.trim().strip_prefix('$') {
            Some(name) => variables.get(name)?.parse::<i64>().ok(),
            None => word.trim().parse().ok(),
        };
        let values: Vec<_> = OPERATOR.split(&self.0).map(value).collect();
        OPERATOR.find_iter(&self.0).zip(values.windows(2)).all(|(operator, pair)| {
            let [Some(left), Some(right)] = pair else { return true };
            let sign = if left < right {
                '<'
            } else if left > right {
                '>'
            } else {
                '='
            };
            operator.as_str().contains(sign)
        })
    }
}

impl CasesGenReader<'_> {
    fn subtask_variables(&mut self) -> Result<HashMap<String, String>> {
        let name = self.plan.current()?.name.clone().map(|name| ("ST_NAME", name));
        let number = (self.plan.subtasks.len() - 1).to_string();
        let known =
            [("INPUT", VALIDATED_FILE.to_owned()), ("ST_NUM", number)].into_iter().chain(name);
        Ok(known.map(|(name, value)| (name.to_owned(), value)).collect())
    }

    fn declare_validator(&mut self, name: &str, rest: &str) {
        if let Err(error) = self.validators.declare(name, rest, self.files) {
            let reason = format!("the validator {name}: {error:#}");
            self.plan.lost_validators.insert(name.to_owned(), reason);
        }
    }

    fn choose_validator(&mut self, name: &str) -> Result<()> {
        if self.plan.lost_validators.contains_key(name) {
            self.plan.current()?.validator = None;
            return Ok(());
        }
        let variables = self.subtask_variables()?;
        let (program, args) = self.validators.get(name)?;
        let usual = ["INPUT", "ST_NUM"].map(String::from);
        let value = |arg: &String| {
            let value = variables.get(arg.trim_start_matches('$'));
            value
                .cloned()
                .with_context(|| format!("the validator {name} takes {arg}, which has no value"))
        };
        let args = if args.is_empty() { &usual[..] } else { args }.iter().map(value);
        self.plan.current()?.validator = Some((program.clone(), args.collect::<Result<_>>()?));
        Ok(())
    }

    fn open_subtask(&mut self, text: &str) -> Result<()> {
        let (points, name) = first_word(text);
        self.plan.open_subtask(points)?;
        if !name.is_empty() {
            self.plan.name_subtask(&name.replace([' ', '\t'], ""))?;
        }
        self.subtask_constraints.clear();
        self.current_generator.clone_from(&self.generators.default);
        if let Some(name) = self.validators.default.clone() {
            self.choose_validator(&name)?;
        }
        Ok(())
    }

    fn add_case(&mut self, generator: &str, args: &str) -> Result<()> {
        let (mut variables, args) = (self.subtask_variables()?, words(args)?);
        let (program, parameters) = self.generators.get(generator)?;
        variables.extend(parameters.iter().cloned().zip(args.iter().cloned()));
        for constraint in self.global_constraints.iter().chain(&self.subtask_constraints) {
            ensure!(
                constraint.holds(&variables),
                "the case breaks the constraint {}",
                constraint.0
            );
        }
        self.plan.add_generated(Some(program), args)
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let Some(command) = line.strip_prefix(':') else {
            self.plan.current()?;
            let generator =
                self.current_generator.clone().context("no generator has been declared")?;
            return self.add_case(&generator, line);
        };
        let (command, text) = first_word(command);
        match (command, first_word(text)) {
            ("GEN", (name, "")) => {
                self.generators.get(name)?;
                self.current_generator = Some(name.to_owned());
            }
            ("GEN", (name, rest)) => self.generators.declare(name, rest, self.files)?,
            ("VAL", (name, "")) => self.choose_validator(name)?,
            ("VAL", (name, rest)) => self.declare_validator(name, rest),
            ("CONSTRAINT", _) if self.plan.subtasks.is_empty() => {
                self.global_constraints.push(Constraint::parse(text)?)
            }
            ("CONSTRAINT", _) => self.subtask_constraints.push(Constraint::parse(text)?),
            ("SUBTASK", _) => self.open_subtask(text)?,
            ("STDEP", _) => {
                self.plan.current()?.dependencies.extend(text.split_whitespace().map(String::from))
            }
            ("COPY", _) => self.plan.add_copy(self.files, text)?,
            ("RUN", (name, args)) => self.add_case(name, args)?,
            _ => bail!("there is no command called {command}"),
        }
        Ok(())
    }
}

pub fn read(text: &str, files: &PackageFiles) -> Result<CasePlan> {
    let mut reader = CasesGenReader {
        files,
        plan: CasePlan::default(),
        generators: DeclaredPrograms::default(),
        validators: DeclaredPrograms::default(),
        current_generator: None,
        global_constraints: Vec::new(),
        subtask_constraints: Vec::new(),
    };
    let lines = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()).zip(1..);
    for (line, number) in lines.filter(|(line, _)| !line.is_empty()) {
        reader.read_line(line).with_context(|| format!("{}, line {number}", files.label(FILE)))?;
    }
    Ok(reader.plan)
}
