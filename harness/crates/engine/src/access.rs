//! What a program may read, and the environment that it sees.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use judge_base::lock;
use judge_languages::toolchains::{FILES_IN_ETC, SETTINGS_IN_ETC};
use judge_model::{Case, CaseFolder, Problem, Program, SandboxMode};

use crate::Settings;

#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib64", "/nix/store", "/gnu/store",
    "/etc/ld.so.cache", "/etc/alternatives", "/etc/localtime", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf",
    "/dev/zero", "/dev/random", "/dev/urandom",
    // The sandbox narrows /proc to the program's own processes.
    "/proc", "/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage",
];

/// Decides which paths are opened to the programs of one command.
#[cfg_attr(test, derive(Default))]
pub struct Access {
    confined: bool,
    /// The user's own folders and files, which stay closed even below a system folder.
    hidden: Vec<PathBuf>,
    /// The submissions and solvers that this command knows of.
    programs: Vec<PathBuf>,
    /// The problems' folders.
    roots: Vec<PathBuf>,
    /// The problems' tools and the current folder. A search path that leads to one stays closed.
    unshared: Vec<PathBuf>,
    /// The folders that case files lie in.
    case_folders: Vec<PathBuf>,
    cache: PathBuf,
    system: Vec<PathBuf>,
    allowed: Vec<PathBuf>,
    /// What is open to every program of each toolchain that has been used.
    by_toolchain: Mutex<HashMap<Vec<PathBuf>, Vec<PathBuf>>>,
}

impl Access {
    /// `private` names whatever else must stay closed, such as the submissions.
    pub fn new(
        settings: &Settings,
        problems: &[Problem],
        private: &[PathBuf],
        cache: &Path,
    ) -> Self {
        let real = |path: &Path| path.canonicalize().ok();
        let filed = problems.iter().flat_map(|problem| {
            problem.jury.submissions.iter().map(|filed| &filed.program).chain(&problem.jury.solver)
        });
        // Tests may lie beside a submission, which must not get them by importing them.
        let suites = problems.iter().filter_map(|problem| problem.rules.task.suite());
        let suite_files = suites.flat_map(|suite| &suite.files);
        // Nor may it get a case's own files in that way, some of which could be sources.
        let all_cases = problems
            .iter()
            .flat_map(|problem| problem.tests.cases.iter().chain(&problem.unchosen_cases));
        let case_parts = all_cases.map(Case::options).flat_map(|options| {
            let answers = options.answer_files.iter().flat_map(CaseFolder::paths);
            options.read_from.iter().map(PathBuf::as_path).chain(answers)
        });
        let programs: Vec<_> = filed
            .filter_map(Program::path)
            .chain(suite_files.map(|(_, path)| path.as_path()))
            .chain(case_parts)
            .chain(private.iter().map(PathBuf::as_path))
            .filter_map(real)
            .collect();
        let roots: Vec<_> = problems.iter().map(|problem| problem.meta.root.clone()).collect();
        let users_folders = [std::env::home_dir(), Some(std::env::temp_dir()), Some(cache.into())];
        let users_folders = users_folders.iter().flatten().filter_map(|path| real(path));
        let archives = problems.iter().flat_map(|problem| &problem.meta.archive);
        let hidden =
            users_folders.chain(roots.iter().chain(&programs).chain(archives).cloned()).collect();
        let cases = problems.iter().flat_map(|problem| &problem.tests.cases);
        let files = cases.flat_map(Case::files);
        let case_folders: BTreeSet<_> = files.filter_map(|file| file.path()?.parent()).collect();
        let tools = problems.iter().flat_map(|Problem { rules, tools, .. }| {
            rules
                .tools()
                .map(|(_, tool)| &tool.program)
                .chain(&tools.validators)
                .chain(&tools.generator)
        });
        let unshared =
            tools.filter_map(Program::path).chain([".".as_ref()]).filter_map(real).collect();
        let confined = settings.sandbox != SandboxMode::Off;
        let mut access = Self {
            confined,
            hidden,
            programs,
            roots,
            unshared,
            case_folders: case_folders.into_iter().filter_map(real).collect(),
            cache: cache.to_owned(),
            system: Vec::new(),
            allowed: settings.allow_read.clone(),
            by_toolchain: Mutex::default(),
        };
        // Where /bin and /lib are links into /usr, they add nothing but cost.
        let system = SYSTEM
            .iter()
            .map(Path::new)
            .filter(|path| path.starts_with("/etc") || !path.is_symlink());
        access.system = system.flat_map(|path| access.without_hidden(path)).collect();
        access
    }

