use crate::kube::manifest::Manifest;
use crate::kube::release::Release;
use crate::rules::{Check, Fault, Rule, Severity, Site};

pub const RULE: Rule = Rule {
    id: "duplicate-object",
    severity: Severity::Error,
    since: 1,
    summary: "Two objects have the same kind, namespace and name",
    breaks: "Helm 3 stops the install with \"already exists\"; under Helm 4 one silently replaces the other. Hooks, \
             which Helm deletes before it creates them again, and files in `crds/` may repeat.",
    example: "{{- range .Values.queues }}\n---\nkind: ConfigMap\nmetadata:\n  name: {{ $.Release.Name }}-queue\n{{- end }}",
    fix: "Give each object a name of its own, or render only one of them.",
    check: Check::Release(check),
};

const FIX: &str = "give each object a name of its own, or render only one of them";

fn check(release: &Release, faults: &mut Vec<Fault>) {
    let is_ordinary = |object: &Manifest| object.hook.is_none() && !object.is_in_crds_folder();
    let mut seen = rustc_hash::FxHashMap::default();
    for object in release.objects.iter().filter(|object| !object.name.is_empty()) {
        if release.named(&object.kind, &object.name).len() < 2 || !is_ordinary(object) {
            continue;
        }
        let identity = (object.group(), &object.kind, release.namespace_of(object), &object.name);
        let Some(first) = seen.insert(identity, object) else { continue };
        let template = first.template.split_once('/').map_or("", |(_, path)| path);
        let place =
            if first.template == object.template { "twice".to_owned() } else { format!("here and in {template}") };
        let site = Site::field(object, &object.body["metadata"]["name"]);
        let fault = Fault::new(Severity::Error, site, template, format!("{} is rendered {place}", object.id()))
            .consequence("Helm 3 stops with \"already exists\"; under Helm 4 one replaces the other")
            .related("also rendered here", Site::field(first, &first.body["metadata"]["name"]))
            .fix(FIX);
        faults.push(fault.against_name_of(first));
    }
}
