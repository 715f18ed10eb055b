use super::support::accounts::{rendered_account, spare_accounts};
use crate::base::value::Step;
use crate::kube::manifest::Manifest;
use crate::kube::rbac::Account;
use crate::kube::references::{Purpose, Target};
use crate::kube::release::Release;
use crate::rules::{Check, Claim, Fault, Lack, Remedy, Rule, Severity, Site, Weight};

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
        let (meant, instead) = rendered_instead(release, account);
        let severity =
            if object.is_built_in_workload() && !object.is_test() { RULE.severity } else { Severity::Warning };
        let message = format!(
            "{} runs as ServiceAccount \"{}\" in namespace {}, {instead}",
            object.id(),
            account.name,
            account.namespace
        );
        let fault = Fault::new(severity, Site::field(object, reference.field), "", message).claim(Claim::Account);
        let fault = meant.into_iter().fold(fault, Fault::against_name_of);
        let fault = match meant.filter(|meant| meant.name == account.name) {
            Some(twin) => fault.remedy(move_beside(twin, object)),
            None => {
                let is_old_key = object
                    .path_of(reference.field)
                    .is_some_and(|path| path.ends_with(&[Step::Key("serviceAccount".to_owned())]));
                fault.named_like(if is_old_key { "serviceAccount" } else { "serviceAccountName" }, meant)
            }
        };
        let fault = fault.lacks(Lack::of_kinds(&["ServiceAccount"], Weight::Needed));
        faults.push(fault.consequence(reference.consequence()).fix(FIX));
    }
}

fn move_beside(account: &Manifest, pods: &Manifest) -> Option<Remedy> {
    let (model, metadata) = (Site::field(pods, pods.body["metadata"].get("namespace")?), &account.body["metadata"]);
    let site = Site::field(account, metadata.get("namespace").unwrap_or(metadata));
    Some(Remedy::At(site, Remedy::Follow("namespace".to_owned(), vec![model]).into()))
}

/// The account that the chart seems to have made for the pod, and how to say so.
fn rendered_instead<'a>(release: &Release<'a>, account: Account<'a>) -> (Option<&'a Manifest>, String) {
    if let Some(twin) = release.named("ServiceAccount", account.name).first() {
        let namespace = rendered_account(release, twin).namespace;
        return (Some(twin), format!("but the chart creates that account in namespace {namespace}"));
    }
    let spares = spare_accounts(release, account.namespace);
    match spares.iter().min_by_key(|spare| strsim::levenshtein(spare.name, account.name)) {
        Some(spare) => {
            (release.account_object(*spare), format!("but the chart creates \"{}\", which nothing uses", spare.name))
        }
        None => (None, "which the chart does not create".to_owned()),
    }
}
