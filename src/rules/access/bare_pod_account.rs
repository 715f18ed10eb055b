use crate::kube::release::Release;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "bare-pod-account",
    severity: Severity::Warning,
    since: 1,
    summary: "A bare Pod runs as a ServiceAccount of the same chart",
    breaks: "Helm installs it, but GitOps tools first try a server-side dry run, which stores nothing. The server then \
             refuses the Pod, as its account does not exist. It does not check the account of a Deployment or Job. \
             Hooks and test pods are left alone.",
    example: "kind: ServiceAccount\nmetadata: {name: app}\n---\nkind: Pod\nspec:\n  serviceAccountName: app",
    fix: "Run the pod through a Deployment, DaemonSet or Job.",
    check: Check::Release(check),
};

const FIX: &str = "run the pod through a Deployment, DaemonSet or Job";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for workload in release.workloads.iter().filter(|own| own.object.kind == "Pod" && own.object.hook.is_none()) {
        let account = release.account_of(workload);
        let rendered = release.account_object(account);
        let (Some(field), Some(rendered)) = (workload.account_field(), rendered) else { continue };
        if rendered.hook.is_none() && account.name != "default" {
            let message =
                format!("{} is a bare Pod that is applied together with {}", workload.object.id(), rendered.id());
            let consequence = "a server-side dry run of the first install fails: `serviceaccount not found`";
            let fault = Fault::new(RULE.severity, Site::field(workload.object, field), "", message);
            faults.push(fault.consequence(consequence).fix(FIX));
        }
    }
}
