//! Finds the files that could start a program. What is known rules some out, and the rest are put
//! in the order in which to try them.

use std::collections::HashSet;
use std::path::Path;

use super::files::{Claim, Fit, MANY_FILES, Need, ProgramFinder, Purpose, SourceFile};
use super::reading::{Reading, Serves};
use super::versions::Version;
use crate::names::{is_draft, is_named_main, is_old, words};
use crate::paths::{extension_of, module_name, stem_of};
use crate::row::Language;
use crate::rules::Linking;

/// No more of the candidates than this are run for one problem.
pub const MAX_CANDIDATES: usize = 20;

/// A script that is called one of these, or says one, may start a program without naming its file.
const BUILD_WORDS: [&str; 8] =
    ["run", "build", "compile", "make", "cmake", "mvn", "gradle", "gradlew"];
const STARTER_WORDS: [&str; 3] = ["starter", "skeleton", "handout"];

#[derive(Default)]
pub struct Starts<'a> {
    /// The files that are left in doubt, the likeliest first.
    pub candidates: Vec<&'a SourceFile<'a>>,
    /// The other files that look like work on the problem, each with why a candidate is preferred.
    pub ruled_out: Vec<(&'a SourceFile<'a>, &'static str)>,
    /// A file in another language that only the order of names put after the first candidate.
    pub rival: Option<&'a SourceFile<'a>>,
}

struct Start<'a> {
    file: &'a SourceFile<'a>,
    language: &'a Language,
    fit: Fit,
    reading: Reading,
    /// The name by which another file imports it.
    module: String,
    /// The modules that it imports, directly or not.
    helpers: HashSet<String>,
    serves: Serves,
    /// Whether the task is a whole program, and another file imports this one.
    is_helper: bool,
    version: Version,
    is_old: bool,
    is_draft: bool,
    /// Whether it may be the teacher's starter code, whose name shows nothing of the student's choice.
    is_starter: bool,
}

/// Whether the first file rules out the second, and the reason to give if it does.
type Rule = (fn(&Start, &Start) -> bool, &'static str);

/// Each rule is applied to what the earlier ones have left.
const RULES: [Rule; 6] = [
    (is_from_later_attempt, "it is from the latest attempt"),
    (is_newer_version, "it is the newest version"),
    (
        |one, other| {
            one.is_surely_named()
                && other.fit.claim != Claim::Named
                && (!one.is_starter || other.is_starter)
        },
        "it is named after the problem",
    ),
    (
        |one, other| {
            one.is_work()
                && ((other.is_old && !other.helpers.contains(&one.module))
                    || (other.is_draft && one.is_surely_named()))
        },
        "the others are named like drafts or tools",
    ),
    (
        |one, other| {
            one.is_work()
                && one.serves == Serves::Yes
                && one.fit.claim <= other.fit.claim
                && !one.language.rules.is_glue
                && other.is_script_for(one)
        },
        "a shell script beside a program only builds or runs it",
    ),
    (
        |one, other| {
            one.is_work() && one.serves == Serves::Yes && other.fit.claim == Claim::OtherProblem
        },
        "the others are named after other problems",
    ),
];

fn is_from_later_attempt(one: &Start, other: &Start) -> bool {
    one.is_work() && one.fit.attempt > other.fit.attempt && !other.helpers.contains(&one.module)
}

fn is_newer_version(one: &Start, other: &Start) -> bool {
    // `ex1/main.py` and `ex2/main.py` are different work, unless both are known to be for the problem.
    let is_same_work = one.version.stem == other.version.stem
        && one.file.language == other.file.language
        && (one.version.folders == other.version.folders
            || (one.fit.claim == Claim::Named && other.fit.claim == Claim::Named));
    // A file that has none of the other's functions cannot be called in its place.
    let (new, old) = (&one.reading.functions, &other.reading.functions);
    is_same_work
        && one.serves != Serves::No
        && !other.helpers.contains(&one.module)
        && (old.is_empty() || !old.is_disjoint(new))
        && one.version.is_newer_than(&other.version)
}

/// Where tests use several types, the files that are no rivals: no other file declares their types.
fn parts_of_one_work<'a>(starts: &[Start<'a>]) -> HashSet<&'a Path> {
    let is_part = |one: &&Start| {
        let lies_with = |other: &Start| {
            other.file.root == one.file.root
                && !other.reading.types.is_empty()
                && other.reading.types.is_disjoint(&one.reading.types)
        };
        let mut others = starts.iter().filter(|other| other.file.path != one.file.path);
        one.file.root.is_some() && !one.reading.types.is_empty() && others.all(lies_with)
    };
    starts.iter().filter(is_part).map(|start| start.file.path).collect()
}

