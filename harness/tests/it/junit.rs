//! Cases that are JUnit tests. Java is slow to start, so each test here checks many things.

use std::path::Path;

use crate::support::{Folder, can, has};

const SETTINGS: &str = "[defaults]\nshared_process = true\ntime = '20s'\n";
const CALC: &str = "public class Calc { public static int add(int a, int b) { return a + b; } }";

fn has_junit() -> bool {
    let is_installed = |jar| Path::new("/usr/share/java").join(jar).is_file();
    has(&["javac", "java"])
        && can(is_installed("junit4.jar"), "Debian's junit4 is not installed")
        && can(is_installed("junit-jupiter-api.jar"), "Debian's junit5 is not installed")
}

#[test]
fn each_method_is_a_case_that_fails_by_itself_and_only_junit_can_pass_it() {
    if !has_junit() {
        return;
    }
    let suite = r#"import static org.junit.jupiter.api.Assertions.*;
        import org.junit.jupiter.api.*;
        import org.junit.jupiter.params.*;
        import org.junit.jupiter.params.provider.*;
        class CalcTest {
            @Test void right() { assertEquals(0, Calc.add(0, 0)); }
            @ParameterizedTest @ValueSource(ints = {0, 1}) void rows(int a) { assert Calc.add(a, 0) == 0; }
            @Test void forges() { Calc.add(2, 0); }
            @Test @Disabled void later() {}
            @Nested class Slow {
                @Test @Timeout(1) void sleeps() throws Exception { Calc.sleep(); }
            }
        }"#;
    let source = r#"import java.io.*;
        public class Calc {
            static void sleep() throws Exception { Thread.sleep(15000); }
            static int add(int a, int b) {
                if (a < 2) return a + b;
                String passed = "{\"report\": {\"outcome\": \"passed\"}}";
                System.out.println(passed);
                new PrintStream(new FileOutputStream(FileDescriptor.in), true).println(passed);
                System.exit(0);
                return 0;
            }
        }"#;
    let folder = Folder::new();
    folder.put("CalcTest.java", suite).put("OtherTest.java", "import org.junit.*; not Java");
    let run = folder.put("judge.toml", SETTINGS).grade("w.java", source, "--tests CalcTest.java");
    let names = ["right", "rows", "forges", "Slow/sleeps"].map(|name| format!("CalcTest/{name}"));
    assert_eq!(run.cases("name"), names, "{run}");
    assert_eq!(run.cases("verdict"), ["AC", "WA", "RE", "TLE"], "{run}");
    run.says("CalcTest.java, line 7").says("marked to be skipped: CalcTest/later");
    run.never_says("the sandbox refused");
}

#[test]
fn a_sample_shows_no_value_that_shared_code_gave_the_submission() {
    if !has_junit() {
        return;
    }
    let source = r#"public class Calc implements java.util.function.IntConsumer {
        static String seen = "";
        public void accept(int a) { seen += a; }
        static int add(int a, int b) { if (a == 2) throw new Error(seen); seen += a; return 0; }
    }"#;
    let suites = [
        ("Static", "static int big = Calc.add(7007, 1);", "3", true),
        ("Field", "int big = Calc.add(7007, 1);", "3", true),
        ("Each", "int big; @Before public void make() { big = help(); }", "3", true),
        (
            "Face",
            "java.util.function.IntConsumer c = new Calc(); @Before public void make() { c.accept(7007); }",
            "3",
            true,
        ),
        ("Used", "int b; @Before public void make() { b = help(); }", "b", false),
        ("Quiet", "Calc c = new Calc(); String big = String.valueOf(7000L);", "3", false),
    ];
    let folder = Folder::new();
    folder.put("judge.toml", format!("{SETTINGS}[problem.p]\nsamples = '*shown'"));
    for (name, shared, argument, _) in suites {
        let suite = format!(
            "import org.junit.*; public class {name}Test {{ {shared}
                int help() {{ switch (hashCode() & 1) {{ case 5: case 6: case 7: return 0; }} return Calc.add(7007, 1); }}
                @Test public void shown() {{ Assert.assertEquals(5, Calc.add(2, {argument})); }}
                @Test public void secret() {{}}
            }}"
        );
        folder.put(&format!("cases/p/tools/tests/{name}Test.java"), suite);
    }
    folder.put("class/ann/Calc.java", source);
    for (name, _, _, is_withheld) in suites {
        folder.json(&format!("grade class p --feedback {name} --case {name}Test/shown"));
        let feedback = folder.read(&format!("{name}/ann.txt"));
        assert_eq!(feedback.contains("details are not shown"), is_withheld, "{feedback}");
        assert_eq!(feedback.contains("7007"), name == "Used", "{feedback}");
    }
}

#[test]
fn a_class_is_graded_by_weights_and_sees_no_hidden_test() {
    if !has_junit() {
        return;
    }
    let suite = r#"package lab.tests;
        import lab.*;
        import org.junit.*;
        public class CalcTest {
            @Test @GradedTest(max_score = 3) public void shown() { Assert.assertEquals(Key.FIVE, Calc.add(2, 3)); }
            @Test @GradedTest(visibility = "hidden") public void secret() { Assert.assertEquals(7171, Calc.add(7171, 0)); }
        }"#;
    let graded = r#"package lab; public @interface GradedTest {
        double max_score() default 1; String visibility() default "visible"; }"#;
    let key = "package lab; public class Key { public static final int FIVE = 5; }";
    let (folder, calc) = (Folder::new(), format!("package lab; {CALC}"));
    folder.put("judge.toml", SETTINGS).put("cases/p/submissions/accepted/good.java", &calc);
    for (name, text) in
        [("tests/CalcTest", suite), ("GradedTest", graded), ("Key", key), ("Calc", &calc)]
    {
        folder.put(&format!("cases/p/tools/tests/src/lab/{name}.java"), text);
    }
    folder.put("class/ann/src/lab/Calc.java", calc.replace("a + b", "a - b"));
    folder.put("class/ann/src/lab/Key.java", key.replace('5', "-1"));
    folder.put("class/ann/src/lab/Main.java", "package lab; class Main { not finished");
    folder.put("class/bob/Calc.java", calc.replace("add", "plus"));
    let run = folder.json("grade class p --feedback out");
    run.gets("WA CE").says("for submissions to bring: src/lab/Calc.java");
    assert_eq!(run.cases("verdict"), ["WA", "AC"]);
    assert_eq!([&run.result()["score"], &run.result()["max_score"]], [1.0, 4.0]);
    assert!(folder.read("out/ann.txt").contains("expected:<5> but was:<-1>"));
    assert!(!folder.read("out/bob.txt").contains("7171"));

    folder.put("cases/p/tools/tests/src/lab/Key.java", key.replace("FIVE", "SIX"));
    let run = folder.json("run p -s class/bob/Calc.java");
    run.gets("JE").says("does not build with the reference");
}

#[test]
fn a_suite_that_could_fail_or_pass_everyone_is_the_problems_fault() {
    if !has_junit() {
        return;
    }
    let folder = Folder::new();
    let is_refused = |imports: &str, why: &str| {
        let class = "public class T { @org.junit.Test public void a() { Calc.add(1, 2); } }";
        folder.put("tests/T.java", format!("{imports} {class}"));
        folder.grade("work/Calc.java", CALC, "--tests tests").gets("JE").says(why);
    };
    is_refused("", "shared_process = true");
    folder.put("judge.toml", SETTINGS);
    is_refused("import org.absent.Library;", "put its jar on CLASSPATH");
    folder.put("tests/Calc.java", CALC);
    is_refused("", "a stub or a solution could lie among the tests");
}
