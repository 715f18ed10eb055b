//! ValidatingAdmissionPolicies, as the API server runs them when an object is created.

mod defaults;
mod matching;

use serde_json::json;

use super::cel::{Expression, Read, Variables};
use crate::base::value::{Map, Value, ValueExt};
pub use defaults::with_defaults;
pub use matching::{Request, selects};

const VARIABLES: [&str; 6] = ["object", "oldObject", "request", "params", "namespaceObject", "variables"];

#[derive(Debug, Clone)]
struct Validation {
    test: Expression,
    message: String,
    message_expression: Option<Expression>,
}

#[derive(Debug, Clone)]
pub struct Policy {
    pub name: String,
    /// As reports show it.
    pub file: String,
    spec: Value,
    conditions: Vec<Expression>,
    variables: Vec<(String, Expression)>,
    validations: Vec<Validation>,
    /// The `spec` of each.
    bindings: Vec<Value>,
    /// The other objects of the files: parameters and namespaces.
    beside: Vec<Value>,
}

/// Ordered worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    Deny,
    Warn,
    Audit,
}

pub struct Objection {
    pub action: Action,
    /// Its position in the policy.
    pub validation: usize,
    pub message: String,
    /// The expression gave no answer, which the policy counts as a failure.
    pub is_error: bool,
    pub culprits: Vec<Read>,
}

/// `objects` are those of the policy files, each with its file. The error has the file.
pub fn policies(objects: &[(String, Value)]) -> Result<Vec<Policy>, String> {
    let of_kind = |kind: &'static str| objects.iter().filter(move |(_, object)| object["kind"] == kind);
    let is_policy = |object: &Value| object["kind"].text().starts_with("ValidatingAdmissionPolicy");
    let policy = |(file, object): &(String, Value)| {
        let (name, spec) = (object["metadata"]["name"].text(), &object["spec"]);
        let parse = |text: &Value| {
            Expression::parse(text.text(), &VARIABLES).map_err(|cause| format!("{file}: policy {name}: {cause}"))
        };
        let validation = |own: &Value| {
            let test = parse(&own["expression"])?;
            let message =
                own["message"].as_str().map_or_else(|| format!("failed expression: {}", test.text()), str::to_owned);
            Ok(Validation { message_expression: own.get("messageExpression").map(parse).transpose()?, test, message })
        };
        let variable = |own: &Value| Ok((own["name"].text().to_owned(), parse(&own["expression"])?));
        let bindings = of_kind("ValidatingAdmissionPolicyBinding").map(|(_, binding)| binding["spec"].clone());
        let bindings: Vec<Value> = bindings.filter(|binding| binding["policyName"] == name).collect();
        if bindings.is_empty() {
            return Err(format!(
                "{file}: policy {name} has no ValidatingAdmissionPolicyBinding, so it would check nothing"
            ));
        }
        Ok(Policy {
            name: name.to_owned(),
            file: file.clone(),
            conditions: spec["matchConditions"]
                .items()
                .iter()
                .map(|own| parse(&own["expression"]))
                .collect::<Result<_, _>>()?,
            variables: spec["variables"].items().iter().map(variable).collect::<Result<_, String>>()?,
            validations: spec["validations"].items().iter().map(validation).collect::<Result<_, String>>()?,
            spec: spec.clone(),
            bindings,
            beside: objects.iter().map(|(_, object)| object).filter(|object| !is_policy(object)).cloned().collect(),
        })
    };
    of_kind("ValidatingAdmissionPolicy").map(policy).collect()
}

impl Policy {
    pub fn is_too_costly(&self) -> bool {
        let others = self.conditions.iter().chain(self.variables.iter().map(|(_, own)| own));
        self.validations.iter().map(|own| &own.test).chain(others).any(Expression::is_too_costly)
    }

    /// Whether it looks at objects of this resource at all.
    pub fn concerns(&self, request: &Request) -> bool {
        request.is_matched_by(&self.spec["matchConstraints"], &self.namespace(request))
    }

