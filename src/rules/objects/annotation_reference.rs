use super::support::words::listed;
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::release::Release;
use crate::rules::outside::is_named_by_user;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "annotation-reference",
    severity: Severity::Error,
    since: 1,
    summary: "An annotation names one of the chart's objects in the wrong namespace, or by the wrong name",
    breaks: "Controllers follow `namespace/name` in annotations such as `cert-manager.io/inject-ca-from`. When that \
             misses, no CA is injected and every call to the webhook fails, or an Ingress loses its authentication. \
             Objects that the user names are left alone.",
    example: "annotations:\n  cert-manager.io/inject-ca-from: kube-system/{{ .Release.Name }}-serving",
    fix: "Take the namespace and the name from the same values as the object does.",
    check: Check::Release(check),
};

const FIX: &str = "take the namespace and the name from the same values as the object does";

/// How the annotation's key ends, the kind that it names, and what a miss does.
const ANNOTATIONS: [(&str, &str, &str); 5] = [
    ("/inject-ca-from", "Certificate", NO_CA),
    ("/inject-ca-from-secret", "Secret", NO_CA),
    ("/auth-secret", "Secret", NO_SECRET),
    ("/auth-tls-secret", "Secret", NO_SECRET),
    ("/proxy-ssl-secret", "Secret", NO_SECRET),
];
const NO_CA: &str = "no CA bundle is injected, so the API server does not trust the server and every call to it fails";
const NO_SECRET: &str = "the ingress controller cannot load the Secret, and refuses the requests";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for object in release.objects.iter().filter(|object| !object.is_in_crds_folder()) {
        for (key, field) in object.body["metadata"]["annotations"].entries() {
            if let Some((_, kind, consequence)) = ANNOTATIONS.iter().find(|(ending, ..)| key.ends_with(ending))
                && let Some((severity, problem)) = judge(release, kind, field)
            {
                let message = format!("{key} names the {kind} {}, {problem}", field.text());
                let fault = Fault::new(severity, Site::field(object, field), *kind, message);
                faults.push(fault.consequence(*consequence).fix(FIX));
            }
        }
    }
}

fn judge<'a>(release: &Release<'a>, kind: &'a str, field: &'a Value) -> Option<(Severity, String)> {
    let (namespace, name) = field.text().split_once('/')?;
    // A Certificate stands for the Secret that it produces.
    let issued = release.of_kind("Certificate").iter().filter(|_| kind == "Secret");
    let issued = issued.map(|certificate| (*certificate, certificate.body["spec"]["secretName"].text()));
    let known: Vec<(&Manifest, &str)> =
        release.of_kind(kind).iter().map(|object| (*object, object.name.as_str())).chain(issued).collect();
    let homes: Vec<&str> =
        known.iter().filter(|(_, own)| *own == name).map(|(object, _)| release.namespace_of(object)).collect();
    if homes.contains(&namespace)
        || release.is_external(kind, name)
        || is_named_by_user(release, kind, field.text()) && homes.is_empty()
    {
        None
    } else if let Some(home) = homes.first() {
        Some((Severity::Error, format!("but that {kind} is in the namespace {home}")))
    } else if kind == "Certificate" && !known.is_empty() && !is_named_by_user(release, kind, name) {
        Some((Severity::Error, format!("but the chart renders only {}", listed(known.iter().map(|(_, name)| name)))))
    } else {
        None
    }
}
