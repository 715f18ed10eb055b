//! Every changed field as a diff per object, each field once, with the noise only counted.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::{self, FieldChange, Part};
use super::images;
use super::pairing::{Pair, template_in_chart};
use crate::base::value::{Value, digest};
use crate::base::yaml;
use crate::kube::manifest::Manifest;
use crate::render::Case;
use crate::rules::upgrade::ObjectDiff;

/// Per object; only a large CRD has more.
const MAX_LINES: usize = 2000;
/// What a render has in place of random text.
pub const PINNED_RANDOM: &str = "r4nd0";

/// What tells noise from a change.
#[derive(Debug, Default)]
pub struct Noise {
    /// The chart's and the app's version, old and new.
    pub versions: Vec<(String, String)>,
    /// The old side was installed for real, so what it drew at random is no longer known as such.
    pub is_old_random: bool,
}

#[derive(Default)]
pub struct Folded {
    pub diffs: Vec<ObjectDiff>,
    pub noise: usize,
    /// The diff that shows each field; none for noise.
    shown_in: FxHashMap<String, Option<usize>>,
    declared: FxHashSet<String>,
}

impl Folded {
    /// A field that an earlier case showed is left out, unless declared values change it in another way.
    pub fn add(&mut self, case: &Case, pairs: &[Pair], noise: &Noise) {
        let has_own_values = !case.is_derived() && self.declared.insert(case.name.clone());
        let mut now_shown = Vec::new();
        for pair in pairs {
            let (object, changes) = changes(pair);
            let mut lines = String::new();
            for change in &changes {
                let field = field_key(case, object, change);
                let exact = has_own_values.then(|| digest([&field, &change.old.to_string(), &change.new.to_string()]));
                let is_noise = noise.covers(object, change);
                let known = match &exact {
                    Some(exact) if !is_noise && !change.path.is_empty() => self.shown_in.get(exact),
                    _ => self.shown_in.get(&field),
                };
                match known {
                    Some(Some(diff)) if has_own_values && self.diffs[*diff].cases.last() != Some(&case.name) => {
                        self.diffs[*diff].cases.push(case.name.clone());
                    }
                    Some(_) => {}
                    None => {
                        let diff = (!is_noise).then_some(self.diffs.len());
                        now_shown.extend([field].into_iter().chain(exact).map(|key| (key, diff)));
                        if is_noise { self.noise += 1 } else { lines.push_str(&hunk(object, change)) }
                    }
                }
            }
            if !lines.is_empty() {
                self.diffs.push(ObjectDiff { object: object.id(), cases: vec![case.name.clone()], diff: cut(lines) });
            }
        }
        self.shown_in.extend(now_shown);
    }
}

/// Without the images, which are changes of their own.
fn changes<'a>(pair: &Pair<'a>) -> (&'a Manifest, Vec<FieldChange<'a>>) {
    match *pair {
        // What a CRD's schema means for its users is a change of its own, and its text would fill the report.
        Pair::Same(_, crd) | Pair::Added(crd) | Pair::Removed(crd) if crd.kind == "CustomResourceDefinition" => {
            (crd, Vec::new())
        }
        Pair::Same(old, new) | Pair::Replaced(old, new) => {
            let (mut changes, images) = (fields::changes(&old.body, &new.body), images::changed(old, new));
            changes.retain(|change| !images.iter().any(|(.., image)| std::ptr::eq(*image, change.new)));
            (new, changes)
        }
        Pair::Removed(old) => (old, fields::changes(&old.body, &Value::Null)),
        Pair::Added(new) => (new, fields::changes(&Value::Null, &new.body)),
    }
}

/// The same for a field in every case: item names that follow the release's or an override are left out.
fn field_key(case: &Case, object: &Manifest, change: &FieldChange) -> String {
    let varies = |name: &str| name.contains(&case.placement.release) || case.has_invented_part(name);
    let part = |part: &Part<'_>| match *part {
        Part::Item(name) if varies(name) => String::new(),
        Part::Key(name) | Part::Item(name) => name.to_owned(),
    };
    let presence = format!("{}{}", change.old.is_null(), change.new.is_null());
    let place = [template_in_chart(&object.template).to_owned(), object.kind.clone(), presence];
    place.into_iter().chain(change.path.iter().map(part)).collect::<Vec<_>>().join("\0")
}

impl Noise {
    fn covers(&self, object: &Manifest, change: &FieldChange) -> bool {
        let (Some(old), Some(new)) = (change.old.as_str(), change.new.as_str()) else { return false };
        let key = change.name_above(0).to_lowercase();
        let is_bump = || {
            let bump = |text: String, (from, to): &(String, String)| text.replace(from, to);
            let mut known = self.versions.iter().filter(|(from, _)| !from.is_empty());
            known.clone().fold(old.to_owned(), bump) == new || known.any(|pair| bump(old.to_owned(), pair) == new)
        };
        let is_digest = |text: &str| text.len() >= 32 && text.chars().all(|c| c.is_ascii_hexdigit());
        match change.name_above(1) {
            _ if self.is_old_random && new.contains(PINNED_RANDOM) => true,
            "labels" if matches!(key.as_str(), "helm.sh/chart" | "app.kubernetes.io/version") => true,
            "labels" | "annotations" => key.contains("checksum") || (is_digest(old) && is_digest(new)) || is_bump(),
            "data" | "stringData" if object.kind == "Secret" => self.is_old_random,
            _ => key == "cabundle" && self.is_old_random,
        }
    }
}

fn hunk(object: &Manifest, change: &FieldChange) -> String {
    let text = |value: &Value| match value {
        Value::Null => String::new(),
        Value::String(text) if text.trim_end().contains('\n') => format!("{}\n", text.trim_end()),
        value => yaml::to_string(value).unwrap_or_else(|_| format!("{value}\n")),
    };
    let order = |list: &Value| Value::from(fields::item_names(list).unwrap_or_default());
    let (heading, (old, new)) = match change.path_text() {
        path if change.is_reorder => (format!("the order of {path}"), (order(change.old), order(change.new))),
        path if path.is_empty() => ("the whole object".to_owned(), change.shown(object)),
        path => (path, change.shown(object)),
    };
    let (old, new) = (text(&old), text(&new));
    let mut lines = format!("@ {}\n", heading.replace('\n', " "));
    if old == new {
        return lines + " (a hidden value changes)\n";
    }
    let diff = similar::TextDiff::from_lines(&old, &new);
    for (position, group) in diff.grouped_ops(2).iter().enumerate() {
        if position > 0 {
            lines.push_str(" …\n");
        }
        for line in group.iter().flat_map(|operation| diff.iter_changes(operation)) {
            lines.push_str(&format!("{}{}\n", line.tag(), line.value().trim_end_matches(['\r', '\n'])));
        }
    }
    lines
}

fn cut(lines: String) -> String {
    match lines.match_indices('\n').nth(MAX_LINES - 1) {
        Some((end, _)) if end + 1 < lines.len() => {
            format!("{}\n@ {} more lines\n", &lines[..end], lines[end + 1..].lines().count())
        }
        _ => lines,
    }
}
