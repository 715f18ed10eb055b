//! A CRD's `x-kubernetes-validations`.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use kube_cel::{CompiledSchema, ErrorKind, Validator};
use rustc_hash::FxHashMap;

use super::values::field_schema;
use crate::base::value::{Map, Value, ValueExt};
use crate::kube::schema::{Node, Violation};

const RULES: &str = "x-kubernetes-validations";

/// Reports a rule only if it gives false. One that cannot be evaluated here may well pass on the server.
pub fn check(node: &Node, schema: &Value, found: &mut Vec<Violation>) {
    thread_local!(static VALIDATOR: Validator = Validator::new());
    if schema[RULES].is_truthy() && !node.value.is_null() {
        let mut own = types_along(schema, &[node.value]);
        own[RULES] = schema[RULES].clone();
        let evaluate = || VALIDATOR.with(|validator| validator.validate_compiled(&compiled(&own), node.value, None));
        let errors = std::panic::catch_unwind(std::panic::AssertUnwindSafe(evaluate)).ok().and_then(Result::err);
        for error in errors.into_iter().flatten().filter(|error| error.kind == ErrorKind::ValidationFailure) {
            let problem = format!("breaks a rule of the CRD: {}", error.message);
            let rule = error.rule.split_whitespace().collect::<Vec<_>>().join(" ");
            let violation = Violation::new(node, problem, format!("make this true: {rule}"));
            found.push(Violation { keys: format!("{} {rule}", violation.keys), ..violation });
        }
    }
    for field in node.fields() {
        field_schema(schema, field.key).into_iter().for_each(|own| check(&field, own, found));
    }
    node.items().for_each(|item| check(&item, &schema["items"], found));
}

/// Only what gives these values their CEL types. Parsing every rule of a large CRD would take seconds.
fn types_along(schema: &Value, values: &[&Value]) -> Value {
    let typing = ["format", "x-kubernetes-int-or-string"].into_iter();
    let mut kept: Map = typing.filter_map(|key| Some((key.to_owned(), schema.get(key)?.clone()))).collect();
    let field = |(key, own): (&String, &Value)| {
        let fields: Vec<&Value> = values.iter().filter_map(|value| value.get(key)).collect();
        let own = (!fields.is_empty()).then(|| types_along(own, &fields))?;
        own.is_truthy().then(|| (key.clone(), own))
    };
    let properties: Map = schema["properties"].entries().filter_map(field).collect();
    if !properties.is_empty() {
        kept.insert("properties".to_owned(), properties.into());
    }
    if let Some(own) = schema.get("additionalProperties") {
        let entries: Vec<&Value> = values.iter().flat_map(|value| value.entries()).map(|(_, entry)| entry).collect();
        kept.insert("additionalProperties".to_owned(), types_along(own, &entries));
    }
    let items: Vec<&Value> = values.iter().flat_map(|value| value.items()).collect();
    if let Some(own) = schema.get("items").map(|own| types_along(own, &items)).filter(Value::is_truthy) {
        kept.insert("items".to_owned(), own);
    }
    kept.into()
}

fn compiled(schema: &Value) -> Arc<CompiledSchema> {
    static COMPILED: LazyLock<Mutex<FxHashMap<Value, Arc<CompiledSchema>>>> = LazyLock::new(Mutex::default);
    let mut known = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    known.entry(schema.clone()).or_insert_with(|| Arc::new(kube_cel::compile_schema(schema))).clone()
}
