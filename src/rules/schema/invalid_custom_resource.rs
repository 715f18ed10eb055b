use super::fault_of;
use crate::kube::release::Release;
use crate::kube::schema::{BuiltInKind, DefinitionSource};
use crate::rules::objects::listed;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "invalid-custom-resource",
    severity: Severity::Error,
    since: 2,
    summary: "A custom resource breaks its CRD",
    breaks: "The API server refuses the object, or drops a field that the schema lacks. The CRD comes from the chart, \
             `--crds` or the repository's other charts. ServiceMonitor, PodMonitor, PrometheusRule, Certificate, Issuer \
             and HTTPRoute are known without one, and give warnings, as a cluster may have another version.",
    example: "kind: ServiceMonitor\nspec:\n  endpoints:\n    - port: metrics\n      scrapeTimeOut: 10s",
    fix: "Correct the field that the finding names, or the CRD.",
    check: Check::Release(check),
};

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for object in
        release.objects.iter().filter(|object| object.group().contains('.') && BuiltInKind::of(object).is_none())
    {
        let Some(definition) = release.definition_of(object) else { continue };
        let version = |severity: Severity, problem: String| {
            let message = format!("the CRD of {} {problem} {}", object.kind, object.api_version);
            let fault = Fault::new(severity, Site::field(object, &object.body["apiVersion"]), "apiVersion", message);
            fault.fix(format!("use one of the versions {}", listed(definition.served_versions())))
        };
        if !definition.serves(object) {
            faults.push(
                version(RULE.severity, "does not serve".to_owned())
                    .consequence("helm stops with \"no matches for kind\""),
            );
            continue;
        }
        if definition.deprecates(object) {
            faults
                .push(version(Severity::Warning, "deprecates".to_owned()).consequence("each install prints a warning"));
        }
        let worst = if definition.source == DefinitionSource::Common { Severity::Warning } else { RULE.severity };
        let found = definition.violations(object);
        let found = found.iter().map(|violation| fault_of(object, violation));
        faults.extend(found.map(|fault| Fault { severity: fault.severity.max(worst), ..fault }));
    }
}
