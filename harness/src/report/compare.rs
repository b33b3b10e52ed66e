//! What `compare` shows below its grid.

use judge_base::{Size, show_millis, text};
use judge_model::{ScoreStanding, Speed, Standings, SubmissionResult, Verdict, show_score};

use super::style::{self, BAD, BOLD, DIM, hang, pad, paint, short_names};

const DISAGREEMENTS: usize = 5;
const LIST_CHARS: usize = 68;

struct StandingsView<'a> {
    results: &'a [SubmissionResult],
    /// The short name of each result.
    names: Vec<String>,
}

/// A ratio, to about three significant digits.
fn times(ratio: f64) -> String {
    format!("{ratio:.*}", if ratio < 10.0 { 2 } else { usize::from(ratio < 100.0) })
}

impl StandingsView<'_> {
    fn name(&self, label: &str) -> &str {
        let at = self.results.iter().position(|graded| graded.submission == label);
        at.map_or("", |at| &self.names[at])
    }

    fn width(&self) -> usize {
        style::widest(&self.names).max("submission".len())
    }

    /// The indices of the results in the order of `labels`, which may repeat.
    fn in_order(&self, labels: &[String]) -> Vec<usize> {
        let mut left: Vec<_> = (0..self.results.len()).collect();
        let take = |label: &String| {
            Some(left.remove(left.iter().position(|&at| self.results[at].submission == *label)?))
        };
        labels.iter().filter_map(take).collect()
    }

    fn raw_scores(&self, scores: &[ScoreStanding]) -> Vec<String> {
        let row = |name: &str, [relative, failed, wins, losses]: [&str; 4], verdict: &str| {
            format!(
                "    {} {relative:>9} {failed:>7} {wins:>5} {losses:>7}  {verdict}",
                pad(name, self.width())
            )
            .trim_end()
            .to_owned()
        };
        let line = |(at, score): (usize, &ScoreStanding)| {
            let figures = [
                format!("{:.1}%", score.relative),
                score.failed.to_string(),
                score.wins.to_string(),
                score.losses.to_string(),
            ];
            let [relative, failed, wins, losses] = figures.each_ref().map(String::as_str);
            let name = self.name(&score.submission);
            if at == 0 {
                return row(name, [relative, failed, "", ""], "");
            }
            let verdict = if !score.clear {
                "no clear difference"
            } else if score.wins > score.losses {
                "clearly better on most cases"
            } else {
                "clearly worse"
            };
            row(name, [relative, failed, wins, losses], verdict)
        };
        if scores.is_empty() {
            return Vec::new();
        }
        let heading = paint(DIM, row("", ["relative", "failed", "wins", "losses"], ""));
        [heading].into_iter().chain(scores.iter().enumerate().map(line)).collect()
    }

    fn ranking(&self, labels: &[String]) -> Vec<String> {
        let score_width =
            self.results.iter().map(|graded| show_score(graded.score).len()).fold(6, usize::max);
        let row =
            |rank: &str, name: &str, verdict: &str, [score, most, total, memory]: [&str; 4]| {
                let start = format!("{rank:>2}  {}  {}", pad(name, self.width()), pad(verdict, 4));
                format!("{start} {score:>score_width$} {most:>9} {total:>9} {memory:>10}")
                    .trim_end()
                    .to_owned()
            };
        let mut lines =
            vec![paint(BOLD, row("#", "submission", "", ["score", "max time", "total", "memory"]))];
        for (rank, at) in (1_usize..).zip(self.in_order(labels)) {
            let graded = &self.results[at];
            let mut figures = [
                show_score(graded.score),
                show_millis(graded.max_cpu_ms()),
                show_millis(graded.total_cpu_ms()),
                Size::kib(graded.max_memory_kib()).to_string(),
            ];
            if !graded.has_run() {
                figures[1..].fill(String::new());
            }
            let is_unchecked = graded.verdict == Verdict::Skip && graded.as_expected;
            let verdict = if is_unchecked { "?".into() } else { style::verdict(graded.verdict) };
            lines.push(row(
                &rank.to_string(),
                &self.names[at],
                &verdict,
                figures.each_ref().map(String::as_str),
            ));
        }
        lines
    }

    /// Which submissions got which verdict, on a case that tells them apart.
    fn telling_case(&self, name: &String) -> Vec<String> {
        let mut got = std::collections::BTreeMap::<_, Vec<_>>::new();
        for (graded, short) in self.results.iter().zip(&self.names) {
            if let Some(case) = graded.failures().find(|case| *case.name == **name) {
                got.entry(case.verdict).or_default().push(short);
            }
        }
        let lines = got.iter().map(|(verdict, names)| {
            format!(
                "    {} {}",
                pad(&style::verdict(*verdict), 4),
                text::some_of(names, LIST_CHARS)
            )
        });
        [format!("  {}", style::fit(&text::inline(name), 76))].into_iter().chain(lines).collect()
    }

    fn speed(&self, speed: &Speed) -> String {
        let Speed { ratio, low, high, .. } = *speed;
        let name = pad(self.name(&speed.submission), self.width());
        let interval = |low, high| paint(DIM, format!("({} to {})", times(low), times(high)));
        if !speed.clear {
            format!("  {name}  no clear difference: {}x {}", times(ratio), interval(low, high))
        } else if ratio > 1.0 {
            format!("  {name}  {}x slower {}", times(ratio), interval(low, high))
        } else {
            format!("  {name}  {}x faster {}", times(1.0 / ratio), interval(1.0 / high, 1.0 / low))
        }
    }

    fn disagreements(&self, standings: &Standings) -> Vec<String> {
        let mut lines = Vec::new();
        for case in standings.disagreements.iter().take(DISAGREEMENTS) {
            lines.push(format!("  {}", text::inline(&case.case)));
            for group in &case.groups {
                let names: Vec<_> =
                    group.submissions.iter().map(|label| self.name(label)).collect();
                lines.push(format!("    {}", text::some_of(&names, LIST_CHARS)));
                let shown = match group.difference.lines().next() {
                    Some(difference) => {
                        format!(
                            "{}\n{}",
                            text::visible(&group.output),
                            paint(DIM, text::inline(difference))
                        )
                    }
                    None => text::visible(&group.output),
                };
                lines.push(hang("      ", &shown));
            }
        }
        let rest: Vec<_> = standings
            .disagreements
            .iter()
            .skip(DISAGREEMENTS)
            .map(|case| text::inline(&case.case))
            .collect();
        if !rest.is_empty() {
            lines.push(format!("  also on {}", text::some_of(&rest, LIST_CHARS)));
        }
        lines
    }

    /// A line for each submission that did not get its expected verdict.
    fn unexpected_results(&self) -> Vec<String> {
        let failed =
            self.results.iter().zip(&self.names).filter(|(graded, _)| !graded.is_success());
        let lines = failed.map(|(graded, name)| {
            let why = graded.message.lines().next().unwrap_or(&graded.unmet);
            style::fit(&format!("{name}: {}: {}", graded.verdict, text::inline(why)), 230)
        });
        lines.map(|line| format!("{} {line}", paint(BAD, "failed:"))).collect()
    }
}

