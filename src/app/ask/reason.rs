//! Why a render allows a request, or what comes nearest to allowing it.

use serde::Serialize;

use crate::base::value::{Value, ValueExt};
use crate::kube::rbac::{Account, Binding, Grant, PolicyRule, Request, Role, Verdict, is_slip};
use crate::kube::release::Release;
use crate::rules::Site;

/// What is wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Cause {
    /// Nothing: the chart allows it.
    None,
    /// It depends on a role from outside the chart.
    Unknown,
    Account,
    Namespace,
    Binding,
    Scope,
    Rule,
}

#[derive(Debug, Clone)]
pub struct Reason {
    pub cause: Cause,
    pub message: String,
    pub fix: String,
    /// The field that grants the request, or that would have to change.
    pub site: Site,
    pub grant: Option<Granting>,
}

/// What allows a request.
#[derive(Debug, Clone, Serialize)]
pub struct Granting {
    pub binding: String,
    pub role: String,
    pub rule: Value,
}

impl Reason {
    pub fn new(cause: Cause, site: Site, message: String, fix: impl Into<String>) -> Self {
        Self { cause, message, fix: fix.into(), site, grant: None }
    }

    pub fn of<'a>(release: &Release<'a>, account: Account, request: &Request) -> Self {
        let asked = Asked { release, account, request };
        match release.rbac().decide(account, request) {
            Verdict::Allowed(grant) => {
                let (binding, role, bound) = (grant.binding.id(), grant.role.id(), grant.binding.role_id());
                let part = if role == bound { String::new() } else { format!(", which aggregates {role}") };
                let message = format!("{binding} grants it through {bound}{part}");
                let reason = Self::new(Cause::None, rule_site(&grant, grant.rule.body), message, "");
                Self { grant: Some(Granting { binding, role, rule: grant.rule.body.clone() }), ..reason }
            }
            Verdict::Unknown(binding) => asked.unbound_role().unwrap_or_else(|| {
                let message =
                    format!("{} refers to {}, whose rules are not in the chart", binding.id(), binding.role_id());
                let fix = "see that this role exists in the cluster and has the rule";
                Self::new(Cause::Unknown, binding_site(&binding, |body| &body["roleRef"]["name"]), message, fix)
            }),
            Verdict::Denied => (asked.misplaced_role())
                .or_else(|| asked.wrong_scope())
                .or_else(|| asked.wrong_subject())
                .or_else(|| asked.near_rule())
                .or_else(|| asked.unbound_role())
                .unwrap_or_else(|| asked.no_rule()),
        }
    }
}

fn binding_site(binding: &Binding, field: impl Fn(&Value) -> &Value) -> Site {
    binding.object.map_or(Site::Chart, |object| Site::field(object, field(&object.body)))
}

/// A rule of a built-in role has no line in the chart, so the binding stands for it.
fn rule_site(grant: &Grant, field: &Value) -> Site {
    match grant.role.object {
        Some(role) => Site::field(role, field),
        None => binding_site(&grant.binding, |body| &body["roleRef"]["name"]),
    }
}

struct Asked<'q, 'a> {
    release: &'q Release<'a>,
    account: Account<'q>,
    request: &'q Request<'q>,
}

