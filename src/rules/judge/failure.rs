//! Weighs a render that fails.

use super::Trial;
use crate::base::value::ValueExt;
use crate::base::yaml;
use crate::render::origin::{Document, Origins, ValuePath};
use crate::rules::Severity;

impl Trial<'_> {
    pub(super) fn of_crash(&self) -> Option<Severity> {
        if self.waits_for_cluster() {
            return Some(Severity::Warning);
        }
        let failure = self.render.result.as_ref().err().filter(|_| self.render.case.is_derived());
        let message = failure.map_or("", |failure| &failure.message);
        let helper = message.split_once("no template \"").and_then(|(_, rest)| rest.split('"').next());
        let mut switches = self.render.case.overrides.iter().filter_map(|setting| setting.path()?.last());
        match helper.and_then(|name| name.rsplit('.').next()) {
            // A switch that is named after a helper which the chart lacks is there for a parent chart that defines it.
            Some(name) if switches.any(|key| key == name) => None,
            // Go's words for an argument that is nil: the feature takes a value for granted that a user can give.
            _ if message.contains("invalid value; expected") => Some(Severity::Warning),
            _ => Some(Severity::Error),
        }
    }

    /// A template that asks the cluster for objects refuses to go on, or stops at that very line, as the case gives none.
    fn waits_for_cluster(&self) -> bool {
        let Err(failure) = &self.render.result else { return false };
        let file = failure.template.as_ref().and_then(|name| self.sources.library.lookup(name));
        let Some((file, _)) = file.filter(|_| self.render.case.lookup.is_empty()) else { return false };
        self.lines_with_lookup(file).into_iter().any(|line| failure.is_charts_answer() || failure.line == Some(line))
    }

    pub(super) fn lines_with_lookup(&self, file: usize) -> Vec<usize> {
        let (source, mut lines) = (&self.sources.library.files[file], Vec::new());
        source.template.for_each_command(&mut |command| {
            if command[0].function() == Some("lookup") {
                lines.push(source.line_at(command[0].span.start));
            }
        });
        lines
    }

    /// By the values that flowed into the lines at which the parser stops.
    pub(super) fn of_invalid_yaml(&self, origins: &Origins, template: &str) -> Option<Severity> {
        let (values, case) = (self.values(origins), &self.render.case);
        let document = origins.text(template).and_then(Document::first_invalid).filter(|_| case.is_derived());
        let Some((document, (_, flow))) = document.as_ref().and_then(|own| Some((own, own.stumbling_block()?))) else {
            return Some(Severity::Error);
        };
        // The template takes such a value for YAML, and a made-up word or a comment's broken example is none.
        let is_no_yaml = |path: &ValuePath| {
            let text = values.at(path).text();
            values.is_invented(path)
                && document.has_line(|line| text.lines().next() == Some(line))
                && yaml::parse_first(text).map_or(true, |own| own.value.is_string())
        };
        let is_emptied = |path: &ValuePath| values.has_emptied() && values.is_explored(path) && values.is_blank(path);
        let prints_blank = flow.values.iter().any(|path| values.is_left_blank(path)) && !flow.is_serialised;
        let severity = if prints_blank { Severity::Warning } else { Severity::Error };
        (!flow.values.iter().any(|path| is_no_yaml(path) || is_emptied(path))).then_some(severity)
    }
}
