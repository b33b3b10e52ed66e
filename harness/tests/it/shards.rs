//! Shards, their merging, and Slurm.

use std::process::Command;

use crate::class::{TWICE_SH, course, marks};
use crate::support::*;

fn class() -> Folder {
    let folder = course();
    for at in 1..=7 {
        folder.put(&format!("class/s{at}/sum.sh"), if at % 2 == 0 { SUM_SH } else { "echo 3" });
        folder.put(&format!("class/s{at}/twice.sh"), if at % 3 == 0 { "if" } else { TWICE_SH });
    }
    folder
}

#[test]
fn shards_join_into_the_whole_and_nothing_less() {
    let folder = class();
    (1..=3).for_each(|at| {
        _ = folder.judge(&format!("grade class --shard {at}/3 --json {at}.json")).exits(0)
    });
    assert_eq!(
        marks(&folder.json("report 3.json 1.json 2.json").exits(0).report()),
        marks(&folder.json("grade class").report())
    );

    folder.judge("report 1.json 3.json").exits(2).says("missing: shard 2/3");
    folder
        .put("copy.json", folder.read("2.json"))
        .judge("report 1.json 2.json copy.json 3.json")
        .exits(2)
        .says("2/3 is repeated")
        .says("copy.json");
    for (flags, why) in [
        ("--shard 3/4", "number of shards"),
        ("--shard 3/3 --time 9s", "limits"),
        ("", "not a shard"),
    ] {
        folder.judge(&format!("grade class {flags} --json odd.json"));
        folder.judge("report 1.json 2.json odd.json").exits(2).says("odd.json").says(why);
    }
    folder.put("class/s1/sum.sh", SUM_SH).judge("grade class --shard 3/3 --json odd.json");
    folder.judge("report 1.json 2.json odd.json").exits(2).says("the students, their files");
    folder.judge("grade class --shard 0/3").exits(2);
}

#[test]
fn slurm_gives_the_marks_of_a_local_run_even_after_a_task_is_cancelled() {
    let tools = ["slurmctld", "slurmd", "munged", "sbatch", "unshare", "ip"];
    if !has(&tools) || !can(rustix::process::getuid().is_root(), "starting Slurm needs root") {
        return;
    }
    let (folder, cluster) = (class(), Folder::new());
    let gate = cluster.put("gate/closed", "").path("gate").display().to_string();
    // This student is in the second shard, and waits there to be cancelled.
    folder.put("class/s2/sum.sh", format!("[ -e {gate}/closed ] && sleep 56.0191; {SUM_SH}"));
    let grade = format!("{JUDGE} grade class --time 100s --allow-read {gate}");
    let scenario = format!(
        r#"{grade} --slurm 3 --sbatch '--partition=none' 2> refused.log
{grade} --slurm 3 --sbatch '--comment=mine' --json first.json 2> first.log &
until [ -e .judge-shards/*/1.json -a -e .judge-shards/*/3.json ] && [ "$(squeue -h -t R -o %K)" = 2 ]; do sleep 0.2; done
squeue -h --noconvert -o '%k %m' > comment.log
scancel "$(squeue -h -o %i)"
wait $!; echo "exit $?" >> first.log
rm {gate}/closed
{grade} --slurm 3 --json slurm.json 2> second.log"#
    );
    cluster.put("slurm.sh", include_str!("../programs/slurm.sh")).put("scenario.sh", scenario);
    let mut command = Command::new("unshare");
    command.args(["--net", "bash"]).arg(cluster.path("slurm.sh")).arg(cluster.root());
    command.args(["timeout", "200", "bash"]).arg(cluster.path("scenario.sh"));
    Run::of(command.current_dir(folder.root()).env("XDG_CACHE_HOME", cluster.path("cache")))
        .exits(0);

    let [refused, first, second] =
        ["refused.log", "first.log", "second.log"].map(|name| folder.read(name));
    assert!(refused.contains("sbatch refused"), "{refused}");
    assert_eq!(folder.read("comment.log"), "mine 1536M\n");
    assert!(
        first.contains("shard 2/3 was lost")
            && first.contains("exit 3")
            && !folder.path("first.json").exists(),
        "{first}"
    );
    assert!(second.contains("submitting shard 2/3\n"), "{second}");
    assert_eq!(
        marks(&folder.json("report slurm.json").report()),
        marks(&folder.json("grade class").report())
    );
}

#[test]
fn shards_made_from_different_files_or_toolchains_do_not_join() {
    let folder = Folder::new();
    folder.put("p/problem.yaml", "problem_format_version: 2025-09\nlimits: {time_limit: 5}\n");
    folder
        .case("p/data/secret/1", "\n", "1\n")
        .put("class/a.sh", "cat k")
        .put("class/b.sh", "cat k");
    let shard = |at: usize, included: &str| {
        folder
            .put("p/include/default/k", included)
            .judge(&format!("grade class p --shard {at}/2 --json {at}.json"));
        folder.judge("report 1.json 2.json")
    };
    shard(1, "1");
    shard(2, "2").exits(2).says("2.json, shard 2/2, does not match");
    shard(2, "1").exits(0);
    folder.put("2.json", folder.read("2.json").replace("\"shell\":\"", "\"shell\":\"older "));
    folder.judge("report 1.json 2.json").exits(2).says("graded shell with older");
}

#[test]
fn slurm_is_asked_for_memory_unless_the_user_has_asked() {
    let folder = class();
    folder.put("bin/sbatch", "#!/bin/sh\necho \"$@\" >> asked; echo no such cluster >&2; exit 1");
    let asked = |flags: &str| {
        let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
        let mut command =
            folder.put("asked", "").command(&format!("grade class --slurm 2 {flags}"));
        Run::of(command.env("PATH", path)).exits(2).says("no such cluster");
        let asked = folder.read("asked");
        asked
            .split_whitespace()
            .filter(|word| word.starts_with("--mem"))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(asked("--memory 4GiB"), "--mem-per-cpu=4609M");
    assert_eq!(asked("-j 2"), "--mem=3072M");
    assert_eq!(asked("--sbatch=--mem=9G"), "--mem=9G");
}
