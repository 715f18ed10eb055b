use crate::kube::rbac::{Binding, Role};
use crate::kube::release::Release;
use crate::rules::{Check, Claim, Fault, Lack, Remedy, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "missing-role",
    severity: Severity::Error,
    since: 1,
    summary: "A binding refers to a role that the chart does not render and Kubernetes does not have",
    breaks: "The binding grants nothing, and only a user who may `bind` any role can install it. It is an error where \
             the role is there under another name, kind or namespace. Roles that the values name are left alone, as \
             are those of a platform, such as `system:openshift:scc:privileged`.",
    example: "kind: Role\nmetadata:\n  name: {{ include \"app.fullname\" . }}\n---\n\
              kind: RoleBinding\nroleRef:\n  kind: Role\n  name: app",
    fix: "Render the role and its binding under the same condition, with the same name and namespace.",
    check: Check::Release(check),
};

const FIX: &str = "render the role under the binding's condition, with the name, kind and namespace that it refers to";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let rbac = release.rbac();
    for binding in rbac.bindings().iter().filter(|binding| rbac.role_of(binding).is_none()) {
        let is_refused = binding.role_name.is_empty()
            || !(binding.role_kind == "ClusterRole" || (binding.role_kind == "Role" && !binding.is_cluster_wide()));
        if is_refused || release.is_external(binding.role_kind, binding.role_name) {
            continue;
        }
        let (Some(object), Some((severity, key, detail))) = (binding.object, judge(release, binding)) else { continue };
        let place =
            if binding.role_kind == "Role" { format!(" in namespace {}", binding.namespace) } else { "".into() };
        let message = format!("{} refers to {}{place}, {detail}", binding.id(), binding.role_id());
        let field = match key {
            "namespace" => object.body["metadata"].get(key).unwrap_or(&object.body["roleRef"]["name"]),
            _ => &object.body["roleRef"][key],
        };
        let fault = Fault::new(severity, Site::field(object, field), key, message).claim(Claim::Name);
        let twins = rbac.roles_named(binding.role_name).filter_map(|twin| twin.object);
        let fault = twins.fold(fault, Fault::against_name_of);
        let fault = match key {
            "name" => fault.named_like("name", spare_role(release, binding).and_then(|spare| spare.object)),
            // A role of the cluster's own cannot move, so the binding has to.
            "namespace" => {
                fault.remedy(rbac.roles_named(binding.role_name).find(|twin| twin.object.is_none()).map(|twin| {
                    let metadata = &object.body["metadata"];
                    let site = Site::field(object, metadata.get(key).unwrap_or(metadata));
                    Remedy::At(site, Remedy::Add(key, twin.namespace.to_owned()).into())
                }))
            }
            _ => fault,
        };
        let fault = fault.lacks(Lack::of_kinds(&[binding.role_kind], Weight::Essential));
        faults.push(fault.consequence("the binding grants nothing, so its subjects lack those permissions").fix(FIX));
    }
}

/// The severity, the field that is wrong, and what there is instead.
fn judge<'a>(release: &Release<'a>, binding: &Binding<'a>) -> Option<(Severity, &'static str, String)> {
    let rbac = release.rbac();
    let is_wanted_kind = |role: &Role| role.is_cluster_role() == (binding.role_kind == "ClusterRole");
    if let Some(twin) = rbac.roles_named(binding.role_name).max_by_key(is_wanted_kind) {
        let (key, detail) = match is_wanted_kind(&twin) {
            true => ("namespace", format!("but that Role exists only in namespace {}", twin.namespace)),
            false => ("kind", format!("but there is only {}", twin.id())),
        };
        // Some clusters add a ClusterRole under the name of a built-in Role.
        let is_doubtful = twin.object.is_none() && !twin.is_cluster_role() && key == "kind";
        return Some((if is_doubtful { Severity::Warning } else { Severity::Error }, key, detail));
    }
    if let Some(spare) = spare_role(release, binding) {
        return Some((Severity::Error, "name", format!("but the chart renders {}, which nothing binds", spare.id())));
    }
    let is_platforms = binding.role_name.starts_with("cluster-")
        || (binding.role_name.contains(':') && binding.role_name != binding.name);
    (!is_platforms).then(|| (Severity::Warning, "name", "which the chart does not render".to_owned()))
}

/// The unbound role that the binding seems to be for.
fn spare_role<'r, 'a>(release: &'r Release<'a>, binding: &Binding<'a>) -> Option<&'r Role<'a>> {
    let rbac = release.rbac();
    let is_wanted_kind = |role: &Role| role.is_cluster_role() == (binding.role_kind == "ClusterRole");
    let likeness = |role: &&Role| strsim::sorensen_dice(role.name, binding.role_name);
    let is_beside = |role: &Role| role.object.map(|own| &own.template) == binding.object.map(|own| &own.template);
    (rbac.roles().iter())
        .filter(|role| is_wanted_kind(role) && (is_beside(role) || role.name == binding.name || likeness(role) > 0.5))
        .filter(|role| !role.is_for_aggregation() && rbac.bindings_to(**role).next().is_none())
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}
