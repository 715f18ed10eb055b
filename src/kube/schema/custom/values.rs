//! Holds a custom resource against its schema, in the server's order: nulls and defaults first, then the constraints.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::cel;
use crate::base::value::{Value, ValueExt};
use crate::kube::schema::{Breach, Node, Violation, formats, is_whole};

const FIX: &str = "give it a value that the CRD's schema takes";

pub fn violations(body: &Value, schema: &Value, prunes: bool, drops_status: bool) -> Vec<Violation> {
    let mut body = body.clone();
    if let Some(fields) = body.as_object_mut().filter(|_| drops_status) {
        fields.remove("status");
    }
    apply_defaults(&mut body, schema);
    let (root, mut validator) = (Node::root(&body), Validator { prunes, found: Vec::new() });
    validator.check(&root, schema, true);
    // The server runs no rule on an object whose shape is wrong.
    if validator.found.iter().all(|violation| violation.breach == Breach::RefusedByApply) {
        cel::check(&root, schema, &mut validator.found);
    }
    validator.found.retain(|violation| !drops_status || violation.keys.split('.').next() != Some("status"));
    validator.found
}

pub fn problem_of_default(schema: &Value, default: &Value) -> Option<String> {
    let mut validator = Validator { prunes: true, found: Vec::new() };
    validator.check(&Node::root(default), schema, false);
    validator.found.into_iter().next().map(|violation| violation.message.replacen("the object", "it", 1))
}

/// The schema of a field or of an entry.
pub fn field_schema<'s>(schema: &'s Value, key: &str) -> Option<&'s Value> {
    schema["properties"].get(key).or(schema.get("additionalProperties").filter(|values| values.is_object()))
}

