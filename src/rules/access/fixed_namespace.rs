use super::support::has_word;
use crate::base::value::{Value, ValueExt};
use crate::kube::container::CommandLine;
use crate::kube::manifest::{Manifest, Workload};
use crate::kube::references::Purpose;
use crate::kube::release::Release;
use crate::rules::{Check, Claim, Fault, Remedy, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "fixed-namespace",
    severity: Severity::Error,
    since: 1,
    summary: "An object, flag or variable stays in a hard-coded namespace while the release moves",
    breaks: "The chart works in that one namespace. Anywhere else the object is parted from the pods that use it, or the \
             program looks where it has no permissions. A RoleBinding that ignores a namespace override is \
             reported too. Namespaces that come from the values are left alone, as are roles, \
             bindings and Services that reach into kube-system.",
    example: "kind: ConfigMap\nmetadata:\n  name: app\n  namespace: kube-system",
    fix: "Write `{{ .Release.Namespace }}`, or make the namespace a value.",
    check: Check::Release(check),
};

const FIX: &str = "write `{{ .Release.Namespace }}`, or make the namespace a value";

const WELL_KNOWN: [&str; 2] = ["kube-system", "default"];

fn check(release: &Release, faults: &mut Vec<Fault>) {
    check_objects(release, faults);
    check_bindings(release, faults);
    for workload in &release.workloads {
        check_settings(release, workload, faults);
    }
}

fn check_objects(release: &Release, faults: &mut Vec<Fault>) {
    let mut settled: Vec<&str> = Vec::new();
    let pods_first = release.workloads.iter().map(|workload| workload.object);
    for object in pods_first.chain(release.objects.iter().map(AsRef::as_ref)) {
        let Some(namespace) = object.namespace.as_deref().filter(|own| *own != release.namespace()) else { continue };
        if settled.contains(&namespace) || release.namespace_of(object).is_empty() || reaches_out(release, object) {
            continue;
        }
        let has_pods = release.workloads.iter().any(|workload| std::ptr::eq(workload.object, object));
        // What lies beside the pods is where it has to be, so the pods alone get the finding.
        if has_pods {
            settled.push(namespace);
        }
        let user = release.references(Purpose::Config).find(|needed| {
            needed.is_required()
                && (needed.kind, needed.name) == (&object.kind, &object.name)
                && release.target(needed).object().is_none()
        });
        let (severity, consequence) = match user {
            Some(user) => {
                (Severity::Error, format!("{} needs it in its own namespace, and cannot start", user.object.id()))
            }
            None => {
                (Severity::Warning, "it ignores `--namespace`, and two releases of the chart may collide".to_owned())
            }
        };
        let message =
            format!("{} stays in namespace {namespace} when the release is in {}", object.id(), release.namespace());
        let fault =
            Fault::new(severity, Site::field(object, &object.body["metadata"]["namespace"]), namespace, message);
        let is_created = release.of_kind("Namespace").iter().any(|own| own.name == namespace);
        let since = if is_created { 2 } else { 1 };
        faults.push(Fault {
            since,
            ..fault.consequence(consequence).fix(FIX).claim(Claim::Literal).remedy(Remedy::ReleaseNamespace)
        });
    }
}

/// A value moves the pods out of the release's namespace, and their permissions stay behind.
fn check_bindings(release: &Release, faults: &mut Vec<Fault>) {
    let rbac = release.rbac();
    for (subject, binding) in rbac.subjects().iter().filter(|(_, binding)| binding.namespace == release.namespace()) {
        let (Some(account), Some(object)) = (subject.account(), binding.object) else { continue };
        let has_moved = account.namespace != binding.namespace;
        let is_granted_there = || {
            rbac.bindings_of(account)
                .any(|other| other.namespace == account.namespace && other.role_name == binding.role_name)
        };
        let pods = release.workloads.iter().find(|workload| release.account_of(workload) == account);
        if let Some(pods) = pods.filter(|_| has_moved && !is_granted_there()) {
            let message = format!(
                "{} stays in namespace {} when the values move its pods to {}",
                binding.id(),
                binding.namespace,
                account.namespace
            );
            let metadata = &object.body["metadata"];
            let site = Site::field(object, metadata.get("namespace").unwrap_or(metadata));
            let consequence = format!("the pods lack the permissions of {} in their own namespace", binding.role_id());
            let fault = Fault::new(Severity::Warning, site, "left behind", message).consequence(consequence);
            let fault = fault.against(pods.object, &pods.object.body["metadata"]["namespace"]).claim(Claim::LeftBehind);
            faults.push(
                fault.fix("take the namespace from the same helper as the pods do").remedy(Remedy::ReleaseNamespace),
            );
        }
    }
}

/// The object has to be in another namespace to do its job there.
fn reaches_out<'a>(release: &Release<'a>, object: &'a Manifest) -> bool {
    let namespace = release.namespace_of(object);
    let selects_own_pods = || {
        let selector = &object.body["spec"]["selector"];
        let is_selected = |workload: &Workload| selector.entries().all(|(key, value)| workload.labels()[key] == *value);
        selector.is_truthy() && release.workloads.iter().any(is_selected)
    };
    match object.kind.as_str() {
        "Role" | "RoleBinding" => namespace != "default",
        "Endpoints" | "EndpointSlice" => namespace.starts_with("kube-"),
        "Service" => namespace.starts_with("kube-") && !selects_own_pods(),
        _ => false,
    }
}

fn check_settings<'a>(release: &Release<'a>, workload: &Workload<'a>, faults: &mut Vec<Fault>) {
    let account = release.account_of(workload);
    let mut judge = |name: &str, namespace: &str, field: &Value| {
        let is_granted = || release.rbac().bindings_of(account).any(|binding| binding.namespace == namespace);
        // The election has a rule that knows which permissions it needs.
        if namespace == account.namespace || has_word(name, "elect") || is_granted() {
            return;
        }
        let id = workload.object.id();
        let message = format!("{name} stays {namespace} when {id} runs in namespace {}", account.namespace);
        let severity = if name.ends_with("POD_NAMESPACE") { Severity::Error } else { Severity::Warning };
        let consequence =
            format!("the program looks in {namespace}, and not where the chart put its objects and permissions");
        let fault = Fault::new(severity, Site::field(workload.object, field), name, message);
        faults.push(fault.consequence(consequence).fix(FIX).claim(Claim::Literal).remedy(Remedy::ReleaseNamespace));
    };
    let is_about_namespace = |name: &str| {
        has_word(name, "namespace")
            && !["exclu", "ignore", "skip", "deny", "namespaces"].iter().any(|w| has_word(name, w))
    };
    for container in workload.containers() {
        for item in container.body["env"].items() {
            if WELL_KNOWN.contains(&item["value"].text()) && is_about_namespace(item["name"].text()) {
                judge(item["name"].text(), item["value"].text(), &item["value"]);
            }
        }
        let mut words = container.body["command"].items().iter().chain(container.body["args"].items());
        if words.any(|word| WELL_KNOWN.iter().any(|namespace| word.text().ends_with(namespace))) {
            for flag in CommandLine::of(release, workload, &container).flags {
                let Some(value) = flag.value.as_ref().filter(|value| WELL_KNOWN.contains(&&*value.text)) else {
                    continue;
                };
                if is_about_namespace(flag.name()) && value.field.text().ends_with(&*value.text) {
                    judge(&flag.spelling, &value.text, value.field);
                }
            }
        }
    }
}
