use std::cell::LazyCell;

use itertools::Itertools;
use serde_json::json;

use super::site_at;
use crate::base::pattern::matcher;
use crate::base::printable::clipped;
use crate::base::secrets::{REDACTED, Redactor};
use crate::base::value::{Step, Value, ValueExt, field_path_text, scalar_text};
use crate::kube::cel::{Expression, Read, Variables};
use crate::kube::manifest::Manifest;
use crate::render::origin::value_at;
use crate::render::{Case, Render};
use crate::rules::{Assertion, Check, Claim, Fault, Rule, Severity, Site};

pub static FAILED: Rule = Rule {
    id: "assertion-failed",
    severity: Severity::Error,
    // Nobody has an assertion without having written it, so a pinned rule set does not soften it.
    since: 1,
    summary: "An assertion of the config does not hold in some case",
    breaks: "Each entry of `assert` is held against every declared and derived case that renders. A key that is not \
             there fails it too: write `has(object.spec.replicas)` or `object.spec.?replicas` where one may be absent.",
    example: "assert:\n  - name: replicas follow the value\n    objects: Deployment/*\n    \
              that: object.spec.replicas == values.replicaCount",
    fix: "Correct the template, or narrow the assertion with `when`.",
    check: Check::Raised,
};

pub static UNEXERCISED: Rule = Rule {
    id: "assertion-unexercised",
    severity: Severity::Warning,
    since: 1,
    summary: "No case exercised an assertion",
    breaks: "Its `objects`, `cases` or `when` matched nothing, even with the values that exploration set for it, so it \
             has checked nothing.",
    example: "assert:\n  - name: has a host\n    objects: Ingres/*\n    that: size(object.spec.rules) > 0",
    fix: "Correct the assertion, or declare a case that meets it.",
    check: Check::Raised,
};

const MOST_FOUND: usize = 4;
const LONGEST_FOUND: usize = 120;

/// What one assertion made of one case.
#[derive(Default)]
pub struct Verdict {
    pub has_object: bool,
    /// `that` was evaluated.
    pub is_exercised: bool,
    /// Why `when` had no answer.
    pub obstacle: Option<String>,
    pub faults: Vec<Fault>,
}

impl Assertion {
    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.condition.iter().chain(&self.test)
    }

    pub fn uses(&self, variable: &str) -> bool {
        self.expressions().any(|expression| expression.uses(variable))
    }

    fn is_for(&self, case: &Case) -> bool {
        let name = case.name.split('@').next().unwrap_or("");
        self.cases.is_empty() || !case.is_derived() && matcher(&self.cases).is_match(name)
    }
}

/// One for each assertion. `values` gives those that the templates saw, and `config` is the config's file.
pub fn verdicts(
    assertions: &[Assertion],
    render: &Render,
    values: impl FnOnce() -> Value,
    notes: &str,
    config: &str,
) -> Vec<Verdict> {
    let (values, placement) = (LazyCell::new(values), &render.case.placement);
    let objects = LazyCell::new(|| render.objects().iter().map(|object| object.body.clone()).collect::<Value>());
    let mut shared = Variables::new();
    shared.set("release", &json!({"name": placement.release, "namespace": placement.namespace}));
    shared.set("notes", &notes.into());
    if assertions.iter().any(|own| own.uses("values")) {
        shared.set("values", &values);
    }
    if assertions.iter().any(|own| own.uses("objects")) {
        shared.set("objects", &objects);
    }
    let verdict = |assertion: &Assertion| {
        let mut verdict = Verdict::default();
        let Some(test) = assertion.test.as_ref().filter(|_| assertion.is_for(&render.case)) else { return verdict };
        let subjects = match &assertion.pattern {
            Some(pattern) => {
                render.objects().iter().filter(|own| pattern.is_match(own.id())).map(|own| Some(&**own)).collect()
            }
            None => vec![None],
        };
        for object in subjects {
            verdict.has_object = true;
            let mut variables = shared.inner();
            object.into_iter().for_each(|object| variables.set("object", &object.body));
            match assertion.condition.as_ref().map_or(Ok(true), |condition| condition.holds(&variables)) {
                Ok(true) => verdict.is_exercised = true,
                other => {
                    verdict.obstacle = other.err();
                    continue;
                }
            }
            let problem = match test.holds(&variables) {
                Ok(true) => continue,
                other => other.err(),
            };
            let culprits = test.culprits(&variables);
            let found = culprits.iter().filter_map(|read| match read.0.as_str() {
                "object" => object.map(|object| found_text(read, &object.body)),
                "values" => Some(found_text(read, &values)),
                _ => None,
            });
            let found = problem.into_iter().chain(found.take(MOST_FOUND)).join(", ");
            let in_config = Site::File { file: config.to_owned(), line: assertion.line };
            let fault = match site(object, &culprits, render) {
                Some(site) => failure(assertion, test, site, &found).related("asserted here", in_config),
                None => failure(assertion, test, in_config, &found),
            };
            verdict.faults.push(fault);
        }
        verdict
    };
    assertions.iter().map(verdict).collect()
}

