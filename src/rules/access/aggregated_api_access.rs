use super::support::accounts::{account_site, has_outside_permissions, lack_of_permissions};
use crate::base::value::ValueExt;
use crate::kube::container::CommandLine;
use crate::kube::manifest::Workload;
use crate::kube::rbac::Request;
use crate::kube::references::{Purpose, Reference};
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "aggregated-api-access",
    severity: Severity::Error,
    since: 1,
    summary: "An aggregated API server cannot read the cluster's authentication settings or check its callers",
    breaks: "The server behind an APIService reads the ConfigMap `extension-apiserver-authentication` in kube-system \
             when it starts, and exits if it may not. Without `system:auth-delegator` it rejects every request. Either \
             way the API is unavailable, which also stalls the deletion of namespaces.",
    example: "kind: APIService\nspec:\n  service: {name: app, namespace: {{ .Release.Namespace }}}\n\
              # and no RoleBinding in kube-system",
    fix: "Bind the account to the Role `extension-apiserver-authentication-reader` with a RoleBinding in kube-system, \
          and to the ClusterRole `system:auth-delegator` with a ClusterRoleBinding.",
    check: Check::Release(check),
};

struct Requirement {
    request: Request<'static>,
    role: &'static str,
    /// Flags with which the server does without.
    waivers: &'static [&'static str],
    severity: Severity,
    consequence: &'static str,
    fix: &'static str,
}

const fn review(group: &'static str, resource: &'static str) -> Request<'static> {
    Request { verb: "create", group, resource, name: "", namespace: "" }
}

const BIND_DELEGATOR: &str = "bind the account to that ClusterRole with a ClusterRoleBinding";

const REQUIREMENTS: [Requirement; 3] = [
    Requirement {
        request: Request {
            verb: "get",
            group: "",
            resource: "configmaps",
            name: "extension-apiserver-authentication",
            namespace: "kube-system",
        },
        role: "extension-apiserver-authentication-reader",
        waivers: &["authentication-skip-lookup", "authentication-kubeconfig", "requestheader-client-ca-file"],
        severity: Severity::Error,
        consequence: "the server exits when it starts, and the API stays unavailable",
        fix: "bind the account to that Role with a RoleBinding in kube-system",
    },
    Requirement {
        request: review("authorization.k8s.io", "subjectaccessreviews"),
        role: "system:auth-delegator",
        waivers: &["authorization-kubeconfig"],
        severity: Severity::Error,
        consequence: "the server cannot authorise its callers, so it rejects their requests",
        fix: BIND_DELEGATOR,
    },
    Requirement {
        request: review("authentication.k8s.io", "tokenreviews"),
        role: "system:auth-delegator",
        waivers: &["authentication-kubeconfig"],
        severity: Severity::Warning,
        consequence: "the server rejects callers that present a token, such as a scraper of its metrics",
        fix: BIND_DELEGATOR,
    },
];

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let apis = || release.references(Purpose::Backend).filter(|backend| backend.object.kind == "APIService");
    for workload in &release.workloads {
        let Some(api) = apis().find(|backend| serves(release, workload, backend)).map(|backend| backend.object) else {
            continue;
        };
        let (rbac, account) = (release.rbac(), release.account_of(workload));
        for Requirement { request, role, waivers, severity, consequence, fix } in &REQUIREMENTS {
            if !rbac.decide(account, request).is_denied() {
                continue;
            }
            let is_waived = workload.containers().any(|container| {
                let line = CommandLine::of(release, workload, &container);
                waivers.iter().filter_map(|name| line.flag(name)).any(|flag| flag.is_on() != Some(false))
            });
            // A binding that misses the role has its own finding, which points at the line to fix.
            let is_reported = rbac.unknown_bindings(account).any(|binding| binding.role_name == *role);
            if is_waived || is_reported || has_outside_permissions(release, account) {
                continue;
            }
            let message = format!(
                "{} serves {}, but ServiceAccount \"{}\" is not bound to {role} and cannot {request}",
                workload.object.id(),
                api.id(),
                account.name
            );
            let fault = Fault::new(*severity, Site::field(workload.object, account_site(workload)), *role, message);
            // Installers that may not write to kube-system are given these bindings by an administrator.
            let lack = Lack { weight: Weight::Needed, ..lack_of_permissions(release, account, role) };
            faults.push(fault.consequence(*consequence).fix(*fix).lacks(lack));
        }
    }
}

fn serves<'a>(release: &Release<'a>, workload: &Workload<'a>, backend: &Reference<'a>) -> bool {
    let service = release.target(backend).object();
    let selector = service.map(|service| &service.body["spec"]["selector"]).filter(|selector| selector.is_truthy());
    workload.object.hook.is_none()
        && backend.namespace == Some(release.namespace_of(workload.object))
        && !matches!(workload.object.kind.as_str(), "Job" | "CronJob")
        && selector.is_some_and(|selector| selector.entries().all(|(key, value)| workload.labels()[key] == *value))
}
