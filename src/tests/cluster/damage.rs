//! Every way to spoil one field of an object.

use serde_json::{Value, json};

use crate::base::value::ValueExt;

/// Malformed names, and words that are right for some other field.
const WORDS: [&str; 10] = ["", "Bad_Word", "x.y", "x-", "8080", "Always", "Never", "ClusterIP", "Role", "User"];
/// One more than a port, a CronJob and a label may have.
const LENGTHS: [usize; 3] = [16, 53, 64];

/// Each spoilt object, with the JSON pointer and the new content of its field.
pub fn variants(object: &Value) -> Vec<(String, Value)> {
    let mut all = Vec::new();
    let mut open: Vec<String> = object.entries().map(|(key, _)| format!("/{key}")).collect();
    open.retain(|pointer| !matches!(pointer.as_str(), "/apiVersion" | "/kind"));
    while let Some(pointer) = open.pop() {
        let field = object.pointer(&pointer).unwrap();
        open.extend(field.entries().map(|(key, _)| format!("{pointer}/{}", key.replace('/', "~1"))));
        open.extend((0..field.items().len()).map(|index| format!("{pointer}/{index}")));
        for replacement in replacements(field) {
            let mut spoilt = object.clone();
            let shown = format!("{} {pointer} = {replacement}", object["kind"].text());
            *spoilt.pointer_mut(&pointer).unwrap() = replacement;
            all.push((shown, spoilt));
        }
    }
    all
}

fn replacements(field: &Value) -> Vec<Value> {
    let mut all = vec![Value::Null];
    match field {
        Value::String(_) => {
            all.extend(WORDS.map(Value::from));
            all.extend(LENGTHS.map(|length| "x".repeat(length).into()));
            all.push(json!(7));
        }
        Value::Array(items) => {
            all.extend([json!([]), json!({}), items.iter().chain(items.first()).cloned().collect()]);
            all.extend(items.windows(2).filter_map(|pair| Some(json!([fused(&pair[0], &pair[1])?]))));
        }
        Value::Object(map) => {
            all.push(json!([]));
            all.extend(["stray", "bad key"].map(|key| fused(field, &json!({key: "x"})).unwrap()));
            let without = |gone| map.clone().into_iter().filter(|(key, _)| key != gone).collect::<Value>();
            all.extend(map.keys().map(without));
        }
        scalar => all.extend([scalar.to_string().into(), json!(1.5), json!(true), json!([])]),
    }
    all
}

/// As two items of a list become one when a `- ` is lost.
fn fused(first: &Value, second: &Value) -> Option<Value> {
    Some(first.as_object()?.clone().into_iter().chain(second.as_object()?.clone()).collect())
}