impl<'a> Asked<'_, 'a> {
    fn has_rule(&self, role: Role<'a>) -> bool {
        self.release.rbac().rules_of(role).iter().any(|(_, rule)| rule.allows(self.request))
    }

    /// The account's binding names a role that has the rule, but lies elsewhere.
    fn misplaced_role(&self) -> Option<Reason> {
        let rbac = self.release.rbac();
        rbac.unknown_bindings(self.account).find_map(|binding| {
            let role =
                rbac.roles_named(binding.role_name).find(|role| self.has_rule(*role) && !role.is_cluster_role())?;
            let message = format!(
                "{} {}, but {} is in namespace {}",
                binding.id(),
                place_of(&binding),
                role.id(),
                role.namespace
            );
            let site =
                binding_site(&binding, |body| body["metadata"].get("namespace").unwrap_or(&body["metadata"]["name"]));
            Some(Reason::new(
                Cause::Binding,
                site,
                message,
                format!("make it a RoleBinding in namespace {}", role.namespace),
            ))
        })
    }

    /// A binding would grant it, but names the account in another namespace, or one that no pod runs as.
    fn wrong_subject(&self) -> Option<Reason> {
        let rbac = self.release.rbac();
        let granting =
            rbac.subjects().iter().filter(|(_, binding)| rbac.grants_of(*binding).any(|g| g.allows(self.request)));
        let named = granting.filter_map(|(subject, binding)| Some((subject, binding, subject.account()?)));
        // An account that has its own bindings is not the one that another's binding was meant for.
        let is_bound = rbac.is_bound(self.account);
        let is_rendered = |named: Account<'a>| self.release.account_object(named).is_some();
        let (subject, binding, named) = named
            .filter(|(.., named)| named.name == self.account.name || !is_bound || !is_rendered(*named))
            .filter(|(.., named)| {
                let is_akin = named.name == self.account.name || named.namespace == self.account.namespace;
                is_akin && !self.release.runs_as(*named)
            })
            .max_by_key(|(.., named)| named.name == self.account.name)?;
        let (cause, key, right) = match named.name == self.account.name {
            true => (Cause::Namespace, "namespace", self.account.namespace),
            false => (Cause::Account, "name", self.account.name),
        };
        let message = format!("{} grants it to ServiceAccount {named}, not to {}", binding.id(), self.account);
        let fix = match self.account.name {
            "default" if cause == Cause::Account => format!("set the pod's `serviceAccountName` to {}", named.name),
            _ => format!("give the binding a subject with the {key} {right}"),
        };
        Some(Reason::new(
            cause,
            Site::field(binding.object?, subject.field.get(key).unwrap_or(subject.field)),
            message,
            fix,
        ))
    }

    fn wrong_scope(&self) -> Option<Reason> {
        let Grant { binding, role, .. } =
            self.release.rbac().grants(self.account).find(|g| g.rule.allows(self.request))?;
        let message = format!(
            "{} has the rule, but {} grants it only in namespace {}",
            role.id(),
            binding.id(),
            binding.namespace
        );
        let fix = match self.request.namespace {
            "" => "grant it through a ClusterRole and a ClusterRoleBinding".to_owned(),
            namespace => format!("grant it through a RoleBinding in namespace {namespace}"),
        };
        let site = binding_site(&binding, |body| body["metadata"].get("namespace").unwrap_or(&body["kind"]));
        Some(Reason::new(Cause::Scope, site, message, fix))
    }

    /// One of the account's rules, in the right scope, misses in one respect alone.
    fn near_rule(&self) -> Option<Reason> {
        let grants = self.release.rbac().grants(self.account).filter(|grant| grant.binding.reaches(self.request));
        let misses = grants.filter_map(|grant| Some((self.miss_of(&grant.rule)?, grant)));
        let ((_, key, wanted), grant) =
            misses.min_by_key(|((rank, ..), grant)| (grant.role.object.is_none(), *rank))?;
        let field = &grant.rule.body[key];
        let message = format!("{} has a rule for it, but its {key} are {field}", grant.role.id());
        let fix = match key {
            _ if grant.role.object.is_none() => "grant it through a role of the chart's own".to_owned(),
            "resourceNames" if wanted.is_empty() => {
                format!("allow `{}` in a rule without `resourceNames`", self.request.verb)
            }
            _ => format!("add \"{wanted}\" to the rule's {key}"),
        };
        Some(Reason::new(Cause::Rule, rule_site(&grant, field), message, fix))
    }

    /// How far off the rule is, the list that is wrong, and what that lacks.
    fn miss_of(&self, rule: &PolicyRule) -> Option<(u8, &'static str, &str)> {
        let Request { verb, group, resource, name, .. } = *self.request;
        if self.request.is_url() {
            return rule.has_url(resource).then_some((0, "verbs", verb));
        }
        let parent = |resource: &str| resource.split('/').next().unwrap_or(resource).to_owned();
        let is_akin = |own: &Value| is_slip(own.text(), resource) || parent(own.text()) == parent(resource);
        match (rule.has_name(name), rule.has_group(group), rule.has_verb(verb), rule.has_resource(resource)) {
            (false, true, true, true) => Some((0, "resourceNames", name)),
            (true, false, true, true) if !rule.has_resource("*") => Some((1, "apiGroups", group)),
            (true, true, false, true) => Some((2, "verbs", verb)),
            (true, true, true, false) if rule.resources().iter().any(is_akin) => Some((3, "resources", resource)),
            _ => None,
        }
    }

    fn unbound_role(&self) -> Option<Reason> {
        let rbac = self.release.rbac();
        let role = rbac.roles().iter().copied().find(|role| {
            (role.is_cluster_role() || role.namespace == self.request.namespace)
                && !role.is_for_aggregation()
                && self.has_rule(*role)
                && rbac.bindings_to(*role).next().is_none()
        })?;
        let mut message = format!("{} has the rule, but nothing binds it", role.id());
        let mut site = role.object.map(|object| Site::field(object, &object.body["metadata"]["name"]))?;
        if let Some(binding) = rbac.unknown_bindings(self.account).next() {
            message.push_str(&format!("; {} refers to {} instead", binding.id(), binding.role_id()));
            site = binding_site(&binding, |body| &body["roleRef"]["name"]);
        }
        Some(Reason::new(
            Cause::Binding,
            site,
            message,
            format!("bind {} to ServiceAccount {}", role.id(), self.account),
        ))
    }

    fn no_rule(&self) -> Reason {
        let (release, account) = (self.release, self.account);
        let grants = release.rbac().grants(account).filter(|grant| grant.binding.reaches(self.request));
        let narrowest = grants.filter(|grant| grant.role.object.is_some()).min_by_key(|g| g.binding.is_cluster_wide());
        if let Some((role, object)) = narrowest.and_then(|grant| Some((grant.role, grant.role.object?))) {
            let message = format!("no role of ServiceAccount {account} has a rule for {}", self.request.target_text());
            let site = Site::field(object, &object.body["rules"]);
            return Reason::new(Cause::Rule, site, message, format!("add the rule to {}", role.id()));
        }
        let workload = release.workloads.iter().find(|workload| release.account_of(workload) == account);
        let site =
            workload.map_or(Site::Chart, |own| Site::field(own.object, own.account_field().unwrap_or(own.spec())));
        let message = match release.rbac().is_bound(account) {
            true => {
                format!("no role of the chart's is bound to ServiceAccount {account} {}", self.request.scope_text())
            }
            false => format!("no binding names ServiceAccount {account}"),
        };
        Reason::new(Cause::Binding, site, message, "add a role with the rule, and bind it")
    }
}

fn place_of(binding: &Binding) -> String {
    if binding.is_cluster_wide() {
        "is cluster-wide".to_owned()
    } else {
        format!("is in namespace {}", binding.namespace)
    }
}
