//! Formats of trees, graphs and grids. The comment in each names its wrong solution's bug.

use std::collections::VecDeque;

use super::kit::{
    BILLION, ClassicFormat, InputWriter, StrictReader, are_distinct, overflows, require,
};

/// The distances from vertex 1 along directed edges. Unless it `revisits`, the first way found to a vertex stands.
fn distances(vertices: i64, edges: &[[i64; 3]], revisits: bool) -> Vec<Option<i64>> {
    let (mut best, mut queue) = (vec![None; vertices as usize], VecDeque::from([(1, 0)]));
    while let Some((vertex, distance)) = queue.pop_front() {
        if best[vertex as usize - 1].is_none_or(|known| revisits && distance < known) {
            best[vertex as usize - 1] = Some(distance);
            queue.extend(
                edges
                    .iter()
                    .filter(|edge| edge[0] == vertex)
                    .map(|edge| (edge[1], distance + edge[2])),
            );
        }
    }
    best
}

fn both_ways(edges: &[[i64; 3]]) -> Vec<[i64; 3]> {
    edges.iter().flat_map(|&[a, b, weight]| [[a, b, weight], [b, a, weight]]).collect()
}

fn is_simple(edges: &[[i64; 3]]) -> bool {
    are_distinct(both_ways(edges).into_iter().map(|[a, b, _]| (a, b)))
}

/// The distances from vertex 1, if the graph is simple and connected.
fn connected(vertices: i64, edges: &[[i64; 3]]) -> Option<Vec<i64>> {
    require(is_simple(edges))?;
    distances(vertices, &both_ways(edges), true).into_iter().collect()
}

fn unweighted(input: &mut StrictReader, vertices: i64, count: i64) -> Option<Vec<[i64; 3]>> {
    Some(
        input
            .rows(count, [1..=vertices, 1..=vertices])?
            .into_iter()
            .map(|[a, b]| [a, b, 1])
            .collect(),
    )
}

fn write_weighted(out: &mut InputWriter, edges: Vec<[i64; 2]>, most: i64) {
    for [a, b] in edges {
        out.fields([a..=a, b..=b, 1..=most]);
    }
}

fn write_tree(out: &mut InputWriter, vertices: i64) {
    for edge in out.connected_edges(vertices, 0) {
        out.line(edge);
    }
}

