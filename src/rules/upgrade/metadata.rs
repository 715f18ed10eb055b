//! What Chart.yaml says about the new version.

use itertools::Itertools;

use super::{Impact, Observation};
use crate::base::value::{ValueExt, scalar_text};
use crate::base::{version, yaml};
use crate::chart::Chart;
use crate::kube::schema::KubeMinor;
use crate::rules::{Check, Rule, Severity, Site};

pub static CHART_CHANGED: Rule = Rule {
    id: "chart-changed",
    severity: Severity::Warning,
    since: 2,
    summary: "The chart needs a newer Kubernetes, has other dependencies or new switches, or lists its own changes",
    breaks: "Helm refuses the upgrade on a cluster that `kubeVersion` no longer allows. The others are safe changes.",
    example: "kubeVersion: \">=1.33.0-0\"   # was 1.25",
    fix: "Upgrade the cluster first.",
    check: Check::Raised,
};

const MOST_LISTED: usize = 8;

pub fn observation(chart: &Chart, impact: Impact, cause: &str, message: String) -> Observation {
    let site = Site::Source { template: format!("{}/Chart.yaml", chart.name), line: None };
    Observation::new(&CHART_CHANGED, impact, site, cause, message)
}

pub fn compare(old: &Chart, new: &Chart) -> Vec<Observation> {
    let mut found = Vec::new();
    let allows = |chart: &Chart, own: &str| {
        chart.kube_version.is_empty() || version::satisfies(own, &chart.kube_version) != Some(false)
    };
    if KubeMinor::all().map(KubeMinor::version).any(|own| allows(old, &own) && !allows(new, &own)) {
        let message = format!("the chart now needs Kubernetes {}", new.kube_version);
        found.push(observation(new, Impact::Risky, "kubeVersion", message).because("helm refuses it on any other"));
    }
    for subchart in &new.subcharts {
        let before = old.subcharts.iter().find(|other| other.name == subchart.name);
        if let Some(before) = before.filter(|before| before.version != subchart.version) {
            let message =
                format!("the dependency {} goes from {} to {}", subchart.name, before.version, subchart.version);
            found.push(observation(new, Impact::Safe, &subchart.name, message));
        }
    }
    let own = if new.is_wrapper() { &new.subcharts[..] } else { std::slice::from_ref(new) };
    let known = old.subcharts.iter().chain([old]).flat_map(listed_changes).collect_vec();
    let listed = own.iter().flat_map(listed_changes).filter(|text| !known.contains(text)).take(MOST_LISTED);
    found.extend(listed.map(|text| observation(new, Impact::Safe, &text, format!("its authors say: {text}"))));
    found
}

fn listed_changes(chart: &Chart) -> Vec<String> {
    let parse = |text: &str| yaml::parse_first(text).unwrap_or_default().value;
    let metadata = parse(&chart.text("Chart.yaml").unwrap_or_default());
    let changes = parse(metadata["annotations"]["artifacthub.io/changes"].text());
    changes.items().iter().map(|change| scalar_text(change.get("description").unwrap_or(change))).collect()
}
