//! Joins saved results, and refuses any set that would give a false picture.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use judge_base::text;
use judge_model::{Report, saved};

/// A report, and the file that it was read from.
type SavedReport<'a> = (&'a Path, Report);

/// If any report is a shard, all must be shards of one job, and together make the whole of it.
fn check_shards(parts: &[SavedReport]) -> Result<()> {
    let Some((first_file, first)) =
        parts.iter().find_map(|(file, report)| Some((file.display(), report.shard.as_ref()?)))
    else {
        return Ok(());
    };
    let (mut seen, mut toolchains) = (HashMap::new(), HashMap::new());
    for (file, report) in parts {
        let file = file.display();
        let Some(shard) = &report.shard else {
            bail!("{file} is not a shard, so it does not match {first_file}, which is")
        };
        let differences = [
            (shard.count != first.count, "the work was split into a different number of shards"),
            (shard.class != first.class, "the students or their files differ"),
            (
                shard.problems != first.problems,
                "the problems, cases, limits, checkers or settings differ",
            ),
        ];
        let (index, count) = (shard.index, shard.count);
        if let Some((_, how)) = differences.iter().find(|(differs, _)| *differs) {
            bail!("{file}, shard {index}/{count}, does not match {first_file}: {how}");
        }
        for (language, version) in &report.toolchains {
            let (other, known) = toolchains.entry(language).or_insert((file.to_string(), version));
            ensure!(
                *known == version,
                "{file} does not match {other}: one graded {language} with {version}, and the other with {known}"
            );
        }
        ensure!((1..=count).contains(&index), "{file} claims to be shard {index}/{count}");
        if let Some(other) = seen.insert(index, file.to_string()) {
            bail!("shard {index}/{count} is repeated, in {other} and {file}");
        }
    }
    let missing = (1..=first.count).filter(|index| !seen.contains_key(index)).take(10_000);
    let missing: Vec<_> = missing.map(|index| format!("{index}/{}", first.count)).collect();
    ensure!(missing.is_empty(), "missing: shard {}", text::some_of(&missing, 300));
    Ok(())
}

/// No result may come twice, and no problem may have two sets of limits.
fn check_overlap(parts: &[SavedReport]) -> Result<()> {
    let (mut results, mut problems) = (HashMap::new(), HashMap::new());
    for (at, (file, report)) in parts.iter().enumerate() {
        let both = |other: usize| format!("{} and {}", parts[other].0.display(), file.display());
        for info in &report.problems {
            let (other, known) = *problems.entry(&info.name).or_insert((at, info));
            ensure!(
                (known.limits, &known.checker) == (info.limits, &info.checker),
                "{} do not match: they give {} different limits or checkers",
                both(other),
                info.name
            );
        }
        for graded in &report.results {
            let who = graded.who();
            let other = *results.entry((who, &graded.problem)).or_insert(at);
            ensure!(
                other == at,
                "the result of {who} on {} is repeated, in {}",
                graded.problem,
                both(other)
            );
        }
    }
    Ok(())
}

pub fn merge(files: &[PathBuf]) -> Result<Report> {
    let mut parts: Vec<SavedReport> =
        files.iter().map(|file| Ok((&**file, saved::read(file)?))).collect::<Result<_>>()?;
    check_shards(&parts)?;
    check_overlap(&parts)?;
    parts.sort_by_key(|(_, report)| report.shard.as_ref().map(|shard| shard.index));
    let mut reports = parts.into_iter().map(|(_, report)| report);
    let mut whole = reports.next().context("there are no results to merge")?;
    whole.shard = None;
    for report in reports {
        fn add_new<T>(list: &mut Vec<T>, more: Vec<T>, same: impl Fn(&T, &T) -> bool) {
            for item in more {
                if !list.iter().any(|known| same(known, &item)) {
                    list.push(item);
                }
            }
        }
        let other_versions = report.toolchains.iter().filter_map(|(language, version)| {
            let known = whole.toolchains.get(language).filter(|known| *known != version)?;
            Some(format!(
                "the parts used different toolchains for {language}: {known}, and {version}"
            ))
        });
        let notes = report.notes.into_iter().chain(other_versions).collect();
        add_new(&mut whole.notes, notes, String::eq);
        add_new(&mut whole.sandbox.missing, report.sandbox.missing, String::eq);
        add_new(&mut whole.problems, report.problems, |a, b| a.name == b.name);
        whole.toolchains.extend(report.toolchains);
        whole.findings.extend(report.findings);
        whole.results.extend(report.results);
        whole.students.extend(report.students);
        // A ranking of one part says nothing of the whole.
        whole.comparison = None;
    }
    whole.sort_by_student();
    whole.students.dedup_by(|a, b| a.name == b.name);
    Ok(whole)
}
