//! Tells which columns hold indices: numbers that point at the items of a list, or at vertices.

use std::collections::BTreeMap;

use super::constraint::{InputConstraint, InputQuantity};
use super::format::InputFormat;
use super::graph::EdgeList;
use super::layout::ColumnId;
use super::parsed::ParsedInput;

impl InputFormat {
    /// The columns that could be indices of the things that `count` counts, each with its first index.
    pub(super) fn index_columns(&self, count: ColumnId) -> BTreeMap<ColumnId, i128> {
        let index = |constraint: &InputConstraint| match *constraint {
            InputConstraint::AtMost {
                column,
                low: InputQuantity::Value(low),
                high,
                slack: slack @ -2..=0,
            } if low == column
                && high == InputQuantity::Value(count)
                && !self.columns[column].is_count =>
            {
                let least = *self.columns[column].domain.numbers()?.range.start();
                (least >= -1).then_some((column, i128::from(least > 0 || slack == 0)))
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

    /// The number of the first item, 0 or 1, if `column` holds indices of what `count` counts.
    fn first_index(&self, column: ColumnId, count: ColumnId) -> Option<i128> {
        if !self.columns[count].is_count {
            return None;
        }
        self.index_columns(count).get(&column).copied()
    }

    /// Whether a column's values point at the items of some list.
    pub fn is_index(&self, column: ColumnId) -> bool {
        self.columns[column].in_scope.iter().any(|&count| self.first_index(column, count).is_some())
    }

    /// The greatest value that an index can have in this input.
    pub fn greatest_index(&self, input: &ParsedInput, column: ColumnId) -> Option<i128> {
        let by_count = |&count: &ColumnId| {
            let first = self.first_index(column, count)?;
            Some(input.numbers(input.column(count)).into_iter().min()? - 1 + first)
        };
        self.columns[column].in_scope.iter().filter_map(by_count).min()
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

    /// The connected graphs whose vertices `count` counts.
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
