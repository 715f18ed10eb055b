//! Where a finding is for a code host, which counts paths from the repository's root.

use std::path::Path;

use super::Options;
use crate::base::paths;
use crate::report::Outcome;
use crate::rules::Finding;

pub fn from_root(file: &str, options: &Options) -> String {
    if Path::new(file).has_root() {
        return file.to_owned();
    }
    paths::normalise(&format!("{}{file}", options.repository_prefix))
}

/// A host shows a finding only at a file, so one about the whole chart goes to its Chart.yaml.
pub fn file_of(finding: &Finding, outcome: &Outcome, options: &Options) -> String {
    let chart = || outcome.charts.iter().find(|chart| chart.name == finding.chart);
    let file = finding.file.clone().unwrap_or_else(|| match chart() {
        Some(chart) if chart.path.ends_with(".tgz") => chart.path.clone(),
        Some(chart) => format!("{}/Chart.yaml", chart.path),
        None => "Chart.yaml".to_owned(),
    });
    from_root(archive_of(&file).unwrap_or(&file), options)
}

/// A host has the archive, and neither the files nor the lines inside it.
pub fn archive_of(file: &str) -> Option<&str> {
    file.find(".tgz/").map(|at| &file[..at + ".tgz".len()])
}

pub fn line_of(finding: &Finding) -> Option<usize> {
    finding.line.filter(|line| *line > 0 && finding.file.as_deref().and_then(archive_of).is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_count_from_the_root() {
        let options = Options { repository_prefix: "deploy/helm/".into(), ..Options::default() };
        assert_eq!(from_root("./a/b.yaml", &options), "deploy/helm/a/b.yaml");
        assert_eq!(from_root("../a.yaml", &options), "deploy/a.yaml");
        assert_eq!(from_root("../../../../a.yaml", &options), "../../a.yaml");
        assert_eq!(from_root("/charts/a.yaml", &options), "/charts/a.yaml");
    }
}
