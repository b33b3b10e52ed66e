//! Joins saved results, and refuses any set that would give a false picture.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use judge_base::text;

use crate::report::{Report, ReportKind};
use crate::saved;

/// A report, and the file that it was read from.
type SavedReport<'a> = (&'a Path, Report);

/// If any report is a shard, all must be shards of one job, and together make the whole of it.
fn check_shards(parts: &[SavedReport]) -> Result<()> {
    let Some((first_file, first)) =
        parts.iter().find_map(|(file, report)| Some((file.display(), report.shard()?)))
    else {
        return Ok(());
    };
    let (mut seen, mut toolchains) = (HashMap::new(), HashMap::new());
    for (file, report) in parts {
        let file = file.display();
        let Some(shard) = report.shard() else {
            bail!("{file} is not a shard, so it does not match {first_file}, which is")
        };
        let differences = [
            (shard.count != first.count, "the work was split into a different number of shards"),
            (shard.class != first.class, "the students, their files or the judge's builds differ"),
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

/// Says which problems' results are on different cases, as their scores cannot then be compared.
fn notes_on_cases(report: &Report) -> Vec<String> {
    let (mut first_cases, mut uneven) = (HashMap::new(), BTreeSet::new());
    for graded in &report.results {
        let names: BTreeSet<_> = graded.cases.iter().map(|case| &case.name).collect();
        if *first_cases.entry(&graded.problem).or_insert_with(|| names.clone()) != names {
            uneven.insert(&graded.problem);
        }
    }
    let note = |problem| {
        format!(
            "the results on {problem} are not all of the same cases, so their scores cannot be compared"
        )
    };
    uneven.into_iter().map(note).collect()
}

/// A ranking of one part says nothing of the whole, so only its results and disagreements are joined.
fn drop_ranking(report: &mut Report) {
    if let ReportKind::Comparison(_) = report.kind {
        let disagreements = report.findings().into_iter().map(|finding| finding.to_string());
        report.notes.extend(disagreements);
        report
            .notes
            .push("a ranking is left out, as it holds for only a part of these results".into());
        report.kind = ReportKind::Results;
    }
}

fn join_kinds(first: ReportKind, second: ReportKind) -> Result<ReportKind> {
    use ReportKind::{Class, Results, Review, Similarity};
    Ok(match (first, second) {
        (Review(first), Review(second)) => Review([first, second].concat()),
        (Class { students: first, .. }, Class { students: second, .. }) => {
            let mut students = [first, second].concat();
            students.sort_by(|a, b| text::natural(&a.name, &b.name));
            students.dedup_by(|a, b| a.name == b.name);
            Class { students, shard: None }
        }
        (Similarity(_), _) | (_, Similarity(_)) => {
            bail!(
                "the scores of `similar` hold only among the programs that were compared together"
            )
        }
        (Results, other) | (other, Results) => other,
        _ => bail!("the marks of a class and the findings on a problem do not make one report"),
    })
}

fn add_new<T>(list: &mut Vec<T>, more: Vec<T>, same: impl Fn(&T, &T) -> bool) {
    for item in more {
        if !list.iter().any(|known| same(known, &item)) {
            list.push(item);
        }
    }
}

fn join(whole: &mut Report, mut part: Report) -> Result<()> {
    drop_ranking(whole);
    drop_ranking(&mut part);
    whole.kind = join_kinds(std::mem::take(&mut whole.kind), part.kind)?;
    for (language, version) in part.toolchains {
        if let Some(known) = whole.toolchains.insert(language.clone(), version.clone())
            && known != version
        {
            part.notes.push(format!(
                "the parts used different toolchains for {language}: {known}, and {version}"
            ));
        }
    }
    add_new(&mut whole.notes, part.notes, String::eq);
    add_new(&mut whole.sandbox.missing, part.sandbox.missing, String::eq);
    add_new(&mut whole.problems, part.problems, |a, b| a.name == b.name);
    whole.was_interrupted |= part.was_interrupted;
    whole.results.extend(part.results);
    Ok(())
}

pub fn merge(files: &[PathBuf]) -> Result<Report> {
    let mut parts: Vec<SavedReport> =
        files.iter().map(|file| Ok((&**file, saved::read(file)?))).collect::<Result<_>>()?;
    check_shards(&parts)?;
    check_overlap(&parts)?;
    parts.sort_by_key(|(_, report)| report.shard().map(|shard| shard.index));
    let mut parts = parts.into_iter();
    let (first_file, mut whole) = parts.next().context("there are no results to join")?;
    if let ReportKind::Class { shard, .. } = &mut whole.kind {
        *shard = None;
    }
    for (file, part) in parts {
        join(&mut whole, part).with_context(|| {
            format!("cannot join {} to {}", file.display(), first_file.display())
        })?;
    }
    let notes = notes_on_cases(&whole);
    add_new(&mut whole.notes, notes, String::eq);
    whole.sort_by_student();
    Ok(whole)
}
