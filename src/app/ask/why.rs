//! What in a render explains a refusal from the logs.

use super::{Cause, Denial, Reason};
use crate::kube::container::CommandLine;
use crate::kube::rbac::Account;
use crate::kube::release::Release;
use crate::rules::Site;

/// The release names from which a chart may have made this account's name, shortest first.
pub fn release_names(account: &str) -> impl Iterator<Item = &str> {
    account.match_indices('-').map(|(end, _)| &account[..end]).chain([account])
}

/// Whether the account's requests can come from this release, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Acts,
    /// An operator may start the pods.
    Binds,
    Foreign,
}

pub fn fit(release: &Release, account: Account) -> Fit {
    if release.runs_as(account) || borrowed_account(release, account).is_some() {
        Fit::Acts
    } else if release.rbac().subjects().iter().any(|(subject, _)| subject.account() == Some(account)) {
        Fit::Binds
    } else {
        Fit::Foreign
    }
}

pub fn explain(release: &Release, denial: &Denial) -> Reason {
    let Some(account) = denial.account() else {
        let message =
            format!("{} is no ServiceAccount, so the request does not come from a pod's own token", denial.user);
        return Reason::new(
            Cause::Account,
            Site::Chart,
            message,
            "give the permissions to that user, outside the chart",
        );
    };
    let reasons = denial.requests().map(|request| Reason::of(release, account, &request));
    let reason = reasons.max_by_key(|reason| reason.cause != Cause::None).expect("a denial has a request");
    if reason.cause == Cause::None {
        let fix =
            "the cluster has another version or other values: compare `helm get manifest`, and pass the same values";
        return Reason { fix: fix.to_owned(), ..reason };
    }
    if release.runs_as(account) || release.rbac().is_bound(account) {
        return reason;
    }
    borrowed_account(release, account).unwrap_or_else(|| match reason.cause {
        Cause::Namespace => reason,
        _ => foreign_account(release, account),
    })
}

/// A controller manager that acts as accounts in kube-system, whichever it runs as.
fn borrowed_account(release: &Release, account: Account) -> Option<Reason> {
    release.workloads.iter().filter(|_| account.namespace == "kube-system").find_map(|workload| {
        let own = release.account_of(workload);
        let line = workload.containers().map(|container| CommandLine::of(release, workload, &container));
        let flags = line.filter_map(|line| line.flag("use-service-account-credentials").cloned());
        let flag = flags.into_iter().find(|flag| flag.is_on() == Some(true))?;
        let message =
            format!("{} makes {} act as {account}, not as its own {own}", flag.spelling, workload.object.id());
        let cause = if own.name == account.name { Cause::Namespace } else { Cause::Account };
        let fix = format!("pass `{}=false`, or bind {account} too", flag.spelling);
        Some(Reason::new(cause, Site::field(workload.object, flag.field), message, fix))
    })
}

fn foreign_account(release: &Release, account: Account) -> Reason {
    let nearest = release.workloads.iter().min_by_key(|own| strsim::levenshtein(own.account(), account.name));
    let mut message = format!("the chart neither runs nor binds ServiceAccount {account}");
    let (mut site, mut cause) = (Site::Chart, Cause::Account);
    if let Some(workload) = nearest {
        message.push_str(&format!("; {} runs as {}", workload.object.id(), release.account_of(workload)));
        site = Site::field(workload.object, workload.account_field().unwrap_or(workload.spec()));
        cause = if workload.account() == account.name { Cause::Namespace } else { cause };
    }
    Reason::new(
        cause,
        site,
        message,
        "if the logs are this chart's, pass the release's own --release, --namespace and values",
    )
}
