//! The place in the new render that a change comes from.

use crate::base::value::{Value, ValueExt};
use crate::contract::change::{Change, Kind, latest};
use crate::contract::{Entry, Fact, Topic, field_of_reference};
use crate::kube::manifest::Manifest;
use crate::kube::rbac::{Binding, Grant, Permission, Scope};
use crate::kube::release::Release;
use crate::rules::Site;

pub fn site(change: &Change, release: &Release) -> Site {
    let entry = latest(&change.entry);
    let site = match entry.manifest.as_deref().filter(|_| change.entry.has_right()) {
        _ if change.is_access() => of_access(change, release),
        Some(object) => Some(Site::field(object, field(change, object).unwrap_or(&object.body["metadata"]["name"]))),
        None => {
            let chart = release.objects.first().and_then(|object| object.template.split('/').next());
            let chart = chart.filter(|_| !entry.template.is_empty());
            chart.map(|chart| Site::Source { template: format!("{chart}/{}", entry.template), line: None })
        }
    };
    site.unwrap_or(Site::Chart)
}

fn field<'a>(change: &Change, object: &'a Manifest) -> Option<&'a Value> {
    let workloads = object.workloads();
    let Some(container) = &change.container else {
        let metadata = &object.body["metadata"];
        return match change.fact() {
            None if change.kind == Kind::Moved => metadata.get("namespace"),
            None => None,
            Some(fact) => match fact.key.topic {
                Topic::Account => workloads.first()?.account_field(),
                Topic::Field => object.body.at(&fact.key.name.split('.').collect::<Vec<_>>()),
                Topic::Hook => metadata["annotations"].get("helm.sh/hook"),
                Topic::Aggregates => metadata["labels"].get(&fact.key.name).or(metadata.get("labels")),
                Topic::MountsToken => {
                    workloads.first().map_or(&object.body, |w| w.spec()).get("automountServiceAccountToken")
                }
                _ => field_of_reference(object, fact).or_else(|| workloads.first()?.spec().get("volumes")),
            },
        };
    };
    let mut containers = workloads.iter().flat_map(|workload| workload.containers());
    let body = containers.find(|own| own.name() == latest(container).id.name)?.body;
    change.fact().and_then(|fact| in_container(change, fact, body)).or(body.get("name"))
}

fn in_container<'a>(change: &Change, fact: &Fact, body: &'a Value) -> Option<&'a Value> {
    let name = fact.key.name.as_str();
    let mut words = body["command"].items().iter().chain(body["args"].items());
    match fact.key.topic {
        Topic::Env => match body["env"].items().iter().rfind(|item| item["name"] == name) {
            Some(item) if matches!(change.kind, Kind::FactChanged { .. }) => item.get("value").or(item.get("name")),
            Some(item) => item.get("name"),
            None if fact.source.is_some() => body.get("envFrom").or(body.get("env")),
            None => body.get("env"),
        },
        Topic::EnvFrom => body.get("envFrom"),
        Topic::Command => body.get("command"),
        Topic::Flag => words
            .rfind(|word| word.text().split(['=', ' ']).next() == Some(name))
            .or(body.get("args"))
            .or(body.get("command")),
        _ => body.get("args").or(body.get("command")),
    }
}

fn of_access(change: &Change, release: &Release) -> Option<Site> {
    let (rbac, holder) = (release.rbac(), latest(&change.entry));
    let permissions = change.fact()?.permissions().unwrap_or_default();
    let (own, others): (Vec<_>, Vec<_>) = rbac.subjects().iter().partition(|(subject, _)| match subject.account() {
        Some(account) => (account.name, account.namespace) == (&holder.id.name, &holder.id.namespace),
        None => (subject.kind, subject.name) == (&holder.id.kind, &holder.id.name),
    });
    let role_ref =
        |binding: &Binding| binding.object.map(|object| Site::field(object, &object.body["roleRef"]["name"]));
    let Some(permission) = permissions.first() else {
        let names_role = |binding: &&Binding| change.fact().is_some_and(|f| f.key.name.starts_with(&binding.role_id()));
        return own.iter().map(|(_, binding)| binding).find(names_role).and_then(role_ref);
    };
    if holder.id.is_role() {
        return of_unbound_role(holder, permission, release);
    }
    let request = permission.request();
    let grants: Vec<Grant> = own.iter().flat_map(|(_, binding)| rbac.grants_of(*binding)).collect();
    let in_scope = |grant: &&Grant| Scope::of(grant.binding.namespace) == permission.scope;
    let in_role = |grant: &Grant, field: fn(&Value) -> &Value| match grant.role.object {
        Some(role) => Some(Site::field(role, field(grant.rule.body))),
        None => role_ref(&grant.binding),
    };
    // The rule that allows it; else one that is about it; else the binding that now gives it to someone else.
    let is_about = |grant: &&Grant| grant.rule.has_resource(request.resource) || grant.rule.has_url(request.resource);
    let has_group = |grant: &&Grant| request.is_url() || grant.rule.has_group(request.group);
    let near = || grants.iter().filter(in_scope).filter(is_about);
    let has_same_names = |grant: &&Grant| match request.name {
        "" => grant.rule.names().is_empty(),
        name => !grant.rule.names().is_empty() && grant.rule.has_name(name),
    };
    let allowing = near().find(|grant| grant.allows(&request));
    if let Some(grant) = allowing.or_else(|| near().filter(has_group).min_by_key(|grant| !has_same_names(grant))) {
        return in_role(grant, |rule| &rule["verbs"]);
    }
    let is_idle =
        |name: &str| release.workloads.iter().all(|workload| workload.account() != name) || name == holder.id.name;
    let gives = |binding: &Binding| rbac.grants_of(*binding).any(|grant| grant.rule.allows(&request));
    if let Some((subject, binding)) = others.iter().find(|(subject, binding)| is_idle(subject.name) && gives(binding)) {
        return binding.object.map(|object| Site::field(object, &subject.field["name"]));
    }
    if let Some(grant) = near().next() {
        return in_role(grant, |rule| &rule["apiGroups"]);
    }
    if let Some((_, binding)) = own.iter().find(|(_, binding)| gives(binding) || rbac.role_of(binding).is_none()) {
        return role_ref(binding);
    }
    let is_unbound =
        |role: &&crate::kube::rbac::Role| rbac.bindings().iter().all(|binding| binding.role_name != role.name);
    let unbound = rbac.roles().iter().filter(is_unbound).find(|role| role.rules().any(|rule| rule.allows(&request)));
    let same_group = grants.iter().filter(in_scope).find(has_group).or_else(|| grants.iter().find(in_scope));
    match (unbound.and_then(|role| role.object), same_group.and_then(|grant| grant.role.object)) {
        (Some(role), _) => Some(Site::field(role, &role.body["metadata"]["name"])),
        (None, Some(role)) => Some(Site::field(role, &role.body["rules"])),
        (None, None) => {
            let workload = release.workloads.iter().find(|workload| workload.account() == holder.id.name)?;
            Some(Site::field(workload.object, workload.account_field().unwrap_or(workload.spec())))
        }
    }
}

fn of_unbound_role(holder: &Entry, permission: &Permission, release: &Release) -> Option<Site> {
    let role = release.rbac().role(&holder.id.namespace, &holder.id.name)?;
    let (object, request) = (role.object?, permission.request());
    let rule = role.rules().find(|rule| rule.has_resource(request.resource) && rule.has_group(request.group));
    Some(Site::field(object, rule.map_or(&object.body["rules"], |rule| &rule.body["verbs"])))
}
