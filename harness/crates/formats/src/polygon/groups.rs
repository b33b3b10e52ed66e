//! A package's points and groups.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail};
use judge_model::{Group, Member, Problem, ScorePolicy, ScoringRule};
use roxmltree::Node;

use super::xml::{children, number};

fn group(
    name: &str,
    node: Option<Node>,
    mut members: Vec<Member>,
    as_percent: bool,
) -> Result<Group> {
    let of_tests: f64 = members.iter().map(Member::worth).sum();
    let own = node.map_or(Ok(0.0), |node| number(node, Some("points")))?;
    let is_whole = node.and_then(|node| node.attribute("points-policy")) == Some("complete-group");
    // A whole group's points may also stand on one of its tests.
    let max_score = if (is_whole && own > 0.0) || of_tests == 0.0 { own } else { of_tests };
    // In a whole group, the lowest percentage that any test earns is the group's.
    let (rule, each) = if is_whole && as_percent {
        (ScoringRule::Min, Some(max_score))
    } else if is_whole {
        (ScoringRule::AllOrNothing, None)
    } else if of_tests == 0.0 {
        (ScoringRule::Sum, Some(max_score / members.len() as f64))
    } else {
        (ScoringRule::Sum, None)
    };
    for member in &mut members {
        if let Member::Case { points, .. } = member {
            *points = each.unwrap_or(*points);
        }
    }
    let needed = node.into_iter().flat_map(|node| children(node, "dependencies/dependency"));
    let requires = needed.filter_map(|node| node.attribute("group")).map(String::from).collect();
    Ok(Group { requires, ..Group::new(name, members, rule, max_score) })
}

/// Puts each group after those that it depends on, and otherwise keeps their order.
fn in_order(mut groups: Vec<Group>) -> Result<Vec<Group>> {
    let places: HashMap<_, _> =
        groups.iter().map(|group| group.name.clone()).zip(0_usize..).collect();
    let mut dependants = vec![Vec::new(); groups.len()];
    for (at, group) in groups.iter_mut().enumerate() {
        // A group with no tests is passed.
        group.requires.retain(|name| places.contains_key(name));
        for name in &group.requires {
            dependants[places[name]].push(at);
        }
    }
    let mut waits_for: Vec<_> = groups.iter().map(|group| group.requires.len()).collect();
    let mut ready: BTreeSet<_> = (0..groups.len()).filter(|&at| waits_for[at] == 0).collect();
    let (mut waiting, mut ordered): (Vec<_>, _) =
        (groups.into_iter().map(Some).collect(), Vec::new());
    while let Some(next) = ready.pop_first() {
        ordered.extend(waiting[next].take());
        for &at in &dependants[next] {
            waits_for[at] -= 1;
            if waits_for[at] == 0 {
                ready.insert(at);
            }
        }
    }
    match waiting.iter().flatten().next() {
        Some(group) => bail!("the dependencies of the group {} form a circle", group.name),
        None => Ok(ordered),
    }
}

/// `as_percent` says that the checker's points are a percentage of what a test is worth.
pub fn read(problem: &mut Problem, testset: Node, as_percent: bool) -> Result<()> {
    let (mut members, mut grouped) = (Vec::new(), Vec::<(&str, Vec<Member>)>::new());
    let mut places = HashMap::new();
    for (index, test) in children(testset, "tests/test").enumerate() {
        let points = number(test, Some("points"))?;
        if as_percent || points > 0.0 {
            *problem.tests.cases[index].scores_mut() =
                ScorePolicy::OutOf(if as_percent { 100.0 } else { points });
        }
        let member = Member::Case { index, points };
        let Some(name) = test.attribute("group").filter(|name| !name.is_empty()) else {
            members.push(member);
            continue;
        };
        let at = *places.entry(name).or_insert(grouped.len());
        if at == grouped.len() {
            grouped.push((name, Vec::new()));
        }
        grouped[at].1.push(member);
    }
    let nodes: HashMap<_, _> =
        children(testset, "groups/group").map(|node| (node.attribute("name"), node)).collect();
    let groups = grouped
        .into_iter()
        .map(|(name, members)| group(name, nodes.get(&Some(name)).copied(), members, as_percent));
    members.extend(in_order(groups.collect::<Result<_>>()?)?.into_iter().map(Member::Group));
    let max_score = members.iter().map(Member::worth).sum();
    if max_score > 0.0 {
        problem.tests.scoring = Some(Group::new("", members, ScoringRule::Sum, max_score));
    } else if !as_percent {
        // With nothing to be out of, a checker's points are the score itself.
        for case in &mut problem.tests.cases {
            *case.scores_mut() = ScorePolicy::Unbounded;
        }
    }
    Ok(())
}
