//! What an upgrade does to the objects of a release.

use crate::rules::{Check, Rule, Severity};

pub static IMMUTABLE_FIELD_CHANGED: Rule = Rule {
    id: "immutable-field-changed",
    severity: Severity::Error,
    since: 1,
    summary: "The new version changes a field that the API server does not let change",
    breaks: "`helm upgrade` fails halfway, and a server-side dry run does not foresee it. No version bump allows it. \
        Writing out a default is no change, and hooks are made anew on each run. Where it depends on the cluster, \
        as with a larger volume claim, it is a warning.",
    example: "selector:\n  matchLabels:\n    app: web\n    component: server   # new in this version",
    fix: "Keep the field as it was, or give the object a new name. If users are told to delete the object first, \
        acknowledge the change.",
    check: Check::Raised,
};

pub static OBJECT_NOT_OWNED: Rule = Rule {
    id: "object-not-owned",
    severity: Severity::Error,
    since: 1,
    summary: "A hook or a file of crds/ became an ordinary template",
    breaks: "The object is in the cluster without Helm's ownership annotations, so `helm upgrade` stops with \
        \"invalid ownership metadata\". A hook that is deleted when it succeeds is left alone.",
    example: "# moved from crds/widgets.yaml to templates/widgets.yaml\nkind: CustomResourceDefinition",
    fix: "Tell users to upgrade with `--take-ownership` and acknowledge the change, or give the object a new name.",
    check: Check::Raised,
};

pub static SECRET_KEY_REMOVED: Rule = Rule {
    id: "secret-key-removed",
    severity: Severity::Error,
    since: 1,
    summary: "A Secret of the chart loses a key",
    breaks: "The upgrade deletes the value. A generated password is gone for good, and pods of other releases that \
        read the key cannot start. A key that was empty is a warning.",
    example: "stringData:\n  admin-password: {{ .Values.password }}   # was `password`",
    fix: "Keep the old key beside the new one until the next major version.",
    check: Check::Raised,
};

pub static CRD_VERSION_DROPPED: Rule = Rule {
    id: "crd-version-dropped",
    severity: Severity::Error,
    since: 1,
    summary: "A CustomResourceDefinition no longer serves a version",
    breaks: "Manifests and clients that use the version stop working. If it was the storage version and is gone from \
        the list, the API server refuses the upgrade.",
    example: "versions:\n  - name: v1   # v1alpha1 is gone\n    served: true\n    storage: true",
    fix: "Keep serving the old version with `storage: false`, and remove it in a later major version.",
    check: Check::Raised,
};

pub static CRD_NOT_UPGRADED: Rule = Rule {
    id: "crd-not-upgraded",
    severity: Severity::Warning,
    since: 1,
    summary: "A file in crds/ is new or changed, and Helm will not apply it",
    breaks: "Helm reads crds/ only on the first install. After an upgrade the new controller runs against the old \
        definitions, so new fields are dropped and new kinds are unknown.",
    example: "# crds/widgets.yaml\nproperties:\n  size: {type: integer}   # new in this version",
    fix: "Apply the files with `kubectl apply --server-side` before the upgrade, and say so in the release notes.",
    check: Check::Raised,
};

pub static IMAGE_CHANGED: Rule = Rule {
    id: "image-changed",
    severity: Severity::Warning,
    since: 1,
    summary: "A container runs another image",
    breaks: "Behind a mirror or an allow-list, an image from another repository cannot be pulled. \
        A new tag alone is a safe change, not a finding.",
    example: "image: registry.example/app:1.2   # was docker.io/example/app:1.2",
    fix: "Name the new repository in the release notes.",
    check: Check::Raised,
};