    fn namespace(&self, request: &Request) -> Value {
        let is_it = |own: &&Value| own["kind"] == "Namespace" && own["metadata"]["name"] == request.namespace;
        let mut namespace =
            self.beside.iter().find(is_it).cloned().unwrap_or_else(|| json!({"metadata": {"name": request.namespace}}));
        crate::base::value::set_at(
            &mut namespace,
            &["metadata", "labels", "kubernetes.io/metadata.name"],
            request.namespace.into(),
        );
        namespace
    }

    /// `object` is the request's, with the server's defaults.
    pub fn objections(&self, request: &Request, object: &Value) -> Vec<Objection> {
        let (namespace, mut variables) = (self.namespace(request), Variables::new());
        variables.set("object", object);
        variables.set("oldObject", &Value::Null);
        variables.set("request", &request.as_json());
        variables.set("namespaceObject", if request.namespace.is_empty() { &Value::Null } else { &namespace });
        let mut found = Vec::new();
        for binding in self.bindings.iter().filter(|own| request.is_matched_by(&own["matchResources"], &namespace)) {
            let has = |action: &str| binding["validationActions"].items().iter().any(|own| own == action);
            let action = if has("Deny") {
                Action::Deny
            } else if has("Warn") {
                Action::Warn
            } else {
                Action::Audit
            };
            for parameters in self.parameters(binding, request) {
                variables.set("params", parameters);
                found.extend(self.validate(&mut variables, action));
            }
        }
        found
    }

    /// A parameter that the files lack may be in the cluster, so the binding is passed over.
    fn parameters(&self, binding: &Value, request: &Request) -> Vec<&Value> {
        let Some(wanted) = binding.get("paramRef").filter(|_| self.spec["paramKind"].is_object()) else {
            return vec![&Value::Null];
        };
        let is_wanted = |own: &&Value| {
            let (metadata, namespace) = (&own["metadata"], wanted["namespace"].as_str().unwrap_or(request.namespace));
            own["kind"] == self.spec["paramKind"]["kind"]
                && metadata["namespace"].as_str().is_none_or(|own| own == namespace)
                && wanted
                    .get("name")
                    .map_or_else(|| selects(&wanted["selector"], &metadata["labels"]), |name| metadata["name"] == *name)
        };
        self.beside.iter().filter(is_wanted).collect()
    }

    /// The bindings whose parameters are not in the files.
    pub fn lacks_parameters(&self) -> bool {
        let kind = &self.spec["paramKind"]["kind"];
        kind.is_string() && !self.beside.iter().any(|own| own["kind"] == *kind)
    }

    fn validate(&self, variables: &mut Variables, action: Action) -> Vec<Objection> {
        if self.conditions.iter().any(|condition| condition.holds(variables) != Ok(true)) {
            return Vec::new();
        }
        // The server evaluates a variable only when it is used, so one that fails is left out.
        let mut known = Map::new();
        for (name, expression) in &self.variables {
            variables.set("variables", &known.clone().into());
            known.extend(expression.evaluate(variables).map(|value| (name.clone(), value)));
        }
        variables.set("variables", &known.into());
        let objection = |(validation, own): (usize, &Validation)| {
            let (message, is_error) = match own.test.holds(variables) {
                Ok(true) => return None,
                Err(_) if self.spec["failurePolicy"] == "Ignore" => return None,
                Err(cause) => (format!("{} has no answer, as {cause}", own.test.text()), true),
                Ok(false) => {
                    let worded = own.message_expression.as_ref().and_then(|message| message.evaluate(variables).ok());
                    (worded.as_ref().and_then(Value::as_str).unwrap_or(&own.message).to_owned(), false)
                }
            };
            Some(Objection { action, validation, message, is_error, culprits: own.test.culprits(variables) })
        };
        self.validations.iter().enumerate().filter_map(objection).collect()
    }
}
