//! CustomResourceDefinitions, whose schemas have to be structural.

use itertools::Itertools;

use super::extensions::review_versions;
use super::part::Part;
use crate::base::value::{Value, ValueExt};
use crate::kube::schema::formats::{self, unless};
use crate::kube::schema::types::TYPES;
use crate::kube::schema::{Breach, Shape, custom, is_whole};

const TYPE_NAMES: [&str; 6] = ["array", "boolean", "integer", "number", "object", "string"];

pub fn check(it: &Part, type_name: &str) {
    // The beta API takes nearly any schema, and no supported Kubernetes prefers it.
    if it.object.api_version != "apiextensions.k8s.io/v1" {
        return;
    }
    match type_name {
        "CustomResourceDefinition" => identity(it),
        "CustomResourceDefinitionSpec" => spec(it),
        "CustomResourceDefinitionNames" => {
            for key in ["plural", "singular", "shortNames", "categories"] {
                it.at(key).format(formats::dns_1035_label);
            }
            for key in ["kind", "listKind"] {
                it.at(key).format(|kind| formats::dns_1035_label(&kind.to_lowercase()));
            }
        }
        "CustomResourceDefinitionVersion" => {
            it.at("name").format(formats::dns_1035_label);
            it.at("schema").at("openAPIV3Schema").require();
        }
        "CustomResourceColumnDefinition" => {
            it.at("type").words(&["boolean", "date", "integer", "number", "string"]);
            it.at("format").words(&["byte", "date", "date-time", "double", "float", "int32", "int64", "password"]);
            it.at("jsonPath").format(|path| unless(path.starts_with('.'), "has to start with a dot"));
        }
        "CustomResourceSubresourceScale" => {
            it.at("specReplicasPath").format(|path| unless(path.starts_with(".spec."), "has to start with .spec."));
            it.at("statusReplicasPath")
                .format(|path| unless(path.starts_with(".status."), "has to start with .status."));
        }
        "CustomResourceConversion" => {
            let (strategy, webhook) = (it.at("strategy"), it.at("webhook"));
            if strategy.words(&["None", "Webhook"]).text() == "Webhook" {
                webhook.at("clientConfig").against(&strategy).require_for("for strategy Webhook");
                review_versions(&webhook.at("conversionReviewVersions"));
            } else {
                webhook.at("clientConfig").against(&strategy).forbid("unless the strategy is Webhook");
            }
        }
        "JSONSchemaProps" => {
            if it.value()["type"] != "array" {
                it.at("type").words(&["object"]);
            }
            let properties = it.at("properties");
            let metadata = properties.at("metadata");
            for field in
                metadata.at("properties").entries().filter(|field| !matches!(field.node.key, "name" | "generateName"))
            {
                field.forbid("in the schema of metadata");
            }
            schema(it, true);
        }
        _ => {}
    }
}

fn identity(it: &Part) {
    let (spec, metadata) = (it.at("spec"), it.at("metadata"));
    let (plural, group) = (spec.value()["names"]["plural"].text(), spec.value()["group"].text());
    if !plural.is_empty() && !group.is_empty() && it.object.name != format!("{plural}.{group}") {
        metadata.at("name").against(&spec).refuse(format!("has to be {plural}.{group}"), "name it PLURAL.GROUP");
    }
    let is_below =
        |domain: &str| group.strip_suffix(domain).is_some_and(|start| start.is_empty() || start.ends_with('.'));
    if is_below("k8s.io") || is_below("kubernetes.io") {
        metadata.at("annotations").at("api-approved.kubernetes.io").require_for("for a group of Kubernetes");
    }
}

fn spec(it: &Part) {
    it.at("group").format(|group| formats::dns_name(group).or_else(|| unless(group.contains('.'), "needs a dot")));
    it.at("scope").words(&["Cluster", "Namespaced"]);
    if it.value()["preserveUnknownFields"] == true {
        it.at("preserveUnknownFields")
            .refuse("cannot be true", "set x-kubernetes-preserve-unknown-fields in the schema");
    }
    let versions = it.at("versions");
    let stored = versions.items().filter(|version| version.value()["storage"] == true).count();
    if versions.value().is_array() && stored != 1 {
        versions.refuse(format!("has {stored} with `storage: true`, but needs exactly one"), "store one version");
    }
    for version in versions.items().duplicates_by(|version| &version.value()["name"]) {
        version.refuse("is in the list twice", "remove one of the two");
    }
}

