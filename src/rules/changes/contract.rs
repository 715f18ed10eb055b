//! The rules that report a change of the contract. Each is one row of `BY_TOPIC`.

use super::CHANGE;
use crate::contract::Topic;
use crate::contract::change::Change;
use crate::rules::Rule;

/// The facts that a rule is about, the rule if one has gone, and the rule if one has come or changed.
static BY_TOPIC: &[(&[Topic], &Rule, &Rule)] = &[
    (&[Topic::Can, Topic::Role], &PERMISSION_LOST, &PERMISSION_GAINED),
    (&[Topic::Env, Topic::EnvFrom], &ENV_CHANGED, &ENV_CHANGED),
    (&[Topic::Command, Topic::Args, Topic::Script, Topic::Flag], &FLAG_CHANGED, &FLAG_CHANGED),
    (&[Topic::Account, Topic::Uses], &REFERENCE_CHANGED, &REFERENCE_CHANGED),
];

/// A change that is in no row is one of the object or container itself.
pub fn rule_of(change: &Change) -> &'static Rule {
    let row = change.fact().and_then(|fact| BY_TOPIC.iter().find(|(topics, ..)| topics.contains(&fact.key.topic)));
    row.map_or(&OBJECT_CHANGED, |(_, gone, come)| if change.facts().1.is_empty() { gone } else { come })
}

pub static PERMISSION_LOST: Rule = Rule {
    id: "permission-lost",
    summary: "An account, or a role that nothing binds, no longer allows what it did",
    breaks: "The API server answers \"forbidden\" to a program that still asks for it. Access is compared by effect: \
             reordering rules, splitting a role, or a wildcard that covers the old rule loses nothing.",
    example: "resources: [leases]\nverbs: [get, create]  # had update too",
    ..CHANGE
};

pub static PERMISSION_GAINED: Rule = Rule {
    id: "permission-gained",
    summary: "An account, or a role that nothing binds, allows more than it did",
    breaks: "Nothing stops working, but whoever takes over the pod has the new right too. Secrets, wildcards, escalate, \
             bind, impersonate, exec and a step from one namespace to the cluster are called out.",
    example: "resources: [configmaps, secrets]  # had configmaps alone\nverbs: [list]",
    ..CHANGE
};

pub static ENV_CHANGED: Rule = Rule {
    id: "env-changed",
    summary: "An env var was added, removed or renamed, or has another value or source",
    breaks: "The program reads its settings by name, and runs with a default when one is missing. Values are followed \
             into ConfigMaps. Versions, image tags, checksums and credentials are not compared.",
    example: "env:\n  - name: ENABLED_LEADER_ELECTION  # was ENABLE_LEADER_ELECTION",
    ..CHANGE
};

pub static FLAG_CHANGED: Rule = Rule {
    id: "flag-changed",
    summary: "A flag, argument, command or script is not what it was",
    breaks: "A program stops at a flag that it does not know, and uses its default for one that has gone. The order of \
             flags does not count, and `--a=b` equals `--a b` unless the flag is boolean.",
    example: "args:\n  - --metrics-address=:8080  # was --metrics-addr",
    ..CHANGE
};

pub static REFERENCE_CHANGED: Rule = Rule {
    id: "reference-changed",
    summary: "An object names another ServiceAccount, Secret, ConfigMap, claim or Service than it did",
    breaks: "A pod does not start while an object that it mounts is missing, and traffic to another Service goes \
             elsewhere. A reference that only follows its renamed object is part of that change.",
    example: "volumes:\n  - name: certs\n    secret: {secretName: webhook-tls}  # was webhook-cert",
    ..CHANGE
};

pub static OBJECT_CHANGED: Rule = Rule {
    id: "object-changed",
    summary: "An object or container was added, removed, renamed or moved to another namespace",
    breaks: "An upgrade deletes an object that has gone, and replaces one that has another name or namespace. Hook \
             events, aggregation, whether a pod gets its token, fields that an upgrade cannot change and those that the \
             config tracks count too.",
    example: "metadata:\n  namespace: kube-system  # was {{ .Release.Namespace }}",
    ..CHANGE
};
