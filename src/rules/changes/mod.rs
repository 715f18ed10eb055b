//! Rules about differences from a snapshot or from another version.

mod faults;
mod site;

use super::{Check, Rule};
use crate::rules::Severity;
pub use faults::{causes, fault_of, rule_of};

pub const RULES: &[&Rule] = &[
    &PERMISSION_LOST,
    &PERMISSION_GAINED,
    &ENV_CHANGED,
    &FLAG_CHANGED,
    &REFERENCE_CHANGED,
    &OBJECT_CHANGED,
    &CASE_CHANGED,
    &SNAPSHOT_MISSING,
    &SNAPSHOT_ORPHAN,
];

pub const ACCEPT: &str = "If this is intended, accept it with `chartgate update` and commit the snapshot.";

const CHANGE: Rule = Rule {
    id: "",
    severity: Severity::Error,
    since: 1,
    summary: "",
    breaks: "",
    example: "",
    fix: ACCEPT,
    check: Check::Raised,
};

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
             events, aggregation labels and whether a pod gets its token count too.",
    example: "metadata:\n  namespace: kube-system  # was {{ .Release.Namespace }}",
    ..CHANGE
};

pub static CASE_CHANGED: Rule = Rule {
    id: "case-changed",
    summary: "A case is not in the snapshot, is no longer declared, or no longer renders",
    breaks: "A case that cannot be compared would let any change through, and values that the chart now refuses stop \
             the upgrade of whoever uses them.",
    example: "{{ required \"set a region\" .Values.region }}  # the defaults rendered before",
    ..CHANGE
};

pub static SNAPSHOT_MISSING: Rule = Rule {
    id: "snapshot-missing",
    summary: "A chart has no snapshot",
    breaks: "There is nothing to compare the chart with, so no regression would be seen.",
    example: "charts/widget/Chart.yaml  # and no snapshots/widget.yaml",
    fix: "Run `chartgate update` and commit the snapshot.",
    ..CHANGE
};

pub static SNAPSHOT_ORPHAN: Rule = Rule {
    id: "snapshot-orphan",
    summary: "A snapshot belongs to no chart",
    breaks: "Its chart was deleted, moved or excluded, and is no longer checked.",
    example: "snapshots/widget.yaml  # and no charts/widget",
    fix: "Bring the chart back, or run `chartgate update`, which deletes the snapshot.",
    ..CHANGE
};
