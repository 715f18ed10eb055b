use crate::base::value::{Value, ValueExt};
use crate::kube::rbac::Request;
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Remedy, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "create-with-resource-names",
    severity: Severity::Warning,
    since: 1,
    summary: "`create` is limited by `resourceNames`, which no create request matches",
    breaks: "The server authorises a create before it reads the object's name, so the request is forbidden. It does \
             work on subresources and with server-side apply. The rule is left alone where another one allows the \
             create, or the chart renders the object itself.",
    example: "rules:\n- apiGroups: [\"\"]\n  resources: [configmaps]\n  resourceNames: [app-lock]\n  verbs: [create, get]",
    fix: "Move `create` to a rule of its own, without `resourceNames`.",
    check: Check::Release(check),
};

const FIX: &str = "move `create` to a rule without `resourceNames`";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let rbac = release.rbac();
    for role in rbac.roles() {
        for rule in role.rules().filter(|rule| !rule.has_name("")) {
            let create = rule.verbs().iter().find(|verb| *verb == "create");
            let (Some(object), Some(create)) = (role.object, create) else { continue };
            let is_creatable = |resource: &str| {
                rbac.bindings_to(*role).all(|binding| {
                    let request =
                        |group| Request { verb: "create", group, resource, name: "", namespace: binding.namespace };
                    binding.subjects().filter_map(|subject| subject.account()).all(|account| {
                        rule.groups().iter().any(|group| !rbac.decide(account, &request(group.text())).is_denied())
                    })
                })
            };
            let exists = |resource: &str, name: &str| {
                let is_of_resource = |kind: &str| resource.starts_with(&kind.to_lowercase());
                release.objects.iter().any(|object| object.name == name && is_of_resource(&object.kind))
            };
            let lost = rule.resources().iter().map(ValueExt::text).find(|resource| {
                !resource.contains(['/', '*'])
                    && !is_creatable(resource)
                    && !rule.names().iter().all(|name| exists(resource, name.text()))
            });
            let Some(resource) = lost else { continue };
            let message = format!("{} allows create on {resource} only under `resourceNames`", role.id());
            let fault = Fault::new(RULE.severity, Site::field(object, create), resource, message);
            let grant = |group: &Value| {
                let (group, resource, verbs) =
                    (group.text().to_owned(), resource.to_owned(), vec!["create".to_owned()]);
                Remedy::Grant { group, resource, verbs }
            };
            let fault = fault.clone().remedy(rule.groups().first().map(grant));
            faults.push(fault.consequence(format!("creating {resource} is forbidden, whatever the name")).fix(FIX));
        }
    }
}
