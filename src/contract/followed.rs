//! Which values a fact follows, from the origins of the fields that state it.

use std::sync::Arc;

use super::fields::values_at;
use super::{Entry, Fact, Topic, field_of_reference};
use crate::base::value::{Step, Value, ValueExt, scalar_text};
use crate::kube::manifest::Manifest;
use crate::render::origin::{Origins, value_at};

/// The key of a value, and its text.
pub type Followed = (String, String);

/// The objects of one case with their origins.
pub struct Traced<'a> {
    pub objects: &'a [Arc<Entry>],
    pub origins: &'a Origins,
}

impl Traced<'_> {
    /// `owner` is an object or a holder of permissions, and `entry` is the same or one of its containers.
    pub fn followed_by(&self, owner: &Entry, entry: &Entry, fact: &Fact) -> Vec<Followed> {
        let Some(object) = &owner.manifest else { return self.followed_by_holder(owner, fact) };
        let workloads = object.workloads();
        let mut containers = workloads.iter().flat_map(|workload| workload.containers());
        let container = containers.find(|own| !std::ptr::eq(owner, entry) && own.name() == entry.id.name);
        let (body, name) = (container.map_or(&object.body["metadata"], |own| own.body), fact.key.name.as_str());
        let words: Vec<&Value> = body["command"].items().iter().chain(body["args"].items()).collect();
        let fields = match fact.key.topic {
            Topic::Name => vec![&body["name"]],
            Topic::Namespace => vec![&body["namespace"]],
            Topic::Account => workloads.iter().filter_map(|workload| workload.account_field()).collect(),
            Topic::Field => values_at(&object.body, name),
            Topic::Uses => field_of_reference(object, fact).into_iter().collect(),
            Topic::EnvFrom => vec![&body["envFrom"]],
            Topic::Env => body["env"].items().iter().rfind(|item| item["name"] == name).into_iter().collect(),
            Topic::Flag => {
                let is_flag = |word: &Value| word.text().split(['=', ' ']).next() == Some(name);
                let is_own = |at: &usize| is_flag(words[*at]) || (*at > 0 && words[at - 1].text() == name);
                (0..words.len()).filter(is_own).map(|at| words[at]).collect()
            }
            Topic::Command | Topic::Args | Topic::Script => {
                let text = fact.value.as_deref().unwrap_or("");
                words.into_iter().filter(|word| scalar_text(word).lines().all(|l| text.contains(l.trim()))).collect()
            }
            _ => Vec::new(),
        };
        let mut followed: Vec<Followed> = fields.into_iter().flat_map(|field| self.flowing(object, field)).collect();
        followed.extend(self.through_config_map(fact).unwrap_or_default());
        followed
    }

    /// A holder has no field of its own, and follows what the object of its name follows.
    fn followed_by_holder(&self, holder: &Entry, fact: &Fact) -> Vec<Followed> {
        let object = self.objects.iter().find(|object| object.id == holder.id && object.manifest.is_some());
        let object = object.filter(|_| matches!(fact.key.topic, Topic::Name | Topic::Namespace));
        object.map(|object| self.followed_by(object, object, fact)).unwrap_or_default()
    }

    fn through_config_map(&self, variable: &Fact) -> Option<Vec<Followed>> {
        let source = variable.source.as_deref()?.trim_end_matches(", optional");
        let (name, key) = source.split_once(" key ").unwrap_or((source, &variable.key.name));
        let object = self.objects.iter().find(|object| object.id.to_string() == name)?.manifest.as_ref()?;
        Some(self.flowing(object, object.body["data"].get(key).filter(|_| object.kind == "ConfigMap")?))
    }

    fn flowing(&self, object: &Manifest, field: &Value) -> Vec<Followed> {
        let flow = self.origins.of(object).zip(object.path_of(field)).map(|(own, path)| own.flow_below(&path));
        let followed = |path: &[Step]| {
            let keys = path.iter().map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None });
            let text = scalar_text(value_at(&self.origins.values, path));
            Some((keys.collect::<Option<Vec<_>>>()?.join("."), text)).filter(|(_, text)| !text.is_empty())
        };
        flow.iter().flat_map(|flow| &flow.values).filter_map(|path| followed(path)).collect()
    }
}
