//! The fields that an expression reads, and those among them that made it false.

use itertools::Itertools;
use kube_cel::cel::common::ast::{Expr, LiteralValue, operators};
use kube_cel::cel::{self, IdedExpr};

use super::{Expression, Variables, children, cost, from_cel, with_indexes};
use crate::base::value::{FieldPath, Step, Value};

/// A variable, and a path in it.
pub type Read = (String, FieldPath);

fn read_of(tree: &IdedExpr, loops: &[(String, Read)]) -> Option<Read> {
    let (parent, step) = match &tree.expr {
        Expr::Ident(name) => {
            let item = loops.iter().rfind(|(variable, _)| variable == name);
            return Some(item.map_or_else(|| (name.clone(), Vec::new()), |(_, read)| read.clone()));
        }
        Expr::Select(select) => (&*select.operand, Step::Key(select.field.clone())),
        Expr::Call(call)
            if [operators::INDEX, operators::OPT_INDEX, operators::OPT_SELECT].contains(&&*call.func_name) =>
        {
            let step = match &call.args.get(1)?.expr {
                Expr::Literal(LiteralValue::String(key)) => Step::Key(key.inner().to_owned()),
                Expr::Literal(LiteralValue::Int(index)) => Step::Index(usize::try_from(*index.inner()).ok()?),
                _ => return None,
            };
            (&call.args[0], step)
        }
        _ => return None,
    };
    let (variable, mut path) = read_of(parent, loops)?;
    path.push(step);
    Some((variable, path))
}

fn collect_reads(tree: &mut IdedExpr, loops: &[(String, Read)], found: &mut Vec<Read>) {
    match read_of(tree, loops) {
        Some(read) => found.push(read),
        None => children(tree).into_iter().for_each(|child| collect_reads(child, loops, found)),
    }
}

/// Goes into the side of an `&&`, and the item of an `all`, that fails.
fn narrow(tree: &IdedExpr, variables: &Variables, loops: &[(String, Read)]) -> Vec<Read> {
    let resolve = |tree: &IdedExpr, variables: &Variables| {
        cost::within_limit(|| variables.resolve(&cost::metered(with_indexes(tree.clone()))).ok()).flatten()
    };
    let fails = |tree: &IdedExpr, variables: &Variables| resolve(tree, variables) != Some(cel::Value::Bool(true));
    let inner = match &tree.expr {
        Expr::Call(call) if call.func_name == operators::LOGICAL_AND => {
            call.args.iter().find(|side| fails(side, variables)).map(|side| narrow(side, variables, loops))
        }
        Expr::Comprehension(each) => match (&each.loop_step.expr, resolve(&each.iter_range, variables)) {
            (Expr::Call(step), Some(cel::Value::List(items))) if step.func_name == operators::LOGICAL_AND => {
                items.iter().enumerate().find_map(|(index, item)| {
                    let (variable, mut path) = read_of(&each.iter_range, loops)?;
                    path.push(Step::Index(index));
                    let (mut scope, test) = (variables.inner(), step.args.last()?);
                    scope.set(&each.iter_var, &from_cel(item));
                    let loops = [loops, &[(each.iter_var.clone(), (variable, path))]].concat();
                    fails(test, &scope).then(|| narrow(test, &scope, &loops))
                })
            }
            _ => None,
        },
        _ => None,
    };
    inner.unwrap_or_else(|| {
        let mut found = Vec::new();
        collect_reads(&mut tree.clone(), loops, &mut found);
        found.into_iter().unique().collect()
    })
}

fn collect_comparisons(tree: &mut IdedExpr, found: &mut Vec<(Read, Value)>) {
    if let Expr::Call(call) = &tree.expr {
        let read = call.args.iter().find_map(|side| read_of(side, &[]));
        let constant = call.args.iter().filter(|side| side.references().variables().is_empty());
        let constant = constant
            .filter_map(|side| cost::within_limit(|| Variables::new().resolve(&cost::metered(side.clone())))?.ok());
        for (read, constant) in read.into_iter().cartesian_product(constant.map(|own| from_cel(&own)).collect_vec()) {
            let values = match (call.func_name.as_str(), constant) {
                (operators::IN, Value::Array(items)) => items,
                (operators::GREATER, Value::Number(limit)) => {
                    limit.as_i64().map(|own| own.saturating_add(1).into()).into_iter().collect()
                }
                (operators::LESS, Value::Number(limit)) => {
                    limit.as_i64().map(|own| own.saturating_sub(1).into()).into_iter().collect()
                }
                (operators::EQUALS | operators::GREATER_EQUALS | operators::LESS_EQUALS, constant) => vec![constant],
                _ => Vec::new(),
            };
            found.extend(values.into_iter().map(|value| (read.clone(), value)));
        }
    }
    children(tree).into_iter().for_each(|child| collect_comparisons(child, found));
}

impl Expression {
    /// The variables of its loops are among them.
    pub fn reads(&self) -> Vec<Read> {
        let mut found = Vec::new();
        collect_reads(&mut self.tree.clone(), &[], &mut found);
        found.into_iter().unique().collect()
    }

    /// What the part of it reads that is not true here.
    pub fn culprits(&self, variables: &Variables) -> Vec<Read> {
        if self.is_too_costly() { Vec::new() } else { narrow(&self.tree, variables, &[]) }
    }

    /// For each comparison of a field with a constant, a value that makes it true.
    pub fn satisfying_values(&self) -> Vec<(Read, Value)> {
        let mut found = Vec::new();
        collect_comparisons(&mut self.tree.clone(), &mut found);
        found
    }
}
