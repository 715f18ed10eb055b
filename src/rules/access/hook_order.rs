use super::support::accounts::account_site;
use super::support::timeline::{Absence, absence, is_deleted_on_success};
use crate::kube::manifest::{Manifest, Workload};
use crate::kube::rbac::Binding;
use crate::kube::references::Reference;
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "hook-order",
    severity: Severity::Error,
    since: 1,
    summary: "A hook runs before the account, role, Secret or ConfigMap that it needs exists, or after it is gone",
    breaks: "Helm creates pre-install hooks before the chart's other objects, and the hooks of one event one by one, by \
             weight and then by name, waiting for each Job. A Job that needs something later in that order never \
             finishes, and the install times out. An upgrade hides the fault, as the object is already there.",
    example: "kind: Job\nmetadata:\n  annotations: {helm.sh/hook: pre-install}\nspec:\n  template:\n    spec:\n      \
              serviceAccountName: app  # an ordinary object of the chart",
    fix: "Make what the hook needs a hook of the same events with a lower `helm.sh/hook-weight`, or run the hook later.",
    check: Check::Release(check),
};

const FIX: &str = "make it a hook of the same events with a lower `helm.sh/hook-weight`, or run the hook later";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for workload in &release.workloads {
        match &workload.object.hook {
            None => check_lasting(release, workload, faults),
            // Helm waits for these kinds alone; the pods of others try again until their needs are met.
            Some(hook) if matches!(workload.object.kind.as_str(), "Job" | "Pod") => {
                let mut events =
                    hook.events.iter().filter(|event| !(release.is_upgrade && event.ends_with("-install")));
                faults.extend(events.find_map(|event| check_hook(release, workload, event)));
            }
            Some(_) => {}
        }
    }
}

/// The rendered objects that meet each of the pod's needs. A chart may have one twice: as a hook, and to stay.
fn providers<'r, 'a>(
    release: &'r Release<'a>,
    workload: &'r Workload<'a>,
) -> impl Iterator<Item = (Reference<'a>, Vec<&'a Manifest>)> + 'r {
    workload.object.references().filter(|needed| needed.is_required()).map(|needed| {
        let named = release.named(needed.kind, needed.name).iter().copied();
        (needed, named.filter(|object| release.namespace_of(object) == release.namespace_of(workload.object)).collect())
    })
}

fn check_lasting<'a>(release: &Release<'a>, workload: &Workload<'a>, faults: &mut Vec<Fault>) {
    let kinds = ["ServiceAccount", "Secret", "ConfigMap"];
    if !kinds.iter().flat_map(|kind| release.of_kind(kind)).any(|object| is_deleted_on_success(object)) {
        return;
    }
    for (needed, objects) in providers(release, workload) {
        if !objects.is_empty() && objects.iter().all(|object| is_deleted_on_success(object)) {
            let message =
                format!("{} needs {}, {}", workload.object.id(), objects[0].id(), Absence::DeletedHook.text());
            let fault = Fault::new(RULE.severity, Site::field(workload.object, needed.field), needed.kind, message);
            let fault = fault.against_name_of(objects[0]);
            let fix = "make it an ordinary object, or drop `hook-succeeded` from its delete policy";
            faults.push(fault.consequence("the pods cannot start").fix(fix));
        }
    }
}

fn check_hook<'a>(release: &Release<'a>, workload: &Workload<'a>, event: &str) -> Option<Fault> {
    let hook = workload.object;
    let fault = |severity, field, needed: &Manifest, why: Absence| {
        let message = format!("the {event} hook {} needs {}, {}", hook.id(), needed.id(), why.text());
        let consequence = format!("the hook does not succeed, so helm fails or times out at {event}");
        let fault = Fault::new(severity, Site::field(hook, field), &needed.kind, message);
        // At equal weights the text of the name decides, even where it reaches both ends.
        let weight = |object: &Manifest| object.hook.as_ref().map(|own| own.weight);
        let goes_by_name = why == Absence::LaterHook && weight(needed) == weight(hook);
        if goes_by_name { fault } else { fault.against_name_of(needed) }.consequence(consequence).fix(FIX)
    };
    for (needed, objects) in providers(release, workload) {
        let absences: Option<Vec<_>> = objects.iter().map(|object| absence(object, hook, event)).collect();
        if let Some(why) = absences.and_then(|absences| absences.first().copied()) {
            return Some(fault(Severity::Error, needed.field, objects[0], why));
        }
    }

    let (rbac, account) = (release.rbac(), release.account_of(workload));
    let missing_part = |binding: Binding<'a>| {
        let mut parts = binding.object.into_iter().chain(rbac.role_of(&binding).and_then(|role| role.object));
        parts.find_map(|part| Some((part, absence(part, hook, event)?)))
    };
    let parts: Vec<_> = rbac.bindings_of(account).map(missing_part).collect();
    let (needed, why) = parts.iter().flatten().next()?;
    // Permissions of an account that other pods have too may be for those alone.
    let sharers = release.workloads.iter().filter(|other| release.account_of(other) == account).count();
    let severity = match (parts.iter().all(Option::is_some), sharers == 1) {
        _ if workload.spec()["automountServiceAccountToken"] == false => return None,
        (true, true) => Severity::Error,
        (false, false) => return None,
        _ => Severity::Warning,
    };
    Some(fault(severity, account_site(workload), needed, *why))
}