impl Start<'_> {
    /// Whether all that is known says that the file is work on the problem.
    fn is_work(&self) -> bool {
        self.serves != Serves::No && !self.is_draft && self.fit.claim <= Claim::Likely
    }

    fn is_surely_named(&self) -> bool {
        self.is_work() && self.serves == Serves::Yes && self.fit.claim == Claim::Named
    }

    /// Whether it is a shell script that may start `program`. Any other script is work of its own.
    fn is_script_for(&self, program: &Self) -> bool {
        let says = |word: &str| self.reading.script_words.contains(word);
        self.language.rules.is_glue
            && (says(extension_of(program.file.path))
                || says(&stem_of(program.file.path))
                || BUILD_WORDS.iter().any(|word| says(word) || *word == self.module))
    }

    /// Whether one of the `others` imports this file, other than to test it.
    fn is_imported(&self, others: &[Self]) -> bool {
        let name = &self.module;
        let is_its_test = |other: &Self| {
            other.is_draft && (other.file.name.contains(name) || other.reading.has_assertions)
        };
        others.iter().any(|other| {
            other.file.path != self.file.path
                && other.reading.imports.contains(name)
                && !is_its_test(other)
        })
    }

    /// Whether nothing happens when it is run, even in the modules that it imports.
    fn is_idle(&self, others: &[Self]) -> bool {
        let mut imported = others.iter().filter(|one| self.reading.imports.contains(&one.module));
        self.reading.only_defines && imported.all(|one| one.reading.only_defines)
    }

    fn find_helpers(&self, others: &[Self]) -> HashSet<String> {
        let (mut helpers, mut waiting) = (HashSet::new(), vec![self]);
        let mut unreached = Vec::from_iter(others);
        if self.language.rules.linking == Linking::Classes {
            // A class names itself, which is no use of another version of it.
            unreached.retain(|other| other.module != self.module);
        }
        while let Some(user) = waiting.pop() {
            for used in unreached.extract_if(.., |one| user.reading.imports.contains(&one.module)) {
                helpers.insert(used.module.clone());
                waiting.push(used);
            }
        }
        helpers
    }

    fn can_serve(&self, need: &Need, others: &[Self]) -> Serves {
        let Self { file, language, reading, .. } = self;
        let is_called = |name: &str| file.path.ends_with(name);
        if reading.is_empty {
            return Serves::No;
        }
        match need {
            Need::Function(_) | Need::Types(_) => reading.has_function,
            Need::Grader(names) => {
                if !names.iter().any(|name| language.has_extension(extension_of(name.as_ref()))) {
                    Serves::No
                } else if reading.has_main || names.iter().any(|name| is_called(name)) {
                    // It may be the student's own way to try the work, or the grader that they were given.
                    Serves::Perhaps
                } else {
                    Serves::Yes
                }
            }
            Need::Main if language.main.is_some() && reading.has_main => Serves::Yes,
            Need::Main if language.main.is_some() => Serves::No,
            Need::Main if language.rules.never_main.iter().any(|name| is_called(name)) => {
                Serves::No
            }
            Need::Main if self.is_helper || self.is_idle(others) => Serves::Perhaps,
            Need::Main => Serves::Yes,
        }
    }

    /// All that counts against the file, the weightiest first.
    fn drawbacks(&self, finder: &ProgramFinder) -> Vec<i64> {
        let Self { file, fit, .. } = self;
        let (serves, depth) = (self.serves as i64, file.depth() as i64);
        let lacks_main = i64::from(!self.reading.has_main);
        // Beside a function or a grader, `main.py` is how the student tried their work.
        let is_misnamed = i64::from(is_named_main(file.path) != (*finder.need == Need::Main));
        let is_glue = i64::from(self.language.rules.is_glue);
        match (finder.purpose, finder.need) {
            (Purpose::Packaged, Need::Function(_) | Need::Types(_)) => vec![serves, depth],
            (Purpose::Packaged, _) => {
                vec![lacks_main, depth.min(1), is_misnamed, is_glue, serves, self.is_helper.into()]
            }
            (Purpose::Submission(_), _) => vec![
                serves,
                self.is_draft.into(),
                self.is_helper.into(),
                fit.name_distance.into(),
                is_glue,
                fit.is_converted.into(),
                is_misnamed,
                -self.version.rank,
                depth,
            ],
        }
    }
}

