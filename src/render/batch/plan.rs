//! The list of steps that `driver.tpl` runs.

use rustc_hash::FxHashMap;
use serde_json::json;

use super::base_render::BaseRender;
use super::input::Context;
use super::overlay::{Change, Setting};
use crate::base::value::Value;
use crate::chart::template::{Library, SourceFile};
use crate::render::Placement;

#[derive(Default)]
pub struct Plan<'a> {
    /// The steps that see the same API versions are a group.
    groups: Vec<Value>,
    steps: Vec<Value>,
    api_versions: &'a [String],
    /// The driver parses a value anew each time that it sets it, so no template can spoil it.
    texts: FxHashMap<String, usize>,
    release: Option<&'a (Placement, bool)>,
}

impl<'a> Plan<'a> {
    pub fn enter(&mut self, context: &'a Context) {
        if self.api_versions != context.api_versions {
            self.end_group();
            self.api_versions = &context.api_versions;
        }
        if self.release.replace(&context.release) != Some(&context.release) {
            let (placement, is_upgrade) = &context.release;
            let fields = json!({"Name": placement.release, "Namespace": placement.namespace, "IsUpgrade": is_upgrade, "IsInstall": !is_upgrade});
            self.steps.push(json!({"release": fields}));
        }
    }

    fn end_group(&mut self) {
        let mut group = json!({"defines": has_api(self.api_versions)});
        group["steps"] = std::mem::take(&mut self.steps).into();
        self.groups.push(group);
    }

    pub fn change(&mut self, change: &Change) {
        let Some((key, parent)) = change.path.split_last() else { return };
        self.steps.push(match &change.setting {
            Setting::Value(value) => {
                let next = self.texts.len();
                let text = *self.texts.entry(format!("{{\"value\":{value}}}")).or_insert(next);
                json!({"change": "set", "parent": parent, "key": key, "text": text})
            }
            Setting::Integer(number) => {
                json!({"change": "integer", "parent": parent, "key": key, "digits": number.to_string()})
            }
            Setting::Removed => json!({"change": "remove", "parent": parent, "key": key}),
        });
    }

    /// `scope` counts only the scopes that are on.
    pub fn run(&mut self, file: &SourceFile, scope: usize) {
        self.steps.push(
            json!({"run": super::copy::partial_name(&file.name), "scope": scope, "template": template_field(file)}),
        );
    }

    pub fn reload_values(&mut self) {
        self.steps.push(json!({"reload": true}));
    }

    /// Undoes what templates did to their contexts, `.Release` and `.Chart`.
    pub fn restore_contexts(&mut self) {
        self.release = None;
        self.steps.push(json!({}));
    }

    pub fn into_json(mut self, base_render: &BaseRender, library: &Library) -> String {
        self.end_group();
        let mut texts = vec![String::new(); self.texts.len()];
        for (text, position) in self.texts {
            texts[position] = text;
        }
        let scopes = base_render.scopes.iter().map(|scope| {
            let last = library.files.iter().rfind(|file| file.scope == scope.index && !file.is_partial());
            json!({"name": scope.name, "parent": scope.parent, "last": last.map(template_field)})
        });
        let scopes: Vec<Value> = scopes.collect();
        let mut plan = json!({"base": base_render.values_json, "scopes": scopes});
        (plan["texts"], plan["groups"]) = (texts.into(), self.groups.into());
        plan.to_string()
    }
}

/// `.Template` while helm runs this file.
fn template_field(file: &SourceFile) -> Value {
    let folder = &file.name[..file.name.len() - file.path.len()];
    json!({"Name": file.name, "BasePath": format!("{folder}templates")})
}

/// Defines the helper that stands for `.APIVersions.Has`, which gets helm's own list and the version in question.
fn has_api(added: &[String]) -> String {
    let list = Value::from(format!("\n{}\n", added.join("\n")));
    let test = format!(r#"or ((first .).Has (last .)) (and (last .) (contains (print "\n" (last .) "\n") {list}))"#);
    format!(r#"{{{{ define "chartgate.has" }}}}{{{{ if {test} }}}}yes{{{{ end }}}}{{{{ end }}}}"#)
}
