//! The definitions that are known beside those of the case at hand.

use std::sync::{Arc, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::{Definition, DefinitionSource};
use crate::kube::manifest::Manifest;

/// Clones share their content, which grows as cases are rendered.
#[derive(Debug, Clone, Default)]
pub struct Definitions(Arc<RwLock<Known>>);

#[derive(Debug, Default)]
struct Known {
    /// In the order in which they count.
    by_kind: FxHashMap<String, Vec<Arc<Definition>>>,
    /// By the address of the CRD, which stays its own while the definition holds it.
    by_crd: FxHashMap<usize, Arc<Definition>>,
}

impl Definitions {
    pub fn add(&self, definition: Definition) -> Arc<Definition> {
        let (definition, mut known) = (Arc::new(definition), self.0.write().unwrap_or_else(PoisonError::into_inner));
        let namesakes = known.by_kind.entry(definition.kind.clone()).or_default();
        namesakes.insert(namesakes.partition_point(|other| other.source <= definition.source), definition.clone());
        definition
    }

    /// Takes the CRDs among the objects, and passes over the rest.
    pub fn add_crds<'o>(&self, objects: impl IntoIterator<Item = &'o Arc<Manifest>>, source: DefinitionSource) {
        for object in objects.into_iter().filter(|object| object.kind == "CustomResourceDefinition") {
            let address = Arc::as_ptr(object) as usize;
            let is_new = !self.0.read().unwrap_or_else(PoisonError::into_inner).by_crd.contains_key(&address);
            if let Some(definition) = is_new.then(|| Definition::of_crd(object, source)).flatten() {
                let definition = self.add(definition);
                self.0.write().unwrap_or_else(PoisonError::into_inner).by_crd.insert(address, definition);
            }
        }
    }

    /// `crds` are those that are installed together with the object, and so count first.
    pub fn find<'o>(
        &self,
        object: &Manifest,
        crds: impl IntoIterator<Item = &'o Arc<Manifest>>,
    ) -> Option<Arc<Definition>> {
        let defines = |crd: &&Arc<Manifest>| {
            let spec = &crd.body["spec"];
            spec["names"]["kind"] == *object.kind && spec["group"] == object.group()
        };
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(crd) = crds.into_iter().find(defines) {
            let unshared = || Definition::of_crd(crd, DefinitionSource::Chart).map(Arc::new);
            return known.by_crd.get(&(Arc::as_ptr(crd) as usize)).cloned().or_else(unshared);
        }
        let found =
            known.by_kind.get(&object.kind).and_then(|all| all.iter().find(|one| one.speaks_for(object))).cloned();
        drop(known);
        found.or_else(|| Some(self.add(Definition::common(object).filter(|common| common.speaks_for(object))?)))
    }
}
