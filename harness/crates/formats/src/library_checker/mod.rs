//! The problems of Library Checker, whose cases are all generated.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use judge_base::{Size, Time, toml_error, walk};
use judge_model::Verdict::{self, *};
use judge_model::{
    Case, CaseFile, Checker, Expectation, JurySubmission, Problem, Program, Protocol, Recipe,
    Requirement, Tool,
};
use serde::Deserialize;

use crate::context::LoadContext;
use crate::format::PackageFormat;
use crate::reading::jury;
use crate::reading::olympiad::{self, MAX_CASES};
use crate::reading::package_files::PackageFiles;

pub const FORMAT: PackageFormat = PackageFormat {
    name: "Library Checker",
    marks: &[MARK],
    is_root,
    folders: &["sol"],
    load,
    describe: None,
    writers: &[],
};

const MARK: &str = "info.toml";
/// The site's limit, which no problem states.
const MEMORY: Size = Size::mib(1024);

#[derive(Deserialize)]
struct InfoToml {
    title: Option<String>,
    timelimit: f64,
    checker: Option<String>,
    verifier: Option<String>,
    tests: Vec<ListedTest>,
    #[serde(default)]
    solutions: Vec<ListedSolution>,
    #[serde(default)]
    params: toml::Table,
}

/// `NAME.cpp` is a generator that is given each seed below `number`, and `NAME.in` stands for stored inputs.
#[derive(Deserialize)]
struct ListedTest {
    name: String,
    number: usize,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ListedSolution {
    name: String,
    expect: Option<String>,
    allow_wa: bool,
    allow_re: bool,
    allow_tle: bool,
    /// Whether it is a function, which `grader/grader.cpp` calls.
    function: bool,
}

struct PackagePrograms<'a> {
    files: PackageFiles<'a>,
    /// The text of `params.h`.
    params: String,
    /// The repository's folder of shared headers.
    common: Option<PathBuf>,
}

fn is_root(root: &Path) -> bool {
    root.join(MARK).is_file() && ["gen", "sol"].iter().all(|folder| root.join(folder).is_dir())
}

fn params_header(params: &toml::Table) -> Result<String> {
    let line = |(name, value): (&String, &toml::Value)| {
        let value = match value {
            toml::Value::Integer(number) => format!("(long long){number}"),
            toml::Value::Float(number) => format!("{number:?}"),
            toml::Value::String(text) => format!("\"{text}\""),
            _ => bail!("params.{name} must be a number or a string"),
        };
        Ok(format!("#define {name} {value}\n"))
    };
    params.iter().map(line).collect()
}

impl PackagePrograms<'_> {
    /// Gives the program the headers that it may include.
    fn with_headers(&self, program: Program) -> Program {
        Program {
            added_files: vec![(self.files.root().join("params.h"), self.params.clone())],
            header_dirs: program.header_dirs.iter().chain(&self.common).cloned().collect(),
            ..program
        }
    }

    fn program(&self, path: &str) -> Result<Result<Program, String>> {
        Ok(self.files.program(path)?.map(|program| self.with_headers(program)))
    }

    fn required(&self, path: &str) -> Result<Program> {
        self.program(path)?.map_err(|why| anyhow!("cannot run {why}"))
    }
}

impl ListedSolution {
    fn expectation(&self) -> Result<Expectation> {
        // The site's own scripts have no verdicts for spacing and memory.
        let verdicts = |code: &str| -> Result<&[Verdict]> {
            Ok(match code {
                "AC" => &[Ac],
                "WA" => &[Wa, Pe],
                "TLE" => &[Tle],
                "RE" => &[Re, Mle],
                _ => bail!("{} may expect WA, TLE or RE, but not {code:?}", self.name),
            })
        };
        let required =
            self.expect.as_deref().map(verdicts).transpose()?.unwrap_or_default().to_vec();
        let mut permitted = [&[Ac], &required[..]].concat();
        for (is_allowed, code) in
            [(self.allow_wa, "WA"), (self.allow_re, "RE"), (self.allow_tle, "TLE")]
        {
            if is_allowed {
                permitted.extend(verdicts(code)?);
            }
        }
        // Those scripts set no memory limit, so a runaway that they would time out may pass ours first.
        if permitted.contains(&Tle) && !permitted.contains(&Mle) {
            permitted.push(Mle);
        }
        permitted.dedup();
        Ok(Expectation::meeting(
            vec![Requirement { permitted, required, ..Requirement::default() }],
            &[],
        ))
    }
}

