use itertools::Itertools;

use super::support::schema::{NodeExt, inspect};
use super::support::words::typo_distance;
use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;
use crate::kube::schema::{KubeMinor, Node, Shape, is_field_of_some_type};
use crate::rules::{Check, Claim, Fault, Rule, Severity};

pub const RULE: Rule = Rule {
    id: "unknown-field",
    severity: Severity::Error,
    since: 1,
    summary: "A field is misspelt, or its indent puts it where Kubernetes has no such field",
    breaks: "Helm 4 and every other server-side apply refuse the object. Helm 3 installs it without the field, so the \
             setting silently does nothing. Every built-in kind is checked, and the metadata of all others. A name \
             that resembles no known field may belong to a newer Kubernetes, and is a warning.",
    example: "containers:\n  - name: app\n    image: app:1\n    nodeSelector:\n      disk: ssd",
    fix: "Correct the name or the indent.",
    check: Check::Object(check),
};

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    inspect(object, faults, |node, faults| {
        let Some(parent) = node.parent.filter(|_| node.shape.is_none()) else { return };
        let (key, owner) = (node.key, node.owner());
        let is_known_elsewhere = || is_field_of_some_type(key);
        let is_plausible = key.starts_with(char::is_lowercase) && key.chars().all(char::is_alphanumeric);
        let slip = indent_slip(node, parent);
        let advice = slip.map(|sibling| format!("indent {key} under {sibling}"));
        let advice = advice
            .or_else(|| misspelling(node, parent).map(|meant| format!("write {meant}")))
            .or_else(|| other_level(node, parent));
        let is_certain = advice.is_some() || !is_plausible || is_known_elsewhere();
        let severity = if is_certain { Severity::Error } else { Severity::Warning };
        let version = if is_certain { String::new() } else { format!(" in Kubernetes {}", KubeMinor::NEWEST) };
        let fault = node
            .fault(object, severity, format!("{} is not a field of {owner}{version}", node.shown()))
            .consequence("Helm 4 and every other server-side apply refuse the object; Helm 3 drops the field")
            .fix(advice.unwrap_or_else(|| format!("remove {key}, or move it to where it belongs")));
        // Whatever the value was, it is the template that failed to indent it.
        faults.push(match slip {
            Some(sibling) => Fault { cause: format!("{}.{sibling}", parent.keys()), claim: Claim::Layout, ..fault },
            None if is_stray_label(node, parent) => {
                fault.claim(Claim::Layout).fix(format!("indent {key} under labels or annotations"))
            }
            None => fault.respelt(key, misspelling(node, parent)),
        });
    });
}

/// An empty field beside it that would have taken it, had it been indented.
fn indent_slip<'a>(node: &Node, parent: &'a Node) -> Option<&'a str> {
    let fields = &parent.shape?.object_type()?.fields;
    let takes_it = |shape: &Shape| match shape {
        Shape::Map(_) => node.value.is_string(),
        other => other.object_type().is_some_and(|inner| inner.fields.contains_key(node.key)),
    };
    let (sibling, _) = parent
        .value
        .entries()
        .find(|(key, value)| value.is_null() && fields.get(key.as_str()).is_some_and(|field| takes_it(&field.shape)))?;
    Some(sibling)
}

/// Text beside `labels` or `annotations` is an entry of one of them that stands too far left.
fn is_stray_label(node: &Node, parent: &Node) -> bool {
    let has_map = ["labels", "annotations"].iter().any(|key| parent.value.get(key).is_some());
    node.owner() == "ObjectMeta" && node.value.is_string() && has_map && misspelling(node, parent).is_none()
}

fn misspelling(node: &Node, parent: &Node) -> Option<&'static str> {
    let names = parent.shape?.object_type()?.fields.keys();
    let plain = node.key.to_lowercase();
    let (_, meant) = names.filter_map(|name| Some((typo_distance(&plain, &name.to_lowercase())?, name))).min()?;
    Some(meant)
}

fn other_level(node: &Node, parent: &Node) -> Option<String> {
    let has_it = |shape: &Shape| shape.object_type().is_some_and(|known| known.fields.contains_key(node.key));
    if let Some(outer) =
        parent.ancestors().find(|outer| !outer.type_name().is_empty() && outer.shape.is_some_and(has_it))
    {
        return Some(format!("move {} out to {}, which has that field", node.key, outer.shown()));
    }
    let fields = parent.shape?.object_type()?.fields.iter();
    let inner =
        fields.filter(|(name, field)| has_it(&field.shape) && parent.value.get(name).is_some()).map(|(name, _)| name);
    let places = inner.sorted().join(" or ");
    (!places.is_empty()).then(|| format!("move {} into {places}", node.key))
}
