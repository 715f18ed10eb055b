use itertools::Itertools;

use super::support::accounts::{account_site, lack_of_permissions};
use crate::base::secrets::shown_value;
use crate::base::value::{Value, ValueExt};
use crate::kube::container::{CommandLine, Environment, Lookup};
use crate::kube::manifest::Workload;
use crate::kube::rbac::{Grant, Permission, Place, PolicyRule, Query, Request, Scope, Target, Verdict};
use crate::render::RenderedCase;
use crate::rules::{Check, Claim, Declared, Fault, Need, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "unmet-need",
    severity: Severity::Error,
    since: 1,
    summary: "A workload lacks what `needs` in the config declares for it, or has what it forbids",
    breaks: "Only you know which permissions, variables and flags the program in the image needs. Declared once, they are \
             checked in every case. With `roleFile` the chart cannot drift from a controller's generated role.",
    example: "# chartgate.yaml\nneeds:\n- workload: Deployment/*\n  can: [list secrets cluster-wide]",
    fix: "Fix the chart, or the entry under `needs` if the program has changed.",
    check: Check::Case(check),
};

const FIX: &str = "fix the chart, or the entry under `needs` if the program has changed";

fn check(release: &RenderedCase, declared: &Declared, faults: &mut Vec<Fault>) {
    for need in &declared.needs {
        for workload in release.workloads.iter().filter(|workload| is_match(&need.workload, &workload.object.id())) {
            let mut subject = Checked { release, workload, faults };
            subject.check_forbidden(need);
            subject.check_env(need);
            subject.check_flags(need);
            subject.check_allowed(need);
            subject.check_role_file(need);
        }
    }
}

struct Checked<'c, 'a> {
    release: &'c RenderedCase<'a>,
    workload: &'c Workload<'a>,
    faults: &'c mut Vec<Fault>,
}

/// The config has checked the texts, so all of them parse.
fn queries(texts: &[String]) -> impl Iterator<Item = Query<'_>> {
    texts.iter().flat_map(|text| Query::parse(text).unwrap_or_default())
}

/// Baselines hold a digest of this text, so it must stay as it is.
fn query_cause(need: &str, Query { verb, group, resource, name, place }: &Query) -> String {
    let place = match place {
        Place::Unstated => "Unstated".to_owned(),
        Place::Cluster => "Cluster".to_owned(),
        Place::Namespace(namespace) => format!("Namespace(\"{namespace}\")"),
    };
    format!(
        r#"{need} Query {{ verb: "{verb}", group: "{group}", resource: "{resource}", name: "{name}", place: {place} }}"#
    )
}

