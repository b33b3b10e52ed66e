//! Writes a task in CMS's `italy_yaml` format, with the `gen/GEN` that task-maker builds it from.

use std::fmt::Write;

use anyhow::{Result, bail, ensure};

use super::Export;
use super::adapters::{self, READ_VERDICT, protocol_name, shell_words};
use super::bundle::Bundle;
use super::groups::{FlatGroup, by_lowest_score};
use super::package::{ExportedPackage, PackageEntry, portable_name, quoted};
use crate::judging::{BuildProfile, BuildRequest, Submission};
use crate::model::{
    Channel, Checker, Comparison, Layout, Program, Protocol, ScoringRule, Source, Task, Tool,
    Verdict,
};
use crate::process::TempDir;

/// Makes a folder for a tool's files. CMS's sandbox lets it write only in its working folder.
const WORK_FOLDER: &str =
    "work=$(mktemp -d ./work.XXXXXX) || exit 1\ntrap 'rm -rf \"$work\"' EXIT\n";

struct CmsWriter<'a> {
    export: &'a Export<'a>,
    /// The subtasks. CMS counts their cases off one by one, so a shared case is written again.
    groups: Vec<FlatGroup>,
    /// Whether part of a case's score counts.
    is_partial: bool,
}

impl CmsWriter<'_> {
    /// Adds a checker or manager as a source, for task-maker, and built, for CMS.
    fn add_tool(
        &self,
        stem: &str,
        bundle: &Bundle,
        script: Option<String>,
        package: &mut ExportedPackage,
    ) -> Result<()> {
        let source = match (script, bundle.only_file()) {
            (Some(script), _) => adapters::embedded(bundle, &script)?.into_bytes(),
            (None, Some(bytes)) => bytes.to_vec(),
            (None, None) => bail!("{} has several files, but CMS takes only one", bundle.stem),
        };
        let (scratch, name) = (TempDir::new()?, format!("{stem}{}", bundle.extension()));
        let path = scratch.path().join(&name);
        std::fs::write(&path, &source)?;
        let program = Program::new(&name, Source::Path(path));
        let runnable =
            self.export.judge.builder.build(BuildRequest::tool(&program), BuildProfile::Release);
        let runnable = runnable.map_err(|failure| {
            anyhow::anyhow!("{name} does not build once adapted: {}", failure.message())
        })?;
        let built = match &runnable.command_line(&[], self.export.problem.rules.limits.memory).0[..]
        {
            [executable] => Some(std::fs::read(executable)?),
            _ => source.starts_with(b"#!").then(|| source.clone()),
        };
        match built {
            Some(bytes) => package.add(format!("check/{stem}"), PackageEntry::Executable(bytes)),
            None => {
                package.lose(format!("CMS needs check/{name} as an executable called check/{stem}"))
            }
        }
        package.add(format!("check/{name}"), PackageEntry::Executable(source));
        Ok(())
    }

    /// The end of an adapter: the score on standard output, and one line of message on standard error.
    fn report(&self) -> String {
        let threshold = if self.is_partial { "" } else { "[ $share = 1 ] || share=0\n" };
        format!("{threshold}echo $share\n{{ head -n 1 \"$work/said\"; echo; }} >&2\n")
    }

    fn add_checker(&self, package: &mut ExportedPackage) -> Result<()> {
        let case = self.export.typical_case()?;
        // CMS's own comparison is that of the tokens on each line.
        let white_diff = Comparison { layout: Layout::Lines, ..Comparison::default() };
        let (bundle, protocol, args) =
            match (&self.export.problem.rules.checker, self.export.comparison(case)) {
                (_, Some(comparison)) if comparison == white_diff => return Ok(()),
                (_, Some(comparison)) => (
                    adapters::comparison_checker(),
                    Protocol::Testlib,
                    adapters::comparison_args(comparison),
                ),
                (Checker::Programs(tools), _) if tools.len() == 1 => (
                    self.export.essential(&tools[0].program)?,
                    tools[0].protocol,
                    case.options().checker_args.clone(),
                ),
                _ => bail!("it has several checkers"),
            };
        let run = format!(
            "judge_with program {}{} < \"$output\"",
            protocol_name(protocol),
            shell_words(&args)
        );
        let script = format!(
            "{READ_VERDICT}input=$1 answer=$2 output=$3\n{WORK_FOLDER}{run}\n{}",
            self.report()
        );
        let is_native = protocol == Protocol::Cms && args.is_empty() && self.is_partial;
        self.add_tool("checker", &bundle, (!is_native).then_some(script), package)
    }

    /// An interactor becomes the manager of one process, which uses its standard streams.
    fn add_interactor(&self, tool: &Tool, package: &mut ExportedPackage) -> Result<()> {
        ensure!(
            self.export.problem.rules.tools().count() == 1,
            "it has a checker as well as an interactor"
        );
        ensure!(
            tool.protocol != Protocol::Cms,
            "its interactor's score and its words share one stream"
        );
        let has_text = |path: &std::path::Path| path.metadata().is_ok_and(|data| data.len() > 1);
        if self.export.cases().iter().filter_map(|case| case.answer.path()).any(has_text) {
            package.lose("a manager gets no answer file, so the interactor gets an empty one");
        }
        let args = shell_words(&self.export.typical_case()?.options().checker_args);
        let files = "input=$work/input answer=$work/answer output=$work/output\ncat > \"$input\"\n: > \"$answer\"\n";
        // A submission opens its input first. The pipes stay open until the score has been printed.
        let run = format!(
            "trap '' PIPE\nexec 3> \"$2\" 4< \"$1\"\njudge_with program {}{args} <&4 >&3",
            protocol_name(tool.protocol)
        );
        let script = format!("{READ_VERDICT}{WORK_FOLDER}{files}{run}\n{}", self.report());
        self.add_tool("manager", &self.export.essential(&tool.program)?, Some(script), package)
    }

    /// Adds the checker or manager, and gives the lines of `task.yaml` for the kind of task.
    fn add_task(&self, package: &mut ExportedPackage) -> Result<String> {
        let rules = &self.export.problem.rules;
        let (processes, channel) = match &rules.task {
            Task::Batch => return self.add_checker(package).map(|()| String::new()),
            Task::OutputOnly => {
                return self.add_checker(package).map(|()| "output_only: true\n".into());
            }
            Task::RunTwice(_) | Task::TwoSteps => bail!("it runs a submission twice"),
            Task::Function(_) => bail!("it calls a function with JSON arguments"),
            Task::Interactive(tool) => {
                self.add_interactor(tool, package).map(|()| (1, Channel::Stdio))?
            }
            Task::Communication(task) => {
                ensure!(!task.has_checker, "it has a checker as well as a manager");
                ensure!(
                    task.manager.protocol == Protocol::Cms,
                    "its manager does not speak CMS's protocol"
                );
                if task.always_numbered && task.processes == 1 {
                    package.lose("CMS gives a lone process no number as its last argument");
                }
                self.add_tool(
                    "manager",
                    &self.export.essential(&task.manager.program)?,
                    None,
                    package,
                )?;
                (task.processes, task.channel)
            }
        };
        let channel = if channel == Channel::Fifo { "fifo_io" } else { "std_io" };
        Ok(format!("num_processes: {processes}\nuser_io: {channel}\n"))
    }

    /// Adds the cases and `gen/GEN`, and gives the lines of `task.yaml` that score them.
    fn add_cases(&self, package: &mut ExportedPackage) -> Result<String> {
        let all = self.export.cases();
        let whole = [self.export.spare_group("", (0..all.len()).collect())];
        let (mut plan, mut count, mut public) = (String::new(), 0, Vec::new());
        for group in if self.groups.is_empty() { &whole } else { &self.groups[..] } {
            if !self.groups.is_empty() {
                writeln!(plan, "#ST: {}\n#STNAME: {}", group.points, group.name)?;
            }
            for &index in &group.cases {
                let [input, answer] = self.export.case_files(&all[index]);
                let stored =
                    format!("gen/cases/{index:03}-{}.txt", portable_name(&all[index].name));
                writeln!(plan, "#COPY: {stored}")?;
                package.add(stored, input.clone());
                package.add(format!("input/input{count}.txt"), input);
                package.add(format!("output/output{count}.txt"), answer);
                public.extend(all[index].sample.then(|| count.to_string()));
                count += 1;
            }
        }
        package.add_text("gen/GEN", plan);
        let mut yaml =
            format!("n_input: {count}\npublic_testcases: {}\n", quoted(&public.join(",")));
        let parameters: Vec<_> = self
            .groups
            .iter()
            .map(|group| format!("[{}, {}]", group.points, group.cases.len()))
            .collect();
        match self.groups.is_empty() {
            true => yaml += "total_value: 100\n",
            false => writeln!(
                yaml,
                "score_type: GroupMin\nscore_type_parameters: [{}]",
                parameters.join(", ")
            )?,
        }
        // CMS would round a score to a whole number.
        Ok(yaml + if self.is_partial { "score_precision: 6\n" } else { "" })
    }

    fn add_validator(&self, package: &mut ExportedPackage) {
        let export = self.export;
        let mut calls: Vec<_> = (1..)
            .zip(&self.groups)
            .map(|(number, group)| (format!("{number}"), group.validator_calls.clone()))
            .collect();
        calls.push((
            String::new(),
            export.spare_group("", (0..export.cases().len()).collect()).validator_calls,
        ));
        for (at, program) in export.problem.tools.validators.iter().enumerate() {
            let script = format!("input=$1\n{}", adapters::validator_script(at, &calls, (0, 1)));
            let adapted = export.essential(program).and_then(|bundle| {
                ensure!(at == 0, "task-maker takes only one");
                Ok((bundle.extension(), adapters::embedded(&bundle, &script)?))
            });
            match adapted {
                Ok((end, source)) => package
                    .add(format!("gen/validator{end}"), PackageEntry::Executable(source.into())),
                Err(why) => {
                    package.lose(format!("left out the validator {}: {why}", program.label))
                }
            }
        }
        if !export.problem.tools.examples.is_empty() {
            package.lose("the examples that test the validator and the checker are not included");
        }
    }

    /// The comments by which task-maker checks a solution. Each is about whole subtasks.
    fn checks(&self, submission: &Submission) -> Vec<String> {
        if submission.expectation.is_accepted() {
            return vec!["@check-accepted: *".into()];
        }
        let check = |requirement: &crate::model::Requirement| {
            let (name, _) = requirement.scope.as_ref()?;
            let mut named = self.groups.iter().filter(|group| group.original == *name);
            let group = named.next().filter(|_| named.next().is_none())?;
            let must_fail =
                !requirement.required.is_empty() && !requirement.required.contains(&Verdict::Ac);
            let result = if requirement.permitted == [Verdict::Ac] {
                "accepted"
            } else {
                must_fail.then_some("zero")?
            };
            Some(format!("@check-{result}: {}", group.name))
        };
        submission.expectation.requirements.iter().filter_map(check).collect()
    }

    fn add_solutions(&self, package: &mut ExportedPackage) {
        let problem = self.export.problem;
        for (name, path) in &problem.rules.graders.files {
            package.add(format!("sol/{name}"), PackageEntry::CleanCopy(path.clone()));
        }
        for submission in self.export.submissions() {
            let Some(mut bundle) = self.export.optional(&submission.program, package) else {
                continue;
            };
            // The checks of a task that came from CMS name subtasks that may have other names now.
            if let Some(text) = bundle
                .tree
                .files
                .get_mut(&bundle.tree.main)
                .filter(|text| memchr::memmem::find(text, b"@check-").is_some())
            {
                *text = String::from_utf8_lossy(text).replace("@check-", "check-").into();
            }
            bundle.add_comments(&self.checks(&submission));
            let Some(text) = bundle.only_file() else {
                package.lose(format!(
                    "left out {}: a solution must be one file",
                    submission.program.label
                ));
                continue;
            };
            let stem = match &*bundle.stem {
                _ if problem.jury.solver.as_ref() == Some(&submission.program) => "solution".into(),
                "solution" | "soluzione" | "grader" | "stub" | "template" => {
                    format!("other_{}", bundle.stem)
                }
                _ => bundle.stem.clone(),
            };
            package.add_text(package.free_name(&format!("sol/{stem}"), &bundle.extension()), text);
            if !submission.expectation.is_accepted() {
                package.lose("a wrong solution's overall verdict and score cannot be stated; only its claims about subtasks are");
            }
        }
    }
}

