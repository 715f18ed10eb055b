//! An lcov tracefile, for genhtml and coverage services.

use std::collections::BTreeMap;

use super::{Options, place};
use crate::base::error::{Error, Result};
use crate::base::printable::one_line;
use crate::report::{FileCoverage, Outcome};

pub fn render(outcome: &Outcome, options: &Options) -> Result<String> {
    if outcome.command != "coverage" {
        return Err(Error::new("the lcov format holds branch coverage, which only `chartgate coverage` measures"));
    }
    let errors = outcome.errors.iter().map(|error| format!("# not checked: {}\n", one_line(error)));
    let files = outcome.coverage.iter().flat_map(|chart| &chart.files).filter(|file| !file.details.is_empty());
    Ok(errors.chain(files.map(|file| record(file, options))).collect())
}

/// The lines that count are those on which a branch begins.
fn record(file: &FileCoverage, options: &Options) -> String {
    let mut by_line: BTreeMap<usize, Vec<bool>> = BTreeMap::new();
    for branch in &file.details {
        by_line.entry(branch.line).or_default().push(branch.reached_by.is_some());
    }
    let mut record = format!("TN:\nSF:{}\n", one_line(&place::from_root(&file.file, options)));
    for (line, branches) in &by_line {
        for (number, reached) in branches.iter().enumerate() {
            record += &format!("BRDA:{line},0,{number},{}\n", u8::from(*reached));
        }
    }
    record += &format!("BRF:{}\nBRH:{}\n", file.branches.total, file.branches.covered);
    for (line, branches) in &by_line {
        record += &format!("DA:{line},{}\n", u8::from(branches.contains(&true)));
    }
    let lines_hit = by_line.values().filter(|branches| branches.contains(&true)).count();
    record + &format!("LF:{}\nLH:{lines_hit}\nend_of_record\n", by_line.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::sample;

    #[test]
    fn each_branch_is_counted_at_its_line() {
        assert_eq!(
            render(&sample::coverage(), &Options::default()).unwrap(),
            "TN:\nSF:charts/widget/templates/service.yaml\nBRDA:1,0,0,1\nBRDA:3,0,0,0\nBRF:2\nBRH:1\n\
             DA:1,1\nDA:3,0\nLF:2\nLH:1\nend_of_record\n"
        );
    }

    #[test]
    fn other_verbs_have_no_coverage_to_write() {
        assert!(render(&sample::check(), &Options::default()).unwrap_err().to_string().contains("chartgate coverage"));
    }
}
