use super::support::selector::pods_of;
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::release::Release;
use crate::rules::outside::is_named_by_user;
use crate::rules::{Check, Fault, Rule, Severity, Site};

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

/// What an object is referred to for.
#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Issuer,
    Gateway,
    Tls,
    Pull,
    PodNames,
}

struct Link<'a> {
    purpose: Purpose,
    object: &'a Manifest,
    name: &'a Value,
    namespace: &'a str,
}

impl Purpose {
    /// The field that refers, the kind that it names, and what a miss does.
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Issuer => ("issuerRef", "Issuer", "the certificate is never issued"),
            Self::Gateway => ("parentRefs", "Gateway", "no gateway serves the route"),
            Self::Tls => {
                ("tls", "Secret", "the host is served with the controller's default certificate, or not at all")
            }
            Self::Pull => ("imagePullSecrets", "Secret", "the image is pulled without credentials"),
            Self::PodNames => ("serviceName", "Service", "the pods get no DNS names of their own"),
        }
    }
}

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let links = links(release);
    faults.extend(links.iter().filter_map(|link| judge(release, link, &links)));
}

fn links<'a>(release: &Release<'a>) -> Vec<Link<'a>> {
    let mut links = Vec::new();
    let mut add = |purpose, object: &'a Manifest, name: &'a Value, namespace: Option<&'a str>| {
        if !name.text().is_empty() {
            links.push(Link { purpose, object, name, namespace: namespace.unwrap_or(release.namespace_of(object)) });
        }
    };
    for object in release.of_kind("Certificate") {
        let issuer = &object.body["spec"]["issuerRef"];
        if matches!(issuer["kind"].text(), "" | "Issuer") {
            add(Purpose::Issuer, object, &issuer["name"], None);
        }
    }
    for object in ["HTTPRoute", "GRPCRoute"].iter().flat_map(|kind| release.of_kind(kind)) {
        let parents = object.body["spec"]["parentRefs"].items().iter();
        for parent in parents.filter(|parent| matches!(parent["kind"].text(), "" | "Gateway")) {
            add(Purpose::Gateway, object, &parent["name"], parent["namespace"].as_str());
        }
    }
    for object in release.of_kind("Ingress") {
        // With such an annotation cert-manager creates the Secret.
        if !object.body["metadata"]["annotations"]
            .entries()
            .any(|(key, _)| key.contains("issuer") || key.contains("acme"))
        {
            object.body["spec"]["tls"]
                .items()
                .iter()
                .for_each(|tls| add(Purpose::Tls, object, &tls["secretName"], None));
        }
    }
    for object in release.of_kind("StatefulSet") {
        add(Purpose::PodNames, object, &object.body["spec"]["serviceName"], None);
    }
    let accounts = release.of_kind("ServiceAccount").iter().map(|account| (*account, &account.body));
    for (object, holder) in release.workloads.iter().map(|workload| (workload.object, workload.spec())).chain(accounts)
    {
        holder["imagePullSecrets"].items().iter().for_each(|secret| add(Purpose::Pull, object, &secret["name"], None));
    }
    links
}

fn judge<'a>(release: &Release<'a>, link: &Link<'a>, links: &[Link]) -> Option<Fault> {
    let ((key, kind, consequence), name) = (link.purpose.words(), link.name.text());
    if release.find(kind, link.namespace, name).is_some() || release.is_external(kind, name) {
        return None;
    }
    let suits = |object: &&'a Manifest| match link.purpose {
        Purpose::Issuer | Purpose::Gateway => true,
        Purpose::Tls => object.body["type"] == "kubernetes.io/tls" && object.name.starts_with(&link.object.name),
        Purpose::Pull => object.body["type"].text().starts_with("kubernetes.io/docker"),
        Purpose::PodNames => {
            object.body["spec"]["clusterIP"] == "None"
                && pods_of(release, object).any(|pods| std::ptr::eq(pods.object, link.object))
        }
    };
    let is_spare =
        |object: &&Manifest| links.iter().all(|other| other.purpose != link.purpose || *other.name != *object.name);
    let is_issued = || release.of_kind("Certificate").iter().any(|own| own.body["spec"]["secretName"] == name);
    let problem = match release.named(kind, name).first() {
        Some(twin) => format!(" in the namespace {}, but it is in {}", link.namespace, release.namespace_of(twin)),
        None => {
            let meant = release.of_kind(kind).iter().copied().filter(suits).filter(is_spare);
            let meant = meant.min_by_key(|own| strsim::levenshtein(&own.name, &link.object.name))?;
            if is_issued() || is_named_by_user(release, kind, name) {
                return None;
            }
            format!(", but the chart renders {}", meant.id())
        }
    };
    let message = format!("{key} names {kind}/{name}{problem}");
    Some(Fault::new(RULE.severity, Site::field(link.object, link.name), key, message).consequence(consequence).fix(FIX))
}