pub(super) fn write(export: &Export, package: &mut ExportedPackage) -> Result<()> {
    let (problem, mut groups) = (export.problem, export.flat_groups()?);
    let rules = &problem.rules;
    export.check_own_settings(package)?;
    ensure!(rules.passes == 1, "it is multi-pass");
    ensure!(rules.included.folders.is_empty(), "it adds files to submissions in Kattis's way");
    let scored = || groups.iter().filter(|group| group.points > 0.0);
    let is_partial =
        scored().next().is_none() || scored().any(|group| group.rule != ScoringRule::AllOrNothing);
    if is_partial
        && rules.tools().next().is_some()
        && scored().any(|group| group.rule == ScoringRule::AllOrNothing)
    {
        package.lose("part of a case's score also counts in the subtasks that were all or nothing");
    }
    let is_loose = |index: &usize| groups.iter().all(|group| !group.cases.contains(index));
    let samples: Vec<_> = (0..export.cases().len()).filter(is_loose).collect();
    if !groups.is_empty() && !samples.is_empty() {
        groups.insert(0, export.spare_group("samples", samples));
    }
    let writer = CmsWriter { export, groups: by_lowest_score(&groups), is_partial };
    if !writer
        .groups
        .iter()
        .flat_map(|group| &group.cases)
        .filter(|&&index| !export.cases()[index].sample)
        .is_sorted()
    {
        package.lose("the cases are in the order of the subtasks, so a solution that fails in two ways may show the other");
    }

    let name = rules.graders.submission_name.as_ref().unwrap_or(&problem.meta.name);
    let mut yaml = format!(
        "name: {}\ntitle: {}\n",
        quoted(&portable_name(name)),
        quoted(&export.description.title)
    );
    let (seconds, memory) =
        (rules.limits.time.millis() / 1000.0, rules.limits.memory.0.div_ceil(1 << 20));
    writeln!(yaml, "time_limit: {seconds}\nmemory_limit: {memory}")?;
    for (key, name) in [("infile", &rules.input_file), ("outfile", &rules.output_file)] {
        writeln!(yaml, "{key}: {}", quoted(name.as_deref().unwrap_or_default()))?;
    }
    yaml += &(writer.add_cases(package)? + &writer.add_task(package)?);
    package.add_text("task.yaml", yaml);
    if memory << 20 != rules.limits.memory.0 {
        package.lose(format!("the memory limit is rounded up to {memory} MiB"));
    }
    if rules.limits.output.is_some() {
        package.lose("a task has no output limit of its own");
    }
    let statement = export.add_plain_statement("statement/", &["pdf", "tex", "md"], package)?;
    if statement.is_none_or(|path| super::statement::extension(path) != "pdf") {
        package.lose(
            "CMS needs the statement as statement/statement.pdf, or its importer's --no-statement",
        );
    }
    export.lose_build_rules(package);
    export.add_attachments("att", package);
    writer.add_validator(package);
    writer.add_solutions(package);
    Ok(())
}
