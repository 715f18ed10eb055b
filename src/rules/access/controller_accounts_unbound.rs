use super::support::accounts::has_outside_permissions;
use crate::base::value::ValueExt;
use crate::kube::container::CommandLine;
use crate::kube::rbac::Account;
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "controller-accounts-unbound",
    severity: Severity::Error,
    since: 1,
    summary: "A cloud controller acts as accounts in kube-system, but the chart binds only the release's",
    breaks: "With `--use-service-account-credentials` a cloud controller manager makes its requests as ServiceAccounts \
             in kube-system, wherever it runs. A chart that binds only its own account works in kube-system and \
             nowhere else.",
    example: "args: [--use-service-account-credentials=true]\n---\nkind: ClusterRoleBinding\nsubjects:\n\
              - {kind: ServiceAccount, name: cloud-controller-manager, namespace: {{ .Release.Namespace }}}",
    fix: "Pass `--use-service-account-credentials=false`, or bind the accounts in kube-system too.",
    check: Check::Release(check),
};

const FIX: &str = "pass `--use-service-account-credentials=false`, or bind the accounts in kube-system too";

const FLAG: &str = "use-service-account-credentials";
const SYSTEM: &str = "kube-system";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for workload in &release.workloads {
        for container in workload.containers() {
            let words = || container.body["command"].items().iter().chain(container.body["args"].items());
            // Kubernetes binds all the accounts of its own controller manager.
            if !words().any(|word| word.text().contains(FLAG))
                || words().any(|word| word.text().ends_with("kube-controller-manager"))
            {
                continue;
            }
            let line = CommandLine::of(release, workload, &container);
            let Some(flag) = line.flag(FLAG).filter(|flag| flag.is_on() == Some(true)) else { continue };
            let account = release.account_of(workload);
            let binds_system = release.rbac().subjects().iter().any(|(subject, _)| {
                subject.is(Account { namespace: SYSTEM, name: subject.account().map_or("", |named| named.name) })
            });
            let is_bound = release.rbac().is_bound(account);
            if account.namespace == SYSTEM || binds_system || !is_bound || has_outside_permissions(release, account) {
                continue;
            }
            let message = format!(
                "--{FLAG} makes {} act as ServiceAccounts in {SYSTEM}, but the chart binds only \"{}\" in namespace {}",
                workload.object.id(),
                account.name,
                account.namespace
            );
            let consequence = format!("requests as `system:serviceaccount:{SYSTEM}:…` are forbidden");
            let fault = Fault::new(RULE.severity, Site::field(workload.object, flag.field), "", message);
            faults.push(fault.consequence(consequence).fix(FIX));
        }
    }
}
