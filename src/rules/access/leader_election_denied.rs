use itertools::Itertools;

use super::support::accounts::{has_outside_permissions, lack_of_permissions};
use super::support::election::{Choice, Election};
use crate::base::value::ValueExt;
use crate::kube::container::{CommandLine, Environment, Lookup};
use crate::kube::manifest::{Container, Workload};
use crate::kube::rbac::{Account, Rbac, Request};
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Lack, Remedy, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "leader-election-denied",
    severity: Severity::Error,
    since: 1,
    summary: "Leader election is on, but the account cannot get, create and update its lock",
    breaks: "The pod starts and looks healthy, but retries for ever and never does its work. The lock's kind, name and \
             namespace come from the flags and variables; where they leave one open, any that would work is accepted. \
             A pod that mounts no ServiceAccount token reaches no lock, whatever its roles allow.",
    example: "args: [--leader-elect]\n---\n{{- if .Values.leaderElection.enabled }}\nkind: Role  # the only one with leases",
    fix: "Allow get, create and update on `leases` in `coordination.k8s.io`, in the lock's namespace, whenever the \
          election is on. Keep `create` out of a rule with `resourceNames`.",
    check: Check::Release(check),
};

const FIX: &str = "allow get, create and update on the lock whenever the election is on";

/// A group and a resource.
type Lock = (&'static str, &'static str);
const LEASES: Lock = ("coordination.k8s.io", "leases");
const CONFIG_MAPS: Lock = ("", "configmaps");
const ENDPOINTS: Lock = ("", "endpoints");

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for workload in &release.workloads {
        for container in workload.containers() {
            let Some(election) = Election::of(release, workload, &container) else { continue };
            faults.extend(without_token(release, workload, &container, &election));
            let account = release.account_of(workload);
            let candidate = Candidate { rbac: release.rbac(), account, election: &election };
            let Some((is_certain, problem)) = candidate.problem() else { continue };
            if has_outside_permissions(release, account) {
                continue;
            }
            let is_certain = is_certain && election.is_standard && workload.is_built_in();
            let message = format!(
                "{} turns leader election on, but ServiceAccount \"{}\" of {} {problem}",
                election.switch,
                account.name,
                workload.object.id()
            );
            let severity = if is_certain { Severity::Error } else { Severity::Warning };
            let fault = Fault::new(severity, Site::field(workload.object, election.field), "", message);
            let fault = fault.lacks(lack_of_permissions(release, account, LEASES.1));
            let fault = fault.remedy(candidate.missing_verbs());
            faults.push(fault.consequence("the pod keeps running, but never becomes the leader").fix(FIX));
        }
    }
}

/// Where client libraries look for the token.
const TOKEN_FILE: &str = "/run/secrets/kubernetes.io/serviceaccount/token";

fn without_token<'a>(
    release: &Release<'a>,
    workload: &Workload<'a>,
    container: &Container<'a>,
    election: &Election,
) -> Option<Fault> {
    const FIELD: &str = "automountServiceAccountToken";
    let account = release.account_of(workload);
    // The pod's field wins over the account's.
    let (mounts, holder) = match workload.spec()[FIELD].as_bool() {
        Some(mounts) => (mounts, workload.object),
        None => {
            let object = release.account_object(account)?;
            (object.body[FIELD].as_bool()?, object)
        }
    };
    let line = CommandLine::of(release, workload, container);
    let has_own_access =
        line.flags.iter().any(|flag| {
            (flag.name().replace('-', "").ends_with("kubeconfig") || flag.name() == "master")
                && flag.exact_value() != Some("")
        }) || matches!(Environment::of(release, workload, container).get("KUBECONFIG"), Lookup::Present(_))
            || container.body["volumeMounts"].items().iter().any(|mount| {
                let path = mount["mountPath"].text();
                let path = path.strip_prefix("/var").unwrap_or(path);
                path.contains("/.kube")
                    || path.starts_with("/run/secrets") && std::path::Path::new(TOKEN_FILE).starts_with(path)
            });
    if mounts || has_own_access {
        return None;
    }
    // A config file may name a kubeconfig.
    let is_certain = election.is_standard && workload.is_built_in() && line.flag("config").is_none();
    let severity = if is_certain { Severity::Error } else { Severity::Warning };
    let message = format!("{} turns leader election on, but {} has {FIELD}: false", election.switch, holder.id());
    let fault = Fault::new(severity, Site::field(workload.object, election.field), "token", message)
        .consequence("the program has no token to reach its lock with, so it exits or never becomes the leader");
    // Whoever turns the mount off brings a token of their own.
    let fault = fault.lacks(Lack::of_name(&format!("{FIELD}: true"), Weight::Leftover));
    Some(fault.fix(format!("set {FIELD}: true in the pod whenever the election is on")))
}

