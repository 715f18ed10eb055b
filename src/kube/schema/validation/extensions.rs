//! Webhooks, admission policies and APIServices.

use super::part::{PORTS, Part};
use crate::base::value::ValueExt;
use crate::kube::schema::formats::{self, unless};

pub fn check(it: &Part, type_name: &str) {
    match type_name {
        "MutatingWebhook" | "ValidatingWebhook" => webhook(it),
        "WebhookClientConfig" => {
            it.exactly_one(&["service", "url"]);
            it.at("url").format(|url| {
                unless(url.starts_with("https://"), "has to start with https://")
                    .or_else(|| unless(!url.contains(['?', '#']), "may not have a query or fragment"))
            });
        }
        "ServiceReference" => {
            it.at("port").range(PORTS);
            it.at("path").format(webhook_path);
            if it.object.kind == "APIService" {
                it.at("name").require();
                it.at("namespace").require();
            }
        }
        "RuleWithOperations" | "NamedRuleWithOperations" => rule(it),
        "MatchCondition" => _ = it.at("name").format(formats::qualified_name),
        "ValidatingAdmissionPolicySpec" => {
            it.at("matchConstraints").at("resourceRules").require();
            if !it.at("auditAnnotations").is_set() {
                it.at("validations").require();
            }
        }
        "ValidatingAdmissionPolicyBindingSpec" => {
            it.at("policyName").require().format(formats::dns_name);
            it.at("validationActions").require();
        }
        "APIService" => {
            let (spec, metadata) = (it.at("spec"), it.at("metadata"));
            let wanted = format!("{}.{}", spec.require().value()["version"].text(), spec.value()["group"].text());
            if spec.is_set() && it.object.name != wanted {
                metadata.at("name").against(&spec).refuse(format!("has to be {wanted}"), "name it VERSION.GROUP");
            }
        }
        "APIServiceSpec" => {
            it.at("group").format(formats::dns_name);
            it.at("version").format(formats::dns_1035_label);
            it.at("groupPriorityMinimum").range(1..=20_000);
            it.at("versionPriority").range(1..=1000);
            let skips = it.at("insecureSkipTLSVerify");
            if *skips.value() == true {
                it.at("caBundle").against(&skips).forbid("beside insecureSkipTLSVerify");
            }
            if !it.at("service").is_set() {
                it.at("caBundle").forbid("without a service");
                if *skips.value() == true {
                    skips.forbid("without a service");
                }
            }
        }
        _ => {}
    }
}

fn webhook(it: &Part) {
    it.at("name").format(|name| {
        formats::dns_name(name).or_else(|| unless(name.split('.').count() > 2, "needs three parts, like a.example.com"))
    });
    it.at("timeoutSeconds").range(1..=30);
    it.at("reinvocationPolicy").not_blank().words(&["IfNeeded", "Never"]);
    it.at("failurePolicy").not_blank();
    it.at("matchPolicy").not_blank();
    let effects = it.at("sideEffects");
    if it.object.api_version.ends_with("/v1") && matches!(effects.text(), "Some" | "Unknown") {
        effects.words(&["None", "NoneOnDryRun"]);
    }
    review_versions(&it.at("admissionReviewVersions"));
}

pub fn review_versions(versions: &Part) {
    let listed = versions.not_empty().format(formats::dns_1035_label).value().items();
    if !listed.is_empty() && !listed.iter().any(|version| version == "v1" || version == "v1beta1") {
        versions.refuse("has neither v1 nor v1beta1", "add v1");
    }
    versions.no_repeats();
}

fn webhook_path(path: &str) -> Option<String> {
    let steps = || path[1..].strip_suffix('/').unwrap_or(&path[1..]).split('/');
    formats::absolute_path(path).or_else(|| steps().find_map(formats::dns_name).filter(|_| path != "/"))
}

fn rule(it: &Part) {
    it.at("scope").not_blank().words(&["*", "Cluster", "Namespaced"]);
    for list in ["operations", "apiGroups", "apiVersions", "resources"].map(|key| it.at(key)) {
        let items = list.require().value().items();
        let is_covered = |item: &crate::base::value::Value| item != "*" && !item.text().contains('/');
        if items.iter().any(|item| item == "*") && items.iter().any(is_covered) {
            list.refuse("has * beside other items", "keep only the *");
        }
        if matches!(list.node.key, "apiVersions" | "resources") {
            list.format(|item| unless(!item.is_empty(), "names nothing"));
        }
    }
}
