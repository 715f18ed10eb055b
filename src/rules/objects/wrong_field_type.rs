use super::support::schema::{NodeExt, inspect};
use super::support::words::REFUSED;
use crate::base::value::Value;
use crate::kube::manifest::Manifest;
use crate::kube::schema::{Shape, is_whole};
use crate::rules::{Check, Claim, Fault, Rule, Severity};

pub const RULE: Rule = Rule {
    id: "wrong-field-type",
    severity: Severity::Error,
    since: 1,
    summary: "A field holds a map where Kubernetes wants a list, or the like",
    breaks: "The API server cannot decode the object. The usual causes are a missing `- `, a map or list printed without \
             `toYaml`, a quoted number, and a default of `{}` for a list. Every built-in kind is checked, and the \
             metadata of all others.",
    example: "ports:\n  - containerPort: {{ .Values.port | quote }}",
    fix: "Give the field the type that Kubernetes wants.",
    check: Check::Object(check),
};

const FIX: &str = "give the field the type that Kubernetes wants";

fn check(object: &Manifest, faults: &mut Vec<Fault>) {
    inspect(object, faults, |node, faults| {
        let value = node.value;
        let is_scalar = !value.is_array() && !value.is_object();
        let wanted = match node.shape {
            _ if value.is_null() => return,
            Some(shape) if shape.is_text() && !is_scalar => "a string",
            Some(Shape::Integer | Shape::Int32) if !is_whole(value) => "a whole number",
            Some(Shape::Number) if !value.is_number() => "a number",
            Some(Shape::Boolean) if !value.is_boolean() => "a boolean",
            Some(Shape::IntOrString) if !is_whole(value) && !value.is_string() => "a whole number or a string",
            Some(Shape::Quantity) if !value.is_number() && !value.is_string() => "a quantity",
            Some(Shape::List(..) | Shape::Set(_)) if !value.is_array() => "a list",
            Some(Shape::Map(_) | Shape::Object(_)) if !value.is_object() => "a map",
            _ => return,
        };
        let (found, fix) = match value {
            Value::String(text) if text.starts_with("map[") => ("a map in Go's notation", "print it with `toYaml`"),
            Value::String(_) if wanted == "a boolean" || wanted == "a whole number" => {
                ("a string", "remove the quotes")
            }
            Value::String(_) => ("a string", "check the indent, and print a list or map with `toYaml`"),
            Value::Object(map) if wanted == "a list" && map.is_empty() => ("a map", "make its default `[]`"),
            Value::Object(_) if wanted == "a list" => ("a map", "start each item with `- `"),
            Value::Array(items) if wanted == "a map" && items.is_empty() => ("a list", "make its default `{}`"),
            Value::Array(_) if wanted == "a map" => ("a list", "remove the `- ` before its keys, or check the indent"),
            Value::Object(_) => ("a map", "quote it, or check the indent of the lines below it"),
            Value::Array(_) => ("a list", "quote it, or join its items"),
            Value::Bool(_) => ("a boolean", FIX),
            _ => ("a number", FIX),
        };
        let fault = node.fault(object, Severity::Error, format!("{} is {found}, but has to be {wanted}", node.shown()));
        faults.push(fault.consequence(REFUSED).fix(fix).claim(Claim::Type));
    });
}