    /// Gives the paths that open `path` but nothing hidden below it. Landlock cannot leave out a part of
    /// a folder, so such a folder is replaced by its other contents.
    fn without_hidden(&self, path: &Path) -> Vec<PathBuf> {
        if !self.confined || !self.hidden.iter().any(|hidden| hidden.starts_with(path)) {
            return vec![path.to_owned()];
        }
        if self.hidden.iter().any(|hidden| hidden == path) {
            return Vec::new();
        }
        let entries = fs::read_dir(path).into_iter().flatten().flatten();
        // A rule on a link would open its target, wherever that is.
        let plain = entries.filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_symlink()));
        plain.flat_map(|entry| self.without_hidden(&entry.path())).collect()
    }

    /// All that a program may read: the system, its toolchain and its own files.
    pub fn readable(&self, toolchain: &[PathBuf], own: &[PathBuf]) -> Vec<OsString> {
        let mut known = lock(&self.by_toolchain);
        let common = known.entry(toolchain.into()).or_insert_with(|| self.system_with(toolchain));
        common.iter().chain(own).chain(&self.allowed).map(OsString::from).collect()
    }

    fn system_with(&self, toolchain: &[PathBuf]) -> Vec<PathBuf> {
        let mut paths = self.system.clone();
        if !toolchain.is_empty() {
            let settings = fs::read_dir("/etc").into_iter().flatten().flatten();
            let wanted = |name: &str| SETTINGS_IN_ETC.iter().any(|start| name.starts_with(start));
            paths.extend(
                settings
                    .filter(|entry| wanted(&entry.file_name().to_string_lossy()))
                    .map(|entry| entry.path()),
            );
            paths.extend(FILES_IN_ETC.map(PathBuf::from));
        }
        for named in toolchain {
            let Ok(real) = named.canonicalize() else { continue };
            let is_open = |paths: &[PathBuf]| paths.iter().any(|open| real.starts_with(open));
            if !is_open(&paths) {
                paths.extend(self.without_hidden(&real));
            }
            // A shell finds a tool by its name, so the links that lead to it must be in view too.
            if *named != real && real.is_file() && is_open(&paths) && !paths.contains(named) {
                paths.push(named.clone());
            }
        }
        paths
    }

    /// A program's variables as `NAME=value`, except HOME and TMPDIR, which change with each run.
    pub fn environment(&self, tool_folders: &[PathBuf], set: &[(String, String)]) -> Vec<OsString> {
        let mut variables = std::collections::BTreeMap::<OsString, OsString>::new();
        variables.insert("LANG".into(), "C.UTF-8".into());
        variables.insert("PATH".into(), "/usr/local/bin:/usr/bin:/bin".into());
        if !self.confined {
            variables.extend(std::env::vars_os().filter(|(name, _)| name != "TMPDIR"));
        }
        let rest = variables.remove(std::ffi::OsStr::new("PATH")).unwrap_or_default();
        let path =
            std::env::join_paths(tool_folders.iter().cloned().chain(std::env::split_paths(&rest)));
        variables.insert("PATH".into(), path.unwrap_or(rest));
        variables.extend(set.iter().map(|(name, value)| (name.into(), value.into())));
        variables.into_iter().map(|(name, value)| [name, value].join("=".as_ref())).collect()
    }

    /// Whether the real path `file` is, or is in, a submission that does not hold `own`.
    pub fn is_other_submission(&self, file: &Path, own: &Path) -> bool {
        self.programs.iter().any(|program| file.starts_with(program) && !own.starts_with(program))
    }

    /// Whether a problem's cases are in or below the real path `folder`.
    pub fn holds_cases(&self, folder: &Path) -> bool {
        self.roots.iter().any(|root| root.starts_with(folder))
    }

    /// Whether case files lie beside the real path `file`.
    pub fn is_among_cases(&self, file: &Path) -> bool {
        self.case_folders.iter().any(|folder| file.parent() == Some(folder))
    }

    /// Whether the real path `library` can be opened to programs without giving anything away.
    pub fn may_open(&self, library: &Path) -> bool {
        let mut private = self.hidden.iter().chain(&self.case_folders).chain(&self.unshared);
        let mut closed_within = self.programs.iter().chain([&self.cache]);
        !self.confined
            || self.is_allowed(library)
            || !(private.any(|path| path.starts_with(library))
                || closed_within.any(|path| library.starts_with(path)))
    }

    pub fn is_cache(&self, real: &Path) -> bool {
        real == self.cache
    }

    /// Whether the real path is the cache or a submission, whose changes are followed in other ways.
    pub fn is_cache_or_submission(&self, path: &Path) -> bool {
        self.is_cache(path) || self.programs.iter().any(|program| program == path)
    }

    /// The paths that the user has opened with `--allow-read`.
    pub fn allowed(&self) -> &[PathBuf] {
        &self.allowed
    }

    pub fn is_allowed(&self, path: &Path) -> bool {
        self.allowed.iter().any(|allowed| path.starts_with(allowed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_opened_around_what_is_hidden_below_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["bin", "share/cases", "share/fonts"] {
            fs::create_dir_all(path(name)).unwrap();
        }
        std::os::unix::fs::symlink(path("share/cases"), path("link")).unwrap();
        let access =
            Access { confined: true, hidden: vec![path("share/cases")], ..Access::default() };
        let mut opened = access.without_hidden(folder.path());
        opened.sort();
        assert_eq!(opened, [path("bin"), path("share/fonts")]);
    }

    #[test]
    fn a_confined_program_sees_none_of_the_users_environment() {
        let access = Access { confined: true, ..Access::default() };
        assert_eq!(
            access.environment(&["/opt/tool".into()], &[("A".into(), "1".into())]),
            ["A=1", "LANG=C.UTF-8", "PATH=/opt/tool:/usr/local/bin:/usr/bin:/bin"]
        );
    }
}
