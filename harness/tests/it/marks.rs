//! From an LMS's download and sheet to an uploadable sheet and feedback, with the teacher's adjustments.

use std::io::Read;

use serde_json::json;

use crate::class::{TWICE_SH, course, marks};
use crate::support::*;

const WORKSHEET: &str = "\u{feff}Identifier,\"Full name\",\"Email address\",Status,Grade,\"Maximum Grade\",\"Grade can be changed\",\"Last modified (submission)\",\"Last modified (grade)\",\"Feedback comments\"\r
\"Participant 12\",\"Al Li\",a@example.org,Submitted,,10.00,Yes,\"Monday, 6 January\",-,\r
\"Participant 13\",\"Al Li\",b@example.org,Submitted,,10.00,Yes,\"Monday, 6 January\",-,\"Seen in class.\"\r
\"Participant 14\",\"Zoë Ng\",z@example.org,\"No submission\",,10.00,Yes,-,-,\r
";

fn moodle_class() -> Folder {
    let folder = course();
    let download = zip(&[
        ("Al Li_12_assignsubmission_file/sum.sh", b"echo 3"),
        ("Al Li_13_assignsubmission_file/sum.sh", SUM_SH.as_bytes()),
        ("Gone Away_15_assignsubmission_file/sum.sh", SUM_SH.as_bytes()),
    ]);
    folder.put("class.zip", download).put("sheet.csv", WORKSHEET);
    folder
}

fn unzipped(folder: &Folder, name: &str) -> Vec<(String, String)> {
    let mut zip = zip::ZipArchive::new(std::fs::File::open(folder.path(name)).unwrap()).unwrap();
    let count = zip.len();
    let entry = |at| {
        let (mut file, mut text) = (zip.by_index(at).unwrap(), String::new());
        file.read_to_string(&mut text).unwrap();
        (String::from_utf8(file.name_raw().into()).unwrap(), text)
    };
    (0..count).map(entry).collect()
}

#[test]
fn a_moodle_download_becomes_a_worksheet_and_feedback_and_an_override_survives_a_regrade() {
    let folder = moodle_class();
    folder.put("adjust.csv", "student,problem,mark,comment\n12,sum,75,right idea, wrong sum\n");
    let flags = "--roster sheet.csv --adjust adjust.csv --gradebook up.csv --feedback up.zip";
    let run = folder.judge(&format!("grade class.zip sum {flags} --json saved.json"));
    run.exits(0).says("matching nobody in sheet.csv: Gone Away").says("Zoë Ng: missing");
    let expected = WORKSHEET
        .replace("a@example.org,Submitted,,", "a@example.org,Submitted,7.5,")
        .replace("b@example.org,Submitted,,", "b@example.org,Submitted,10,")
        .replace("submission\",,10.00,Yes,-,-,", "submission\",0,10.00,Yes,-,-,[Marks: nothing was handed in]")
        .replace("January\",-,\r", "January\",-,\"[Marks: sum 75 of 100. sum: judged 50, final 75: marked by hand; right idea, wrong sum]\"\r")
        .replace("in class.", "in class. [Marks: sum 100 of 100]");
    assert_eq!(folder.read("up.csv"), expected);
    let feedback = unzipped(&folder, "up.zip");
    assert_eq!(feedback[0].0, "Al Li (12)_12_assignsubmission_file_/feedback.txt");
    assert!(
        ["Total: 75 of 100", "right idea", "1 2"].iter().all(|part| feedback[0].1.contains(part)),
        "{feedback:?}"
    );
    assert_eq!(feedback[3].0, "Zoë Ng_14_assignsubmission_file_/feedback.txt");

    // Saved results give the same, and so does the sheet as Moodle would export it after the upload.
    folder
        .judge("report saved.json --roster up.csv --gradebook again.csv --feedback again.zip")
        .exits(0);
    assert_eq!((folder.read("again.csv"), unzipped(&folder, "again.zip")), (expected, feedback));

    let run = folder
        .case("cases/sum/3", "1 1", "2")
        .case("cases/sum/4", "2 2", "4")
        .json(&format!("grade class.zip sum {flags}"));
    assert_eq!(run.exits(0).never_says("edited").result()["adjustment"]["judged_score"], 25);
    assert!(folder.read("up.csv").contains("a@example.org,Submitted,7.5,"));
    folder.judge("grade class.zip sum --feedback class.zip").exits(2).says("it was kept");
}

