use crate::kube::manifest::Workload;
use crate::kube::rbac::Role;
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "unbound-role",
    severity: Severity::Warning,
    since: 1,
    summary: "A role that was made for one of the chart's pods has no binding",
    breaks: "The pod runs without the role's permissions. Roles that are there for people or other charts to bind, and \
             those that aggregate into another, are left alone.",
    example: "kind: Role\nmetadata:\n  name: {{ include \"app.fullname\" . }}\n---\n\
              {{- if .Values.metrics.enabled }}\nkind: RoleBinding",
    fix: "Render the binding whenever the role is rendered.",
    check: Check::Release(check),
};

const FIX: &str = "render the binding whenever the role is rendered";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let rbac = release.rbac();
    for role in rbac.roles() {
        let is_referred_to = rbac.bindings().iter().any(|binding| {
            binding.role_name == role.name && { rbac.role_of(binding).is_none_or(|bound| bound.is(role)) }
        });
        if is_referred_to || role.is_for_aggregation() || role.rules().next().is_none() {
            continue;
        }
        let Some(workload) = release.workloads.iter().find(|workload| is_made_for(role, workload)) else { continue };
        let account = release.account_of(workload);
        // A binding to a role that is not there was meant for this one, and has its own finding.
        let is_excused = rbac.bindings_to(*role).next().is_some() || rbac.unknown_bindings(account).next().is_some();
        let (Some(object), false) = (role.object, is_excused) else { continue };
        let message = format!("nothing binds {}, so {} does not have its permissions", role.id(), workload.object.id());
        let fault = Fault::new(RULE.severity, Site::field(object, &object.body["metadata"]["name"]), "", message);
        let fault = fault.lacks(Lack::of_kinds(&["RoleBinding", "ClusterRoleBinding"], Weight::Needed));
        faults.push(fault.consequence("requests that need the role's rules are forbidden").fix(FIX));
    }
}

/// The role has the name of the pod or its account, but for an ending that says nothing of other users.
fn is_made_for(role: &Role, workload: &Workload) -> bool {
    let is_plain =
        |word: &str| matches!(word, "" | "role" | "cluster" | "clusterrole" | "manager" | "leader" | "election");
    let name = role.name.strip_prefix("system:").unwrap_or(role.name);
    [workload.account(), &workload.object.name]
        .into_iter()
        .any(|stem| name.strip_prefix(stem).is_some_and(|ending| ending.split(['-', ':']).all(is_plain)))
}
