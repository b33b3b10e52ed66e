use super::*;
use crate::settings::{Config, ProblemSettings};

/// A loader in a new folder that has these files. A path that ends in `.in` gets its answer.
fn folder_with(files: &str) -> (tempfile::TempDir, Loader) {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap().join("top");
    for file in files.split_whitespace().map(|file| root.join(file)) {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, "").unwrap();
        if file.extension().is_some_and(|end| end == "in") {
            std::fs::write(file.with_extension("ans"), "").unwrap();
        }
    }
    (folder, Loader::at(root, Config::default(), ProblemSettings::default()).unwrap())
}

fn typed(line: &str) -> TypedWords {
    let (mut words, mut rest) = (TypedWords::default(), line.split_whitespace());
    while let Some(word) = rest.next() {
        match word {
            "-s" => words.submissions.push(rest.next().unwrap().into()),
            "--cmd" => words.commands.push(rest.next().unwrap().into()),
            _ => words.bare.push(word.into()),
        }
    }
    words
}

fn shown<'a>(problem: &Problem, programs: impl IntoIterator<Item = &'a Program>) -> String {
    let labels: Vec<_> = programs.into_iter().map(|program| program.label.as_str()).collect();
    format!("{}({})", problem.meta.name, labels.join(" "))
}

#[track_caller]
fn check(line: &str, found: Result<String>, expected: &str) {
    match found {
        Ok(found) => assert_eq!(found, expected, "{line}"),
        Err(error) => assert!(error.to_string().contains(expected), "{line}: {error}"),
    }
}

const CONTEST: &str = "judge.toml cases/a/1.in cases/b/1.in a.py a_slow.py b.py x.py a \
                       mine/main.py loose/1.in both/1.in both/main.py";

#[test]
fn words_mean_problems_and_their_programs() {
    let (_folder, loader) = folder_with(CONTEST);
    for (line, expected) in [
        ("", "a() b()"),
        ("a", "a()"),
        ("a a", "a()"),
        ("./a", "a(./a)"),
        ("b a.py", "b(a.py)"),
        ("a.py b", "b(a.py)"),
        ("a.py -s b.py a_slow.py", "a(a.py a_slow.py) b(b.py)"),
        ("a.py x.py", "a(a.py x.py) b(x.py)"),
        ("b.py --cmd cat", "b(b.py cat) a(cat)"),
        ("a mine", "a(mine)"),
        ("mine a", "a(mine)"),
        ("a loose both", "a() loose() both()"),
        ("a -s loose", "a(loose)"),
        ("x", "there is no problem, folder or file called `x`"),
        ("a bb", "there is no problem, folder or file called `bb`"),
        ("a -s y.py", "cannot read the submission y.py"),
    ] {
        let found = loader.resolve(&typed(line)).map(|Selection { problems, programs }| {
            let show = |problem: &Problem| {
                let own = programs.iter().filter(|(name, _)| *name == problem.meta.name);
                shown(problem, own.map(|(_, program)| program))
            };
            problems.iter().map(show).collect::<Vec<_>>().join(" ")
        });
        check(line, found, expected);
    }
}

#[test]
fn a_command_that_takes_one_problem_refuses_several() {
    let (_folder, loader) = folder_with(CONTEST);
    for (line, expected) in [
        ("x.py b a.py", "b(x.py a.py)"),
        ("x.py a.py a_slow.py", "a(x.py a.py a_slow.py)"),
        ("a mine both", "a(mine both)"),
        ("", "this folder means several problems"),
        ("x.py", "this folder means several problems"),
        ("a b", "`a b` means several problems"),
        ("a loose", "a(loose)"),
        ("a.py mine", "a(a.py mine)"),
        ("x.py loose", "loose(x.py)"),
        ("a.py b.py", "name one of a, b"),
    ] {
        let found = loader.resolve_one_problem(&typed(line), ProblemNeeds::Cases);
        check(line, found.map(|(problem, programs)| shown(&problem, &programs)), expected);
    }
}

#[test]
fn a_command_that_takes_one_program_refuses_several() {
    let (_folder, loader) = folder_with(CONTEST);
    for (line, expected) in [
        ("b", "b()"),
        ("b a.py", "b(a.py)"),
        ("-s a_slow.py", "a(a_slow.py)"),
        ("a.py -s b.py", "a(b.py)"),
        ("a.py --cmd cat", "a(cat)"),
        ("a.py a_slow.py", "several programs"),
        ("a a.py -s x.py", "name one of a.py, x.py"),
    ] {
        let found = loader.resolve_one_program(&typed(line), ProblemNeeds::Tools);
        check(line, found.map(|(problem, program)| shown(&problem, &program)), expected);
    }
}

#[test]
fn a_source_that_names_no_problem_takes_the_folders_or_starts_its_own() {
    use ProblemNeeds::{Cases, Nothing, Tools};
    for (files, needs, expected) in [
        ("1.in", Cases, "top"),
        ("1.in", Tools, "top"),
        ("1.in", Nothing, "b"),
        ("tools/generator.py", Tools, "top"),
        ("other.py", Tools, "b"),
        ("judge.toml cases/sum/1.in", Tools, "sum"),
        ("judge.toml cases/a/1.in", Tools, "b"),
        ("judge.toml cases/sum/1.in cases/max/1.in", Tools, "b"),
    ] {
        let (_folder, loader) = folder_with(&format!("b.py {files}"));
        for line in ["b.py", "-s b.py", "b"] {
            let (problem, _) = loader.resolve_one_program(&typed(line), needs).unwrap();
            assert_eq!(problem.meta.name, expected, "{files}: {line}");
        }
    }
}

#[test]
fn only_a_name_or_a_source_without_a_problem_is_missing_one() {
    let (_folder, loader) = folder_with(CONTEST);
    for (line, expected) in [
        ("a", None),
        ("a_slow.py", None),
        ("loose", None),
        ("b x.py", None),
        ("x.py", Some("x")),
        ("x -s a.py", Some("x")),
        ("c", Some("c")),
    ] {
        assert_eq!(loader.missing_problem(&typed(line)).unwrap().as_deref(), expected, "{line}");
    }
}