#[test]
fn a_mark_by_hand_is_not_uploaded_on_a_guessed_scale() {
    let folder = moodle_class();
    let line = "grade class.zip sum --roster sheet.csv --adjust adjust.csv --gradebook up.csv";
    let run = folder.put("adjust.csv", "student,problem,mark\n12,sum,8").judge(line);
    run.exits(0).says("write the mark as `8 of 10` or `8 of 100`");
    assert!(folder.read("up.csv").contains("a@example.org,Submitted,,"));
    folder.put("adjust.csv", "student,problem,mark\n12,sum,80%").judge(line).exits(0);
    assert!(folder.read("up.csv").contains("a@example.org,Submitted,8,"));
}

#[test]
fn a_late_policy_asks_about_work_that_is_newer_than_the_worksheet() {
    let folder = course();
    folder.put("class/Zoë Ng_14_assignsubmission_file/sum.sh", SUM_SH).put("sheet.csv", WORKSHEET);
    let line = "grade class sum --roster sheet.csv --adjust adjust.csv --gradebook up.csv";
    let run = folder.put("adjust.csv", "student,late,penalty\n*,,10%").judge(line);
    run.exits(2).says("does not clearly say whether the work of Zoë Ng is late");
    let run = folder.put("adjust.csv", "student,late,penalty\n*,,10\n14,yes").judge(line);
    run.exits(0).says("Zoë Ng (write the points of a penalty or bonus as `N of 10` or `N of 100`)");
    folder.put("adjust.csv", "student,late,penalty\n*,,1 of 10\n14,yes").judge(line).exits(0);
    assert!(folder.read("up.csv").contains("submission\",9,"));
}

#[test]
fn a_late_policy_says_if_it_falls_on_nobody_and_a_waiver_costs_no_points() {
    let folder = course();
    folder.case("cases/third/1", "1 2", "3").put("adjust.csv", "student,penalty\n*,10%/day");
    folder.put("class/Ann_1_assignsubmission_file/sum.sh", SUM_SH);
    folder.judge("grade class sum --adjust adjust.csv").exits(2).says("nothing says whose work");
    folder.put("sheet.csv", "Identifier,Full name,Status,Grade\nParticipant 1,Ann,Submitted,");
    folder.put("canvas/ann_1_7_sum.sh", SUM_SH);
    for class in ["class sum --roster sheet.csv", "canvas sum"] {
        folder
            .judge(&format!("grade {class} --adjust adjust.csv"))
            .exits(0)
            .says("falls on nobody");
    }
    folder.put("late/ann_LATE_1_7_sum.sh", SUM_SH);
    folder.put("adjust.csv", "student,problem,late,penalty\n*,,,5\nann,twice,no");
    let run = folder.judge("grade late sum twice cases/third --adjust adjust.csv");
    run.exits(2).says("ann is late for only some problems");
}

#[test]
fn work_that_was_not_run_costs_no_mark() {
    let folder = course();
    folder.put("class/ann_1_7_sum.pdf", "%PDF").put("class/bo_2_8_sum.pdf", "%PDF");
    folder.put("class/cy_3_text.html", SUM_SH).put("class/di_4_link.html", "<a>");
    let export = |bo| {
        format!("Student,ID,Sum (8)\nPoints Possible,,10\nAnn,1,9\nBo,2,{bo}\nCy,3,\nDi,4,7\n")
    };
    folder.put("export.csv", export(""));
    let run = folder.judge("grade class sum --roster export.csv --gradebook up.csv");
    run.exits(3).says("ann (handed in no program, but has a mark)").says("text.html was typed");
    assert_eq!(folder.read("up.csv"), export("0"));
}