/// `is_structure` is false below allOf, anyOf, oneOf and not, which may only constrain values.
fn schema(it: &Part, is_structure: bool) {
    let Some(keywords) = TYPES.get("apiextensions.v1.JSONSchemaProps").map(|known| &known.fields) else { return };
    if !it.value().is_object() && !it.value().is_null() {
        return it.refuse("has to be a schema, which is a map", "check the indent");
    }
    for entry in it.entries().filter(|entry| entry.node.key != "description" || !entry.value().is_string()) {
        match keywords.get(entry.node.key) {
            // The server decodes the schema of items, or of a map's entries, without its strict checks.
            None if it
                .node
                .ancestors()
                .chain([&it.node])
                .any(|own| matches!(own.key, "items" | "additionalProperties")) => {}
            None => entry
                .as_breach(Breach::RefusedByApply)
                .refuse("is no keyword of a CRD's schema", "correct the name or the indent"),
            Some(keyword) if !fits(entry.value(), &keyword.shape) => {
                entry.refuse("has the wrong type", "give the keyword the type that OpenAPI wants")
            }
            Some(_) => keyword(&entry, is_structure),
        }
    }
    if is_structure {
        structure(it);
    }
}

fn fits(value: &Value, shape: &Shape) -> bool {
    value.is_null()
        || match shape {
            Shape::String => value.is_string(),
            Shape::Boolean => value.is_boolean(),
            Shape::Integer => is_whole(value),
            Shape::Number => value.is_number(),
            Shape::List(items, _) => value.is_array() && value.items().iter().all(|item| fits(item, items)),
            Shape::Map(_) | Shape::Object(_) => value.is_object(),
            _ => true,
        }
}

fn keyword(it: &Part, is_structure: bool) {
    match it.node.key {
        "properties" => it.entries().for_each(|field| schema(&field, is_structure)),
        "items" if it.is_set() => schema(it, is_structure),
        "additionalProperties" if it.is_set() && !it.value().is_boolean() => schema(it, is_structure),
        "allOf" | "anyOf" | "oneOf" => it.items().for_each(|branch| schema(&branch, false)),
        "not" => schema(it, false),
        "type" => _ = it.words(&TYPE_NAMES),
        "$ref" | "$schema" | "id" | "definitions" | "dependencies" | "patternProperties" | "additionalItems"
        | "uniqueItems"
            if it.value().is_truthy() =>
        {
            it.forbid("in a CRD")
        }
        "default" | "nullable" if !is_structure && it.value().is_truthy() => it.forbid("in allOf, anyOf, oneOf or not"),
        "pattern"
            if ["(?=", "(?!", "(?<=", "(?<!"].iter().any(|look| it.text().contains(look))
                && custom::pattern(it.text()).is_none() =>
        {
            it.refuse("looks ahead or behind, which Go's regular expressions cannot", "use x-kubernetes-validations");
        }
        "x-kubernetes-list-type" => _ = it.not_blank().words(&["atomic", "map", "set"]),
        "x-kubernetes-map-type" => _ = it.not_blank().words(&["atomic", "granular"]),
        "x-kubernetes-preserve-unknown-fields" if *it.value() == false => it.refuse("cannot be false", "leave it out"),
        "x-kubernetes-validations" => it.items().for_each(|rule| _ = rule.at("rule").since(25).require()),
        _ => {}
    }
}

fn structure(it: &Part) {
    let schema = it.value();
    let (kind, list_type) = (schema["type"].text(), it.at("x-kubernetes-list-type"));
    match kind {
        "" if schema["x-kubernetes-int-or-string"] == true
            || schema["x-kubernetes-preserve-unknown-fields"] == true => {}
        "" if schema["type"].is_null() || schema["type"] == "" => _ = it.at("type").require(),
        "array" => _ = it.at("items").require_for("for type array"),
        _ => {}
    }
    if kind != "array" {
        list_type.forbid("unless the type is array");
    }
    if kind != "object" {
        it.at("x-kubernetes-map-type").forbid("unless the type is object");
    }
    if schema["properties"].is_truthy() && schema["additionalProperties"] != true {
        it.at("additionalProperties").forbid("beside properties");
    }
    let keys = it.at("x-kubernetes-list-map-keys");
    if list_type.text() != "map" {
        keys.forbid("unless x-kubernetes-list-type is map");
    } else {
        let items = &schema["items"];
        for key in keys.require_for("for x-kubernetes-list-type map").items() {
            let field = &items["properties"][key.text()];
            if field.is_null() || (field["default"].is_null() && !items["required"].items().contains(key.value())) {
                key.refuse("has to be a field of the items that is required or has a default", "require it");
            }
        }
    }
    let default = it.at("default");
    if let Some(problem) = default.is_set().then(|| custom::problem_of_default(schema, default.value())).flatten() {
        default.refuse(format!("breaks its own schema: {problem}"), "give it a value that the schema takes");
    }
}
