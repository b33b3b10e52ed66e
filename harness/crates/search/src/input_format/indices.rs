//! Tells which columns hold indices: numbers that point at the items of a list, or at vertices.

use std::collections::BTreeMap;

use super::constraint::{InputConstraint, InputQuantity};
use super::graph::EdgeList;
use super::layout::ColumnId;
use super::{InputFormat, ParsedInput};

impl InputFormat {
    /// The columns that could be indices of the things that `count` counts, each with its first index.
    pub(super) fn bounded_by(&self, count: ColumnId) -> BTreeMap<ColumnId, i128> {
        let index = |constraint: &InputConstraint| match *constraint {
            InputConstraint::AtMost {
                at,
                low: InputQuantity::Value(low),
                high,
                slack: slack @ -2..=0,
            } if low == at && high == InputQuantity::Value(count) && !self.columns[at].is_count => {
                let least = *self.columns[at].domain.numbers()?.range.start();
                (least >= -1).then_some((at, i128::from(least > 0 || slack == 0)))
            }
            _ => None,
        };
        let mut found: BTreeMap<_, _> = self.constraints.iter().filter_map(index).collect();
        for edges in self.graphs_on(count) {
            found.extend(
                edges.from.into_iter().chain([edges.to]).map(|id| (id, edges.first_vertex)),
            );
        }
        found
    }

    /// Whether a column's values point at the items of some list.
    pub fn is_index(&self, column: ColumnId) -> bool {
        let counts = self.columns[column].visible.iter().filter(|&&id| self.columns[id].is_count);
        counts.into_iter().any(|&count| self.bounded_by(count).contains_key(&column))
    }

    /// The greatest value that an index can have in this input.
    pub fn greatest_index(&self, input: &ParsedInput, column: ColumnId) -> Option<i128> {
        let by_count = |&count: &ColumnId| {
            let first =
                *self.bounded_by(count).get(&column).filter(|_| self.columns[count].is_count)?;
            Some(input.numbers(input.column(count)).into_iter().min()? - 1 + first)
        };
        self.columns[column].visible.iter().filter_map(by_count).min()
    }

    /// Whether a column holds an end of the edges of a connected graph.
    pub fn is_vertex(&self, column: ColumnId) -> bool {
        let ends = |edges: &EdgeList| {
            edges.from.is_some() && (edges.to == column || edges.from == Some(column))
        };
        self.constraints
            .iter()
            .any(|one| matches!(one, InputConstraint::Connected(edges) if ends(edges)))
    }

    pub(super) fn graphs_on(&self, count: ColumnId) -> impl Iterator<Item = EdgeList> {
        self.constraints.iter().filter_map(move |constraint| match constraint {
            InputConstraint::Connected(edges) if edges.vertices == count => Some(*edges),
            _ => None,
        })
    }

    pub(super) fn is_distinct(&self, column: ColumnId) -> bool {
        self.constraints.iter().any(
            |one| matches!(one, InputConstraint::Distinct { columns, .. } if *columns == [column]),
        )
    }
}
