use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::references::Target;
use crate::kube::release::Release;
use crate::rules::{Check, Claim, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "fixed-service-address",
    severity: Severity::Error,
    since: 1,
    summary: "An address names one of the chart's Services in a namespace where it is not",
    breaks: "The name does not resolve, or a certificate is issued for the wrong name. Flags, variables, ConfigMaps and \
             the `dnsNames` of certificates are read. An address that the user supplies is left alone.",
    example: "env:\n- name: BACKEND\n  value: http://{{ include \"app.fullname\" . }}.kube-system.svc:8080",
    fix: "Take the address's namespace from the same helper as the Service's.",
    check: Check::Release(check),
};

const FIX: &str = "take the address's namespace from the same helper as the Service's";

/// Longer ConfigMap entries are dashboards and the like, too costly to read in every case.
const LONGEST_CONFIG: usize = 8192;

fn check(release: &Release, faults: &mut Vec<Fault>) {
    if release.of_kind("Service").is_empty() {
        return;
    }
    for workload in &release.workloads {
        for container in workload.containers() {
            let words = container.body["command"].items().iter().chain(container.body["args"].items());
            let variables = container.body["env"].items().iter().map(|item| &item["value"]);
            words.chain(variables).for_each(|field| check_field(release, workload.object, field, faults));
        }
    }
    for object in release.of_kind("ConfigMap") {
        for (_, field) in object.body["data"].entries().filter(|(_, field)| field.text().len() <= LONGEST_CONFIG) {
            check_field(release, object, field, faults);
        }
    }
    for object in release.of_kind("Certificate") {
        object.body["spec"]["dnsNames"].items().iter().for_each(|field| check_field(release, object, field, faults));
    }
}

fn check_field<'a>(release: &Release<'a>, object: &'a Manifest, field: &'a Value, faults: &mut Vec<Fault>) {
    for (name, namespace) in addresses(field.text()) {
        let Target::Elsewhere(service) = release.resolve("Service", namespace, name) else { continue };
        let address = format!("{name}.{namespace}");
        let is_comment = |line: &str| line.trim_start().starts_with('#');
        if field.text().lines().filter(|line| line.contains(&address)).all(is_comment) {
            continue;
        }
        let actual = release.namespace_of(service);
        let message =
            format!("{} uses the address {address}, but {} is in namespace {actual}", object.id(), service.id());
        let fault = Fault::new(RULE.severity, Site::field(object, field), &service.template, message);
        let fault = fault.at_text(address).against_name_of(service).claim(Claim::Address);
        faults.push(fault.consequence("connections to that name fail").fix(FIX));
    }
}

/// The Service and namespace of each `name.namespace.svc` and `name.kube-system` in the text.
fn addresses(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let text = if text.contains(".svc") || text.contains(".kube-system") { text } else { "" };
    text.split(|c: char| !(c.is_ascii_alphanumeric() || c == '-' || c == '.')).filter_map(|host| {
        let (head, namespace) = match host.split_once(".svc") {
            Some((head, rest)) if rest.is_empty() || rest.starts_with('.') => head.rsplit_once('.')?,
            _ => (host.strip_suffix(".kube-system")?, "kube-system"),
        };
        Some((head.rsplit('.').next()?, namespace)).filter(|_| !namespace.is_empty())
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_addresses_in_urls_and_lists() {
        let text = "http://a.ns.svc:80/x,pod-0.b.ns.svc.cluster.local c.kube-system:53 d.svc e.$(NS).svc f.g.svcs";
        assert_eq!(super::addresses(text).collect::<Vec<_>>(), [("a", "ns"), ("b", "ns"), ("c", "kube-system")]);
    }
}
