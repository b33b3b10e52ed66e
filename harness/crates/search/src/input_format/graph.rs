//! Reads a list of an input as the edges of a graph.

use super::layout::{ColumnId, RepeatId};
use super::parsed::{ItemList, ParsedInput};

/// A list whose items are the edges of a graph.
#[derive(Clone, Copy, Debug)]
pub struct EdgeList {
    pub within: RepeatId,
    /// If unset, the items belong to the last vertices in order, and `to` is each one's parent.
    pub from: Option<ColumnId>,
    pub to: ColumnId,
    /// The column that counts the vertices.
    pub vertices: ColumnId,
    pub first_vertex: i128,
}

/// Disjoint sets of vertices.
pub struct DisjointSets(Vec<usize>);

impl DisjointSets {
    pub fn new(vertices: usize) -> Self {
        Self((0..vertices).collect())
    }

    pub fn root(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }

    /// The root of `into` becomes that of both sets. Returns false if they were one already.
    pub fn join(&mut self, vertex: usize, into: usize) -> bool {
        let (a, b) = (self.root(vertex), self.root(into));
        self.0[a] = b;
        a != b
    }
}

impl EdgeList {
    /// The number of vertices, and each item's edge with vertices from 0. A root has no edge to a parent.
    pub fn graph(
        &self,
        input: &ParsedInput,
        list: &ItemList,
    ) -> Option<(usize, Vec<Option<[usize; 2]>>)> {
        let vertices =
            usize::try_from(input.latest_number(self.vertices, list.start.checked_sub(1)?)?)
                .ok()?;
        // Far more vertices than tokens would cost much memory, and could not be connected.
        if vertices > 1000 + 10 * input.cells.len() {
            return None;
        }
        let edge = |(index, item): (usize, &std::ops::Range<usize>)| {
            let vertex = |column| {
                let number = input.latest_number(column, item.end - 1)? - self.first_vertex;
                usize::try_from(number).ok().filter(|&vertex| vertex < vertices)
            };
            let from = self.from.map_or((vertices + index).checked_sub(list.items.len()), vertex);
            Some([from?, vertex(self.to)?])
        };
        let edges: Vec<_> = list.items.iter().enumerate().map(edge).collect();
        if self.from.is_some() && edges.contains(&None) {
            return None;
        }
        Some((vertices, edges))
    }

    pub fn is_connected(&self, input: &ParsedInput, list: &ItemList) -> bool {
        self.graph(input, list).is_some_and(|(vertices, edges)| {
            let mut sets = DisjointSets::new(vertices);
            let mut components = vertices;
            for [a, b] in edges.into_iter().flatten() {
                if sets.join(a, b) {
                    components -= 1;
                }
            }
            components <= 1
        })
    }

    pub fn is_acyclic(&self, input: &ParsedInput, list: &ItemList) -> bool {
        let Some((vertices, edges)) = self.graph(input, list) else { return false };
        let (mut targets, mut incoming) = (vec![Vec::new(); vertices], vec![0; vertices]);
        for [from, to] in edges.into_iter().flatten() {
            targets[from].push(to);
            incoming[to] += 1;
        }
        let mut sources: Vec<_> = (0..vertices).filter(|&vertex| incoming[vertex] == 0).collect();
        while let Some(vertex) = sources.pop() {
            for &to in &targets[vertex] {
                incoming[to] -= 1;
                if incoming[to] == 0 {
                    sources.push(to);
                }
            }
        }
        incoming.iter().all(|&edges| edges == 0)
    }
}