pub const FORMATS: &[ClassicFormat] = &[
    ClassicFormat {
        name: "weighted tree",
        generate: |out, size| {
            let [n] = out.fields([2..=size + 1]);
            let edges = out.connected_edges(n, 0);
            write_weighted(out, edges, BILLION);
        },
        // Distances are kept in 32 bits.
        judge: |input| {
            let [n] = input.fields([2..=101])?;
            Some(overflows(
                connected(n, &input.rows(n - 1, [1..=n, 1..=n, 1..=BILLION])?)?.into_iter().max(),
            ))
        },
        smallest: "4\n1 2 1000000000\n2 3 1000000000\n3 4 1000000000\n",
    },
    ClassicFormat {
        name: "multi-test trees",
        generate: |out, size| {
            for _ in 0..out.fields([1..=size.min(4)])[0] {
                let [n] = out.fields([1..=size]);
                out.list(n, 1..=9);
                write_tree(out, n);
            }
        },
        // Values at a depth of three or more are left out of the maximum.
        judge: |input| {
            (0..input.fields([1..=4])?[0]).try_fold(false, |fails, _| {
                let [n] = input.fields([1..=100])?;
                let (values, depths) =
                    (input.list(n, 1..=9)?, connected(n, &unweighted(input, n, n - 1)?)?);
                let shallow = values.iter().zip(depths).filter(|(_, depth)| *depth < 3);
                Some(fails || shallow.map(|(value, _)| value).max() != values.iter().max())
            })
        },
        smallest: "1\n4\n1 1 1 2\n1 2\n2 3\n3 4\n",
    },
    ClassicFormat {
        name: "tree with queries",
        generate: |out, size| {
            let [n, q] = out.fields([2..=size + 1, 1..=size]);
            write_tree(out, n);
            for _ in 0..q {
                out.fields([1..=n, 1..=n]);
            }
        },
        // Two vertices of one depth below the root's children are taken to be the same.
        judge: |input| {
            let [n, q] = input.fields([2..=101, 1..=100])?;
            let depths = connected(n, &unweighted(input, n, n - 1)?)?;
            let depth = |vertex: i64| depths[vertex as usize - 1];
            Some(
                input
                    .rows(q, [1..=n, 1..=n])?
                    .into_iter()
                    .any(|[a, b]| a != b && depth(a) == depth(b) && depth(a) > 1),
            )
        },
        smallest: "4 1\n1 2\n2 3\n2 4\n3 4\n",
    },
    ClassicFormat {
        name: "parent array",
        generate: |out, size| {
            let [n] = out.fields([2..=size + 1]);
            let parents: Vec<_> = (1..n).map(|before| out.pick(1..=before)).collect();
            out.line(parents);
        },
        // Below the root, a vertex is taken to have at most two children.
        judge: |input| {
            let [n] = input.fields([2..=101])?;
            let parents = input.list(n - 1, 1..=n)?;
            require(parents.iter().zip(1..).all(|(&parent, before)| parent <= before))?;
            Some(
                (2..=n)
                    .any(|vertex| parents.iter().filter(|&&parent| parent == vertex).count() > 2),
            )
        },
        smallest: "5\n1 2 2 2\n",
    },
    ClassicFormat {
        name: "connected weighted graph",
        generate: |out, size| {
            let n = out.pick(2..=size + 1);
            let edges = out.connected_edges(n, n);
            out.line([n, edges.len() as i64]);
            write_weighted(out, edges, 1000);
        },
        // Shortest paths are found by a breadth-first search.
        judge: |input| {
            let [n, m] = input.fields([2..=101, 1..=300])?;
            let edges = input.rows(m, [1..=n, 1..=n, 1..=1000])?;
            Some(
                Some(connected(n, &edges)?)
                    != distances(n, &both_ways(&edges), false).into_iter().collect(),
            )
        },
        smallest: "3 3\n1 2 1\n2 3 1\n1 3 3\n",
    },
    ClassicFormat {
        name: "simple graph from 0",
        generate: |out, size| {
            let n = out.pick(1..=size);
            let mut edges = out.connected_edges(n, 2 * n);
            edges.truncate(out.random.usize(..=edges.len()));
            out.line([n, edges.len() as i64]);
            for [a, b] in edges {
                out.line([a - 1, b - 1]);
            }
        },
        // A triangle is taken to be bipartite.
        judge: |input| {
            let [n, m] = input.fields([1..=100, 0..=300])?;
            let edges: Vec<_> = input
                .rows(m, [0..=n - 1, 0..=n - 1])?
                .into_iter()
                .map(|[a, b]| [a, b, 1])
                .collect();
            require(is_simple(&edges))?;
            let arcs: std::collections::HashSet<_> = both_ways(&edges).into_iter().collect();
            Some(edges.iter().any(|&[a, b, _]| {
                (0..n).any(|c| arcs.contains(&[a, c, 1]) && arcs.contains(&[b, c, 1]))
            }))
        },
        smallest: "3 3\n0 1\n1 2\n0 2\n",
    },
    ClassicFormat {
        name: "acyclic graph",
        generate: |out, size| {
            let n = out.pick(2..=size + 1);
            let (order, edges) = (out.permutation(n), out.connected_edges(n, n));
            out.line([n, edges.len() as i64]);
            for [a, b] in edges {
                out.line(if order[a as usize - 1] < order[b as usize - 1] {
                    [a, b]
                } else {
                    [b, a]
                });
            }
        },
        // The longest path is found in one pass over the edges.
        judge: |input| {
            let [n, m] = input.fields([2..=101, 1..=300])?;
            let edges = unweighted(input, n, m).filter(|edges| is_simple(edges))?;
            let mut passes = vec![vec![0; n as usize + 1]];
            while passes.len() < 2 || passes[passes.len() - 2] != passes[passes.len() - 1] {
                require(passes.len() as i64 <= n + 1)?;
                let mut longest = passes.last()?.clone();
                for &[a, b, _] in &edges {
                    longest[b as usize] = longest[b as usize].max(longest[a as usize] + 1);
                }
                passes.push(longest);
            }
            Some(passes[1].iter().max() != passes.last()?.iter().max())
        },
        smallest: "3 2\n2 3\n1 2\n",
    },
    ClassicFormat {
        name: "distance matrix",
        generate: |out, size| {
            let n = out.fields([2..=size / 5 + 2])[0] as usize;
            let weights: Vec<_> = (0..n * n).map(|_| out.pick(1..=100)).collect();
            for i in 0..n {
                out.line((0..n).map(|j| if i == j { 0 } else { weights[i.min(j) * n + i.max(j)] }));
            }
        },
        // The direct way is taken to be the shortest.
        judge: |input| {
            let [n] = input.fields([2..=22])?;
            let rows: Vec<_> = (0..n).map(|_| input.list(n, 0..=100)).collect::<Option<_>>()?;
            let pairs = || (0..rows.len()).flat_map(|i| (0..rows.len()).map(move |j| (i, j)));
            require(
                pairs().all(|(i, j)| rows[i][j] == rows[j][i] && (rows[i][j] == 0) == (i == j)),
            )?;
            Some(pairs().any(|(i, j)| rows.iter().any(|via| via[i] + via[j] < rows[i][j])))
        },
        smallest: "3\n0 1 3\n1 0 1\n3 1 0\n",
    },
    ClassicFormat {
        name: "grid of numbers",
        generate: |out, size| {
            let [n, m] = out.fields([1..=size / 4 + 1, 1..=size / 4 + 1]);
            for _ in 0..n {
                out.list(m, 0..=99);
            }
        },
        // A peak is compared only with its neighbours in the row and above.
        judge: |input| {
            let [n, m] = input.fields([1..=26, 1..=26])?;
            let rows: Vec<_> = (0..n).map(|_| input.list(m, 0..=99)).collect::<Option<_>>()?;
            let is_false_peak = |three: &[Vec<i64>], j: usize| {
                [three[0][j], three[1][j - 1], three[1][j + 1]].iter().all(|&one| one < three[1][j])
                    && three[2][j] >= three[1][j]
            };
            Some(rows.windows(3).any(|three| (1..m as usize - 1).any(|j| is_false_peak(three, j))))
        },
        smallest: "3 3\n0 0 0\n0 1 0\n0 1 0\n",
    },
    ClassicFormat {
        name: "maze",
        generate: |out, size| {
            let [n, m] = out.fields([2..=size / 5 + 2, 2..=size / 5 + 2]);
            let mut cells = (out.letters(n * m - 2, "...#") + "ST").into_bytes();
            out.random.shuffle(&mut cells);
            for row in cells.chunks(m as usize) {
                out.line([str::from_utf8(row).unwrap()]);
            }
        },
        // The search never steps upward.
        judge: |input| {
            let [n, m] = input.fields([2..=22, 2..=22])?;
            let cells: String = (0..n).map(|_| input.word(m..=m, ".#ST")).collect::<Option<_>>()?;
            require(cells.matches('S').count() == 1 && cells.matches('T').count() == 1)?;
            let reaches = |steps: &[i64]| {
                let (mut left, mut open) = (
                    cells.clone().into_bytes(),
                    Vec::from_iter(cells.find('S').map(|at| at as i64)),
                );
                while let Some(at) = open.pop() {
                    if std::mem::replace(&mut left[at as usize], b'#') != b'#' {
                        let is_inside = |to: &i64| {
                            (0..n * m).contains(to) && (to % m == at % m || to / m == at / m)
                        };
                        open.extend(steps.iter().map(|step| at + step).filter(is_inside));
                    }
                }
                !left.contains(&b'T')
            };
            Some(reaches(&[-1, 1, m]) != reaches(&[-1, 1, m, -m]))
        },
        smallest: "2 2\nT.\nS.\n",
    },
];
