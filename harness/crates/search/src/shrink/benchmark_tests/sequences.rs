//! Formats of arrays, queries, intervals and strings. The comment in each names its wrong solution's bug.

use super::kit::{BILLION, ClassicFormat, are_distinct, overflows, require};

fn longest_rise(numbers: &[i64], gap: i64) -> usize {
    let mut tails = Vec::new();
    for &number in numbers {
        let at = tails.partition_point(|&tail| tail + gap <= number);
        tails.splice(at..tails.len().min(at + 1), [number]);
    }
    tails.len()
}

fn greedy_schedule(mut intervals: Vec<[i64; 2]>, by_end: usize) -> usize {
    intervals.sort_by_key(|interval| interval[by_end]);
    let (mut busy_until, mut taken) = (0, 0);
    for [start, end] in intervals {
        if start > busy_until {
            busy_until = end;
            taken += 1;
        }
    }
    taken
}

pub const FORMATS: &[ClassicFormat] = &[
    ClassicFormat {
        name: "array",
        generate: |out, size| {
            let [n] = out.fields([1..=size]);
            out.list(n, 1..=BILLION);
        },
        // The sum is kept in 32 bits.
        judge: |input| {
            let [n] = input.fields([1..=100])?;
            Some(overflows(input.list(n, 1..=BILLION)?))
        },
        smallest: "3\n1000000000 1000000000 1000000000\n",
    },
    ClassicFormat {
        name: "multi-test arrays",
        generate: |out, size| {
            for _ in 0..out.fields([1..=size.min(8)])[0] {
                let [n] = out.fields([2..=size + 1]);
                out.list(n, -50..=50);
            }
        },
        // The longest rising subsequence may repeat a number.
        judge: |input| {
            (0..input.fields([1..=8])?[0]).try_fold(false, |fails, _| {
                let [n] = input.fields([2..=101])?;
                let numbers = input.list(n, -50..=50)?;
                Some(fails || longest_rise(&numbers, 0) != longest_rise(&numbers, 1))
            })
        },
        smallest: "1\n2\n0 0\n",
    },
    ClassicFormat {
        name: "range queries",
        generate: |out, size| {
            let [n, q] = out.fields([1..=size, 1..=size]);
            out.list(n, 1..=1000);
            for _ in 0..q {
                let ends = out.ends(n);
                out.line(ends);
            }
        },
        // A range of three or more loses its last number.
        judge: |input| {
            let [n, q] = input.fields([1..=100, 1..=100])?;
            let (numbers, queries) = (input.list(n, 1..=1000)?, input.rows(q, [1..=n, 1..=n])?);
            require(queries.iter().all(|[l, r]| l <= r))?;
            let mut ranges = queries.iter().map(|&[l, r]| &numbers[l as usize - 1..r as usize]);
            Some(
                ranges.any(|all| {
                    all.len() > 2 && all.iter().max() != all[..all.len() - 1].iter().max()
                }),
            )
        },
        smallest: "3 1\n1 1 2\n1 3\n",
    },
    ClassicFormat {
        name: "updates and queries",
        generate: |out, size| {
            let [n] = out.fields([1..=size]);
            out.list(n, 0..=BILLION);
            for _ in 0..out.fields([1..=size])[0] {
                let ([l, r], x) = (out.ends(n), out.pick(1..=BILLION));
                if out.random.bool() { out.line([1, l, x]) } else { out.line([2, l, r]) }
            }
        },
        // A second update of one place is lost.
        judge: |input| {
            let [n] = input.fields([1..=100])?;
            input.list(n, 0..=BILLION)?;
            let ([q], mut updates) = (input.fields([1..=100])?, vec![0; n as usize + 1]);
            input.rows(q, [1..=2, 1..=n, 1..=BILLION])?.into_iter().try_fold(
                false,
                |fails, [kind, l, r]| {
                    updates[l as usize] += i64::from(kind == 1);
                    require(kind == 1 || (l..=n).contains(&r))?;
                    Some(fails || (kind == 2 && (l..=r).any(|at| updates[at as usize] > 1)))
                },
            )
        },
        smallest: "1\n0\n3\n1 1 1\n1 1 2\n2 1 1\n",
    },
    ClassicFormat {
        name: "stack commands",
        generate: |out, size| {
            let mut depth = 0;
            for _ in 0..out.fields([1..=size])[0] {
                let (pops, x) = (depth > 0 && out.random.bool(), out.pick(1..=100));
                depth += if pops { -1 } else { 1 };
                out.line([if pops { "pop".into() } else { format!("push {x}") }]);
            }
        },
        // The stack is a queue.
        judge: |input| {
            let mut stack = Vec::<i64>::new();
            (0..input.fields([1..=100])?[0]).try_fold(false, |fails, _| match input.text()? {
                "pop" => Some((*stack.first()? != stack.pop()?) || fails),
                line => {
                    stack.push(
                        line.strip_prefix("push ")?
                            .parse()
                            .ok()
                            .filter(|x| (1..=100).contains(x))?,
                    );
                    Some(fails)
                }
            })
        },
        smallest: "3\npush 1\npush 2\npop\n",
    },
    ClassicFormat {
        name: "permutation",
        generate: |out, size| {
            let [n] = out.fields([1..=size]);
            let numbers = out.permutation(n);
            out.line(numbers);
        },
        // Cycles are taken to have at most three members.
        judge: |input| {
            let [n] = input.fields([1..=100])?;
            let numbers = input.list(n, 1..=n).filter(|all| are_distinct(all))?;
            let next = |at: i64| numbers[at as usize - 1];
            Some((1..=n).any(|at| next(next(at)) != at && next(next(next(at))) != at))
        },
        smallest: "4\n2 3 4 1\n",
    },
    ClassicFormat {
        name: "window of k",
        generate: |out, size| {
            let n = out.pick(1..=size);
            out.fields([n..=n, 1..=n]);
            out.list(n, -1000..=1000);
        },
        // The last of several windows is never looked at.
        judge: |input| {
            let [n, k] = input.fields([1..=100, 1..=100]).filter(|[n, k]| k <= n)?;
            let sums: Vec<i64> = input
                .list(n, -1000..=1000)?
                .windows(k as usize)
                .map(|all| all.iter().sum())
                .collect();
            Some(sums.len() > 1 && sums.iter().max() != sums[..sums.len() - 1].iter().max())
        },
        smallest: "2 1\n0 1\n",
    },
    ClassicFormat {
        name: "sorted distinct points",
        generate: |out, size| {
            let [n] = out.fields([2..=size + 1]);
            let mut points = out.permutation(500);
            points.truncate(n as usize);
            points.sort();
            out.line(points);
        },
        // The nearest pair is sought only among the first and second, the third and fourth, and so on.
        judge: |input| {
            let [n] = input.fields([2..=101])?;
            let points = input.list(n, 1..=500).filter(|all| all.is_sorted_by(|a, b| a < b))?;
            let gap = |pair: &[i64]| pair[1] - pair[0];
            Some(points.windows(2).map(gap).min() != points.chunks_exact(2).map(gap).min())
        },
        smallest: "3\n1 3 4\n",
    },
    ClassicFormat {
        name: "intervals",
        generate: |out, size| {
            for _ in 0..out.fields([1..=size])[0] {
                let [start, end] = out.ends(BILLION - 1);
                out.line([start, end + 1]);
            }
        },
        // The intervals are taken by their starts, and not by their ends.
        judge: |input| {
            let [n] = input.fields([1..=100])?;
            let intervals = input.rows(n, [1..=BILLION, 1..=BILLION])?;
            require(intervals.iter().all(|[start, end]| start < end))?;
            Some(greedy_schedule(intervals.clone(), 0) != greedy_schedule(intervals, 1))
        },
        smallest: "3\n1 9\n2 3\n4 5\n",
    },
    ClassicFormat {
        name: "knapsack",
        generate: |out, size| {
            let [n, room] = out.fields([1..=size, 1..=2 * size + 5]);
            for _ in 0..n {
                out.fields([1..=room, 1..=1000]);
            }
        },
        // The items are taken greedily, by value for weight.
        judge: |input| {
            let [n, room] = input.fields([1..=100, 1..=205])?;
            let (mut items, mut best) =
                (input.rows(n, [1..=room, 1..=1000])?, vec![0; room as usize + 1]);
            items.sort_by(|a, b| (b[1] * a[0]).cmp(&(a[1] * b[0])));
            let (mut left, mut greedy) = (room, 0);
            for [weight, value] in items {
                for at in (weight..=room).rev() {
                    best[at as usize] = best[at as usize].max(best[(at - weight) as usize] + value);
                }
                if weight <= left {
                    (left, greedy) = (left - weight, greedy + value);
                }
            }
            Some(greedy != best[room as usize])
        },
        smallest: "2 2\n1 2\n2 3\n",
    },
    ClassicFormat {
        name: "two arrays, even n",
        generate: |out, size| {
            let n = 2 * out.pick(1..=size);
            out.line([n]);
            out.list(n, 10..=99);
            out.list(n, 0..=1);
        },
        // The best of the marked numbers is taken to be the first or the last of them.
        judge: |input| {
            let [n] = input.fields([2..=200]).filter(|[n]| n % 2 == 0)?;
            let pairs = input.list(n, 10..=99)?.into_iter().zip(input.list(n, 0..=1)?);
            let marked: Vec<_> = pairs.filter(|pair| pair.1 == 1).collect();
            Some(marked.iter().max() != marked.first().max(marked.last()))
        },
        smallest: "4\n10 11 10 10\n1 1 1 0\n",
    },
    ClassicFormat {
        name: "string with its length",
        generate: |out, size| {
            let [n] = out.fields([1..=size]);
            let word = out.letters(n, "abc");
            out.line([word]);
        },
        // Palindromes of even length past two are missed.
        judge: |input| {
            let [n] = input.fields([1..=100])?;
            Some(
                input
                    .word(n..=n, "abc")?
                    .as_bytes()
                    .windows(4)
                    .any(|four| four[0] == four[3] && four[1] == four[2]),
            )
        },
        smallest: "4\naaaa\n",
    },
    ClassicFormat {
        name: "text and pattern",
        generate: |out, size| {
            let n = out.pick(1..=size);
            let m = out.pick(1..=n.min(4));
            for length in [n, m] {
                let word = out.letters(length, "ab");
                out.line([word]);
            }
        },
        // Matches that overlap are not counted.
        judge: |input| {
            let text = input.word(1..=100, "ab")?;
            let pattern = input.word(1..=text.len() as i64, "ab")?;
            Some(
                text.matches(pattern).count()
                    != (0..text.len()).filter(|&at| text[at..].starts_with(pattern)).count(),
            )
        },
        smallest: "aaa\naa\n",
    },
    ClassicFormat {
        name: "balanced brackets",
        generate: |out, size| {
            let mut word = String::new();
            for _ in 0..out.pick(1..=size) {
                word.insert_str(out.random.usize(..=word.len()), "()");
            }
            out.line([word.len().to_string()]);
            out.line([word]);
        },
        // The depth is taken to be the longest run of opening brackets.
        judge: |input| {
            let [n] = input.fields([2..=200])?;
            let (word, mut depth) = (input.word(n..=n, "()")?, 0);
            let mut depths = Vec::<i64>::new();
            for bracket in word.chars() {
                depth += if bracket == '(' { 1 } else { -1 };
                depths.push(depth);
            }
            require(depths.last() == Some(&0) && depths.iter().all(|&depth| depth >= 0))?;
            Some(depths.into_iter().max() != word.split(')').map(|run| run.len() as i64).max())
        },
        smallest: "8\n(()(()))\n",
    },
    ClassicFormat {
        name: "tests up to a closing 0",
        generate: |out, size| {
            for _ in 0..out.pick(1..=size.min(6)) {
                let [n] = out.fields([1..=size]);
                out.list(n, 1..=20);
            }
            out.line([0]);
        },
        // The greatest number is not reset between tests.
        judge: |input| {
            let mut greatest = Vec::new();
            while let [n @ 1..=100] = input.fields([0..=100])? {
                greatest.extend(input.list(n, 1..=20)?.into_iter().max());
            }
            (!greatest.is_empty()).then(|| !greatest.is_sorted())
        },
        smallest: "1\n2\n1\n1\n0\n",
    },
    ClassicFormat {
        name: "lists with own counts",
        generate: |out, size| {
            let [n, m] = out.fields([1..=size, 1..=size]);
            for _ in 0..n {
                let (k, members) = (out.pick(1..=m.min(6)), out.permutation(m));
                out.line([k].iter().chain(&members[..k as usize]));
            }
        },
        // A member of three sets is counted twice.
        judge: |input| {
            let [n, m] = input.fields([1..=100, 1..=100])?;
            let mut all = Vec::new();
            for _ in 0..n {
                let line = input.numbers()?;
                let (&k, members) = line.split_first()?;
                require(
                    k > 0
                        && k == members.len() as i64
                        && are_distinct(members)
                        && members.iter().all(|one| (1..=m).contains(one)),
                )?;
                all.extend_from_slice(members);
            }
            Some((1..=m).any(|member| all.iter().filter(|&&one| one == member).count() > 2))
        },
        smallest: "3 1\n1 1\n1 1\n1 1\n",
    },
];
