//! The list of steps that `driver.tpl` runs.

use rustc_hash::FxHashMap;
use serde_json::json;

use super::overlay::{Change, Setting};
use super::session::{BaseRender, Context};
use crate::base::value::{Map, Value};
use crate::chart::template::SourceFile;

#[derive(Default)]
pub struct Plan<'a> {
    steps: Vec<Value>,
    /// The driver parses a value anew each time that it sets it, so no template can spoil it.
    texts: FxHashMap<String, usize>,
    context: Option<&'a Context>,
}

impl<'a> Plan<'a> {
    pub fn enter(&mut self, context: &'a Context) {
        let before = self.context.replace(context);
        if before.is_none_or(|before| before.release != context.release) {
            let (placement, is_upgrade) = &context.release;
            let fields = json!({"Name": placement.release, "Namespace": placement.namespace, "IsUpgrade": is_upgrade, "IsInstall": !is_upgrade});
            self.steps.push(json!({"release": fields}));
        }
        if before.is_none_or(|before| before.capabilities != context.capabilities) {
            let (kube_version, apis) = &context.capabilities;
            let apis: Map = apis.iter().map(|api| (api.clone(), Value::Bool(true))).collect();
            let kube = kube_version.as_ref().map(|version| {
                let (version, mut parts) = (format!("v{version}"), version.split('.'));
                json!({"Version": version, "GitVersion": version, "Major": parts.next(), "Minor": parts.next()})
            });
            self.steps.push(json!({"capabilities": {"apis": apis, "kube": kube}}));
        }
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
        let folder = &file.name[..file.name.len() - file.path.len()];
        let template = json!({"Name": file.name, "BasePath": format!("{folder}templates")});
        self.steps.push(json!({"run": super::copy::partial_name(&file.name), "scope": scope, "template": template}));
    }

    pub fn reload_values(&mut self) {
        self.steps.push(json!({"reload": true}));
    }

    pub fn clear_contexts(&mut self) {
        self.steps.push(json!({}));
    }

    pub fn into_json(self, base_render: &BaseRender) -> String {
        let mut texts = vec![String::new(); self.texts.len()];
        for (text, position) in self.texts {
            texts[position] = text;
        }
        let scopes: Vec<Value> =
            base_render.scopes.iter().map(|scope| json!({"name": scope.name, "parent": scope.parent})).collect();
        let mut plan = json!({"base": base_render.values_json, "scopes": scopes});
        (plan["texts"], plan["steps"]) = (texts.into(), self.steps.into());
        plan.to_string()
    }
}
