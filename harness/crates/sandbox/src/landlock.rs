//! Landlock rules: which files a program may read and change.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::sync::Arc;

use ::landlock::{
    ABI, Access, AccessFs, AccessNet, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

use crate::broker::lookups;
use crate::isolation::view::{OWN_TERMINAL, ShownView, TERMINALS};
use crate::protocol::{Isolation, Job, Protections};

/// The first version that can allow a rename across folders.
pub const RENAME_RULES: u32 = 2;
/// The first version that can refuse to empty a file.
pub const TRUNCATE_RULES: u32 = 3;
/// The first version that can refuse TCP.
const TCP_RULES: u32 = 4;
/// The first version that keeps signals inside the sandbox.
pub const SCOPED_SIGNALS: u32 = 6;
/// The last version whose rights these rules know.
const NEWEST: u32 = 6;
/// How many rulesets are cached. Building one costs a tenth of a run, and a launcher alternates between few.
const CACHED: usize = 8;

/// The version of the kernel's Landlock, or zero if it has none.
pub fn abi() -> u32 {
    const VERSION: u32 = 1;
    // SAFETY: with this flag the call reads nothing and returns a number.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, VERSION) };
    let version = u32::try_from(version).unwrap_or(0);
    // Tests pretend to an older kernel. In a release, no variable may weaken the sandbox.
    #[cfg(debug_assertions)]
    if let Some(older) =
        std::env::var("JUDGE_TEST_LANDLOCK_ABI").ok().and_then(|text| text.parse().ok())
    {
        return version.min(older);
    }
    version
}

struct CachedRuleset {
    read: Arc<Vec<OsString>>,
    scratch: OsString,
    fd: OwnedFd,
}

pub struct Rulesets {
    abi: u32,
    /// Whether /proc shows other processes than the launcher's, and the broker opens a program's own.
    narrows_proc: bool,
    recent: VecDeque<CachedRuleset>,
}

impl Rulesets {
    pub fn new(protections: Protections) -> Self {
        let narrows_proc = protections.isolation == Isolation::Broker;
        Self { abi: protections.landlock_abi, narrows_proc, recent: VecDeque::new() }
    }

    /// Call this when a folder that the rules name has been made anew.
    pub fn forget(&mut self) {
        self.recent.clear();
    }

    /// The ruleset for a job. The descriptor is valid until the next call. An `input` that is a file on
    /// a disk needs a rule, so that the program can open it again as /dev/stdin.
    pub fn get(
        &mut self,
        job: &Job,
        scratch: &OsStr,
        view: Option<ShownView>,
        input: Option<BorrowedFd>,
    ) -> io::Result<RawFd> {
        // A rule holds on to a file and not its name, and `given` and `write` are made anew for each case.
        let reusable = job.given.is_empty() && job.write.is_empty() && input.is_none();
        let same = |cached: &&CachedRuleset| cached.scratch == scratch && cached.read == job.read;
        if reusable && let Some(cached) = self.recent.iter().find(same) {
            return Ok(cached.fd.as_raw_fd());
        }
        let fd = self.build(job, scratch, view, input).map_err(io::Error::other)?;
        let fd = fd.ok_or_else(|| io::Error::other("Landlock refused the rules"))?;
        let raw = fd.as_raw_fd();
        // With no scratch folder it never matches, and is kept only to hold its descriptor open.
        let scratch = if reusable { scratch.to_owned() } else { OsString::new() };
        self.recent.truncate(CACHED - 1);
        self.recent.push_front(CachedRuleset { read: job.read.clone(), scratch, fd });
        Ok(raw)
    }

    fn build(
        &self,
        job: &Job,
        scratch: &OsStr,
        view: Option<ShownView>,
        input: Option<BorrowedFd>,
    ) -> Result<Option<OwnedFd>, RulesetError> {
        let rights = ABI::from(self.abi.min(NEWEST) as i32);
        // Whatever no rule below opens stays closed: the answers, other submissions, the user's files.
        let mut ruleset = Ruleset::default().handle_access(AccessFs::from_all(rights))?;
        // This closes TCP even on a machine where the seccomp filter cannot be loaded.
        if self.abi >= TCP_RULES {
            ruleset = ruleset.handle_access(AccessNet::from_all(rights))?;
        }
        // A program could otherwise kill the judge, or reach a service on an abstract socket.
        if self.abi >= SCOPED_SIGNALS {
            ruleset = ruleset.scope(Scope::from_all(rights))?;
        }
        // A device file in its own folder would give a program the raw disk.
        let own = AccessFs::from_all(rights) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
        let public =
            view.iter().flat_map(|view| view.public).map(|folder| folder.shown.as_os_str());
        let writable = job.write.iter().map(OsString::as_os_str).chain([scratch]).chain(public);
        let mut readable: Vec<_> =
            job.read.iter().chain(&job.given).map(OsString::as_os_str).collect();
        if self.narrows_proc {
            readable.retain(|path| *path != "/proc");
            readable.extend(lookups::MACHINE_FILES.map(OsStr::new));
        }
        let mut ruleset = ruleset
            .create()?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(rights)))?
            .add_rules(path_beneath_rules(writable, own))?
            .add_rules(path_beneath_rules(["/dev/null"], AccessFs::from_file(rights)))?;
        if view.is_some_and(|view| view.has_terminals) {
            let as_devices = AccessFs::from_file(rights) | AccessFs::ReadDir;
            ruleset =
                ruleset.add_rules(path_beneath_rules([TERMINALS, OWN_TERMINAL], as_devices))?;
        }
        if let Some(input) = input {
            ruleset = ruleset.add_rule(PathBeneath::new(input, AccessFs::ReadFile))?;
        }
        Ok(ruleset.into())
    }
}
