use super::support::selector::pods_of;
use crate::base::value::ValueExt;
use crate::kube::manifest::Manifest;
use crate::kube::references::{Purpose, Reference, Target};
use crate::kube::release::Release;
use crate::rules::{Check, Claim, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "stray-reference",
    severity: Severity::Warning,
    since: 1,
    summary: "A reference misses the issuer, gateway, TLS or pull Secret, or headless Service that the chart renders for it",
    breaks: "The certificate is never issued, the route or the TLS host is not served, the image is pulled without \
             credentials, or the pods of a StatefulSet get no DNS names. Such objects often come from outside, so it is \
             reported only where the chart renders one that nothing else refers to, or the right one in another namespace.",
    example: "kind: Issuer\nmetadata:\n  name: {{ include \"app.fullname\" . }}\n---\nkind: Certificate\nspec:\n  issuerRef:\n    name: app-issuer",
    fix: "Take the name and the namespace from the same helpers in both templates.",
    check: Check::Release(check),
};

const FIX: &str = "take the name and the namespace from the same helpers in both templates";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for purpose in [Purpose::Issuer, Purpose::Gateway, Purpose::Tls, Purpose::PodNames, Purpose::Pull] {
        let plain = release.references(purpose).filter(|own| own.kind == own.edge.kind && !is_for_cert_manager(own));
        faults.extend(plain.filter_map(|reference| judge(release, reference)));
    }
}

/// With such an annotation on an Ingress, cert-manager creates its Secret.
fn is_for_cert_manager(reference: &Reference) -> bool {
    let mut annotations = reference.object.body["metadata"]["annotations"].entries();
    reference.edge.purpose == Purpose::Tls && annotations.any(|(key, _)| key.contains("issuer") || key.contains("acme"))
}

fn judge<'a>(release: &Release<'a>, reference: &Reference<'a>) -> Option<Fault> {
    let Reference { object, kind, name, edge, .. } = *reference;
    let suits = |other: &&'a Manifest| match edge.purpose {
        Purpose::Tls => other.body["type"] == "kubernetes.io/tls" && other.name.starts_with(&object.name),
        Purpose::Pull => other.body["type"].text().starts_with("kubernetes.io/docker"),
        Purpose::PodNames => {
            other.body["spec"]["clusterIP"] == "None"
                && pods_of(release, other).any(|pods| std::ptr::eq(pods.object, object))
        }
        _ => true,
    };
    let is_spare = |other: &&Manifest| release.references(edge.purpose).all(|own| own.name != other.name);
    let problem = match release.target(reference) {
        Target::Elsewhere(twin) => format!(
            " in the namespace {}, but it is in {}",
            release.namespace_searched(reference),
            release.namespace_of(twin)
        ),
        Target::Absent => {
            let meant = release.of_kind(kind).iter().copied().filter(suits).filter(is_spare);
            format!(
                ", but the chart renders {}",
                meant.min_by_key(|own| strsim::levenshtein(&own.name, &object.name))?.id()
            )
        }
        _ => return None,
    };
    let message = format!("{} names {kind}/{name}{problem}", reference.user());
    let fault = Fault::new(RULE.severity, Site::field(object, reference.field), reference.user(), message);
    let fault = release.named(kind, name).iter().fold(fault, |fault, twin| fault.against_name_of(twin));
    let lack = Lack::of_kinds(&[kind], Weight::Leftover);
    Some(fault.consequence(reference.consequence()).fix(FIX).claim(Claim::Name).lacks(lack))
}
