//! A package's points and groups.

use anyhow::{Context, Result};
use roxmltree::Node;

use super::xml::{children, number};
use crate::model::{Group, Member, Problem, ScorePolicy, ScoringRule};

fn group(name: &str, node: Option<Node>, mut members: Vec<Member>) -> Result<Group> {
    let of_tests: f64 = members.iter().map(Member::worth).sum();
    let own = node.map_or(Ok(0.0), |node| number(node, Some("points")))?;
    let is_whole = node.and_then(|node| node.attribute("points-policy")) == Some("complete-group");
    // A whole group's points may also stand on one of its tests.
    let max_score = if (is_whole && own > 0.0) || of_tests == 0.0 { own } else { of_tests };
    if of_tests == 0.0 {
        let share = max_score / members.len() as f64;
        for member in &mut members {
            if let Member::Case { points, .. } = member {
                *points = share;
            }
        }
    }
    let needed = node.into_iter().flat_map(|node| children(node, "dependencies/dependency"));
    let requires = needed.filter_map(|node| node.attribute("group")).map(String::from).collect();
    let rule = if is_whole { ScoringRule::AllOrNothing } else { ScoringRule::Sum };
    Ok(Group { requires, ..Group::new(name, members, rule, max_score) })
}

/// Puts each group after those that it depends on.
fn in_order(mut waiting: Vec<Group>) -> Result<Vec<Group>> {
    let names: Vec<_> = waiting.iter().map(|group| group.name.clone()).collect();
    waiting.iter_mut().for_each(|group| group.requires.retain(|name| names.contains(name)));
    let mut ordered = Vec::<Group>::new();
    while let Some(first) = waiting.first() {
        let is_free = |group: &Group| {
            group.requires.iter().all(|name| ordered.iter().any(|done| done.name == *name))
        };
        let next = waiting.iter().position(is_free);
        let next = next.with_context(|| {
            format!("the dependencies of the group {} form a circle", first.name)
        })?;
        ordered.push(waiting.remove(next));
    }
    Ok(ordered)
}

pub fn read(problem: &mut Problem, testset: Node, as_percent: bool) -> Result<()> {
    let (mut members, mut grouped) = (Vec::new(), Vec::<(&str, Vec<Member>)>::new());
    for (index, test) in children(testset, "tests/test").enumerate() {
        let points = number(test, Some("points"))?;
        if as_percent || points > 0.0 {
            *problem.tests.cases[index].scores_mut() =
                ScorePolicy::OutOf(if as_percent { 100.0 } else { points });
        }
        let member = Member::Case { index, points };
        match test.attribute("group").filter(|name| !name.is_empty()) {
            None => members.push(member),
            Some(name) => match grouped.iter_mut().find(|(known, _)| *known == name) {
                Some((_, members)) => members.push(member),
                None => grouped.push((name, vec![member])),
            },
        }
    }
    let groups = grouped.into_iter().map(|(name, members)| {
        let node =
            children(testset, "groups/group").find(|node| node.attribute("name") == Some(name));
        group(name, node, members)
    });
    members.extend(in_order(groups.collect::<Result<_>>()?)?.into_iter().map(Member::Group));
    let max_score = members.iter().map(Member::worth).sum();
    problem.tests.scoring =
        (max_score > 0.0).then(|| Group::new("", members, ScoringRule::Sum, max_score));
    Ok(())
}
