use itertools::Itertools;

use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::rbac::{GROUP, PolicyRule, Resource, intended_group, intended_verb, is_slip};
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "ineffective-rbac-rule",
    severity: Severity::Warning,
    since: 1,
    summary: "A rule names a resource under the wrong group, or misspells a verb, resource or name",
    breaks: "The API server accepts the rule, but no request matches it, so the right that was meant is missing. A dead \
             spelling beside the live one, such as `extensions` beside `networking.k8s.io`, is left alone.",
    example: "rules:\n- apiGroups: [\"\"]\n  resources: [deployments]  # these are in `apps`\n  verbs: [get]",
    fix: "Write the group, the plural and the verb exactly as `kubectl api-resources -o wide` prints them.",
    check: Check::Object(check),
};

const FIX: &str = "write it as `kubectl api-resources -o wide` prints it";

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    if object.group() != GROUP {
        return;
    }
    let mut report = |field: &Value, cause: &str, problem: String| {
        let message = format!("{} {problem}", object.id());
        let fault = Fault::new(RULE.severity, Site::field(object, field), cause, message);
        faults.push(fault.consequence("it grants nothing, so requests that need it are forbidden").fix(FIX));
    };
    let rules: Vec<PolicyRule> = PolicyRule::all_in(&object.body).collect();
    for rule in &rules {
        if rule.urls().is_empty() && !rule.has_verb("*") {
            // `post` or `put` beside the real verb does no harm.
            for (field, verb) in rule.verbs().iter().filter_map(|field| Some((field, intended_verb(field.text())?))) {
                if !rule.has_verb(verb) {
                    report(field, field.text(), format!("has the verb {field}, which no request has; `{verb}` is one"));
                }
            }
        }
        let is_granted = |group: &str, resource: &str| {
            rules.iter().any(|other| other.has_group(group) && other.has_resource(resource))
        };
        let dead = rule.resources().iter().filter_map(|field| Some((field, intended_resource(rule, field.text())?)));
        let dead: Vec<_> = dead.filter(|(_, (group, resource))| !is_granted(group, resource)).collect();
        if let Some((first, _)) = dead.first() {
            let written = dead.iter().map(|(field, _)| field.text()).join(", ");
            let meant = dead.iter().map(|(_, (group, resource))| format!("{resource} in \"{group}\"")).join(", ");
            let groups = &rule.body["apiGroups"];
            report(
                first,
                first.text(),
                format!("names {written} under the groups {groups}, but the server has {meant}"),
            );
        }
        if let Some((field, problem)) = dead_names(rule) {
            let resources = rule.resources().iter().map(Value::text).join(", ");
            report(field, &format!("names of {resources}"), format!("limits {resources} to {problem}"));
        }
        for field in rule.urls().iter().filter(|url| !url.text().starts_with(['/', '*'])) {
            report(field, field.text(), format!("has the URL {field}, but every request's path starts with `/`"));
        }
    }
}

/// The group and resource that were meant, if none of the rule's groups has this resource.
fn intended_resource(rule: &PolicyRule, written: &str) -> Option<(&'static str, String)> {
    let (plural, subresource) = written.split_once('/').map_or((written, None), |(plural, sub)| (plural, Some(sub)));
    let groups = || rule.groups().iter().map(Value::text);
    if let Some(known) = groups().find_map(|group| Resource::find(group, plural)) {
        return intended_subresource(known, subresource?).map(|sub| (known.group, format!("{plural}/{sub}")));
    }
    // Any other group may belong to a CRD, with whatever resources.
    let is_closed =
        |group| Resource::is_built_in_group(group) || group == "extensions" || intended_group(group).is_some();
    if rule.groups().is_empty() || !groups().all(is_closed) {
        return None;
    }
    let all = || Resource::all().iter();
    if plural == "*" {
        let meant: Option<Vec<_>> = groups().map(intended_group).collect();
        return Some((*meant?.first()?, written.to_owned()));
    }
    let known = all()
        .find(|known| known.plural == plural)
        .or_else(|| all().find(|known| known.is_misspelt_as(plural) && groups().any(|group| group == known.group)))?;
    Some((known.group, written.replacen(plural, known.plural, 1)))
}

/// Programs authorise subresources that discovery does not list, so only a near miss is a mistake.
fn intended_subresource(resource: &Resource, written: &str) -> Option<&'static str> {
    if resource.may_have_subresource(written) {
        return None;
    }
    let mut known = resource.subresources();
    if written == "*" {
        known.find(|sub| !matches!(*sub, "attach" | "binding"))
    } else {
        known.find(|sub| is_slip(written, sub))
    }
}

fn dead_names<'a>(rule: &PolicyRule<'a>) -> Option<(&'a Value, String)> {
    let first = rule.names().first()?;
    // Signers are the one resource whose names take a wildcard.
    let is_pattern = |name: &Value| name.text().contains('*') && !rule.has_resource("signers");
    if rule.names().iter().all(|name| name.text().is_empty()) {
        Some((first, "the empty name, which no object has".to_owned()))
    } else {
        let pattern = rule.names().iter().find(|name| is_pattern(name))?;
        Some((pattern, format!("the name {pattern}, but `*` in `resourceNames` is no wildcard")))
    }
}
