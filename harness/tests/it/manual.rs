//! The reference pages: their example programs do what the pages say, and their links lead somewhere.

use std::fs;
use std::path::Path;

use crate::support::*;

/// Saves in `folder` the page's Python block that starts with the comment `# NAME`.
fn put_example(folder: &Folder, page: &str, name: &str) {
    let text = fs::read_to_string(repository().join("docs").join(page)).unwrap();
    let (_, rest) = text.split_once(&format!("```python\n# {name}\n")).expect(name);
    folder.put(name, rest.split_once("```").unwrap().0);
}

/// The verdict and the score of each shell program.
fn outcomes(folder: &Folder, flags: &str, programs: &[&str]) -> Vec<String> {
    let mut line = format!("run cases {flags}");
    for (at, program) in programs.iter().enumerate() {
        folder.put(&format!("{at}.sh"), program);
        line += &format!(" -s {at}.sh");
    }
    let report = folder.json(&line).report();
    let results = report["results"].as_array().unwrap().iter();
    results.map(|one| format!("{} {}", one["verdict"].as_str().unwrap(), one["score"])).collect()
}

#[test]
fn the_checker_of_each_protocol_accepts_rejects_and_gives_half() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    folder.case("cases/1", "12\n", "3 4\n");
    let programs = ["echo 2 6", "echo 1 12", "echo 5 5", "echo -2 -6", "echo junk", "true"];
    for (protocol, half) in [("testlib", "WA 50"), ("kattis", "AC 50"), ("cms", "WA 50")] {
        let name = format!("{protocol}_checker.py");
        put_example(&folder, "checkers.md", &name);
        let found =
            outcomes(&folder, &format!("--checker {name} --protocol {protocol}"), &programs);
        assert_eq!(found, ["AC 100", half, "WA 0", "WA 0", "WA 0", "WA 0"], "{protocol}");
    }
}

#[test]
fn the_interactor_accepts_a_binary_search_and_nothing_slower() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    put_example(folder.put("cases/1.in", "100\n"), "checkers.md", "interactor.py");
    let search = "l=1 h=100; while m=$(((l + h) / 2)); echo $m; read r; do
        case $r in higher) l=$((m + 1));; lower) h=$((m - 1));; *) exit;; esac; done";
    let count = "for n in {1..7}; do echo $n; read r; done";
    let found = outcomes(&folder, "--interactor interactor.py", &[search, count, "echo junk"]);
    assert_eq!(found, ["AC 100", "WA 0", "WA 0"]);
}

#[test]
fn the_manager_passes_a_code_from_one_copy_to_the_other() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    put_example(folder.put("cases/1.in", "999999999999\n"), "tasks.md", "manager.py");
    let hex = "read x; if [ $1 = 0 ]; then printf '%x\\n' $x; else echo $((16#$x)); fi";
    let found = outcomes(&folder, "--interactor manager.py --processes 2", &[hex, "head -n 1"]);
    assert_eq!(found, ["AC 100", "WA 0"]);
}

#[test]
fn the_scorer_gives_a_raw_score_to_a_legal_output() {
    if !has(&["python3"]) {
        return;
    }
    let folder = Folder::new();
    put_example(folder.put("cases/1.in", "1 9 4\n"), "tasks.md", "score.py");
    let programs = ["cat", "echo 1 4 9", "echo 1 1 1", "echo junk"];
    let found = outcomes(&folder, "--checker score.py --objective min", &programs);
    assert_eq!(found, ["AC 13", "AC 8", "WA 0", "WA 0"]);
}

/// The page's lines, without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The name that GitHub gives a heading in links.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let files = walkdir::WalkDir::new(repository().join("docs")).into_iter().flatten();
    let pages = files.map(|file| file.into_path()).chain([repository().join("README.md")]);
    let (mut links, mut broken) = (0, Vec::new());
    for page in pages.filter(|path| path.extension().is_some_and(|end| end == "md")) {
        let text = prose(&page);
        let targets = text.split("](").skip(1).flat_map(|rest| rest.split(')').next());
        for link in targets.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_it = |line: &str| line.starts_with('#') && anchor(line) == heading;
            if !(path.exists() && (heading.is_empty() || prose(&path).lines().any(is_it))) {
                broken.push(format!("{}: {link}", page.display()));
            }
            links += 1;
        }
    }
    assert!(links > 50 && broken.is_empty(), "{broken:#?}");
}
