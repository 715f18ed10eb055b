//! Parses each distinct rendered document once.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::base::yaml::YamlError;
use crate::kube::manifest::{self, Objects};

#[derive(Default)]
pub struct Documents(Mutex<FxHashMap<String, FxHashMap<Arc<str>, Objects>>>);

impl Documents {
    pub fn parse(&self, template: &str, text: &str) -> Result<Objects, YamlError> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(objects) = known().get(template).and_then(|documents| documents.get(text)) {
            return Ok(objects.clone());
        }
        let objects = manifest::parse_document(template, text)?;
        let text = objects.first().map_or_else(|| text.into(), |object| object.document.clone());
        Ok(known().entry(template.to_owned()).or_default().entry(text).or_insert(objects).clone())
    }

    /// The objects in the output of one template.
    pub fn parse_all(&self, template: &str, output: &str) -> Result<Objects, YamlError> {
        let mut objects = Vec::new();
        for text in manifest::split_documents(output) {
            objects.extend(self.parse(template, text)?);
        }
        Ok(objects)
    }
}

/// Helm prints objects by kind and a batch by template; this order can be made from either.
pub fn sort(objects: &mut Objects) {
    objects.sort_by(|a, b| (&a.template, a.hook.is_some(), &a.kind).cmp(&(&b.template, b.hook.is_some(), &b.kind)));
}
