//! What this machine has to give.

use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use judge_base::Size;
use rustix::process::Resource;

use crate::{inherited, procfs};

/// The number of cores that we may use, which respects affinity masks and cgroup quotas.
pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// The least of what the system has free and what our cgroups allow.
pub fn available_memory() -> Option<Size> {
    memory_under(Path::new("/"))
}

fn memory_under(root: &Path) -> Option<Size> {
    let read = |path: &Path| fs::read_to_string(root.join(path)).unwrap_or_default();
    let meminfo = read("proc/meminfo".as_ref());
    let free = meminfo.lines().find_map(|line| {
        line.strip_prefix("MemAvailable:")?.split_whitespace().next()?.parse().ok()
    });
    let mut bounds = Vec::from_iter(free.map(Size::kib));
    for line in read("proc/self/cgroup".as_ref()).lines() {
        let (mount, file, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("sys/fs/cgroup", "memory.max", group),
            [_, "memory", group] => ("sys/fs/cgroup/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        for group in Path::new(group.trim_start_matches('/')).ancestors() {
            bounds.extend(read(&Path::new(mount).join(group).join(file)).trim().parse().map(Size));
        }
    }
    bounds.into_iter().min()
}

/// How many threads besides this one want a core. It is the least of a few looks, so that a
/// passing one does not count.
pub fn competing_threads() -> u64 {
    let look = |_| {
        std::thread::sleep(std::time::Duration::from_millis(2));
        procfs::task_counts().map_or(0, |(runnable, _)| runnable.saturating_sub(1))
    };
    (0..3).map(look).min().unwrap_or(0)
}

/// How many programs the limit on open files lets the judge run at once.
pub fn jobs_within_descriptors() -> usize {
    // An interactive job holds two launchers, twelve ends of pipes and a few files.
    (inherited::hard_limit(Resource::Nofile).saturating_sub(16) / 20).max(1) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parent_cgroup_bounds_the_memory() {
        let root = tempfile::tempdir().unwrap();
        let put = |path: &str, text: &str| {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        };
        put("proc/meminfo", "MemTotal: 9999999 kB\nMemAvailable: 8388608 kB\n");
        put("proc/self/cgroup", "0::/a/b\n");
        put("sys/fs/cgroup/a/b/memory.max", "max\n");
        assert_eq!(memory_under(root.path()), Some(Size::mib(8192)));
        put("sys/fs/cgroup/a/memory.max", "536870912\n");
        assert_eq!(memory_under(root.path()), Some(Size::mib(512)));
    }
}
