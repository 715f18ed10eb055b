//! Checks values against the charts' schemas, which the driver passes by.

use itertools::Itertools;

use crate::base::value::{Value, ValueExt};
use crate::chart::Scope;
use crate::render::{Failure, FailureKind, failure};

#[derive(Default)]
pub struct Schemas {
    compiled: boon::Schemas,
    /// With the index and values path of each scope that has one.
    roots: Vec<(usize, Vec<String>, boon::SchemaIndex)>,
}

impl Schemas {
    /// None if one does not compile.
    pub fn of(scopes: &[Scope]) -> Option<Self> {
        let (mut compiled, mut roots) = (boon::Schemas::new(), Vec::new());
        for (index, scope) in scopes.iter().enumerate() {
            let Some(schema) = &scope.chart.schema else { continue };
            let (mut compiler, url) = (boon::Compiler::new(), format!("chart:///{index}/values.schema.json"));
            compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
            compiler.add_resource(&url, schema.clone()).ok()?;
            roots.push((index, scope.values_path.clone(), compiler.compile(&url, &mut compiled).ok()?));
        }
        Some(Self { compiled, roots })
    }

    pub fn is_empty(&self) -> bool {
        self.roots.is_empty()
    }

    /// The message names places alone, as a value may be a secret.
    pub fn refusal(&self, values: &Value, enabled: &[bool]) -> Option<Failure> {
        let mut places = Vec::new();
        for (_, path, schema) in self.roots.iter().filter(|(scope, ..)| enabled[*scope]) {
            let error = values.at(path).and_then(|values| self.compiled.validate(values, *schema).err());
            let mut open = error.iter().collect_vec();
            while let Some(error) = open.pop() {
                open.extend(&error.causes);
                places.extend(error.causes.is_empty().then(|| format!("at '{}'", error.instance_location)));
            }
        }
        let places = places.into_iter().sorted().dedup().join(", ");
        let message = format!("values don't meet the specifications of the schema {places}");
        (!places.is_empty()).then(|| failure::new(FailureKind::Schema, &message, None, None))
    }
}
