use crate::kube::manifest::Manifest;
use crate::kube::schema::{BuiltInKind, KubeMinor};
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "unserved-api",
    severity: Severity::Error,
    since: 2,
    summary: "Kubernetes does not serve the object's API version",
    breaks: "Helm stops with \"no matches for kind\". A chart that asks `.Capabilities` for that version is left alone. \
             On an older Kubernetes that only Chart.yaml or a template's condition speaks of, it is a warning. A kind \
             that has gone with no successor, and that only a switch turns on, is for old clusters and only noted.",
    example: "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget",
    fix: "Use the version that the finding names, or choose one by `.Capabilities`.",
    check: Check::Versioned(check),
};

pub const DEPRECATED: Rule = Rule {
    id: "deprecated-api",
    severity: Severity::Warning,
    since: 2,
    summary: "Kubernetes still serves the object's API version, but warns that it is deprecated",
    breaks: "Each install prints a warning, and a later Kubernetes may refuse the object.",
    example: "apiVersion: v1\nkind: Endpoints",
    fix: "Use the version or kind that the finding names.",
    check: Check::Versioned(check_deprecated),
};

/// The cause of a fault for a kind that has no successor ends with this.
pub const WITHOUT_SUCCESSOR: &str = " is gone";

fn site(object: &Manifest) -> Site {
    Site::field(object, &object.body["apiVersion"])
}

fn advice(successor: &BuiltInKind, object: &Manifest) -> String {
    match successor.kind == object.kind {
        true => format!("use apiVersion {}", successor.api_version),
        false => format!("use {} {}", successor.api_version, successor.kind),
    }
}

fn check(object: &Manifest, minor: KubeMinor, faults: &mut Vec<Fault>) {
    let Manifest { api_version, kind, .. } = object;
    let known = BuiltInKind::of(object);
    if api_version.is_empty() || kind.is_empty() || known.is_some_and(|known| known.is_served(minor)) {
        return;
    }
    let successor = known.map_or_else(|| BuiltInKind::serving(kind, minor), |known| known.replacement(minor));
    // OpenShift takes its own kinds under `v1`, and a newer Kubernetes may have new ones in its own groups.
    let has_namesake = || {
        BuiltInKind::all()
            .any(|other| other.kind == *kind && other.api_version.starts_with(&format!("{}/", object.group())))
    };
    if known.is_none()
        && (successor.is_none() && !has_namesake()
            || !BuiltInKind::owns_group(object.group())
            || minor > KubeMinor::NEWEST)
    {
        return;
    }
    let removal = known.and_then(BuiltInKind::removal).filter(|removal| *removal <= minor);
    let reason = match (removal, known.map(|known| known.served)) {
        (Some(removal), _) => format!("; it was removed in {removal}"),
        (_, Some(Some(served))) if served.0 > minor => format!("; it came with {}", served.0),
        (_, Some(_)) => " unless the cluster turns it on".to_owned(),
        _ => String::new(),
    };
    let is_opt_in = known.is_some_and(|known| known.known.contains(minor)) && removal.is_none();
    let fix = successor
        .map_or("render it only where `.Capabilities.APIVersions` has it".to_owned(), |own| advice(own, object));
    let message = format!("Kubernetes {minor} does not serve {api_version} {kind}{reason}: {fix}");
    let cause = format!("{api_version}{}", if successor.is_none() && known.is_some() { WITHOUT_SUCCESSOR } else { "" });
    let fault = Fault::new(if is_opt_in { Severity::Warning } else { RULE.severity }, site(object), cause, message);
    let fault = fault.respelt(api_version, successor.filter(|own| own.kind == *kind).map(|own| own.api_version));
    faults.push(fault.consequence("helm stops with \"no matches for kind\"").fix(fix).claim(Claim::Version));
}

fn check_deprecated(object: &Manifest, minor: KubeMinor, faults: &mut Vec<Fault>) {
    let Some(known) = BuiltInKind::of(object).filter(|known| known.is_served(minor)) else { return };
    let Some(deprecation) = known.deprecation.as_ref().filter(|deprecation| deprecation.since <= minor) else { return };
    let removal = known.removal().map(|removal| format!(", and gone from {removal} on")).unwrap_or_default();
    let message =
        format!("{} {} is deprecated since Kubernetes {}{removal}", object.api_version, object.kind, deprecation.since);
    let fault = Fault::new(DEPRECATED.severity, site(object), &object.api_version, message);
    let fix = known.replacement(minor).map_or("plan to do without it".to_owned(), |own| advice(own, object));
    faults.push(fault.consequence("each install prints a warning").fix(fix).claim(Claim::Version));
}
