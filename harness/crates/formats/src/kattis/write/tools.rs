//! The input validators, the output validator and the graders of a Kattis package.

use std::fmt::Write;

use anyhow::{Result, ensure};
use judge_base::walk;
use judge_languages::{extension_of, ids};
use judge_model::{Case, Problem, Protocol, Role, ScoringRule};

use super::writer::KattisWriter;
use crate::export::Export;
use crate::export::adapters::{self, protocol_name, read_verdict};
use crate::export::bundle::Bundle;
use crate::export::groups::FlatGroup;
use crate::export::package::{ExportedPackage, PackageEntry};
use crate::export::values::shell_words;
use crate::kattis::flags::default_flags;
use crate::kattis::languages::language_code;

/// The first argument of an adapted output validator, in a group where part of a score counts.
const PARTIAL: &str = "--partial";

/// BAPCtools adds these two arguments when it checks an answer. A testlib checker would take them for files to write.
const DROP_STRICT_FLAGS: &str = r#"for arg do
    shift
    case $arg in case_sensitive | space_change_sensitive) ;; *) set -- "$@" "$arg" ;; esac
done
"#;

pub(super) fn needs_output_validator(export: &Export) -> bool {
    export.cases().iter().any(|case| export.comparison(case).and_then(default_flags).is_none())
}

/// DOMjudge flattens a validator's folders, and lets only `build` and `run` be executable. With no
/// script, it builds just one source, in one of a few languages.
fn domjudge_builds(bundle: &Bundle) -> bool {
    let tree = &bundle.tree;
    let is_known = [ids::C, ids::CPP, ids::JAVA, ids::PYTHON].contains(&tree.language.as_str())
        && ["c", "cc", "cpp", "java", "py"].contains(&extension_of(&tree.main));
    let keeps_modes = tree.executables.iter().all(|path| path == "build" || path == "run");
    !bundle.has_folders()
        && keeps_modes
        && (tree.language.is_empty() || (is_known && tree.files.len() == 1))
}

/// A script that runs each of the `tools` in turn, and gives the lowest share that any of them gave.
fn output_validator_script(
    problem: &Problem,
    tools: &[(String, Role, Protocol)],
    keeps_points: bool,
) -> Result<String> {
    let full_score = if keeps_points && adapters::has_kattis_tool(problem) {
        adapters::POINTS_IGNORED.into()
    } else {
        adapters::full_score_word(problem)?
    };
    let mut script = format!(
        "{}\ninput=$1 answer=$2 feedback=$3 work=$3/work output=$3/work/output least=1 partial=\nshift 3\n",
        read_verdict(&full_score)
    );
    if tools.iter().all(|(_, _, protocol)| *protocol != Protocol::Kattis) {
        script += DROP_STRICT_FLAGS;
    }
    let _ = writeln!(
        script,
        "[ \"${{1-}}\" != {PARTIAL} ] || {{ partial=1; shift; }}\nmkdir -p \"$work\"\ntrap 'rm -rf \"$work\"' EXIT"
    );
    let is_interactive = tools.iter().any(|(_, role, _)| *role == Role::Interactor);
    script += if is_interactive { ": > \"$output\"\n" } else { "cat > \"$output\"\n" };
    for (name, role, protocol) in tools {
        let stdin = if *role == Role::Checker { " < \"$output\"" } else { "" };
        let _ = writeln!(script, "judge_with {name} {} \"$@\"{stdin}", protocol_name(*protocol));
        script += "printf '%s\\n' \"$said\" >> \"$feedback/judgemessage.txt\"\n";
        script += "[ $share = 1 ] || { [ $share != 0 ] && [ -n \"$partial\" ]; } || exit 43\n[ $share = 1 ] || least=$share\n";
    }
    script +=
        "[ ! -f \"$work/nextpass.in\" ] || { mv \"$work/nextpass.in\" \"$feedback\"; exit 42; }\n";
    if keeps_points {
        script += "[ -z \"$partial\" ] || [ ! -f \"$work/score.txt\" ] || mv \"$work/score.txt\" \"$feedback\"\n";
    }
    Ok(script + "[ $least = 1 ] || echo $least > \"$feedback/score_multiplier.txt\"\nexit 42\n")
}

