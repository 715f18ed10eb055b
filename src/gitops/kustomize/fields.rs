//! The fields of a kustomization that name files and folders.

use crate::base::error::Result;
use crate::base::value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Objects, or a folder that builds some.
    Resource,
    Component,
    /// The settings of a generator or transformer, which can name files in turn.
    Plugin,
    /// The content of a generated ConfigMap or Secret.
    Data,
    /// A patch, or something else that says how to transform objects.
    Setting,
}

/// Gives the path to write instead, or None to drop the entry.
type Visit<'a> = dyn FnMut(Role, &str) -> Result<Option<String>> + 'a;

/// `*` stands for each item of a list.
const KUSTOMIZATION: [(&str, Role); 19] = [
    ("resources.*", Role::Resource),
    ("bases.*", Role::Resource),
    ("components.*", Role::Component),
    ("generators.*", Role::Plugin),
    ("transformers.*", Role::Plugin),
    ("validators.*", Role::Plugin),
    ("configMapGenerator.*.files.*", Role::Data),
    ("configMapGenerator.*.envs.*", Role::Data),
    ("configMapGenerator.*.env", Role::Data),
    ("secretGenerator.*.files.*", Role::Data),
    ("secretGenerator.*.envs.*", Role::Data),
    ("secretGenerator.*.env", Role::Data),
    ("patches.*.path", Role::Setting),
    ("patchesStrategicMerge.*", Role::Setting),
    ("patchesJson6902.*.path", Role::Setting),
    ("replacements.*.path", Role::Setting),
    ("configurations.*", Role::Setting),
    ("crds.*", Role::Setting),
    ("openapi.path", Role::Setting),
];

const BUILT_IN_PLUGIN: [(&str, Role); 6] = [
    ("path", Role::Setting),
    ("paths.*", Role::Setting),
    ("targetFilePath", Role::Setting),
    ("replacements.*.path", Role::Setting),
    ("files.*", Role::Data),
    ("envs.*", Role::Data),
];

pub fn for_each_path(kustomization: &mut Value, visit: &mut Visit) -> Result<()> {
    KUSTOMIZATION.iter().try_for_each(|(field, role)| walk(kustomization, field, *role, visit))
}

pub fn for_each_path_of_plugin(settings: &mut Value, visit: &mut Visit) -> Result<()> {
    BUILT_IN_PLUGIN.iter().try_for_each(|(field, role)| walk(settings, field, *role, visit))
}

fn walk(value: &mut Value, field: &str, role: Role, visit: &mut Visit) -> Result<()> {
    let (step, rest) = field.split_once('.').unwrap_or((field, ""));
    match (step, &mut *value) {
        // Some fields take YAML in place of a path.
        ("", Value::String(text)) if !text.contains('\n') && !text.starts_with('{') => {
            let (key, path) = text.split_once('=').filter(|_| role == Role::Data).unwrap_or(("", text));
            let keyed = |path| if key.is_empty() { path } else { format!("{key}={path}") };
            *value = visit(role, path)?.map(keyed).into();
        }
        ("*", Value::Array(items)) => {
            items.iter_mut().try_for_each(|item| walk(item, rest, role, visit))?;
            items.retain(|item| !item.is_null());
        }
        (key, Value::Object(map)) => map.get_mut(key).map_or(Ok(()), |child| walk(child, rest, role, visit))?,
        _ => {}
    }
    Ok(())
}