fn read_cases(problem: &mut Problem, test: &ListedTest, programs: &PackagePrograms) -> Result<()> {
    let name = walk::plain_name(&test.name)?;
    let (stem, extension) =
        name.rsplit_once('.').with_context(|| format!("the test {name} has no extension"))?;
    ensure!(
        test.number <= MAX_CASES - problem.tests.cases.len(),
        "there are more than {MAX_CASES} cases"
    );
    let generator =
        if extension == "in" { None } else { Some(programs.required(&format!("gen/{name}"))?) };
    for seed in 0..test.number {
        let name = format!("{stem}_{seed:02}");
        let input = match &generator {
            Some(generator) => {
                CaseFile::Recipe(Recipe::new(generator.clone(), vec![seed.to_string()]).into())
            }
            None => match programs.files.file(format!("gen/{name}.in"))? {
                Some(path) => CaseFile::File(path),
                None => CaseFile::Missing(format!("gen/{name}.in is not in the package")),
            },
        };
        let answer = olympiad::answer(
            &programs.files,
            &format!("out/{name}.out"),
            &input,
            problem.jury.solver.as_ref(),
        )?;
        problem
            .tests
            .cases
            .push(Case { sample: stem == "example", ..Case::new(&name, input, answer) });
    }
    Ok(())
}

fn read_solution(
    problem: &mut Problem,
    solution: &ListedSolution,
    programs: &PackagePrograms,
) -> Result<()> {
    match jury::optional(programs.program(&format!("sol/{}", solution.name))) {
        Ok(mut program) => {
            if solution.function {
                let grader = programs.files.file("grader/grader.cpp")?;
                program.companions.push(
                    grader.with_context(|| format!("{} needs grader/grader.cpp", solution.name))?,
                );
                program.header_dirs.push(programs.files.root().join("grader"));
            }
            problem.jury.submissions.push(JurySubmission::new(program, solution.expectation()?));
        }
        Err(reason) => problem.left_out.push(reason),
    }
    Ok(())
}

fn read(problem: &mut Problem, info: InfoToml, files: PackageFiles) -> Result<()> {
    let mut shared = files.root().ancestors().take(3).map(|folder| folder.join("common"));
    let common = shared
        .find(|folder| folder.join("testlib.h").is_file())
        .map(|folder| folder.canonicalize())
        .transpose()?;
    if common.is_none() {
        problem.notes.push(
            "the repository's common/ is not above the problem, so its headers cannot be included"
                .into(),
        );
    }
    let programs = PackagePrograms { files, params: params_header(&info.params)?, common };
    problem.meta.title = info.title;
    problem.rules.limits.time =
        Time::from_seconds(info.timelimit).map_err(|why| anyhow!("timelimit: {why}"))?;
    problem.rules.limits.memory = MEMORY;
    problem.timing.margins.is_binding = false;
    let program = programs.required(info.checker.as_deref().unwrap_or("checker.cpp"))?;
    problem.rules.checker = Checker::Programs(vec![Tool { program, protocol: Protocol::Testlib }]);
    let verifier = programs.program(info.verifier.as_deref().unwrap_or("verifier.cpp"));
    jury::add_validator(problem, jury::optional(verifier));
    let correct = programs
        .files
        .first_program("sol/correct", &["cpp"])?
        .context("there is no sol/correct.cpp to give the answers")?;
    problem.jury.solver = Some(programs.with_headers(correct));
    info.tests.iter().try_for_each(|test| read_cases(problem, test, &programs))?;
    let is_listed = |path: &Path| {
        path.with_extension("").ends_with("correct")
            || info.solutions.iter().any(|solution| path.ends_with(&solution.name))
    };
    problem.left_out.extend(programs.files.unlisted_sources("sol", MARK, is_listed));
    info.solutions.iter().try_for_each(|solution| read_solution(problem, solution, &programs))
}

fn load(problem: &mut Problem, context: &LoadContext) -> Result<()> {
    let files = PackageFiles::new(problem, context).with_cpp_standard("gnu++17");
    let (label, text) = (files.label(MARK), files.text(MARK)?.unwrap_or_default());
    let info = toml_error::parse(label.as_ref(), &text)?;
    read(problem, info, files).context(label)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_solution_may_get_what_it_expects_and_what_it_allows() {
        for (keys, required, permitted) in [
            ("expect = 'WA'", &[Wa, Pe][..], &[Ac, Wa, Pe][..]),
            ("allow_tle = true", &[], &[Ac, Tle, Mle]),
            ("expect = 'RE'\nallow_wa = true", &[Re, Mle], &[Ac, Re, Mle, Wa, Pe]),
        ] {
            let expectation =
                toml::from_str::<ListedSolution>(keys).unwrap().expectation().unwrap();
            let requirement = &expectation.requirements[0];
            assert_eq!(
                (&requirement.required[..], &requirement.permitted[..]),
                (required, permitted)
            );
        }
        assert!(ListedSolution::default().expectation().unwrap().is_accepted());
    }

    #[test]
    fn params_become_macros() {
        let params = "A = 5\nB = 2.0\nC = 'x'".parse().unwrap();
        assert_eq!(
            params_header(&params).unwrap(),
            "#define A (long long)5\n#define B 2.0\n#define C \"x\"\n"
        );
    }
}
