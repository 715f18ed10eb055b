//! CEL expressions with Kubernetes' functions, over JSON values and within a cost limit.

mod cost;
mod culprit;

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use kube_cel::KubeCelExt;
use kube_cel::cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};
use kube_cel::cel::objects::{Key, OptionalValue};
use kube_cel::cel::parser::Parser;
use kube_cel::cel::{self, Context, ExecutionError, IdedExpr};

use crate::base::value::Value;
use crate::base::yaml;
pub use cost::COST_LIMIT;
pub use culprit::Read;

const MOST_CHARACTERS: usize = 10_000;
/// Turns an optional into a list of one item or none. No user can write this name.
const AS_LIST: &str = "@list";

static FUNCTIONS: LazyLock<Context<'static>> = LazyLock::new(|| {
    let mut context = Context::default().with_all();
    for name in ["yaml", "json"] {
        context.add_function(name, move |text: Arc<String>| {
            let document =
                yaml::parse_first(&text).map_err(|_| ExecutionError::function_error(name, "it does not parse"));
            document.map(|document| to_cel(&document.value))
        });
    }
    context.add_function("dyn", |value: cel::Value| Ok::<_, ExecutionError>(value));
    context.add_function(AS_LIST, |optional: cel::Value| {
        let items = <&OptionalValue>::try_from(&optional).map_or(Some(&optional), OptionalValue::value);
        Ok::<_, ExecutionError>(cel::Value::from(items.into_iter().cloned().collect::<Vec<_>>()))
    });
    cost::add_functions(&mut context);
    context
});

#[derive(Clone)]
pub struct Expression {
    text: String,
    tree: IdedExpr,
    /// The tree with calls that count its cost.
    metered: IdedExpr,
    /// Once it has passed the limit it is not run again, so that a thousand cases do not each pay the limit.
    is_too_costly: Arc<AtomicBool>,
}

impl std::fmt::Debug for Expression {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.text.fmt(f)
    }
}

/// The variables that expressions see.
pub struct Variables<'a>(Context<'a>);

impl Variables<'_> {
    pub fn new() -> Self {
        Self(FUNCTIONS.new_inner_scope())
    }

    pub fn inner(&self) -> Variables<'_> {
        Variables(self.0.new_inner_scope())
    }

    pub fn set(&mut self, name: &str, value: &Value) {
        self.0.add_variable_from_value(name, to_cel(value));
    }

    /// The errors name no value, as one may be a secret.
    fn resolve(&self, tree: &IdedExpr) -> Result<cel::Value, String> {
        match catch_unwind(AssertUnwindSafe(|| self.0.resolve(tree))) {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(ExecutionError::NoSuchKey(key))) => Err(format!("there is no key {key}")),
            Ok(Err(ExecutionError::IndexOutOfBounds(_))) => Err("an index is past the end of its list".to_owned()),
            Ok(Err(ExecutionError::FunctionError { function, .. })) => Err(format!("{function}() refuses its input")),
            _ => Err("a value has another type than the expression needs".to_owned()),
        }
    }
}

impl Expression {
    /// `variables` are the names that it may use.
    pub fn parse(text: &str, variables: &[&str]) -> Result<Self, String> {
        if text.len() > MOST_CHARACTERS {
            return Err(format!("it is longer than the limit of {MOST_CHARACTERS} characters"));
        }
        let parsed = catch_unwind(|| Parser::new().enable_optional_syntax(true).parse(text));
        let mut tree = parsed.map_err(|_| "it is not valid CEL".to_owned())?.map_err(|errors| {
            let first = errors.errors.first().map(|error| format!(" at column {}: {}", error.pos.1, error.msg));
            format!("it is not valid CEL{}", first.unwrap_or_default())
        })?;
        check_names(&mut tree, &mut variables.iter().map(|name| (*name).to_owned()).collect())?;
        let metered = cost::metered(with_indexes(tree.clone()));
        Ok(Self {
            text: text.split_whitespace().collect::<Vec<_>>().join(" "),
            tree,
            metered,
            is_too_costly: Arc::default(),
        })
    }

    /// On one line.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn uses(&self, variable: &str) -> bool {
        self.tree.references().has_variable(variable)
    }

    pub fn is_too_costly(&self) -> bool {
        self.is_too_costly.load(Ordering::Relaxed)
    }

    pub fn evaluate(&self, variables: &Variables) -> Result<Value, String> {
        let result = (!self.is_too_costly()).then(|| cost::within_limit(|| variables.resolve(&self.metered))).flatten();
        self.is_too_costly.fetch_or(result.is_none(), Ordering::Relaxed);
        result.ok_or_else(|| format!("it takes more than {COST_LIMIT} steps"))?.map(|value| from_cel(&value))
    }

    pub fn holds(&self, variables: &Variables) -> Result<bool, String> {
        self.evaluate(variables)?.as_bool().ok_or_else(|| "it gives neither true nor false".to_owned())
    }
}

fn children(tree: &mut IdedExpr) -> Vec<&mut IdedExpr> {
    match &mut tree.expr {
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).collect(),
        Expr::Comprehension(each) => {
            vec![&mut each.iter_range, &mut each.accu_init, &mut each.loop_cond, &mut each.loop_step, &mut each.result]
        }
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(map) => {
            let entries = map.entries.iter_mut().filter_map(|entry| match &mut entry.expr {
                EntryExpr::MapEntry(entry) => Some([&mut entry.key, &mut entry.value]),
                EntryExpr::StructField(_) => None,
            });
            entries.flatten().collect()
        }
        Expr::Select(select) => vec![&mut select.operand],
        _ => Vec::new(),
    }
}

fn call(name: &str, args: Vec<IdedExpr>) -> IdedExpr {
    IdedExpr { id: 0, expr: Expr::Call(CallExpr { func_name: name.to_owned(), target: None, args }) }
}

