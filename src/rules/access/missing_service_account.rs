use super::support::accounts::{is_mentioned, rendered_account, spare_accounts};
use super::support::values::{Naming, Topic, brings_own, may_bring_own, naming, replaced_account};
use crate::kube::rbac::Account;
use crate::kube::references::{Purpose, Target};
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "missing-service-account",
    severity: Severity::Error,
    since: 1,
    summary: "A pod runs as a ServiceAccount that the chart does not render in its namespace",
    breaks: "The API server refuses to create the pods, so the workload never starts. An account that the values \
             leave to the user, as with `serviceAccount.create: false`, is not missing.",
    example: "kind: ServiceAccount\nmetadata:\n  name: {{ include \"app.fullname\" . }}\n---\n\
              kind: Pod\nspec:\n  serviceAccountName: {{ .Values.serviceAccount.name }}",
    fix: "Take the account's name and namespace from the same helpers in the ServiceAccount, the pod and the bindings.",
    check: Check::Release(check),
};

const FIX: &str = "name the ServiceAccount and the pod's account through one helper, in one namespace";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for reference in release.references(Purpose::Account) {
        let (object, account) =
            (reference.object, Account { namespace: release.namespace_searched(reference), name: reference.name });
        if !matches!(release.target(reference), Target::Absent | Target::Elsewhere(_)) {
            continue;
        }
        let Some((severity, instead)) = judge(release, account) else { continue };
        let severity = if object.is_built_in_workload() && !object.is_test() { severity } else { Severity::Warning };
        let message = format!(
            "{} runs as ServiceAccount \"{}\" in namespace {}, {instead}",
            object.id(),
            account.name,
            account.namespace
        );
        let fault = Fault::new(severity, Site::field(object, reference.field), "", message);
        faults.push(fault.consequence(reference.consequence()).fix(FIX));
    }
}

/// How sure it is that nobody else supplies the account, and what the chart renders instead.
fn judge<'a>(release: &Release<'a>, account: Account<'a>) -> Option<(Severity, String)> {
    let naming = naming(release, Topic::Account, account.name);
    if brings_own(release) {
        let mut bound = release.rbac().subjects().iter().filter_map(|(subject, _)| subject.account());
        let is_ignored = |other: &Account<'a>| {
            other.namespace == account.namespace
                && release.is_supplied(other.name)
                && !release.runs_as(*other)
                && !is_mentioned(release, other.name)
        };
        let meant = bound.find(is_ignored).filter(|_| naming == Naming::Absent && !release.rbac().is_bound(account))?;
        return Some((
            Severity::Warning,
            format!("but the chart binds the user's \"{}\", which nothing uses", meant.name),
        ));
    }
    if naming == Naming::Outside {
        return None;
    }
    if let Some(twin) = release.named("ServiceAccount", account.name).first() {
        let namespace = rendered_account(release, twin).namespace;
        return Some((Severity::Error, format!("but the chart creates that account in namespace {namespace}")));
    }
    let mut spares = spare_accounts(release, account.namespace);
    if naming == Naming::Plain {
        // The value may well name an account of the user's, unless the chart's own stays behind under its default.
        let replaced = replaced_account(release, account.name)?;
        spares.retain(|spare| spare.name == replaced || (replaced.is_empty() && release.rbac().is_bound(*spare)));
    }
    let nearest = spares.iter().min_by_key(|spare| strsim::levenshtein(spare.name, account.name));
    let is_chart_to_create = naming == Naming::Promised || (naming == Naming::Absent && !may_bring_own(release));
    match nearest {
        Some(spare) => Some((
            if is_chart_to_create { Severity::Error } else { Severity::Warning },
            format!("but the chart creates \"{}\", which nothing uses", spare.name),
        )),
        None => is_chart_to_create.then(|| (Severity::Error, "which the chart does not create".to_owned())),
    }
}