struct Candidate<'c, 'a> {
    rbac: &'c Rbac<'a>,
    account: Account<'a>,
    election: &'c Election<'a>,
}

impl Candidate<'_, '_> {
    /// What the account cannot do, and whether every program with these settings needs that.
    fn problem(&self) -> Option<(bool, String)> {
        let election = self.election;
        let locks: &[Lock] = match &election.lock_kind {
            Choice::Is(kind) if kind == "configmaps" || kind == "configmap" => &[CONFIG_MAPS],
            Choice::Is(kind) if kind == "endpoints" => &[ENDPOINTS],
            Choice::Is(kind) if kind == "configmapsleases" => &[CONFIG_MAPS, LEASES],
            Choice::Is(kind) if kind == "endpointsleases" => &[ENDPOINTS, LEASES],
            _ => &[LEASES],
        };
        let expected = match &election.namespace {
            Choice::Is(namespace) => namespace,
            Choice::Unstated if election.is_component => "kube-system",
            _ => self.account.namespace,
        };
        let (lock, verbs) =
            locks.iter().map(|lock| (*lock, self.denied(*lock, expected))).find(|(_, v)| !v.is_empty())?;
        let name = if let Choice::Is(name) = &election.name { name.as_str() } else { "" };
        let request = Request { verb: &verbs.join(", "), group: lock.0, resource: lock.1, name, namespace: expected };
        let problem = format!("cannot {request}");

        let is_stated = |choice: &Choice| matches!(choice, Choice::Is(_));
        let bound_in = self.rbac.bindings_of(self.account).map(|binding| binding.namespace);
        let mut elsewhere = bound_in.filter(|other| !other.is_empty() && self.denied(lock, other).is_empty());
        if let Some(other) = elsewhere.next() {
            return (election.namespace != Choice::Hidden)
                .then(|| (is_stated(&election.namespace), format!("{problem}; it may only in namespace {other}")));
        }
        let older = [CONFIG_MAPS, ENDPOINTS].into_iter().find(|older| self.denied(*older, expected).is_empty());
        match older.filter(|_| !is_stated(&election.lock_kind)) {
            Some((_, older)) => (election.lock_kind == Choice::Unstated).then(|| {
                (false, format!("{problem}; its permissions on {older} serve only a program from before 2022"))
            }),
            None => Some((true, problem)),
        }
    }

    /// Only where a role already speaks of leases is it plain where the rest belongs.
    fn missing_verbs(&self) -> Option<Remedy> {
        let grants = self.rbac.grants(self.account).filter(|grant| grant.rule.has_resource(LEASES.1)).collect_vec();
        // Beside a rule for named leases, the name is likelier to be wrong than the verbs.
        let grant = grants.first().filter(|_| grants.iter().all(|grant| grant.rule.names().is_empty()))?;
        // A role that nothing binds is likelier to lack its binding.
        let mut unbound = self.rbac.roles().iter().filter(|role| self.rbac.bindings_to(**role).next().is_none());
        if unbound.any(|role| role.object.is_some_and(|object| object.document.contains(LEASES.1))) {
            return None;
        }
        let verbs = self.denied(LEASES, self.account.namespace).into_iter().map(str::to_owned).collect_vec();
        let role = Site::field(grant.role.object.filter(|_| !verbs.is_empty())?, grant.rule.body);
        Some(Remedy::At(
            role,
            Remedy::Grant { group: LEASES.0.to_owned(), resource: LEASES.1.to_owned(), verbs }.into(),
        ))
    }

    /// The verbs that the account lacks on the lock. If its name is open, on the one that it has most permissions to.
    fn denied(&self, (group, resource): Lock, namespace: &str) -> Vec<&'static str> {
        let denied_for = |name: &str| {
            let is_denied = |verb: &&'static str| {
                let request = Request { verb, group, resource, name, namespace };
                self.rbac.decide(self.account, &request.as_sent()).is_denied()
            };
            ["get", "create", "update"].into_iter().filter(is_denied).collect::<Vec<_>>()
        };
        if let Choice::Is(name) = &self.election.name {
            return denied_for(name);
        }
        let for_any_name = denied_for("?");
        if for_any_name.is_empty() {
            return for_any_name;
        }
        let rules = self.rbac.grants(self.account).filter(|grant| grant.rule.has_resource(resource));
        let names = rules.flat_map(|grant| grant.rule.names()).map(ValueExt::text).filter(|name| !name.is_empty());
        names.unique().map(denied_for).chain([for_any_name]).min_by_key(Vec::len).unwrap_or_default()
    }
}