impl KattisWriter<'_> {
    /// Whether the problem's one tool speaks the format's protocol, and its scores mean the same in this package.
    fn is_native(&self) -> bool {
        let tools: Vec<_> = self.export.problem.rules.tools().collect();
        let has_same_scores = self.groups.is_empty() || self.export.problem.rules.passes > 1;
        matches!(tools[..], [(_, tool)] if tool.protocol == Protocol::Kattis) && has_same_scores
    }

    pub(super) fn checker_args(&self, case: &Case, group: &FlatGroup) -> Vec<String> {
        match self.export.comparison(case) {
            Some(comparison) if self.is_custom => adapters::comparison_args(comparison),
            Some(comparison) => default_flags(comparison).unwrap_or_default(),
            None => {
                let is_partial =
                    !self.is_legacy && !self.is_native() && group.rule != ScoringRule::AllOrNothing;
                let mut args = case.options().checker_args.clone();
                if is_partial {
                    args.insert(0, PARTIAL.into());
                }
                args
            }
        }
    }

    /// The arguments that all the hidden cases share, if they do.
    pub(super) fn args_of_hidden_cases(
        &self,
        package: &mut ExportedPackage,
    ) -> Option<Vec<String>> {
        let (cases, group) = (self.export.cases(), self.export.unscored_group("", Vec::new()));
        let args =
            self.checker_args(cases.iter().find(|case| !case.sample).unwrap_or(&cases[0]), &group);
        let mut others =
            cases.iter().filter(|case| self.checker_args(case, &group) != args).peekable();
        let samples_differ = others.peek().is_some();
        if others.any(|case| !case.sample) {
            package.warn_of_loss(
                "the package is not for DOMjudge, which cannot check each group in its own way",
            );
            return None;
        }
        if samples_differ {
            package.warn_of_loss("the samples are checked in the same way as the hidden cases");
        }
        Some(args)
    }

    fn add_output_validator(&self, package: &mut ExportedPackage) -> Result<()> {
        let folder = if self.is_legacy { "output_validators/checker" } else { "output_validator" };
        let mut own: Vec<_> = self.export.problem.rules.tools().collect();
        // An interactor comes first, as a checker reads what it wrote.
        own.sort_by_key(|(role, _)| *role == Role::Checker);
        let (mut programs, mut tools) = (Vec::new(), Vec::new());
        for (at, (role, tool)) in own.iter().enumerate() {
            let name = if at == 0 { role.to_string() } else { format!("{role}{at}") };
            programs.push((name.clone(), self.export.bundle(&tool.program)?));
            tools.push((name, *role, tool.protocol));
        }
        // DOMjudge gives an interactor no arguments, so the script that starts it must.
        let mut script = String::new();
        if let Some(args) = &self.shared_args
            && self.is_interactive()
            && !args.is_empty()
        {
            script = format!("set -- \"$@\"{}\n", shell_words(args));
        }
        if self.is_native() {
            let (name, bundle) = &programs[0];
            let fits = if self.is_legacy { domjudge_builds(bundle) } else { !bundle.has_folders() };
            if !script.is_empty() || (!fits && adapters::can_be_scripted(bundle)) {
                return adapters::add_scripted(
                    folder,
                    &programs,
                    &format!("{script}{name} \"$@\"\n"),
                    package,
                );
            }
            if !fits && self.is_legacy {
                package.warn_of_loss(format!(
                    "DOMjudge cannot build the output validator, which is in {}",
                    bundle.tree.language
                ));
            }
            bundle.add_as_folder(folder, package);
            return Ok(());
        }
        if programs.is_empty() {
            programs.push(("checker".into(), adapters::comparison_checker(self.export.languages)));
            tools.push(("checker".into(), Role::Checker, Protocol::Testlib));
        }
        script += &output_validator_script(self.export.problem, &tools, !self.is_legacy)?;
        adapters::add_scripted(folder, &programs, &script, package)
    }

    fn add_input_validators(&self, package: &mut ExportedPackage) {
        let export = self.export;
        let subtasks = || self.groups.iter().filter(|group| !group.original.is_empty());
        let mut calls: Vec<_> =
            subtasks().map(|group| (group.name.clone(), group.validator_calls.clone())).collect();
        let loose = export.unscored_group("", export.cases_outside(subtasks()));
        calls.push((String::new(), loose.validator_calls));
        for (at, program) in export.problem.tools.validators.iter().enumerate() {
            let Some(bundle) = export.bundle_or_leave_out(program, package) else { continue };
            let folder = package.free_name(&format!("input_validators/{}", bundle.stem), "");
            let script =
                "input=$(mktemp) || exit 1\ntrap 'rm -f \"$input\"' EXIT\ncat > \"$input\"\n"
                    .to_owned()
                    + &adapters::validator_script(at, &calls, (42, 43));
            if let Err(why) =
                adapters::add_scripted(&folder, &[("program".into(), bundle)], &script, package)
            {
                package.warn_of_loss(format!("left out a validator: {why}"));
            }
        }
        if !export.has_validators() && !export.is_kit() {
            package.warn_of_loss("there is no validator, and the format's tools ask for one");
        }
    }

    /// Whether the problem has a grader in this language, which the package cannot hold.
    pub(super) fn lacks_grader_for(&self, language: &str) -> bool {
        let is_same = |id: &&str| language_code(id) == language_code(language);
        !self.export.links_graders(language) && self.export.grader_sources().keys().any(is_same)
    }

    /// Adds the files that are built with each submission: those that a package includes, and graders.
    fn add_graders(&self, package: &mut ExportedPackage) -> Result<()> {
        let rules = &self.export.problem.rules;
        for (id, folder) in &rules.included.folders {
            for file in walk::files(folder, self.export.bounds(), |_| false)?.files {
                if !rules.included.counts(file.name.as_ref()) {
                    continue;
                }
                let bytes = std::fs::read(file.usable()?)?;
                // A file that is not UTF-8 may be data, so it keeps its bytes.
                let filled =
                    str::from_utf8(&bytes).map(|text| rules.included.constants.fill(text).into());
                package.add_text(
                    format!("include/{}/{}", language_code(id), file.name),
                    filled.unwrap_or(bytes.clone()),
                );
            }
        }
        self.export.ensure_graders_link()?;
        let (linked, others): (Vec<_>, Vec<_>) =
            self.export.grader_sources().into_keys().partition(|id| self.export.links_graders(id));
        ensure!(
            others.is_empty() || !linked.is_empty(),
            "only a grader in C or C++ can be included with submissions"
        );
        for id in others {
            package.warn_of_loss(format!("the {id} grader is not included"));
        }
        if self.is_legacy && (!linked.is_empty() || !rules.included.folders.is_empty()) {
            package.warn_of_loss(
                "DOMjudge ignores include/, so it would build submissions without those files",
            );
        }
        for id in linked {
            let is_needed = |name| self.export.language_of_file(name).is_none_or(|own| own == id);
            for (name, path) in rules.graders.files.iter().filter(|(name, _)| is_needed(name)) {
                package.add(format!("include/{id}/{name}"), PackageEntry::CleanCopy(path.clone()));
            }
        }
        Ok(())
    }

    pub(super) fn add_tools(&self, package: &mut ExportedPackage) -> Result<()> {
        if self.is_custom {
            self.add_output_validator(package)?;
        }
        self.add_input_validators(package);
        self.add_graders(package)
    }
}
