//! Skyline search that always fills the narrowest valley, and gives up when
//! the remaining pieces cannot add up to its width or to some column's gap, or
//! when those that fit in it have too little area.

use std::io::Read;

/// The first column and the width of the narrowest run with higher neighbours.
fn narrowest_valley(gaps: &[usize]) -> Option<(usize, usize)> {
    let mut best: Option<(usize, usize)> = None;
    let mut start = 0;
    for run in gaps.chunk_by(|a, b| a == b) {
        let left = if start == 0 { 0 } else { gaps[start - 1] };
        let right = gaps.get(start + run.len()).copied().unwrap_or(0);
        if run[0] > left.max(right) && best.is_none_or(|(_, width)| run.len() < width) {
            best = Some((start, run.len()));
        }
        start += run.len();
    }
    best
}

/// `gaps` holds the uncovered height of each column; `pieces` is descending.
/// A tiling can be turned so that its first piece is the largest in any corner,
/// and `corner` is that piece's side, once it is placed.
fn cover(gaps: &mut [usize], pieces: &mut Vec<usize>, corner: Option<usize>) -> bool {
    let Some((start, width)) = narrowest_valley(gaps) else {
        return true;
    };
    let sums = pieces.iter().fold(1u64, |sums, side| sums | sums << side);
    if gaps.iter().chain([&width]).any(|n| sums >> n & 1 == 0) {
        return false;
    }
    let left = start.checked_sub(1).map_or(0, |at| gaps[at]);
    let depth = gaps[start] - left.max(*gaps.get(start + width).unwrap_or(&0));
    let fitting = pieces.iter().filter(|&&side| side <= width);
    if fitting.map(|side| side * side).sum::<usize>() < width * depth {
        return false;
    }
    for at in 0..pieces.len() {
        let side = pieces[at];
        if side > width.min(gaps[start]) || (at > 0 && pieces[at - 1] == side) {
            continue;
        }
        let (gap, whole) = (gaps[start], gaps.len());
        let in_corner = (start == 0 || start + side == whole) && (gap == whole || gap == side);
        if in_corner && corner.is_some_and(|corner| side > corner) {
            continue;
        }
        gaps[start..start + side].fill(gap - side);
        pieces.remove(at);
        if cover(gaps, pieces, corner.or(Some(side))) {
            return true;
        }
        pieces.insert(at, side);
        gaps[start..start + side].fill(gap);
    }
    false
}

fn main() {
    let mut input = String::new();
    std::io::stdin().read_to_string(&mut input).unwrap();
    let mut numbers = input.split_whitespace().map(|word| word.parse().unwrap());
    let mut next = || -> usize { numbers.next().unwrap() };
    for _ in 0..next() {
        let side = next();
        let mut pieces: Vec<usize> = (0..next()).map(|_| next()).collect();
        pieces.sort_by(|a, b| b.cmp(a));
        let area: usize = pieces.iter().map(|side| side * side).sum();
        let tiles =
            side.checked_mul(side) == Some(area) && cover(&mut vec![side; side], &mut pieces, None);
        println!("{}", if tiles { "KHOOOOB!" } else { "HUTUTU!" });
    }
}
