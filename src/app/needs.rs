//! Finds the declared needs that nothing was checked against.

use itertools::Itertools;

use super::Rendering;
use crate::app::config;
use crate::render::Render;
use crate::rules::access::unmet_need::RULE;
use crate::rules::{Finding, Need, Severity};

pub(super) fn needs_without_workload(rendering: &Rendering, renders: &[Render]) -> Vec<Finding> {
    if rendering.loaded.declared.needs.is_empty() || renders.iter().all(|render| render.result.is_err()) {
        return Vec::new();
    }
    let objects = renders.iter().flat_map(|render| render.result.iter().flatten());
    let objects = objects.unique_by(|object| (&object.kind, &object.name));
    let workloads = objects.filter(|object| !object.workloads().is_empty()).map(|object| object.id()).collect_vec();
    let is_idle = |need: &&Need| {
        let pattern = config::matcher([&need.workload]);
        !workloads.iter().any(|id| pattern.is_match(id)) && !is_for_all_charts(rendering, need)
    };
    rendering
        .loaded
        .declared
        .needs
        .iter()
        .filter(is_idle)
        .map(|need| idle_finding(rendering, need, &workloads))
        .collect()
}

/// `Deployment/*` at the top level of a config with several charts does not say that each has a Deployment.
fn is_for_all_charts(rendering: &Rendering, need: &Need) -> bool {
    need.workload.rsplit('/').next() == Some("*")
        && rendering.loaded.context.config.settings.needs.iter().any(|shared| shared.line == need.line)
        && rendering.loaded.context.targets(&[]).is_ok_and(|charts| charts.len() > 1)
}

fn idle_finding(rendering: &Rendering, need: &Need, workloads: &[String]) -> Finding {
    let known = match workloads.iter().min_by_key(|id| strsim::levenshtein(id, &need.workload)) {
        Some(nearest) => format!("the nearest is {nearest}"),
        None => "the chart renders none".to_owned(),
    };
    Finding {
        rule: RULE.id.to_owned(),
        // A part of the matrix may leave the workload out.
        severity: if rendering.loaded.context.options.keeps_matrix() { RULE.severity } else { Severity::Warning },
        chart: rendering.loaded.chart.name.clone(),
        message: rendering.secrets.redact(&format!("no workload of any case matches {}; {known}", need.workload)),
        file: rendering.loaded.context.config.file.clone(),
        line: need.line,
        consequence: "the need is not checked".to_owned(),
        fix: "correct `workload`; if the need is for another chart, put it under `charts`".to_owned(),
        fingerprint: Finding::fingerprint_of(&rendering.loaded.target.key, RULE.id, &[&need.workload]),
        ..Finding::default()
    }
}
