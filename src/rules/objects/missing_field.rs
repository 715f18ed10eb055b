use super::support::schema::inspect;
use super::support::words::REFUSED;
use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;
use crate::kube::schema::{Node, Shape};
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "missing-field",
    severity: Severity::Error,
    since: 1,
    summary: "A field that Kubernetes requires is absent or empty",
    breaks: "The API server refuses the object. A field that the template leaves out is an error. One that it prints \
             empty is a warning, since the chart may count on the user to set a value.",
    example: "kind: Service\nspec:\n  ports:\n    - name: http\n      targetPort: 8080",
    fix: "Render the field. If the user has to supply it, say so with `required`.",
    check: Check::Object(check),
};

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    // The rules about bindings and roles say more about their fields.
    if object.group() == "rbac.authorization.k8s.io" {
        return;
    }
    inspect(object, faults, |node, faults| {
        let of_type =
            node.shape.and_then(Shape::object_type).filter(|_| node.value.is_object() && !node.is_in_status());
        let required = of_type.map_or(&[][..], |known| &known.required);
        for key in required.iter().copied().chain(also_required(node).iter().copied()) {
            let field = node.value.get(key);
            if field.is_some_and(|field| !field.is_null() && field != "") {
                continue;
            }
            let site = Site::field(object, field.unwrap_or(node.value));
            // A stray line that became a document lacks all three at once.
            let cause = if node.parent.is_none() { "identity".to_owned() } else { format!("{}.{key}", node.keys()) };
            let fault = match field {
                Some(_) => Fault::new(Severity::Warning, site, cause, format!("{} has an empty {key}", node.shown()))
                    .fix("give the value a default, or ask for it with `required`"),
                None => Fault::new(Severity::Error, site, cause, format!("{} has no {key}", node.shown()))
                    .fix(format!("add {key}, or check the indent of the lines round it")),
            };
            faults.push(fault.consequence(REFUSED).claim(Claim::Form));
        }
    });
}

/// What the server demands beyond the table.
fn also_required(node: &Node) -> &'static [&'static str] {
    let value = node.value;
    let is_top = node.parent.is_some_and(|parent| parent.parent.is_none());
    match node.type_name() {
        // The server makes up a name for a LimitRange.
        "LimitRange" => &[],
        "ObjectMeta" if node.owner() == "LimitRange" => &[],
        _ if node.parent.is_none() => &["apiVersion", "kind", "metadata"],
        "ObjectMeta" if is_top && !value["generateName"].is_truthy() => &["name"],
        "ServiceSpec" if value["clusterIP"] != "None" && value["type"] != "ExternalName" => &["ports"],
        "ServicePort" if node.parent.is_some_and(|ports| ports.value.items().len() > 1) => &["name"],
        "SecretKeySelector"
        | "ConfigMapKeySelector"
        | "SecretEnvSource"
        | "ConfigMapEnvSource"
        | "ConfigMapVolumeSource" => &["name"],
        "SecretVolumeSource" => &["secretName"],
        _ => &[],
    }
}
