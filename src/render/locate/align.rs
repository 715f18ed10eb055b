//! Lines up a rendered document with the patterns of its template.

use super::patterns::Pattern;

/// Lines further away than this do not help to tell places apart.
const CONTEXT: usize = 150;
const IMPOSSIBLE: i64 = i64::MIN / 2;
/// What it costs to leave a line unexplained, and to go round a loop.
const UNEXPLAINED: i64 = -4;
const REPEAT: i64 = -1;

fn score(pattern: &Pattern, line: &str) -> i64 {
    pattern.fit(line).map_or(IMPOSSIBLE, |literal| 2 * literal.min(40) as i64)
}

/// For each pattern, the best score of `lines` such that the line after them may be that pattern's.
/// `may_follow` turns the scores for ending at each pattern into those for going on with each.
fn sweep<'l>(
    patterns: &[Pattern],
    lines: impl Iterator<Item = &'l str>,
    may_follow: impl Fn(&[i64]) -> Vec<i64>,
) -> Vec<i64> {
    lines.fold(vec![0; patterns.len()], |before, line| {
        let ending: Vec<i64> =
            patterns.iter().zip(&before).map(|(pattern, before)| before + score(pattern, line)).collect();
        may_follow(&ending).into_iter().zip(before).map(|(matched, before)| matched.max(before + UNEXPLAINED)).collect()
    })
}

/// Moves on to any later pattern, stays on one that prints many lines, or goes round a loop.
fn steps(patterns: &[Pattern], ending: &[i64], order: impl Iterator<Item = usize>) -> Vec<i64> {
    let mut in_loop = vec![IMPOSSIBLE; patterns.len() + 1];
    for (pattern, score) in patterns.iter().zip(ending) {
        if let Some(start) = pattern.loop_start {
            in_loop[start] = in_loop[start].max(score + REPEAT);
        }
    }
    let (mut next, mut passed) = (vec![IMPOSSIBLE; patterns.len()], IMPOSSIBLE);
    for index in order {
        let stay = if patterns[index].pieces.is_empty() { ending[index] } else { IMPOSSIBLE };
        next[index] = passed.max(stay).max(patterns[index].loop_start.map_or(IMPOSSIBLE, |start| in_loop[start]));
        passed = passed.max(ending[index]);
    }
    next
}

pub fn best<'p, 'a>(patterns: &'p [Pattern<'a>], document: &str, line: usize) -> Option<&'p Pattern<'a>> {
    let lines: Vec<&str> = document.lines().take(line + CONTEXT).map(str::trim).collect();
    let (before, after) = lines.split_at_checked(line.checked_sub(1)?)?;
    let (target, after) = after.split_first()?;
    let is_text = |line: &&str| !line.is_empty();
    let before = before[before.len().saturating_sub(CONTEXT)..].iter().copied().filter(is_text);
    let up_to = sweep(patterns, before, |ending| steps(patterns, ending, 0..patterns.len()));
    let from = sweep(patterns, after.iter().rev().copied().filter(is_text), |ending| {
        steps(patterns, ending, (0..patterns.len()).rev())
    });
    let totals: Vec<i64> =
        (0..patterns.len()).map(|index| up_to[index] + score(&patterns[index], target) + from[index]).collect();
    let top = *totals.iter().max()?;
    let unexplained = up_to.iter().zip(&from).map(|(up_to, from)| up_to + from + UNEXPLAINED).max()?;
    let mut winners = patterns.iter().zip(&totals).filter(|(_, total)| **total == top).map(|(pattern, _)| pattern);
    let first = winners.next()?;
    (top > unexplained && winners.all(|other| (other.file, other.offset) == (first.file, first.offset)))
        .then_some(first)
}
