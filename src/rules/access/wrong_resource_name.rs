use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::rbac::{PolicyRule, Role};
use crate::kube::release::Release;
use crate::rules::{Check, Claim, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "wrong-resource-name",
    severity: Severity::Warning,
    since: 1,
    summary: "`resourceNames` misses the chart's own object, by its name or by the Role's namespace",
    breaks: "The rule was meant to let a pod read or patch one of the chart's objects, such as its webhook \
             configuration or its Deployment, and the request is forbidden. Names that the user supplies, and \
             ConfigMaps and Secrets that the program may create, are left alone.",
    example: "rules:\n- apiGroups: [apps]\n  resources: [deployments]\n  resourceNames: [app]  # it has the full name\n  verbs: [patch]",
    fix: "Take the name and the namespace from the same helpers as the object does.",
    check: Check::Release(check),
};

const FIX: &str = "take the name and the namespace from the same helpers as the object does";

/// A resource, its kind, and whether programs create such objects under names of their own.
const KINDS: [(&str, &str, bool); 8] = [
    ("configmaps", "ConfigMap", true),
    ("daemonsets", "DaemonSet", false),
    ("deployments", "Deployment", false),
    ("mutatingwebhookconfigurations", "MutatingWebhookConfiguration", false),
    ("podsecuritypolicies", "PodSecurityPolicy", false),
    ("secrets", "Secret", true),
    ("statefulsets", "StatefulSet", false),
    ("validatingwebhookconfigurations", "ValidatingWebhookConfiguration", false),
];

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for role in release.rbac().roles() {
        let Some(object) = role.object else { continue };
        for rule in role.rules().filter(|rule| !rule.names().is_empty()) {
            if let Some((field, resource, meant, problem)) = judge(release, role, &rule) {
                let message = format!("{} limits {resource} to the name {field}, {problem}", role.id());
                let fault = Fault::new(RULE.severity, Site::field(object, field), resource, message);
                let fault = fault.against_name_of(meant).claim(Claim::Address).named_like("resourceNames", Some(meant));
                let fault = fault.lacks(Lack::of_kinds(&[&meant.kind], Weight::Leftover));
                faults.push(fault.consequence("requests for the chart's object are forbidden").fix(FIX));
            }
        }
    }
}

/// None if any of the rule's names hits.
fn judge<'a>(
    release: &Release<'a>,
    role: &Role<'a>,
    rule: &PolicyRule<'a>,
) -> Option<(&'a Value, &'static str, &'a Manifest, String)> {
    let kinds = || KINDS.iter().filter(|(resource, ..)| rule.resources().iter().any(|own| own == resource));
    let is_in_reach = |object: &'a Manifest| role.is_cluster_role() || release.namespace_of(object) == role.namespace;
    let hits = |name: &'a Value| {
        kinds().any(|(_, kind, _)| release.named(kind, name.text()).iter().any(|own| is_in_reach(own)))
    };
    if rule.names().iter().any(hits) {
        return None;
    }
    // A chart may render the same Role in several namespaces.
    let is_single = release.named("Role", role.name).len() == 1;
    itertools::iproduct!(rule.names(), kinds()).find_map(|(field, (resource, kind, is_open))| {
        let name = field.as_str().filter(|name| name.len() > 3 && !release.is_external(kind, name))?;
        let (meant, problem) = match release.named(kind, name).first() {
            Some(twin) if is_single && !release.namespace_of(twin).is_empty() => {
                let (id, namespace) = (twin.id(), release.namespace_of(twin));
                (*twin, format!("but it is in namespace {}, and {id} in {namespace}", role.namespace))
            }
            Some(_) => return None,
            None => {
                let mut rendered = release.of_kind(kind).iter().filter(|own| is_in_reach(own));
                let is_meant =
                    |own: &&&Manifest| own.name.ends_with(name) || !is_open && release.of_kind(kind).len() == 1;
                let meant = rendered.find(is_meant)?;
                (*meant, format!("but the chart renders {}", meant.id()))
            }
        };
        Some((field, *resource, meant, problem))
    })
}