/// Writes `a.b` as `a["b"]`. The library's own field access gives false on what is no map, and its `.?` fails on an
/// absent key. It also takes no two optionals for equal, so those are compared as lists.
fn with_indexes(mut tree: IdedExpr) -> IdedExpr {
    for child in children(&mut tree) {
        *child = with_indexes(std::mem::take(child));
    }
    match &mut tree.expr {
        Expr::Select(select) if !select.test => {
            let key = IdedExpr { id: 0, expr: Expr::Literal(LiteralValue::String(select.field.as_str().into())) };
            return call(operators::INDEX, vec![std::mem::take(&mut *select.operand), key]);
        }
        Expr::Call(own) if own.func_name == operators::OPT_SELECT => own.func_name = operators::OPT_INDEX.to_owned(),
        Expr::Call(own) if [operators::EQUALS, operators::NOT_EQUALS].contains(&&*own.func_name) => {
            for side in own.args.iter_mut().filter(|side| is_optional(side)) {
                *side = call(AS_LIST, vec![std::mem::take(side)]);
            }
        }
        _ => {}
    }
    tree
}

fn is_optional(tree: &IdedExpr) -> bool {
    let Expr::Call(call) = &tree.expr else { return false };
    match (call.func_name.as_str(), call.target.as_ref().map(|target| &target.expr)) {
        (operators::OPT_INDEX | "or", _) => true,
        (operators::INDEX, _) => call.args.first().is_some_and(is_optional),
        (_, Some(Expr::Ident(package))) => package == "optional",
        _ => false,
    }
}

/// The library has no list of its functions, but says so when one is unknown.
fn is_function(name: &str) -> bool {
    let arguments = vec![IdedExpr { id: 0, expr: Expr::List(Default::default()) }; 3];
    let tried = catch_unwind(AssertUnwindSafe(|| FUNCTIONS.resolve(&call(name, arguments))));
    !matches!(tried, Ok(Err(ExecutionError::UndeclaredReference(_))))
}

/// A misspelt name would otherwise show only in the cases that reach it.
fn check_names(tree: &mut IdedExpr, known: &mut Vec<String>) -> Result<(), String> {
    let outer = known.len();
    match &mut tree.expr {
        Expr::Ident(name) if !known.contains(name) => {
            let names = known.iter().filter(|name| !name.starts_with(['@', '_']));
            return Err(format!("`{name}` is unknown; there are {}", itertools::join(names, ", ")));
        }
        Expr::Struct(_) | Expr::Unspecified => return Err("it builds a message, which is not supported".to_owned()),
        Expr::Call(call) if call.func_name.starts_with(char::is_alphabetic) => {
            // `sets.contains(a, b)` is parsed as a method of `sets`.
            if let Some(Expr::Ident(package)) = call.target.as_ref().map(|target| &target.expr)
                && is_function(&format!("{package}.{}", call.func_name))
            {
                known.push(package.clone());
            } else if !is_function(&call.func_name) {
                return Err(format!("there is no function `{}`", call.func_name));
            }
        }
        Expr::Comprehension(each) => {
            known.extend([&each.iter_var, &each.accu_var].into_iter().chain(&each.iter_var2).cloned());
        }
        _ => {}
    }
    children(tree).into_iter().try_for_each(|child| check_names(child, known))?;
    known.truncate(outer);
    Ok(())
}

/// A whole number is an integer, although helm reads those of a values file as floats.
fn to_cel(value: &Value) -> cel::Value {
    match value {
        Value::Null => cel::Value::Null,
        Value::Bool(on) => (*on).into(),
        Value::Number(number) => match (number.as_i64(), number.as_f64().unwrap_or_default()) {
            (Some(whole), _) => whole.into(),
            (None, float) if crate::kube::schema::is_whole(value) => (float as i64).into(),
            (None, float) => float.into(),
        },
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(to_cel).collect::<Vec<_>>().into(),
        Value::Object(map) => map.iter().map(|(key, own)| (key.clone(), to_cel(own))).collect::<HashMap<_, _>>().into(),
    }
}

fn from_cel(value: &cel::Value) -> Value {
    let key_text = |key: &Key| key.to_string();
    match value {
        cel::Value::Bool(on) => (*on).into(),
        cel::Value::Int(number) => (*number).into(),
        cel::Value::UInt(number) => (*number).into(),
        cel::Value::Float(number) => (*number).into(),
        cel::Value::String(text) => text.as_str().into(),
        cel::Value::List(items) => items.iter().map(from_cel).collect(),
        cel::Value::Map(map) => map.map.iter().map(|(key, own)| (key_text(key), from_cel(own))).collect(),
        _ => Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_optional_field_may_be_absent_and_a_plain_one_may_not() {
        let mut variables = Variables::new();
        variables.set("o", &serde_json::json!({"a": {"b": 1}, "text": "x"}));
        let holds = |text: &str| Expression::parse(text, &["o"]).unwrap().holds(&variables);
        for text in
            ["o.?a.?b.orValue(0) == 1", "o.?c.?b.orValue(0) == 0", "o.?a.b.orValue(0) == 1", "!o.a.?c.hasValue()"]
        {
            assert_eq!(holds(text), Ok(true), "{text}");
        }
        for text in ["o.?c == o.a.?c", "o.?a.b == optional.of(1)", "o.?c == optional.none()", "o.?c != o.?a"] {
            assert_eq!([holds(text), holds(&format!("!({text})"))], [Ok(true), Ok(false)], "{text}");
        }
        assert_eq!(holds("o.c == 1"), Err("there is no key c".to_owned()));
        assert!(holds("o.text.enabled == false").is_err());
    }
}
