//! The forms that students' work comes in, and whose failure it is when it cannot be read.

mod layouts;
mod notebooks;

use std::io::Write;
use std::process::Command;

use serde_json::json;

use crate::class::{TWICE_SH, course, marks};
use crate::support::*;

fn tar(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, contents) in entries {
        let mut header = tar::Header::new_gnu();
        // The builder's own setter refuses a name that leads outside.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(contents.len() as u64);
        header.set_cksum();
        tar.append(&header, contents.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn canvas_uploads_are_read_as_they_were_handed_in() {
    let folder = Folder::new();
    folder.case("q1/1", "\n", "1\n").case("q11/1", "\n", "11\n");
    folder.put("class/ann_41_907_q1-1.sh", "echo 1").put("class/ann_41_908_q11.sh", "echo 11");
    folder.put("class/bob_LATE_42_909_hw.zip", zip(&[("q1.sh", b"echo 0"), ("q11.sh", b"echo 0")]));
    folder.put("class/bob_42_910_hw-1.zip", zip(&[("q1.sh", b"echo 1"), ("q11.sh", b"echo 11")]));
    folder
        .put("class/LATE_anon_Ab3dE_911_q1.sh", "echo 1")
        .put("class/anon_Ab3dE_912_q11.sh", "echo 11");
    let run = folder.json("grade class q1 q11");
    run.gets("AC AC AC AC AC AC").says("took bob_42_910_hw-1.zip, not bob_LATE_42_909_hw.zip");
    assert_eq!(
        run.report()["students"][1],
        json!({"name": "anon_Ab3dE", "lms": "canvas", "id": "Ab3dE", "late": true, "lateness_stated": true,
            "download_entry": "anon_Ab3dE_912_q11.sh"})
    );

    let alone = course();
    alone.put("class/ann_41_907_sum.sh", SUM_SH).put("class/ann_41_908_twice.sh", TWICE_SH);
    assert_eq!(marks(&alone.json("grade class").report()), ["ann sum AC 100", "ann twice AC 100"]);
}

#[test]
fn blackboard_and_gradescope_downloads_are_understood() {
    let folder = course();
    let attempt = |user: &str, day: u8| format!("bb/Lab_1_{user}_attempt_2031-01-0{day}-09-00-00");
    folder.put(&(attempt("a_lee", 1) + ".txt"), "Name: Ann Lee (a_lee)\r\nAssignment: Lab_1\r\n");
    folder
        .put(&(attempt("a_lee", 1) + "_sum.sh"), "echo 3")
        .put(&(attempt("a_lee", 2) + "_fixed.sh"), SUM_SH);
    folder.put(&(attempt("a_ng", 1) + ".txt"), "Name: Al Ng (a_ng)\r\n");
    let report = folder.json("grade bb sum").says("it is from the latest attempt").report();
    assert_eq!(marks(&report), ["a_lee sum AC 100", "a_ng sum SKIP 0"]);
    assert_eq!(column(&report["students"], "full_name"), ["Ann Lee", "Al Ng"]);

    let records = "---\nsubmission_1:\n  :submitters:\n  - :name: Ann Lee\n    :sid: '007'\n    :email: a@example.org\n  - :name: Bo\n    :sid: 12\n  \
        :created_at: 2031-01-01 09:00:00.000000000 Z\n  :results:\n    output: !binary |-\n      /w==\n  :history: []\n\
        submission_2:\n  :submitters:\n  - :name: Cy\n    :sid:\n  :score: 0.0\n";
    let export = zip(&[
        ("export/submission_metadata.yml", records.as_bytes()),
        ("export/submission_1/sum.sh", SUM_SH.as_bytes()),
        ("export/submission_2/sum.sh", b"echo 3"),
    ]);
    let report = folder.put("gs.zip", export).json("grade gs.zip sum").report();
    assert_eq!(marks(&report), ["Ann Lee sum AC 100", "Bo sum AC 100", "Cy sum WA 50"]);
    assert_eq!([0, 1].map(|at| report["students"][at]["id"].clone()), ["007", "12"]);
}

#[test]
fn names_in_a_code_page_keep_students_apart() {
    let mut class = zip(&[("AAAA/sum.sh", SUM_SH.as_bytes()), ("BBBB/sum.sh", b"echo 3")]);
    // In GBK the second byte of each is a backslash.
    for (plain, gbk) in [(b"AAAA", b"\xd5\x5c\xd2\xbb"), (b"BBBB", b"\xd5\x5c\xb6\xfe")] {
        while let Some(at) = class.windows(4).position(|bytes| bytes == plain) {
            class[at..at + 4].copy_from_slice(gbk);
        }
    }
    let mut verdicts = column(
        &course().put("class.zip", class).json("grade class.zip sum").report()["results"],
        "verdict",
    );
    verdicts.sort();
    assert_eq!(verdicts, ["AC", "WA"]);
}

#[test]
fn installed_packages_are_not_the_students_work() {
    let names: Vec<_> = (0..20_001).map(|at| format!("hw/py311/lib/{at}.sh")).collect();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for name in names.iter().map(String::as_str).chain([
        "hw/py311/pyvenv.cfg",
        "hw/node_modules/sum.sh",
        "hw/work.sh",
    ]) {
        zip.start_file(name, stored).unwrap();
    }
    zip.write_all(SUM_SH.as_bytes()).unwrap();
    let folder = course();
    folder
        .put("class/ann.zip", zip.finish().unwrap().into_inner())
        .put("class/bob/env/sum.sh", SUM_SH);
    folder.json("grade class sum").gets("AC AC").never_says("took");
}

#[test]
fn tar_archives_open_and_others_are_named() {
    let (folder, work) = (course(), tar(&[("hw/sum.sh", SUM_SH), ("../out.sh", "")]));
    folder
        .put("class/a.tar", &work)
        .put("class/b.tar.gz", gzip(&work))
        .put("class/c/renamed.zip", gzip(&work));
    folder.put("class/d.tgz", &gzip(&work)[..40]);
    let run = folder.json("grade class sum");
    assert_eq!(
        marks(&run.exits(0).report()),
        ["a sum AC 100", "b sum AC 100", "c sum AC 100", "d sum SKIP 0"]
    );
    run.says("unpacked b.tar.gz")
        .says("../out.sh leads outside")
        .says("cannot unpack d.tgz: it is damaged");
    let run = folder.put("class/d.tgz", b"Rar!\x1a\x07\x00").json("grade class sum");
    run.exits(3).gets("AC AC AC JE").says("it is a RAR archive");
}

#[test]
fn notebooks_and_text_files_are_source_code() {
    if !has(&["python3"]) {
        return;
    }
    let cell = |kind: &str, source: serde_json::Value| json!({"cell_type": kind, "source": source});
    let notebook = json!({"cells": [
        cell("markdown", json!("# My work")),
        cell("code", json!(["import sys\n", "import aid"])),
        cell("code", json!("print(aid.N)")),
    ]});
    let folder = course();
    folder.put("class/a/twice.ipynb.json", notebook.to_string()).put("class/a/aid.py.txt", "N = 8");
    folder.put("class/b.sh.txt", TWICE_SH).put("class/c/twice.ipynb", "{");
    let run = folder.json("grade class twice");
    assert_eq!(marks(&run.report()), ["a twice AC 100", "b twice AC 100", "c twice SKIP 0"]);
    run.says("code cells of the notebook twice.ipynb")
        .says("took b.sh.txt as b.sh")
        .says("not a sound notebook");
    assert!(!folder.path("class/a/twice.py").exists());
}

#[test]
fn near_misses_and_aliases_are_taken_with_a_note() {
    let folder = course();
    folder.put(
        "judge.toml",
        "[problem.sum]\npoints = 30\n[problem.twice]\npoints = 2.5\naliases = ['ex1']",
    );
    folder.put("class/a/summ.sh", "echo 3").put("class/a/ex1.sh", TWICE_SH);
    folder.put("class/b/sum.sh", SUM_SH).put("class/b/sun.sh", "");
    let run = folder.json("grade class");
    assert_eq!(
        marks(&run.report()),
        ["a sum WA 15", "a twice AC 2.5", "b sum AC 30", "b twice SKIP 0"]
    );
    run.says("took summ.sh for sum").says("took ex1.sh for twice").never_says("not sun.sh");
    run.says("up to 5 runs").says("out of 32.5");
}

#[test]
fn a_zip_that_the_machine_cannot_unpack_is_no_mark() {
    let work = zip(&[("notes.txt", &[b' '; 3_000_000]), ("sum.sh", SUM_SH.as_bytes())]);
    let folder = course();
    folder.put("class/ann.zip", &work).put("class/bob.sh", SUM_SH).put("class.zip", &work);
    let limited = |class: &str| {
        let line = format!("trap '' XFSZ; ulimit -f 2000; exec {JUDGE} grade {class} sum");
        let mut command = Command::new("bash");
        Run::of(
            command
                .args(["-c", &line])
                .current_dir(folder.root())
                .env("XDG_CACHE_HOME", folder.path(".cache")),
        )
    };
    limited("class").exits(3).never_says("0 -");
    limited("class.zip").exits(3).says("cannot unpack class.zip");
}

#[test]
fn work_that_cannot_be_read_is_no_mark() {
    use std::os::unix::fs::PermissionsExt;
    if !has(&["setpriv"]) {
        return;
    }
    let folder = course();
    folder
        .put("class/a/sum.sh", SUM_SH)
        .put("class/a/sum_old.sh", "echo 3")
        .put("class/a/twice.sh", TWICE_SH);
    folder.put("class/b/sum.sh", SUM_SH).put("class/c.zip", zip(&[("sum.sh", SUM_SH.as_bytes())]));
    let set_modes = |mode| {
        for name in ["class/a/sum.sh", "class/b", "class/c.zip"] {
            std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap();
        }
    };
    set_modes(0);
    let mut command = Command::new("setpriv");
    if rustix::process::getuid().is_root() {
        // Without these, root is bound by a file's mode like anyone else.
        command.arg("--bounding-set=-dac_override,-dac_read_search");
    }
    command.args([JUDGE, "grade", "class", "--json", "-"]).current_dir(folder.root());
    let run = Run::of(command.env("XDG_CACHE_HOME", folder.path(".cache")));
    set_modes(0o700);
    run.exits(3).gets("JE JE JE JE JE JE").says("Permission denied");
}

#[test]
fn work_saved_in_a_virtual_environment_is_found() {
    let folder = course();
    folder.put("class/ann/venv/pyvenv.cfg", "").put("class/ann/venv/sum.sh", SUM_SH);
    folder.put("class/ann/venv/bin/sum.sh", "echo 0").put("class/bob/sum.sh", SUM_SH);
    folder.json("grade class sum").gets("AC AC");
}
