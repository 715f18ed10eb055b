//! Counts what an evaluation costs: a step for each turn of a loop, and for each hundred items or bytes that it joins.

use std::cell::Cell;

use kube_cel::cel::common::ast::{Expr, operators};
use kube_cel::cel::{Context, ExecutionError, IdedExpr, Value};

use super::{call, children};

pub const COST_LIMIT: usize = 200_000;
const CHARGE: &str = "@charge";

thread_local!(static SPENT: Cell<usize> = const { Cell::new(0) });

pub fn add_functions(context: &mut Context) {
    context.add_function(CHARGE, |value: Value| {
        let size = match &value {
            Value::String(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            Value::List(items) => items.len() * 10,
            _ => 0,
        };
        SPENT.set(SPENT.get().saturating_add(1 + size / 100));
        if SPENT.get() > COST_LIMIT { Err(ExecutionError::function_error(CHARGE, "")) } else { Ok(value) }
    });
}

pub fn metered(mut tree: IdedExpr) -> IdedExpr {
    for child in children(&mut tree) {
        *child = metered(std::mem::take(child));
    }
    match &mut tree.expr {
        Expr::Comprehension(each) => each.loop_cond = call(CHARGE, vec![std::mem::take(&mut each.loop_cond)]),
        Expr::Call(own) if [operators::ADD, "replace", "join", "format"].contains(&own.func_name.as_str()) => {
            return call(CHARGE, vec![tree]);
        }
        _ => {}
    }
    tree
}

/// None if it passed the limit. `||` can swallow the error that says so, so the count itself decides.
pub fn within_limit<T>(evaluate: impl FnOnce() -> T) -> Option<T> {
    SPENT.set(0);
    Some(evaluate()).filter(|_| SPENT.get() <= COST_LIMIT)
}