#[test]
fn a_member_of_a_team_stands_for_it_by_a_name_or_an_address() {
    let folder = course();
    folder.put("class/red/sum.sh", SUM_SH);
    folder.put("list.csv", "name,email,team\nAnn Lee,al@example.org,Red\nBo,bo@example.org,Red");
    for member in ["Ann Lee", "Lee Ann", "bo@example.org"] {
        folder.put("adjust.csv", format!("student,problem,mark\n{member},sum,70"));
        let run = folder.json("grade class sum --roster list.csv --adjust adjust.csv");
        assert_eq!(marks(&run.exits(0).says("for all of red").report()), ["red sum AC 70"]);
    }
}

#[test]
fn moodles_export_of_a_gradebook_is_a_plain_list() {
    let folder = course();
    folder.put("class/Ann Lee_2_assignsubmission_file/sum.sh", SUM_SH);
    folder.put("class/Bo Ng_1_assignsubmission_file/sum.sh", "echo 3");
    let head = "First name,Last name,ID number,Sum (Real),Course total (Real)";
    folder.put("export.csv", format!("{head}\nAnn,Lee,s1,-,-\nBo,Ng,s2,-,-\n"));
    folder.judge("grade class sum --roster export.csv --gradebook up.csv").exits(0);
    let upload = folder.read("up.csv");
    assert!(upload.contains("s1,-,-,100,") && upload.contains("s2,-,-,50,"), "{upload}");
}

