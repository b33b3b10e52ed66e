//! The checker, the manager and the validator of a CMS task.

use anyhow::{Result, bail, ensure};
use judge_base::text::shell_word;
use judge_model::{Channel, Checker, Comparison, Layout, Protocol, Task, Tool};

use super::writer::{CmsWriter, TaskYaml};
use crate::export::adapters::{self, READ_SHARE, protocol_name, read_verdict};
use crate::export::bundle::Bundle;
use crate::export::package::{ExportedPackage, PackageEntry, ToolToBuild};
use crate::export::values::shell_words;

const REPORT: &str = include_str!("templates/report.awk");

/// CMS lets a checker write in its working folder.
const WORK_FOLDER: &str =
    "work=$(mktemp -d ./work.XXXXXX) || exit 1\ntrap 'rm -rf \"$work\"' EXIT\n";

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
        let file_name = format!("{stem}{}", bundle.extension());
        package.add(format!("check/{file_name}"), PackageEntry::Executable(source.clone()));
        package.tools_to_build.push(ToolToBuild {
            executable: format!("check/{stem}"),
            loss: format!("CMS needs check/{file_name} as an executable called check/{stem}"),
            file_name,
            source,
        });
        Ok(())
    }

    /// The start of the command that ends an adapter, by printing the score and the message.
    fn report_command(&self, protocol: Protocol) -> String {
        format!(
            "awk -v protocol={} -v whole={}",
            protocol_name(protocol),
            u8::from(!self.is_partial)
        )
    }

    fn add_checker(&self, package: &mut ExportedPackage) -> Result<()> {
        let case = self.export.typical_case()?;
        // CMS's own comparison is that of the tokens on each line.
        let white_diff = Comparison { layout: Layout::Lines, ..Comparison::default() };
        let (bundle, protocol, args) =
            match (&self.export.problem.rules.checker, self.export.comparison(case)) {
                (_, Some(comparison)) if comparison == white_diff => return Ok(()),
                (_, Some(comparison)) => (
                    adapters::comparison_checker(self.export.languages),
                    Protocol::Testlib,
                    adapters::comparison_args(comparison),
                ),
                (Checker::Programs(tools), _) if tools.len() == 1 => (
                    self.export.bundle(&tools[0].program)?,
                    tools[0].protocol,
                    case.options().checker_args.clone(),
                ),
                _ => bail!("it has several checkers"),
            };
        // CMS reads the score from standard output, so nothing that the tool prints may go there.
        let run = format!(
            "judge_with program {}{} < \"$output\" > /dev/null",
            protocol_name(protocol),
            shell_words(&args)
        );
        let full_score = adapters::full_score_word(self.export.problem)?;
        let mut script = read_verdict(&full_score) + "input=$1 answer=$2 output=$3\n";
        if protocol == Protocol::Kattis {
            package.warn_of_loss(
                "the adapted checker writes files, which CMS allows but task-maker does not",
            );
            script += WORK_FOLDER;
        }
        let report =
            format!("{} -v share=$share {}", self.report_command(protocol), shell_word(REPORT));
        script += &format!("{run}\nprintf '%s\\n' \"$said\" | LC_ALL=C {report}\n");
        let is_native = protocol == Protocol::Cms && args.is_empty() && self.is_partial;
        let script = if is_native { None } else { Some(script) };
        self.add_tool("checker", &bundle, script, package)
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
            package
                .warn_of_loss("a manager gets no answer file, so the interactor gets an empty one");
        }
        let args = shell_words(&self.export.typical_case()?.options().checker_args);
        let bundle = self.export.bundle(&tool.program)?;
        ensure!(
            !bundle.language.rules.is_glue,
            "its interactor is a script that starts programs, and a manager of CMS may start none"
        );
        let files = if tool.protocol == Protocol::Kattis {
            "/dev/null $feedback"
        } else {
            "/dev/null /dev/null"
        };
        // The pipes stay open until the score has been printed.
        let then = format!(
            "export LC_ALL=C; exec {} -v code=$1 -v full_score={} -v feedback=$feedback {} 5<&0 6>&1 <&2 >&3 2>&4",
            self.report_command(tool.protocol),
            adapters::full_score_word(self.export.problem)?,
            shell_word(&(READ_SHARE.to_owned() + REPORT))
        );
        let script = format!(
            "ADAPTED_THEN={}\n{}exec ${{ADAPTED_BY:+\"$ADAPTED_BY\"}} \"$0\" input.txt {files}{args}\n",
            shell_word(&then),
            include_str!("templates/manager.sh")
        );
        self.add_tool("manager", &bundle, Some(script), package)
    }

    /// Adds the checker or manager, and sets the keys for the kind of task.
    pub(super) fn add_task(
        &self,
        yaml: &mut TaskYaml,
        package: &mut ExportedPackage,
    ) -> Result<()> {
        let rules = &self.export.problem.rules;
        let (processes, channel) = match &rules.task {
            Task::Batch => return self.add_checker(package),
            Task::OutputOnly => {
                yaml.output_only = Some(true);
                return self.add_checker(package);
            }
            Task::RunTwice(_) | Task::TwoSteps => bail!("it runs a submission twice"),
            Task::UnitTests(_) => bail!("its cases are unit tests"),
            Task::Function(_) => bail!("it calls a function with JSON arguments"),
            Task::Interactive(tool) => {
                self.add_interactor(tool, package)?;
                (1, Channel::Stdio)
            }
            Task::Communication(task) => {
                ensure!(!task.has_checker, "it has a checker as well as a manager");
                ensure!(
                    task.manager.protocol == Protocol::Cms,
                    "its manager does not speak CMS's protocol"
                );
                if task.always_numbered && task.processes == 1 {
                    package.warn_of_loss("CMS gives a lone process no number as its last argument");
                }
                self.add_tool(
                    "manager",
                    &self.export.bundle(&task.manager.program)?,
                    None,
                    package,
                )?;
                (task.processes, task.channel)
            }
        };
        yaml.num_processes = Some(processes);
        yaml.user_io = Some(if channel == Channel::Fifo { "fifo_io" } else { "std_io" });
        Ok(())
    }

    pub(super) fn add_validator(&self, package: &mut ExportedPackage) {
        let export = self.export;
        let mut calls: Vec<_> = (1..)
            .zip(&self.groups)
            .map(|(number, group)| (format!("{number}"), group.validator_calls.clone()))
            .collect();
        calls.push((
            String::new(),
            export.unscored_group("", (0..export.cases().len()).collect()).validator_calls,
        ));
        for (at, program) in export.problem.tools.validators.iter().enumerate() {
            let script = format!("input=$1\n{}", adapters::validator_script(at, &calls, (0, 1)));
            let adapted = export.bundle(program).and_then(|bundle| {
                ensure!(at == 0, "task-maker takes only one");
                Ok((bundle.extension(), adapters::embedded(&bundle, &script)?))
            });
            match adapted {
                Ok((end, source)) => package
                    .add(format!("gen/validator{end}"), PackageEntry::Executable(source.into())),
                Err(why) => {
                    package.warn_of_loss(format!("left out the validator {}: {why}", program.label))
                }
            }
        }
        export.warn_of_lost_examples(package);
    }
}
