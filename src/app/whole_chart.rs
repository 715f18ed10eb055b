//! Runs all the rules that need no other version of the chart.

use std::sync::Arc;

use itertools::Itertools;

use super::{Rendering, finding, judge};
use crate::base::error::Result;
use crate::program::flags_in_help;
use crate::render::origin::Origins;
use crate::render::{Case, Render, RenderedCase};
use crate::rules::{self, Check, Finding, Lab, WholeChart};

impl Lab for Rendering<'_> {
    fn render(&self, cases: &[Case]) -> Vec<Render> {
        Rendering::render(self, cases).unwrap_or_else(|error| self.note_error(&error))
    }

    fn origins(&self, cases: &[&Case]) -> Vec<Option<Arc<Origins>>> {
        Rendering::origins(self, cases).unwrap_or_else(|error| self.note_error(&error))
    }

    fn release<'r>(&'r self, render: &'r Render) -> Option<RenderedCase<'r>> {
        self.loaded.release(render)
    }
}

pub fn judge_chart(rendering: &Rendering, renders: &[Render]) -> Result<Vec<Finding>> {
    let (mut findings, loaded) = (judge(rendering, renders)?, rendering.loaded);
    if !loaded.sources().library.parses() {
        return Ok(findings);
    }
    let help = loaded.surroundings.help.iter().map(|(image, file)| (image.clone(), flags_in_help(file))).collect_vec();
    let source = loaded.surroundings.source.as_deref();
    let chart = WholeChart {
        sources: loaded.sources(),
        renders,
        lab: rendering,
        source,
        help: &help,
        effects: Default::default(),
    };
    let mut shown = Vec::new();
    for rule in rules::all() {
        if let Check::Chart(check) = rule.check {
            let mut own = Vec::new();
            check(&chart, &mut own);
            shown.extend(own.into_iter().map(|(fault, render)| (rule, fault, render)));
        }
    }
    let shown = shown.into_iter().unique_by(|(rule, fault, _)| super::faults::key(rule, fault)).collect_vec();
    let printed = shown.iter().filter(|(_, fault, _)| fault.site.is_printed());
    rendering.origins(&printed.filter_map(|(.., render)| Some(&render.as_ref()?.case)).collect_vec())?;
    let found = shown.into_iter().map(|(rule, fault, render)| {
        let cause = fault.cause.clone();
        (finding(rendering, rule, fault, &render.iter().collect_vec()), cause)
    });
    findings.extend(judge::merge_by_place(found.collect()));
    Ok(findings)
}