#[test]
fn a_worksheet_comes_back_in_its_own_language_encoding_and_separator() {
    let folder = moodle_class();
    let sheet = |[first, second, third]: [&str; 3]| {
        format!(
            "Kurs 1;;;;;;\nID;Vollständiger Name;Matrikel;Bewertung;Bestwertung;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)\n\
             Teilnehmer/in12;Al Li;007;{first};15,00;-;-\nTeilnehmer/in13;Al Li;008;{second};15,00;-;-\n\nTeilnehmer/in14;Zoë Müller;009;{third};15,00;-;-"
        )
    };
    let windows = |text: String| encoding_rs::WINDOWS_1252.encode(&text).0.to_vec();
    let unicode = |text: String| {
        format!("\u{feff}{}", text.replace(';', "\t"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    for (name, encode) in
        [("windows", &windows as &dyn Fn(String) -> Vec<u8>), ("unicode", &unicode)]
    {
        folder.put("sheet.csv", encode(sheet(["", "1,00", ""])));
        folder
            .judge(&format!("grade class.zip sum --roster sheet.csv --gradebook {name}.csv"))
            .exits(0)
            .says("Zoë Müller");
        assert_eq!(
            std::fs::read(folder.path(&format!("{name}.csv"))).unwrap(),
            encode(sheet(["7,5", "15", "0"])),
            "{name}"
        );
    }
    folder.put("sheet.csv", WORKSHEET.replacen("10.00", "n/a", 1));
    folder
        .judge("grade class.zip sum --roster sheet.csv --gradebook up.csv")
        .exits(2)
        .says("`Maximum Grade`");
    folder.put("sheet.csv", WORKSHEET.replace("Participant 1", "Participant 9"));
    folder
        .judge("grade class.zip sum --roster sheet.csv")
        .exits(2)
        .says("roster of this assignment");
    folder
        .put("sheet.csv", zip(&[("xl", b"")]))
        .judge("grade class.zip sum --roster sheet.csv")
        .exits(2)
        .says("save the sheet as CSV");
}

#[test]
fn a_canvas_export_gets_marks_penalties_and_excusals_in_the_right_column() {
    let folder = course();
    folder.put("class/leeann_LATE_41_907_sum.sh", SUM_SH).put("class/ngbo_42_908_sum.sh", "echo 3");
    folder.put("class/oddcy_44_909_work.rar", b"Rar!\x1a\x07\x00");
    let export = |[ann, bo, di]: [&str; 3]| {
        format!(
            "Student,ID,SIS User ID,Section,Quiz (7),Lab 2 (8),Current Score\n    Points Possible,,,,5.00,20.00,(read only)\n\
             \"Lee, Ann\",41,007,A,4.00,{ann},80\n\"Ng, Bo\",42,008,A,,{bo},\n\"Ito, Di\",43,009,A,1.00,{di},20\n\"Odd, Cy\",44,010,A,,,\n"
        )
    };
    folder
        .put("export.csv", export([""; 3]))
        .put("adjust.csv", "student;penalty;excused\n*;10%\nDi Ito;;yes\n");
    let line = "grade class sum --roster export.csv --adjust adjust.csv --gradebook up.csv";
    folder.judge(line).exits(2).says("--column and one of Quiz, 'Lab 2'");
    folder
        .judge(&format!("{line} --column 'Lab 2'"))
        .exits(3)
        .says("oddcy (the judge failed)")
        .says("3 marks under `Lab 2 (8)`, out of 20");
    assert_eq!(folder.read("up.csv"), export(["18", "10", "EX"]));
    folder.put("export.csv", export(["1", "EX", ""]));
    folder.put("odd.csv", export([""; 3]).replace("20.00", "#REF!").replace(",41,", ",41.0,"));
    let run = folder.judge("grade class sum --roster odd.csv --gradebook up.csv --column lab2");
    run.exits(2).says("odd.csv, line 2: the points possible, `#REF!`");
    let run = folder.judge("grade class sum --roster odd.csv");
    run.says("adjust.csv is not applied").never_says("matching nobody");
    folder
        .put("adjust.csv", "student,mark\n44,50%")
        .judge(&format!("{line} --column 'lab 2'"))
        .exits(0)
        .says("replaced an earlier mark in up.csv: leeann (1 to 20)")
        .says("left as they were in up.csv: ngbo (has `EX`)");
    assert_eq!(folder.read("up.csv"), export(["20", "EX", "0"]).replace("010,A,,,", "010,A,,10,"));
}

#[test]
fn blackboards_typed_text_and_unfinished_attempt_get_no_final_zero() {
    let folder = course();
    let attempt = |user: &str| format!("bb/Lab_{user}_attempt_2031-01-01-09-00-00");
    folder.put(&(attempt("ann") + "_sum.sh"), SUM_SH);
    for (user, text) in
        [("bo", "<p>echo 3</p>"), ("ed", "There is no student submission text data.")]
    {
        let receipt = format!("Name: X ({user})\r\n\r\nSubmission Field:\r\n{text}\r\n");
        folder.put(&(attempt(user) + ".txt"), receipt);
    }
    folder.put(
        "bb.csv",
        "Last Name,First Name,Username,Quiz [Total Pts: 5 Score] |1,Lab [Total Pts: 10 Score] |2\n\
         ,,ann,,\n,,bo,,Needs Grading\n,,cy,,In Progress\n,,di,Needs Grading,\n,,ed,,",
    );
    let run = folder.json("grade bb sum --roster bb.csv");
    let run = run.says("cy: no work was found, but the mark is not final").says("di: missing");
    let expected =
        ["ann sum AC 100", "bo sum JE 0", "cy sum SKIP 0", "di sum SKIP 0", "ed sum SKIP 0"];
    assert_eq!(marks(&run.report()), expected);
}

#[test]
fn an_adjustment_for_one_of_gradescopes_submitters_names_the_others() {
    let folder = course();
    let records = "submission_1:\n  :submitters:\n  - :name: Ann\n  - :name: Bo\n";
    folder.put("gs/submission_metadata.yml", records).put("gs/submission_1/sum.sh", SUM_SH);
    let run = folder.put("a.csv", "student,mark\nAnn,8").judge("grade gs sum --adjust a.csv");
    run.says("the adjustments for Ann are not for the rest of their team: Bo");
}

#[test]
fn blackboard_exports_and_plain_lists_are_filled_in() {
    let folder = course();
    folder.put("bb/Lab 1_alee_attempt_2031-01-01-09-00-00_sum.sh", "echo 3");
    let export = |mark: &str| {
        format!(
            "\"Last Name\"\t\"First Name\"\t\"Username\"\t\"Total [Total Pts: up to 10 Score] |1\"\t\"Lab 1 [Total Pts: 10 Score] |2\"\n\"Lee\"\t\"Ann\"\t\"alee\"\t\"\"\t\"{mark}\"\n"
        )
    };
    assert_eq!(
        folder
            .put("bb.xls", export(""))
            .judge("grade bb sum --roster bb.xls --gradebook -")
            .exits(0)
            .stdout,
        export("5")
    );

    folder.put("class/007.sh", SUM_SH).put("class/lee_ann/a.sh", "echo 3");
    let filled = |list: &str| {
        folder
            .put("list.txt", list)
            .judge("grade class sum --roster list.txt --gradebook -")
            .exits(0)
            .stdout
            .clone()
    };
    assert_eq!(
        filled("Nr.,Élève\n007,Jim Bond\n008,Ann Lée\n009,Cy\n"),
        "Nr.,Élève,mark,comment\n007,Jim Bond,100,[Marks: sum 100 of 100]\n008,Ann Lée,50,[Marks: sum 50 of 100]\n009,Cy,0,[Marks: nothing was handed in]\n"
    );
    assert_eq!(
        filled("7\nAnn Lee"),
        "7,100,[Marks: sum 100 of 100]\nAnn Lee,50,[Marks: sum 50 of 100]"
    );
    folder.judge("grade class sum --csv -").says("\"007\",100,");
    folder
        .put("list.txt", "name,id\nAnn Lee,1\nAnn Lee,2")
        .judge("grade class sum --roster list.txt")
        .exits(2)
        .says("line 2 or on line 3");
}

#[test]
fn every_kind_of_adjustment_shows_in_every_report() {
    let folder = course();
    for name in ["ann", "bob", "cy"] {
        folder
            .put(&format!("class/{name}/sum.sh"), "echo 3")
            .put(&format!("class/{name}/twice.sh"), TWICE_SH);
    }
    folder.put("class/cy/final.sh", SUM_SH).put(
        "adjust.csv",
        "Student,Problem,Mark,File,Late,Penalty,Comment\n*,,,,,10%/day\nann,sum,EX,,,,was ill\nBob,,,,2\nbob,SUM,\"60,5\"\ncy,sum,,final.sh\n",
    );
    let run = folder
        .json("grade class --adjust adjust.csv --csv marks.csv --junit marks.xml --feedback out");
    run.exits(0).says("bob, total: judged 150, final 128.4: 2 days late; 10% off a day");
    let report = run.report();
    assert_eq!(
        marks(&report),
        [
            "ann sum WA 0",
            "ann twice AC 100",
            "bob sum WA 60.5",
            "bob twice AC 100",
            "cy sum AC 100",
            "cy twice AC 100"
        ]
    );
    assert_eq!(
        report["results"][0]["adjustment"],
        json!({"judged_score": 50, "final_score": 0, "reason": "excused; was ill", "excused": true})
    );
    for (file, part) in [
        ("marks.csv", "\"ann\",100,100,\"EX\",100,"),
        (
            "marks.csv",
            ",150,\"sum: judged 50, final 60.5: marked by hand | total: judged 150, final 128.4",
        ),
        ("marks.xml", "name=\"judged_score\" value=\"50\""),
        ("out/ann.txt", "== sum: excused =="),
        ("out/bob.txt", "Total: 128.4 of 200"),
    ] {
        assert!(folder.read(file).contains(part), "{}", folder.read(file));
    }

    folder.put("saved.json", &run.stdout).put("later.csv", "student,problem,mark\nann,twice,1");
    assert_eq!(
        marks(&folder.json("report saved.json --adjust later.csv").report())[..3],
        ["ann sum WA 50", "ann twice AC 1", "bob sum WA 50"]
    );
    folder
        .put("later.csv", "student,problem,file\nann,sum,final.sh")
        .judge("report saved.json --adjust later.csv")
        .exits(2)
        .says("not the file that was graded");
}

#[test]
fn a_mistake_in_the_adjustments_is_refused_before_any_grading() {
    let folder = course();
    folder.put("class/anna/sum.sh", SUM_SH);
    for (rows, complaint) in [
        (
            "student,mark\nanne,1",
            "line 2: there is no student `anne` in the class or its roster; did you mean `anna`?",
        ),
        ("student,problem,mark\nanna,sun,1", "no problem `sun`"),
        ("student,mark\nanna,1\nanna,2", "line 3: it sets again what adjust.csv, line 2 has set"),
        ("student,mark\nanna,-2", "a deduction goes under `penalty`"),
        ("student,mark,comment\nanna,7,5", "write 7.5"),
        ("student,mrak\nanna,1", "did you mean `mark`?"),
        ("student,late,penalty\nanna,yes,1/day", "give the number of days"),
        ("student,problem,file\nanna,sum,b.sh", "no source file b.sh, but has sum.sh"),
        ("anna,1", "needs a header row"),
    ] {
        folder
            .put("adjust.csv", rows)
            .judge("grade class --adjust adjust.csv")
            .exits(2)
            .says(complaint)
            .never_says("grading");
    }
}

#[test]
fn gradescope_gets_one_students_results_with_hidden_cases_hidden() {
    let folder = course();
    folder
        .put("submission/work.sh", "read a b; echo $a >&2; echo 3")
        .put("submission/notes.md", "");
    for _ in 0..2 {
        folder.judge("grade submission sum --gradescope results.json").exits(0);
    }
    let results: serde_json::Value = serde_json::from_str(&folder.read("results.json")).unwrap();
    assert_eq!((&results["score"], &results["output_format"]), (&json!(50.0), &json!("text")));
    assert_eq!(column(&results["tests"], "visibility"), ["visible", "visible", "hidden"]);
    assert_eq!(column(&results["tests"], "status"), ["failed", "passed", "failed"]);
    let tells = |at: usize| {
        ["40000", "zebra"].map(|secret| results["tests"][at].to_string().contains(secret))
    };
    assert_eq!([0, 1, 2].map(tells), [[false; 2], [false; 2], [true; 2]]);
    folder
        .put("class/ann/sum.sh", "")
        .put("class/bob/sum.sh", "")
        .judge("grade class sum --gradescope r.json")
        .exits(2)
        .says("ann, bob");
}

#[test]
fn each_member_of_a_moodle_group_gets_its_mark() {
    let folder = course();
    // The group's number is also a participant's, who is not in it.
    folder.put("class/Team A_3_assignsubmission_file/sum.sh", SUM_SH);
    let sheet = |[ann, bo, cy]: [&str; 3]| {
        format!(
            "Identifier,Full name,Group,Grade\nParticipant 1,Ann,Team A,{ann}\nParticipant 2,Bo,Team A,{bo}\nParticipant 3,Cy,Team B,{cy}\n"
        )
    };
    let run = folder
        .put("sheet.csv", sheet([""; 3]))
        .judge("grade class sum --roster sheet.csv --gradebook -");
    assert_eq!(run.exits(0).stdout, sheet(["100", "100", "0"]));
}

#[test]
fn a_regrade_lists_the_marks_that_changed() {
    let folder = course();
    folder.put("class/ann/sum.sh", "echo 3").put("class/bob/sum.sh", SUM_SH);
    folder.judge("grade class sum").never_says("changed");
    folder.put("class/ann/sum.sh", SUM_SH);
    let run = folder.judge("grade class sum");
    run.says("changed since the last grading, for ann: total 50 to 100").never_says("for bob");
    folder.judge("grade class sum").never_says("changed");

    folder.put("lab.zip", zip(&[("ann.sh", b"echo 3"), ("bob.sh", b"echo 3")]));
    folder.judge("grade lab.zip sum").exits(0);
    folder.put("lab(1).zip", zip(&[("ann.sh", SUM_SH.as_bytes()), ("bob.sh", b"echo 3")]));
    folder.judge("grade lab(1).zip sum").says("for ann: total 50 to 100");
}

#[test]
fn the_mean_scales_an_excused_students_total_to_the_full_mark() {
    let folder = course();
    folder.put("class/ann/sum.sh", SUM_SH).put("class/bob/sum.sh", SUM_SH);
    folder.put("adjust.csv", "student,problem,mark\nann,twice,EX");
    let run = folder.judge("grade class --adjust adjust.csv --html page.html");
    run.exits(0).says("out of 200: mean 150, median 150");
    for mut page in crate::browser::each() {
        page.open(&folder.path("page.html"));
        assert_eq!(page.text("#figures").matches("150").count(), 2);
    }
}

#[test]
fn a_brightspace_download_gives_each_students_last_attempt_and_an_unknown_one_is_refused() {
    let folder = course();
    folder
        .put("class/101-55 - Ann Lee - Jan 30, 2031 900 AM/sum.sh", SUM_SH)
        .put("class/101-55 - Ann Lee - Jan 30, 2031 1015 PM/sum.sh", "echo 3")
        .put("class/102-55 - Bo Ng - Feb 1, 2031 100 PM - sum.sh", SUM_SH)
        .put("class/102-55 - Bo Ng - Jan 31, 2031 100 PM - sum.sh", "echo 3")
        .put("class/index.html", "");
    let export = |[ann, bo]: [&str; 2]| {
        format!(
            "OrgDefinedId,Last Name,First Name,Sum Points Grade <Numeric MaxPoints:4>,End-of-Line Indicator\n\
             #102,Lee,Ann,{ann},#\n#101,Ng,Bo,{bo},#\n"
        )
    };
    folder.put("export.csv", export([""; 2]));
    let run = folder.judge("grade class sum --roster export.csv --gradebook -");
    assert_eq!(run.exits(0).stdout, export(["2", "4"]));
    folder.judge("grade class sum --roster export.csv --json saved.json").exits(0);
    folder.judge("report saved.json --feedback back.zip").exits(0);
    let pages = unzipped(&folder, "back.zip");
    let paths: Vec<_> = pages.iter().map(|(path, _)| path).collect();
    assert_eq!(paths, ["101-55 - Ann Lee/feedback.txt", "102-55 - Bo Ng/feedback.txt"]);
    assert!(pages[0].1.contains("Ann Lee") && pages[1].1.contains("Bo Ng"));

    folder.put("other/4711~2031-01-30~sum.sh", SUM_SH).put("other/4712~2031-01-29~sum.sh", SUM_SH);
    folder.judge("grade other sum").exits(2).says("a pattern that the judge does not know");
}

#[test]
fn an_autograder_applies_the_late_policy_from_gradescopes_dates() {
    let folder = course();
    let metadata = json!({
        "created_at": "2031-02-02T09:00:00.5-08:00",
        "assignment": {"due_date": "2031-01-30T23:00:00.000000-08:00"},
    });
    folder.put("submission/sum.sh", SUM_SH).put("submission_metadata.json", metadata.to_string());
    folder.put("late.csv", "student,penalty\n*,10%/day max 25%");
    let run = folder.judge("grade submission sum --adjust late.csv --gradescope -");
    run.exits(0).says("judged 100, final 75: 3 days late; 10% off a day, at most 25%");
    folder.put("submission_metadata.json", metadata.to_string().replace("02-02", "01-02"));
    let run = folder.judge("grade submission sum --adjust late.csv --gradescope -");
    run.exits(0).says("\"score\":100");
}

#[test]
fn shards_keep_each_students_feedback_apart_and_are_adjusted_when_joined() {
    let folder = course();
    folder
        .put("class/a+b.sh", SUM_SH)
        .put("class/a=b.sh", "echo 3")
        .put("a.csv", "student,mark\na=b,70");
    for at in 1..=2 {
        folder
            .judge(&format!("grade class sum --shard {at}/2 --feedback out --json {at}.json"))
            .exits(0);
    }
    assert!(
        folder.read("out/a_b.txt").contains("100 of")
            && folder.read("out/a_b_.txt").contains("50 of")
    );
    folder
        .judge("report 1.json 2.json --adjust a.csv --feedback out")
        .exits(0)
        .never_says("edited");
    assert!(folder.read("out/a_b_.txt").contains("Total: 70 of 100"));
}

#[test]
fn rows_for_the_class_and_for_a_student_all_count() {
    let folder = course();
    folder.put("class/ann/sum.sh", SUM_SH).put("class/bob/sum.sh", "echo 3");
    let graded = |rows: &str| {
        let head = "student,problem,mark,late,penalty,comment\n*,,,,10%/day\n";
        folder.put("adjust.csv", format!("{head}{rows}"));
        folder.judge("grade class sum --adjust adjust.csv")
    };
    graded("ann,sum,,2\n*,sum,,,,See the lecture\n").says("judged 100, final 80");
    graded("*,sum,100%\nann,,,1\n").says("judged 50, final 100");
    graded("ann,,,2\nann,,,,5,style\n").says("judged 100, final 75");
    graded("ann,,,2,1%/day\n").says("judged 100, final 98");
    graded("ann,,,2\nann,sum,,no\n").exits(2).says("problem by problem");
}

#[test]
fn a_comment_for_the_class_keeps_an_absent_student_s_mark() {
    let folder = moodle_class();
    folder.put("sheet.csv", WORKSHEET.replace("submission\",,", "submission\",9.50,"));
    folder.put("adjust.csv", "student,comment\n*,Solutions are online\n");
    let flags = "--roster sheet.csv --adjust adjust.csv --gradebook up.csv";
    folder.judge(&format!("grade class.zip sum {flags}")).says("handed in nothing, but has a mark");
    assert!(folder.read("up.csv").contains("submission\",9.50,"));
}

#[test]
fn a_score_that_is_better_when_lower_is_no_mark() {
    let folder = moodle_class();
    folder.put("score.sh", "echo Score = 5");
    folder
        .judge("grade class.zip sum --objective min --checker score.sh")
        .exits(2)
        .says("cannot be a mark");
}

#[test]
fn an_adjustment_may_name_a_student_by_the_rosters_own_number() {
    let folder = course();
    folder.put("class/one_7_901_sum.sh", SUM_SH).put("class/two_42_902_sum.sh", SUM_SH);
    let export = |[one, two, three]: [&str; 3]| {
        format!(
            "Student,ID,SIS User ID,Badge,Section,Sum (8)\nPoints Possible,,,,,100\n\
             One,7,0300,B-1,A,{one}\nTwo,42,007,B-2,A,{two}\nThree,43,42,B-3,A,{three}\n"
        )
    };
    let line = "grade class sum --roster export.csv --adjust adjust.csv --gradebook up.csv";
    folder.put("export.csv", export([""; 3]));
    folder.put("adjust.csv", "student,mark\n300,10\n007,20\nB-3,30\n").judge(line).exits(0);
    assert_eq!(folder.read("up.csv"), export(["10", "20", "30"]));
    folder.put("adjust.csv", "student,mark\n42,10\n").judge(line).exits(2).says("could be any of");
}