/// Baselines hold a digest of this text too.
fn target_cause(target: &Target) -> String {
    match target {
        Target::Url(url) => format!("Url(\"{url}\")"),
        Target::Resource { group, resource, name } => {
            let name = name.as_ref().map_or("None".to_owned(), |name| format!("Some(\"{name}\")"));
            format!(r#"Resource {{ group: "{group}", resource: "{resource}", name: {name} }}"#)
        }
    }
}

impl<'a> Checked<'_, 'a> {
    fn report(&mut self, is_certain: bool, site: Site, cause: String, problem: String) {
        let severity = if is_certain { Severity::Error } else { Severity::Warning };
        let fault = Fault::new(severity, site, cause, format!("{} {problem}", self.workload.object.id()));
        self.faults
            .push(fault.consequence("the chart breaks a need that the config declares").fix(FIX).claim(Claim::Layout));
    }

    fn report_denied(&mut self, is_certain: bool, resource: &str, cause: String, problem: String) {
        self.report(is_certain, self.site(account_site(self.workload)), cause, problem);
        let lack = lack_of_permissions(self.release, self.release.account_of(self.workload), resource);
        self.faults
            .last_mut()
            .into_iter()
            .for_each(|fault| (fault.claim, fault.lack) = (Claim::Content, Some(lack.clone())));
    }

    fn site(&self, field: &Value) -> Site {
        Site::field(self.workload.object, field)
    }

    fn check_allowed(&mut self, need: &Need) {
        let account = self.release.account_of(self.workload);
        for query in queries(&need.can) {
            let request = query.request(account.namespace);
            let (is_certain, reason) = match self.release.rbac().decide(account, &request) {
                Verdict::Allowed(_) => continue,
                Verdict::Unknown(binding) if self.release.is_external(binding.role_kind, binding.role_name) => continue,
                Verdict::Unknown(binding) => {
                    (false, format!("that depends on {}, from outside the chart", binding.role_id()))
                }
                Verdict::Denied => (true, format!("ServiceAccount \"{}\" is not", account.name)),
            };
            let problem = format!("must be allowed to {request}, but {reason}");
            self.report_denied(is_certain, request.resource, query_cause("can", &query), problem);
        }
    }

    fn check_forbidden(&mut self, need: &Need) {
        let account = self.release.account_of(self.workload);
        for query in queries(&need.cannot) {
            let mut grants = self.release.rbac().grants(account);
            let Some(grant) = grants.find(|grant| overlaps(grant, &query, account.namespace)) else { continue };
            let site = match (grant.role.object, grant.binding.object) {
                (Some(role), _) => Site::field(role, grant.rule.body),
                (None, Some(binding)) => Site::field(binding, &binding.body["roleRef"]["name"]),
                (None, None) => self.site(account_site(self.workload)),
            };
            let request = query.request(grant.binding.namespace);
            let problem =
                format!("must never {request}, but {} allows it through {}", grant.role.id(), grant.binding.id());
            self.report(true, site, query_cause("cannot", &query), problem);
        }
    }

    fn check_role_file(&mut self, need: &Need) {
        let (rbac, account) = (self.release.rbac(), self.release.account_of(self.workload));
        for role in &need.roles {
            let grants: Vec<Grant> = rbac.grants(account).collect();
            let is_granted = |request: Request| {
                // Exploration finds a chart's single-namespace mode, which is not a loss.
                let is_anywhere = self.release.case.is_derived();
                grants
                    .iter()
                    .any(|grant| grant.rule.allows(&request) && (is_anywhere || grant.binding.reaches(&request)))
            };
            let scope = Scope::of(if role["kind"] == "Role" { account.namespace } else { "" });
            for rule in PolicyRule::all_in(role) {
                for target in rule.targets() {
                    let permission = |verb: &str| Permission {
                        scope: scope.clone(),
                        target: target.clone(),
                        verb: verb.to_owned().into(),
                    };
                    let mut lacking =
                        rule.verbs().iter().map(Value::text).filter(|verb| !is_granted(permission(verb).request()));
                    let verbs = lacking.join(", ");
                    if !verbs.is_empty() {
                        let file = need.role_file.as_deref().unwrap_or("its role file");
                        let problem = format!("cannot {}, which {file} asks for", permission(&verbs));
                        let is_certain = rbac.unknown_bindings(account).next().is_none();
                        self.report_denied(
                            is_certain,
                            permission("").request().resource,
                            target_cause(&target),
                            problem,
                        );
                    }
                }
            }
        }
    }

    fn check_env(&mut self, need: &Need) {
        for wanted in &need.env {
            let (name, value) = split_setting(wanted);
            let met = self.workload.containers().map(|container| {
                let environment = Environment::of(self.release, self.workload, &container);
                match (environment.get(name), value) {
                    (Lookup::Absent, _) => Some(false),
                    (Lookup::Unknown, _) => None,
                    (Lookup::Present(_), None) => Some(true),
                    (Lookup::Present(_), Some(value)) => environment.value(name).map(|actual| actual == value),
                }
            });
            self.conclude(met.collect(), "env", name, value);
        }
    }

    fn check_flags(&mut self, need: &Need) {
        for wanted in &need.flags {
            let (name, value) = split_setting(wanted);
            let met = self.workload.containers().map(|container| {
                let line = CommandLine::of(self.release, self.workload, &container);
                let mut flags = line.flags.iter().filter(|flag| flag.name() == name.trim_start_matches('-'));
                let Some(value) = value else { return Some(flags.next().is_some()) };
                let matches = flags.map(|flag| match flag.value {
                    None => Some(value == "true"),
                    Some(_) => flag.exact_value().map(|actual| actual == value),
                });
                any_of(&matches.collect::<Vec<_>>())
            });
            self.conclude(met.collect(), "args", name, value);
        }
    }

    /// `met` has an answer for each container, None where the render does not tell.
    fn conclude(&mut self, met: Vec<Option<bool>>, key: &str, name: &str, value: Option<&str>) {
        let reason = match any_of(&met) {
            Some(true) => return,
            Some(false) => "no container has",
            None if self.release.case.is_derived() => return,
            None => "that depends on something outside the chart",
        };
        let container = &self.workload.spec()["containers"][0];
        let shown = value.map_or(name.to_owned(), |value| format!("{name}={}", shown_value(name, value)));
        let site = self.site(container.get(key).unwrap_or(container));
        self.report(any_of(&met).is_some(), site, name.to_owned(), format!("must have {shown}, but {reason}"));
    }
}

/// `*` in the pattern matches any text.
fn is_match(pattern: &str, text: &str) -> bool {
    let mut parts = pattern.split('*');
    let (Some(first), Some(last)) = (parts.next(), parts.next_back()) else { return pattern == text };
    let middle = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.and_then(|middle| parts.try_fold(middle, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

fn split_setting(text: &str) -> (&str, Option<&str>) {
    text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)))
}

/// Yes if one says yes, else unknown if one is unknown.
fn any_of(answers: &[Option<bool>]) -> Option<bool> {
    if answers.contains(&Some(true)) { Some(true) } else { answers.iter().all(Option::is_some).then_some(false) }
}

/// The grant allows some request that the query describes. What the query leaves open or gives as `*` may be anything.
fn overlaps(grant: &Grant, query: &Query, own: &str) -> bool {
    let rule = grant.rule;
    let namespace =
        if query.place == Place::Unstated && !grant.binding.is_cluster_wide() { grant.binding.namespace } else { own };
    let request = query.request(namespace);
    let is_about_target = match request.is_url() {
        true => rule.has_url(request.resource),
        false => {
            (request.group == "*" || rule.has_group(request.group))
                && ((request.resource == "*" && !rule.resources().is_empty()) || rule.has_resource(request.resource))
                && (request.name.is_empty() || rule.has_name(request.name))
        }
    };
    grant.binding.reaches(&request) && is_about_target && (request.verb == "*" || rule.has_verb(request.verb))
}
