use super::support::words::{only, program_words};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::{Container, Manifest, Workload};
use crate::kube::references::Holder;
use crate::kube::release::Release;
use crate::rules::outside::some_pod_may;
use crate::rules::{Check, Fault, Lack, Rule, Severity, Site, Weight};

pub const RULE: Rule = Rule {
    id: "missing-mounted-file",
    severity: Severity::Warning,
    since: 1,
    summary: "A flag, variable or `subPath` names a file that the mounted ConfigMap or Secret does not have",
    breaks: "The program does not find its file. For a `subPath` the kubelet mounts an empty directory in its place. \
             Only volumes that the chart renders with their content are checked.",
    example: "args: [--config=/etc/app/config.yaml]\nvolumeMounts:\n  - name: config  # its ConfigMap has app.yaml\n    mountPath: /etc/app",
    fix: "Use the same file name, under the same condition, in the pod and in the ConfigMap or Secret.",
    check: Check::Release(check),
};

const FIX: &str = "use the same file name, under the same condition, in both templates";

/// A volume whose files the render tells.
struct Folder<'a> {
    source: &'a Manifest,
    files: Vec<&'a str>,
}

fn check(release: &Release, faults: &mut Vec<Fault>) {
    for workload in release.workloads.iter().filter(|workload| workload.is_built_in()) {
        for container in workload.containers().filter(|container| container.body["volumeMounts"].is_array()) {
            check_container(release, workload, &container, faults);
        }
    }
}

fn check_container<'a>(
    release: &Release<'a>,
    workload: &Workload<'a>,
    container: &Container<'a>,
    faults: &mut Vec<Fault>,
) {
    let mounts = container.body["volumeMounts"].items();
    let mut inspect = |mount: &Value, file: &str, field: &Value, user: &str, consequence: &str| {
        let Some(folder) = Folder::of(release, workload, &mount["name"]) else { return };
        if folder.has(file) || folder.may_be_filled(release) {
            return;
        }
        let message = format!(
            "{user} names the file {file}, but the volume of {} has {}",
            folder.source.id(),
            only(&folder.files)
        );
        let fault = Fault::new(RULE.severity, Site::field(workload.object, field), user, message);
        let fault = fault.at_text(file).lacks(Lack::of_name(file, Weight::Essential));
        let keys = ["data", "stringData"].iter().flat_map(|field| folder.source.body[field].entries());
        let fault = keys.take(1).fold(fault, |fault, (_, content)| fault.against(folder.source, content));
        faults.push(fault.consequence(consequence).fix(FIX));
    };
    for mount in mounts.iter().filter(|mount| mount["subPath"].is_truthy()) {
        let consequence = "the kubelet mounts an empty directory where the file should be";
        inspect(mount, mount["subPath"].text(), &mount["subPath"], "subPath", consequence);
    }
    let words = program_words(container).into_iter().map(|word| match word.text().split_once('=') {
        Some((flag, path)) => (flag, path, word),
        None => ("an argument", word.text(), word),
    });
    let variables = container.body["env"].items().iter();
    let variables = variables.map(|item| (item["name"].text(), item["value"].text(), &item["value"]));
    for (user, path, field) in words.chain(variables).filter(|(_, path, _)| is_plain_path(path)) {
        let below = |mount: &Value| match path.strip_prefix(mount["mountPath"].text().trim_end_matches('/'))? {
            "" => Some(""),
            rest => rest.strip_prefix('/'),
        };
        let innermost =
            mounts.iter().filter_map(|mount| Some((mount, below(mount)?))).min_by_key(|(_, file)| file.len());
        let holds_mount = || mounts.iter().any(|mount| mount["mountPath"].text().starts_with(path));
        if let Some((mount, file)) = innermost
            && !(file.is_empty() || mount["subPath"].is_truthy() || mount["subPathExpr"].is_truthy() || holds_mount())
        {
            inspect(mount, file, field, user, "the program does not find the file");
        }
    }
}

/// No pattern, list or variable.
fn is_plain_path(text: &str) -> bool {
    text.starts_with('/')
        && !text.contains("/.")
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"/._-".contains(&b))
}

impl<'a> Folder<'a> {
    fn of(release: &Release<'a>, workload: &Workload<'a>, name: &Value) -> Option<Self> {
        let mut volumes = workload.object.references().filter(|own| own.edge.holder == Holder::Volume);
        // A projected volume has files from other sources too.
        let volume = volumes.find(|own| own.owner["name"] == *name && own.owner.get("projected").is_none())?;
        let (source, reference) = (release.target(&volume).object()?, volume.parent);
        let keys = ["data", "stringData", "binaryData"].into_iter().flat_map(|field| source.body[field].entries());
        let files: Vec<&str> = match reference["items"].items() {
            [] => keys.map(|(key, _)| key.as_str()).collect(),
            items => items.iter().map(|item| item["path"].text()).collect(),
        };
        // An empty object is there for something in the cluster to fill.
        (!files.is_empty() && reference["optional"] != true).then_some(Self { source, files })
    }

    fn has(&self, file: &str) -> bool {
        let wanted = std::path::Path::new(file.trim_start_matches("./"));
        self.files.iter().any(|own| std::path::Path::new(own.trim_start_matches("./")).starts_with(wanted))
    }

    fn may_be_filled(&self, release: &Release<'a>) -> bool {
        self.source.kind == "Secret"
            && ["update", "patch"]
                .iter()
                .any(|verb| some_pod_may(release, verb, "secrets", release.namespace_of(self.source)))
    }
}