/// Whether there were cases with no answer, and the outputs on them were alike.
pub(super) fn all_agree(results: &[SubmissionResult], standings: &Standings) -> bool {
    let unchecked =
        results.iter().filter(|graded| graded.verdict == Verdict::Skip && graded.as_expected);
    unchecked.count() > 1 && standings.disagreements.is_empty()
}

/// `was_timed` says that the user asked for speed ratios, so their absence needs explaining.
pub fn standings(results: &[SubmissionResult], standings: &Standings, was_timed: bool) -> String {
    let labels: Vec<_> = results.iter().map(|graded| graded.submission.as_str()).collect();
    let view = StandingsView { results, names: short_names(&labels) };
    let titled = |title: String, lines: Vec<String>| {
        if lines.is_empty() {
            lines
        } else {
            [paint(BOLD, title)].into_iter().chain(lines).collect()
        }
    };
    let telling = standings.telling_cases.iter().flat_map(|name| view.telling_case(name));
    let speeds = match standings.speeds.first() {
        Some(Speed { baseline, rounds, .. }) => titled(
            format!("CPU time against {}, {rounds} rounds, 95% intervals", view.name(baseline)),
            standings.speeds.iter().map(|speed| view.speed(speed)).collect(),
        ),
        None if was_timed => {
            vec!["no speeds to compare: fewer than two submissions pass every case".into()]
        }
        None => Vec::new(),
    };
    let mut agreement = Vec::new();
    if all_agree(results, standings) {
        agreement.push("on the cases with no answer, all outputs agree".to_owned());
    }
    let sections = [
        view.ranking(&standings.ranking),
        titled(
            "Scores against the best on each case, and wins against first place".into(),
            view.raw_scores(&standings.scores),
        ),
        titled("Cases that tell them apart".into(), telling.collect()),
        speeds,
        titled(
            "Cases with no answer, on which they disagree".into(),
            view.disagreements(standings),
        ),
        agreement,
        view.unexpected_results(),
    ];
    sections
        .iter()
        .filter(|lines| !lines.is_empty())
        .map(|lines| format!("\n{}", lines.join("\n")))
        .collect::<Vec<_>>()
        .join("\n")
}
