use super::support::accounts::{account_site, spare_accounts};
use crate::kube::manifest::Workload;
use crate::kube::release::Release;
use crate::rules::{Check, Claim, Fault, Lack, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "unused-bound-account",
    severity: Severity::Error,
    since: 1,
    summary: "The chart creates and binds an account, but its pod runs as another one",
    breaks: "The pod runs without the permissions that the chart prepared, usually as `default`, and its requests are \
             forbidden. It is an error where the chart has no other pod that the account could be for.",
    example: "kind: Deployment\nspec:\n  template:\n    spec:\n      # no serviceAccountName\n      containers: …",
    fix: "Set the pod's `serviceAccountName` to the account that the bindings name.",
    check: Check::Release(check),
};

const FIX: &str = "set `serviceAccountName` to the account that the bindings name";

fn check<'a>(release: &Release<'a>, faults: &mut Vec<Fault>) {
    let rbac = release.rbac();
    let lasting = || release.workloads.iter().filter(|workload| workload.object.hook.is_none());
    let is_alone = lasting().count() == 1;
    let all_run_as_default = lasting().all(|workload| workload.account() == "default");
    let lacks_permissions = |workload: &&Workload<'a>| {
        workload.is_built_in()
            && workload.spec()["automountServiceAccountToken"] != false
            && (workload.account() == "default" || is_alone)
            && !rbac.is_bound(release.account_of(workload))
    };
    if rbac.bindings().is_empty() {
        return;
    }
    for workload in lasting().filter(lacks_permissions) {
        let own = release.account_of(workload);
        let is_missing = own.name != "default" && release.account_object(own).is_none();
        if is_missing {
            continue;
        }
        let spares = spare_accounts(release, own.namespace);
        let is_meant = |name: &str| is_alone || all_run_as_default || name == workload.object.name;
        let Some(spare) = spares.iter().find(|spare| rbac.is_bound(**spare) && is_meant(spare.name)) else { continue };
        let message = format!(
            "{} runs as ServiceAccount \"{}\", which has no permissions, while nothing runs as the bound account \"{}\"",
            workload.object.id(),
            own.name,
            spare.name
        );
        let severity = if is_alone { Severity::Error } else { Severity::Warning };
        let fault = Fault::new(severity, Site::field(workload.object, account_site(workload)), "", message);
        let fault = release.account_object(*spare).into_iter().fold(fault, Fault::against_name_of);
        // Either account may be left over: the spare one's pods are off, or the user is to bring this pod's own.
        let mut lack = Lack::of_pods();
        lack.marks.push("kind: ServiceAccount".to_owned());
        let fault =
            fault.named_like("serviceAccountName", release.account_object(*spare)).claim(Claim::Account).lacks(lack);
        faults.push(fault.consequence("the API server forbids the pod's requests").fix(FIX));
    }
}
