use super::support::accounts::{against_account, is_mentioned};
use crate::kube::manifest::Workload;
use crate::kube::rbac::{self, Account, Binding};
use crate::kube::release::Release;
use crate::rules::outside::may_be_an_operators;
use crate::rules::{Check, Claim, Fault, Lack, Remedy, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "wrong-binding-subject",
    severity: Severity::Error,
    since: 1,
    summary: "A binding names a ServiceAccount that does not exist, or the right one in the wrong namespace",
    breaks: "The API server accepts the binding, and the pod starts without the permissions that were meant for it: its \
             requests are forbidden. Accounts that the values name, and those of other namespaces, are left alone.",
    example: "kind: ClusterRoleBinding\nsubjects:\n- kind: ServiceAccount\n  \
              name: {{ include \"app.serviceAccountName\" . }}\n  namespace: kube-system",
    fix: "Take the subject's name and namespace from the same helpers as the pod's account.",
    check: Check::Release(check),
};

const FIX: &str = "take the subject's name and namespace from the same helpers as the pod's account";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for (subject, binding) in release.rbac().subjects() {
        let (Some(account), Some(object)) = (subject.account(), binding.object) else { continue };
        let is_refused = account.namespace.is_empty() || account.name.is_empty();
        if is_refused
            || release.runs_as(account)
            || rbac::is_built_in_account(account)
            || release.is_external("ServiceAccount", account.name)
        {
            continue;
        }
        let found = match wrong_namespace(release, binding, account) {
            Some(found) => Some(("namespace", found)),
            None => wrong_name(release, binding, account).map(|found| ("name", found)),
        };
        let Some((key, (workload, severity, detail))) = found else { continue };
        let message = format!(
            "{} binds ServiceAccount \"{}\" in namespace {}, {detail}",
            binding.id(),
            account.name,
            account.namespace
        );
        let site = Site::field(object, subject.field.get(key).unwrap_or(subject.field));
        let consequence =
            format!("no pod gets the permissions of {}, so requests that need them fail", binding.role_id());
        let mut lack = Lack::of_pods();
        // Whoever brings their own account without naming it also sees to its permissions.
        lack.marks.extend((workload.account() == "default").then(|| "kind: ServiceAccount".to_owned()));
        let fault = against_account(Fault::new(severity, site, key, message), &workload).claim(Claim::Name);
        let remedy = match workload.account_field().filter(|_| key == "name") {
            Some(field) => Remedy::Follow("name".to_owned(), vec![Site::field(workload.object, field)]),
            None => Remedy::ReleaseNamespace,
        };
        faults.push(fault.remedy(remedy).lacks(lack).consequence(consequence).fix(FIX));
    }
}

/// The pod that the binding seems to be for, how sure that is, and how to say so.
type Meant<'a> = (Workload<'a>, Severity, String);

/// Some binding gives the account this binding's role, in this binding's scope.
fn has_same_role(release: &Release, binding: &Binding, account: Account) -> bool {
    release.rbac().bindings_of(account).any(|other| {
        (other.role_kind, other.role_name) == (binding.role_kind, binding.role_name)
            && (other.is_cluster_wide() || other.namespace == binding.namespace)
    })
}

fn wrong_namespace<'a>(release: &Release<'a>, binding: &Binding, named: Account<'a>) -> Option<Meant<'a>> {
    let is_twin = |workload: &&Workload<'a>| workload.account() == named.name && named.name != "default";
    let workload = release.workloads.iter().find(is_twin)?;
    let actual = release.account_of(workload);
    // An account that is rendered only in the wrong place is the pod's fault, and another rule's.
    if release.account_object(named).is_some() || has_same_role(release, binding, actual) {
        return None;
    }
    let detail = format!("but {} runs as that account in namespace {}", workload.object.id(), actual.namespace);
    Some((*workload, Severity::Error, detail))
}

fn wrong_name<'a>(release: &Release<'a>, binding: &Binding, named: Account<'a>) -> Option<Meant<'a>> {
    if release.account_object(named).is_some() {
        return None;
    }
    let rbac = release.rbac();
    let neighbours = release.workloads.iter().map(|workload| (workload, release.account_of(workload)));
    let (workload, actual) = neighbours
        .filter(|(workload, actual)| actual.namespace == named.namespace && !workload.object.is_test())
        .filter(|(_, actual)| !has_same_role(release, binding, *actual))
        .min_by_key(|(_, actual)| {
            (actual.name == "default", rbac.is_bound(*actual), strsim::levenshtein(actual.name, named.name))
        })?;
    let is_starved = actual.name != "default" && !rbac.is_bound(actual);
    let is_someone_elses = if named.name == "default" {
        !is_starved
    } else {
        is_mentioned(release, named.name) || may_be_an_operators(release, named.name)
    };
    if is_someone_elses || binding.subjects().any(|other| other.account().is_some_and(|other| release.runs_as(other))) {
        return None;
    }
    let is_only_account =
        release.workloads.iter().all(|other| other.object.hook.is_some() || other.account() == actual.name);
    let is_certain = is_starved || actual.name.ends_with(named.name) || is_only_account && actual.name != "default";
    let detail = format!("which nothing creates or runs as; {} runs as \"{}\"", workload.object.id(), actual.name);
    Some((*workload, if is_certain { Severity::Error } else { Severity::Warning }, detail))
}
