//! The judge's own Java code, which calls a method, runs JUnit and stands in for LeetCode.

use crate::crash_guard::{CrashGuard, GuardStart};
use crate::ids;
use crate::lexer::Syntax;
use crate::rules::{Driver, DriverStart, JoinedRunner, SitePrelude};

macro_rules! files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../drivers/java/", $name)))),*]
    };
}

macro_rules! driver {
    ($name:literal $(, $helper:literal)*) => {{
        let text = include_str!(concat!("../../drivers/java/", $name));
        Driver {
            helpers: files![$($helper),*],
            ..Driver::new($name, text, DriverStart::Class("{class}"))
        }
    }};
}

pub const FUNCTION: Driver =
    driver!("FunctionDriver.java", "Arguments.java", "Json.java", "Nodes.java", "Traces.java");

pub const PROMPTS: Driver = driver!("PromptDriver.java", "Launcher.java");

pub const CRASH_GUARD: CrashGuard = CrashGuard {
    language: ids::JAVA,
    exit_code: 1,
    files: files!["CrashGuard.java", "Launcher.java"],
    variables: &[],
    start: GuardStart::Class { name: "judgedriver.CrashGuard", tool_flag: "-Djudge.tool=true" },
};

pub const JUNIT: JoinedRunner = JoinedRunner {
    mark: "junit",
    lister: driver!(
        "TestLister.java",
        "BrokenSuite.java",
        "Channel.java",
        "Frameworks.java",
        "Json.java",
        "SuiteSources.java"
    ),
    lister_flags: &["-XX:TieredStopAtLevel=1"],
    runner: driver!(
        "TestDriver.java",
        "Channel.java",
        "ClassFile.java",
        "Json.java",
        "Sample.java",
        "Traces.java"
    ),
    frameworks: files!["JUnit4.java", "JUnit5.java"],
};

pub const LEETCODE: SitePrelude = SitePrelude {
    files: files!["leetcode/ListNode.java", "Pair.java", "leetcode/TreeNode.java"],
    add_imports,
};

/// A class that the submission declares or imports by name wins over any of these.
const LEETCODE_PACKAGES: [&str; 12] = [
    "java.io",
    "java.math",
    "java.text",
    "java.util",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "java.util.concurrent.locks",
    "java.util.function",
    "java.util.regex",
    "java.util.stream",
    "javafx.util",
    "judgedriver.leetcode",
];

/// The imports go on a line that the source already has, so that its lines keep their numbers.
fn add_imports(source: &str, syntax: &Syntax) -> String {
    let mut tokens = syntax.code(source);
    let mut at = 0;
    if tokens.next().is_some_and(|first| first.text == "package") {
        at = tokens.find(|token| token.text == ";").map_or(0, |end| end.bytes().end);
    }
    let imports = LEETCODE_PACKAGES.map(|package| format!("import {package}.*;")).concat();
    format!("{}{imports}{}", &source[..at], &source[at..])
}