impl<'a> ProgramFinder<'a> {
    /// The files that have a fit, each with what its name and its text say.
    fn read_starts(&self) -> Vec<Start<'a>> {
        let mut starts = Vec::new();
        for file in self.files {
            let (Some(id), Some(fit)) = (file.language, file.fit) else { continue };
            // A problem may be called `copy` or `old`.
            let name = match self.purpose {
                Purpose::Submission(problem) => {
                    let problem_words = words(problem);
                    let mut words = words(file.name);
                    words.retain(|word| !problem_words.contains(word));
                    words.join(" ")
                }
                Purpose::Packaged => file.name.into(),
            };
            starts.push(Start {
                file,
                language: &self.languages[id],
                fit,
                reading: Reading::default(),
                module: match self.languages[id].rules.linking {
                    Linking::Modules => module_name(file.path),
                    _ => stem_of(file.path).into_owned(),
                },
                helpers: HashSet::new(),
                serves: Serves::Yes,
                is_helper: false,
                version: Version::of(file.name, fit.claim == Claim::Named, fit.dates),
                is_old: is_old(&name),
                is_draft: is_draft(&name),
                is_starter: words(&name).iter().any(|word| STARTER_WORDS.contains(&word.as_str())),
            });
        }
        let is_settled = matches!(&starts[..], [only] if only.fit.claim <= Claim::Likely);
        if !is_settled && starts.len() < MANY_FILES {
            for one in &mut starts {
                one.reading = Reading::of(&(self.read)(one.file.path), one.language, self.need);
            }
            for at in 0..starts.len() {
                let lacks_main = *self.need == Need::Main && starts[at].language.main.is_none();
                starts[at].is_helper = lacks_main && starts[at].is_imported(&starts);
                starts[at].serves = starts[at].can_serve(self.need, &starts);
                starts[at].helpers = starts[at].find_helpers(&starts);
            }
        }
        starts
    }

    pub fn starts(&self) -> Starts<'a> {
        let (mut starts, mut found) = (self.read_starts(), Starts::default());
        starts.sort_by_cached_key(|start| start.drawbacks(self));
        if let Some((best, others)) = starts.split_first() {
            let is_rival = |other: &&Start| {
                other.file.language != best.file.language
                    && other.drawbacks(self) == best.drawbacks(self)
            };
            found.rival = others.iter().find(is_rival).map(|other| other.file);
        }
        if self.purpose != Purpose::Packaged && starts.len() < MANY_FILES {
            // If nothing can serve, the student is better told why by the compiler than by us.
            let has_work = starts.iter().any(Start::is_work);
            starts.retain(|start| {
                start.serves != Serves::No || (!has_work && start.fit.claim <= Claim::Likely)
            });
            let parts = parts_of_one_work(&starts);
            for (rules_out, reason) in RULES {
                let is_out = |other: &Start| starts.iter().any(|one| rules_out(one, other));
                let mut are_out = Vec::from_iter(starts.iter().map(is_out)).into_iter();
                for out in starts.extract_if(.., |_| are_out.next() == Some(true)) {
                    let is_part = parts.contains(out.file.path);
                    if out.fit.claim <= Claim::Likely && out.serves == Serves::Yes && !is_part {
                        found.ruled_out.push((out.file, reason));
                    }
                }
            }
            // The parts are built with whichever file is taken, so one is enough.
            if starts.iter().any(|start| !parts.contains(start.file.path)) {
                starts.retain(|start| !parts.contains(start.file.path));
            } else {
                starts.truncate(1);
            }
        }
        found.candidates = starts.iter().map(|start| start.file).collect();
        found
    }
}
