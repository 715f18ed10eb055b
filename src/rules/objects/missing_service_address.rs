use std::sync::LazyLock;

use regex::Regex;

use super::support::words::{near_name, only, program_words};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use crate::kube::references::Target;
use crate::kube::release::Release;
use crate::rules::outside::may_have_unseen_pods;
use crate::rules::{Check, Claim, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "missing-service-address",
    severity: Severity::Warning,
    since: 1,
    summary: "An address in a flag or variable misses the name or the port of the chart's Service",
    breaks: "The name does not resolve, or the connection times out. Checked are the ports of addresses that name one \
             of the chart's Services, and names that resemble one. Addresses that the values give are left alone.",
    example: "env:\n  - name: CACHE\n    value: {{ .Release.Name }}-cache:6379  # the Service has the full name",
    fix: "Take the name and the port from the same helper and value as the Service does.",
    check: Check::Release(check),
};

const FIX: &str = "take the name and the port from the same helper and value as the Service does";

/// A Service's name, perhaps its namespace, and a port.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:^|[=,@]|://)([a-z][a-z0-9-]*)(?:\.([a-z0-9-]+)\.svc[a-z.]*)?:([0-9]{2,5})(?:$|[/,?])")
        .expect("a valid pattern")
});

fn check(release: &Release, faults: &mut Vec<Fault>) {
    if release.of_kind("Service").is_empty() {
        return;
    }
    for workload in &release.workloads {
        for container in workload.containers() {
            let variables = container.body["env"].items().iter().map(|item| &item["value"]);
            for field in
                program_words(&container).into_iter().chain(variables).filter(|field| field.text().contains(':'))
            {
                for found in ADDRESS.captures_iter(field.text()) {
                    let part = |index| found.get(index).map(|part| part.as_str());
                    let namespace = part(2).unwrap_or(release.namespace_of(workload.object));
                    let address = Address { name: part(1).unwrap_or(""), namespace, port: part(3).unwrap_or("") };
                    faults.extend(judge(release, workload.object, field, &address));
                }
            }
        }
    }
}

struct Address<'a> {
    name: &'a str,
    namespace: &'a str,
    port: &'a str,
}

fn judge<'a>(release: &Release<'a>, object: &Manifest, field: &Value, address: &Address<'a>) -> Option<Fault> {
    let Address { name, namespace, port } = *address;
    let ports = |service: &'a Manifest| service.body["spec"]["ports"].items().iter().map(|own| own["port"].to_string());
    let problem = match release.resolve("Service", namespace, name) {
        Target::Present(service) => {
            let spec = &service.body["spec"];
            // These two only give the name an address, and pass any port.
            if spec["clusterIP"] == "None" || spec["type"] == "ExternalName" || ports(service).any(|own| own == port) {
                return None;
            }
            format!("but {} has {}", service.id(), only(ports(service)))
        }
        // Another rule reports the wrong namespace.
        Target::Elsewhere(_) | Target::Outside | Target::Issued => return None,
        Target::Absent => {
            let serving =
                release.of_kind("Service").iter().copied().filter(|service| {
                    release.namespace_of(service) == namespace && ports(service).any(|own| own == port)
                });
            let names: Vec<&str> = serving.map(|service| service.name.as_str()).collect();
            let last_word = |name: &'a str| name.rsplit('-').next();
            let is_charts_name = name.starts_with(&format!("{}-", release.name));
            let twin = names.iter().copied().find(|other| is_charts_name && last_word(other) == last_word(name));
            let meant = twin.or_else(|| near_name(name, names.iter().copied()))?;
            if may_have_unseen_pods(release) {
                return None;
            }
            format!("but the chart renders Service/{meant}")
        }
    };
    let shown = format!("{name}:{port}");
    let fault =
        Fault::new(RULE.severity, Site::field(object, field), port, format!("the address is {shown}, {problem}"));
    let lack =
        Lack { marks: vec!["kind: Service".to_owned(), port.to_owned()], content: None, weight: Weight::Leftover };
    let services = release.named("Service", name).iter();
    let fault = services.fold(fault, |fault, service| fault.against(service, &service.body["spec"]["ports"]));
    Some(fault.consequence("connections to that address fail").fix(FIX).claim(Claim::Name).lacks(lack))
}
