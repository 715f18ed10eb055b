//! A table of the branches that each template has and the matrix reached.

use itertools::Itertools;

use super::{BOLD, DIM, GREEN, RED, YELLOW, labelled, paint};
use crate::base::printable::one_line;
use crate::report::{BranchCount, ChartCoverage, Detail, wording};

pub fn render(chart: &ChartCoverage, detail: Detail) -> String {
    let files = chart.files.iter().filter(|file| file.branches.total > 0).collect_vec();
    let names = files.iter().map(|file| one_line(&file.file)).collect_vec();
    let title = one_line(&chart.chart);
    let width = names.iter().chain([&title]).map(|name| name.chars().count() + 2).fold(7, usize::max);
    let mut lines =
        vec![paint(BOLD, format!("{title:width$}  {:>9}  {:>7}  not reached at line", "branches", "reached"))];
    for (file, name) in files.iter().zip(&names) {
        let missed = wording::first_few(&wording::missed_lines(file), detail.limit(6));
        let missed = if missed.is_empty() { missed } else { paint(DIM, format!("  {missed}")) };
        lines.push(row(name, width, file.branches) + &missed);
    }
    lines.push(row("total", width, chart.branches));
    if !chart.unused_values.is_empty() {
        let values = wording::first_few(&chart.unused_values, detail.limit(20));
        lines.push(labelled(YELLOW.bold(), "values that no template reads", &values));
    }
    lines.join("\n")
}

fn row(name: &str, width: usize, branches: BranchCount) -> String {
    let colour = match branches.percent() {
        90.0.. => GREEN,
        60.0.. => YELLOW,
        _ => RED,
    };
    let (name, count) = (format!("  {name}"), format!("{}/{}", branches.covered, branches.total));
    format!("{name:width$}  {count:>9}  {}", paint(colour, format!("{:>7}", wording::percent(branches))))
}