/// A null that the schema does not allow counts as absent.
fn apply_defaults(value: &mut Value, schema: &Value) {
    match value {
        Value::Object(map) => {
            map.retain(|key, field| {
                !field.is_null() || field_schema(schema, key).is_none_or(|own| own["nullable"] == true)
            });
            for (key, default) in
                schema["properties"].entries().filter_map(|(key, own)| Some((key, own.get("default")?)))
            {
                map.entry(key).or_insert_with(|| default.clone());
            }
            for (key, field) in map {
                field_schema(schema, key).into_iter().for_each(|own| apply_defaults(field, own));
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| apply_defaults(item, &schema["items"])),
        Value::Null if schema["nullable"] != true => *value = schema["default"].clone(),
        _ => {}
    }
}

/// None if Rust cannot read it. Go's `\d` and `\w` are ASCII, which also compiles much faster.
pub fn pattern(text: &str) -> Option<Arc<regex::bytes::Regex>> {
    static COMPILED: LazyLock<Mutex<FxHashMap<String, Option<Arc<regex::bytes::Regex>>>>> =
        LazyLock::new(Mutex::default);
    let compile = || regex::bytes::RegexBuilder::new(text).unicode(false).build().ok().map(Arc::new);
    COMPILED.lock().unwrap_or_else(PoisonError::into_inner).entry(text.to_owned()).or_insert_with(compile).clone()
}

struct Validator {
    prunes: bool,
    found: Vec<Violation>,
}

impl Validator {
    fn refuse(&mut self, node: &Node, problem: String) {
        self.found.push(Violation::new(node, problem, FIX));
    }

    fn check(&mut self, node: &Node, schema: &Value, is_resource: bool) {
        if node.value.is_null() && schema["nullable"] == true {
            return;
        }
        if let Some(problem) = type_problem(node.value, schema) {
            return self.found.push(Violation::new(node, problem, "give the field the type that the CRD wants"));
        }
        let words = schema["enum"].items();
        if !words.is_empty() && !words.iter().any(|word| is_same(word, node.value)) {
            let fix = format!("use one of {}", words.iter().map(|word| word.to_string().replace('"', "")).join(", "));
            self.found.push(Violation::new(node, format!("cannot be {}", node.value), fix));
        }
        let problem = match node.value {
            Value::String(text) => text_problem(text, schema),
            Value::Number(_) => number_problem(node.value, schema),
            Value::Array(items) => size_problem(items.len(), schema, "Items", "items"),
            Value::Object(map) => size_problem(map.len(), schema, "Properties", "keys"),
            _ => None,
        };
        problem.into_iter().for_each(|problem| self.refuse(node, problem));
        if node.value.is_object() {
            self.fields(node, schema, is_resource || schema["x-kubernetes-embedded-resource"] == true);
        }
        self.items(node, schema);
        self.branches(node, schema);
    }

    fn fields(&mut self, node: &Node, schema: &Value, is_resource: bool) {
        let embedded = ["apiVersion", "kind"].into_iter().filter(|_| schema["x-kubernetes-embedded-resource"] == true);
        for key in schema["required"].items().iter().map(Value::text).chain(embedded) {
            if node.value.get(key).is_none() {
                let fix = format!("add {key}; a field that is null counts as absent");
                self.found.push(Violation::new(&node.field(key), "is absent, but is required", fix));
            }
        }
        let is_closed = match &schema["additionalProperties"] {
            Value::Null => self.prunes && schema["x-kubernetes-preserve-unknown-fields"] != true,
            others => *others == false,
        };
        for field in node.fields() {
            match (field.key, field_schema(schema, field.key)) {
                // A CRD can constrain only the name.
                ("metadata", own) if is_resource => {
                    let name = field.field("name");
                    if let Some(own) =
                        own.and_then(|own| own["properties"].get("name")).filter(|_| name.value.is_string())
                    {
                        self.check(&name, own, false);
                    }
                }
                (_, Some(own)) => self.check(&field, own, false),
                ("apiVersion" | "kind", None) if is_resource => {}
                (_, None) if is_closed => {
                    let unknown = Violation::new(&field, "is not in the schema", unknown_field_fix(field.key, schema));
                    self.found.push(Violation { breach: Breach::RefusedByApply, ..unknown });
                }
                _ => {}
            }
        }
    }

    fn items(&mut self, node: &Node, schema: &Value) {
        if let Some(items) = schema.get("items") {
            node.items().for_each(|item| self.check(&item, items, false));
        }
        let keys = schema["x-kubernetes-list-map-keys"].items();
        let identity = |item: &Node| match keys {
            [] => item.value.to_string(),
            _ => keys.iter().map(|key| &item.value[key.text()]).join("/"),
        };
        if matches!(schema["x-kubernetes-list-type"].text(), "map" | "set") {
            for item in node.items().duplicates_by(identity) {
                self.found.push(Violation::new(&item, "is in the list twice", "remove one of the two"));
            }
        }
    }

    fn branches(&mut self, node: &Node, schema: &Value) {
        let problems = |branch: &Value| {
            let mut inner = Validator { prunes: false, found: Vec::new() };
            inner.check(node, branch, false);
            inner.found
        };
        self.found.extend(schema["allOf"].items().iter().flat_map(problems));
        for keyword in ["anyOf", "oneOf"].into_iter().filter(|keyword| schema[keyword].is_truthy()) {
            let results = schema[keyword].items().iter().map(problems).collect_vec();
            match results.iter().filter(|found| found.is_empty()).count() {
                0 => {
                    let reasons = results.iter().map(|found| &found[0].message).unique().take(3).join("; or ");
                    self.refuse(node, format!("fits none of the forms that the schema allows: {reasons}"));
                }
                count if count > 1 && keyword == "oneOf" => {
                    self.refuse(node, format!("fits {count} of the forms in the schema, which exclude each other"))
                }
                _ => {}
            }
        }
        if schema["not"].is_object() && problems(&schema["not"]).is_empty() {
            self.refuse(node, "has a form that the schema rules out".to_owned());
        }
    }
}

fn unknown_field_fix(key: &str, schema: &Value) -> String {
    let names = schema["properties"].entries().map(|(name, _)| name);
    let distances = names.map(|name| (strsim::osa_distance(&name.to_lowercase(), &key.to_lowercase()), name));
    match distances.min().filter(|(distance, _)| *distance <= (key.len() / 4).min(2)) {
        Some((_, meant)) => format!("write {meant}"),
        None => format!("remove {key}, or move it to where it belongs"),
    }
}

fn is_same(one: &Value, other: &Value) -> bool {
    one == other || (one.is_number() && one.as_f64() == other.as_f64())
}

/// The names of the types that the schema allows. Empty if it allows any.
pub fn types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        _ if schema["x-kubernetes-int-or-string"] == true => vec!["integer", "string"],
        Value::Array(several) => several.iter().map(Value::text).collect(),
        one => one.as_str().into_iter().filter(|name| !name.is_empty()).collect(),
    }
}