fn site(object: Option<&Manifest>, culprits: &[Read], render: &Render) -> Option<Site> {
    let of_read = |(variable, path): &Read| match (variable.as_str(), &path[..]) {
        ("object", path) => Some(site_at(object?, path)),
        ("objects", [Step::Index(index), path @ ..]) => Some(site_at(render.objects().get(*index)?, path)),
        _ => None,
    };
    let deepest = culprits.iter().sorted_by_key(|(_, path)| std::cmp::Reverse(path.len())).find_map(of_read);
    deepest.or_else(|| Some(site_at(object?, &[])))
}

fn failure(assertion: &Assertion, test: &Expression, site: Site, found: &str) -> Fault {
    let detail = if found.is_empty() { format!("{} is false", test.text()) } else { found.to_owned() };
    let message = format!("the assertion \"{}\" does not hold: {detail}", assertion.name);
    Fault::new(FAILED.severity, site, &assertion.name, message)
        .fix(format!("make this true: {}", test.text()))
        .claim(Claim::Stated)
}

/// `object.spec.replicas is 1`.
fn found_text((variable, path): &Read, root: &Value) -> String {
    let value = value_at(root, path);
    let keys =
        path.iter().filter_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None }).collect_vec();
    let mut is_secret = root["kind"] == "Secret" && keys.first().is_none_or(|key| ["data", "stringData"].contains(key));
    let names = Redactor::default();
    value.for_each_scalar(&mut |below, scalar| {
        is_secret |= names.hides_at(&[&keys, below].concat(), &scalar_text(scalar))
    });
    let shown = match value.to_string() {
        _ if value.is_null() => "absent".to_owned(),
        _ if is_secret => REDACTED.to_owned(),
        // A secret that is cut in two could no longer be recognised.
        text if text.len() > LONGEST_FOUND => match value {
            Value::String(text) => format!("a text of {} characters", text.chars().count()),
            Value::Array(items) => format!("a list of {}", items.len()),
            _ => format!("a map of {}", clipped(&value.entries().map(|(key, _)| key).join(", "), LONGEST_FOUND)),
        },
        text => text,
    };
    format!("{} is {shown}", field_path_text(&[&[Step::Key(variable.clone())], &path[..]].concat()))
}

pub fn unexercised(assertion: &Assertion, verdicts: &[&Verdict], config: &str) -> Fault {
    let cause = match verdicts.iter().find_map(|verdict| verdict.obstacle.as_ref()) {
        Some(obstacle) => format!("`when` is never true, and has no answer where {obstacle}"),
        None if verdicts.iter().any(|verdict| verdict.has_object) => "`when` is false in every case".to_owned(),
        None if assertion.cases.is_empty() => {
            format!("no object matches {}", assertion.objects.as_deref().unwrap_or(""))
        }
        None => format!("nothing of the cases {} matches it", assertion.cases.join(", ")),
    };
    let message = format!("the assertion \"{}\" has checked nothing: {cause}", assertion.name);
    let site = Site::File { file: config.to_owned(), line: assertion.line };
    Fault::new(UNEXERCISED.severity, site, &assertion.name, message).fix("correct it, or declare a case that meets it")
}
