//! Weighs a render that fails, by the values that its line reads.

use super::Trial;
use crate::base::value::{Step, Value, ValueExt};
use crate::render::origin::{Document, Origins, ValuePath};
use crate::rules::Severity;

impl Trial<'_> {
    pub(super) fn of_invalid_yaml(&self, origins: &Origins, template: &str) -> Option<Severity> {
        let (values, case) = (self.values(origins), &self.render.case);
        let document = origins.text(template).and_then(Document::first_invalid).filter(|_| case.is_derived());
        let Some((document, (_, flow))) = document.as_ref().and_then(|own| Some((own, own.stumbling_block()?))) else {
            return Some(Severity::Error);
        };
        // The template takes such a value for YAML, and a made-up word is none.
        let is_bare_word = |path: &ValuePath| {
            values.is_invented(path) && document.has_line(|line| values.at(path).as_str() == Some(line))
        };
        // `toYaml` prints a blank as `{}` or `null`. That is the user's to fill only beside the switch that asks for it.
        let is_awaited = |path: &ValuePath| {
            values.is_left_blank(path) && (!flow.is_serialised || values.is_beside_explored_switch(path))
        };
        let is_ours = flow.values.iter().any(|path| is_bare_word(path) || is_awaited(path));
        (!is_ours).then_some(Severity::Error)
    }

    /// The line may read a value that the chart documents and leaves for the user to fill.
    pub(super) fn of_crash(&self, template: &str, line: usize) -> Option<Severity> {
        let (library, values) = (&self.sources.library, self.values_of_case());
        let Some((file, _)) = library.lookup(template).filter(|_| self.render.result.is_err()) else {
            return Some(Severity::Error);
        };
        let mut read = Vec::new();
        library.files[file].template.for_each_command(&mut |command| {
            let on_line = command.iter().filter(|operand| library.files[file].line_at(operand.span.start) == line);
            read.extend(on_line.filter_map(|operand| operand.fields.strip_prefix(&["Values".to_owned()])));
        });
        let is_unset = |keys: &&[String]| {
            let is_null = |values: &Value| values.at(keys).is_none_or(Value::is_null);
            is_null(&self.sources.chart.defaults) && is_null(values.merged) && self.sources.documents(keys)
        };
        let weigh = |severity: Severity, keys: &[String]| {
            let path: Vec<Step> = keys.iter().cloned().map(Step::Key).collect();
            (!values.is_beside_explored_switch(&path)).then_some(severity.max(Severity::Warning))
        };
        read.into_iter().filter(is_unset).try_fold(Severity::Error, weigh)
    }
}