pub fn type_in_words(name: &str) -> &'static str {
    match name {
        "array" => "a list",
        "boolean" => "a boolean",
        "integer" => "a whole number",
        "number" => "a number",
        "object" => "a map",
        "string" => "a string",
        _ => "null",
    }
}

fn type_problem(value: &Value, schema: &Value) -> Option<String> {
    let found = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let wanted = types(schema);
    let fits = wanted.is_empty() || wanted.contains(&found) || (wanted.contains(&"integer") && is_whole(value));
    let wanted = wanted.into_iter().map(type_in_words);
    (!fits).then(|| format!("is {}, but has to be {}", type_in_words(found), { wanted }.join(" or ")))
}

/// `keyword` follows `min` and `max`.
fn size_problem(size: usize, schema: &Value, keyword: &str, unit: &str) -> Option<String> {
    let bound = |side: &str| schema[[side, keyword].concat()].as_u64().map(|bound| bound as usize);
    let too_few = bound("min").filter(|least| size < *least).map(|least| format!("needs at least {least}"));
    let too_many = || bound("max").filter(|most| size > *most).map(|most| format!("may have at most {most}"));
    too_few.or_else(too_many).map(|limit| format!("has {size} {unit}, but {limit}"))
}

fn text_problem(text: &str, schema: &Value) -> Option<String> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)^\d{4}-\d\d-\d\d$").expect("a valid pattern"));
    // Bytes stand for characters only in ASCII.
    let unmatched = schema["pattern"]
        .as_str()
        .filter(|source| text.is_ascii() && pattern(source).is_some_and(|pattern| !pattern.is_match(text.as_bytes())));
    let malformed = match schema["format"].text() {
        "date-time" => formats::time(text),
        "date" => formats::unless(DATE.is_match(text), "is no date like 2030-01-31"),
        "ipv4" => formats::unless(formats::ip(text).is_none() && text.contains('.'), "is no IPv4 address"),
        "ipv6" => formats::unless(formats::ip(text).is_none() && text.contains(':'), "is no IPv6 address"),
        "cidr" => formats::cidr(text),
        "byte" => formats::unless(formats::decode_base64(text).is_some(), "is not base64"),
        _ => None,
    };
    let problem = unmatched.map(|source| format!("does not match {source}")).or(malformed);
    size_problem(text.chars().count(), schema, "Length", "characters")
        .or(problem.map(|problem| format!("is \"{text}\", which {problem}")))
}

fn number_problem(value: &Value, schema: &Value) -> Option<String> {
    let number = value.as_f64()?;
    let beyond = |keyword: &str, exclusive: &str, sign: f64, words: [&str; 2]| {
        let (bound, is_exclusive) = (schema[keyword].as_f64()?, schema[exclusive] == true);
        let is_beyond = (number - bound) * sign > 0.0 || (is_exclusive && number == bound);
        is_beyond.then(|| format!("{} {bound}", words[usize::from(is_exclusive)]))
    };
    let step = schema["multipleOf"].as_f64().filter(|step| step.fract() == 0.0 && *step > 0.0 && number % step != 0.0);
    let overflows = schema["format"] == "int32" && value.as_i64().is_some_and(|whole| i32::try_from(whole).is_err());
    let wanted = beyond("minimum", "exclusiveMinimum", -1.0, ["at least", "above"])
        .or_else(|| beyond("maximum", "exclusiveMaximum", 1.0, ["at most", "below"]))
        .or(step.map(|step| format!("a multiple of {step}")))
        .or(overflows.then(|| "a number of 32 bits".to_owned()));
    wanted.map(|wanted| format!("is {value}, but has to be {wanted}"))
}
