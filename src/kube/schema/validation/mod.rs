//! What the API server checks in a built-in kind beyond the types, required fields and words of its schema.
//!
//! Each file has the checks of some types, by the type's name. `src/tests/cluster` holds them against real servers.

mod container;
mod crd;
mod data;
mod extensions;
mod network;
mod part;
mod pod;
mod scheduling;
mod volumes;
mod workloads;

use std::cell::RefCell;

use super::{Breach, Minors, Shape, Violation, formats, walk};
use crate::base::value::{Value, ValueExt};
use crate::kube::manifest::Manifest;
use part::Part;

const BY_TYPE: [fn(&Part, &str); 10] = [
    container::check,
    crd::check,
    data::check,
    extensions::check,
    metadata,
    network::check,
    pod::check,
    scheduling::check,
    volumes::check,
    workloads::check,
];

/// Those of all Kubernetes versions. Of a custom resource, only the metadata is read.
pub fn violations(object: &Manifest) -> Vec<Violation> {
    let found = RefCell::default();
    walk(object, &mut |node| {
        let (part, Some(shape)) = (Part::new(object, node, &found), node.shape) else { return };
        if node.minors != Minors::ALL {
            let part = part.since(node.minors.0.0).until(node.minors.1.0);
            part.as_breach(Breach::UnservedOutside).refuse("is not a field", "");
        }
        decoding(&part, shape);
        // A null item of a list is decoded as an empty one.
        let is_struct = node.value.is_object() || (node.value.is_null() && node.index.is_some());
        if let Some(name) = shape.type_name().filter(|_| is_struct && !node.is_in_status()) {
            let known = found.borrow().len();
            BY_TYPE.iter().for_each(|check| check(&part, name));
            if node.value.is_null() {
                let is_refused_empty = found.borrow_mut().drain(known..).count() > 0;
                null_item(&part, shape, is_refused_empty);
            }
        }
    });
    found.into_inner()
}

fn null_item(item: &Part, shape: &Shape, is_refused_empty: bool) {
    const FIX: &str = "print the `- ` only together with the item";
    let is_keyed =
        matches!(item.node.parent.and_then(|list| list.shape), Some(Shape::List(_, keys)) if !keys.is_empty());
    // The rule about roles and bindings says more.
    if matches!(shape.type_name(), Some("PolicyRule" | "Subject")) {
        return;
    }
    if is_refused_empty || shape.object_type().is_some_and(|known| !known.required.is_empty()) {
        item.refuse("is null", FIX);
    } else if is_keyed {
        item.as_breach(Breach::RefusedByApply).refuse("is null", FIX);
    }
}

/// What keeps a value of the right type from being decoded.
fn decoding(it: &Part, shape: &Shape) {
    match shape {
        Shape::Int32 | Shape::IntOrString => _ = it.range(i32::MIN.into()..=i32::MAX.into()),
        Shape::Time => _ = it.not_blank().format(formats::time),
        // The data of Secrets and ConfigMaps has a rule of its own.
        Shape::Bytes if !it.node.owner().is_empty() && formats::decode_base64(it.text()).is_none() => {
            it.refuse("is not base64", "pass the value through `b64enc`")
        }
        Shape::OneOf(words)
            if it.node.index.is_some()
                && it.text().is_empty()
                && !words.contains(&"")
                && (it.value().is_null() || it.value().is_string()) =>
        {
            it.refuse("is empty", format!("use one of {}", words.join(", ")));
        }
        Shape::Set(_) => it.as_breach(Breach::RefusedByApply).no_repeats(),
        _ => {}
    }
}

fn metadata(it: &Part, type_name: &str) {
    const MOST_ANNOTATION_BYTES: usize = 256 << 10;
    match type_name {
        "ObjectMeta" => {
            let size = |(key, value): (&String, &Value)| key.len() + value.text().len();
            let bytes: usize = it.value()["annotations"].entries().map(size).sum();
            if bytes > MOST_ANNOTATION_BYTES {
                let problem = format!("have {bytes} bytes, and at most {MOST_ANNOTATION_BYTES} are allowed");
                it.at("annotations").refuse(problem, "move the large text to a ConfigMap");
            }
            if it.node.ancestors().count() == 1 {
                it.at("finalizers").format(formats::qualified_name);
            }
        }
        "LabelSelectorRequirement" => {
            it.at("key").format(formats::qualified_name);
            it.at("operator").words(&["In", "NotIn", "Exists", "DoesNotExist"]);
            it.at("values").since(27).format(formats::label_value);
            scheduling::values_suit_operator(it);
        }
        _ => {}
    }
}
