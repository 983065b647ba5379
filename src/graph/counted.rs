//! Blocks whose `count` is the length of a list.

use super::{Graph, NodeKind, ResourceId, Target};
use crate::addr::{InstanceAddr, Key, ModuleAddr};
use crate::config::{ModuleId, Repetition};
use crate::diag::Span;
use crate::syntax::{Expr, ExprKind};

/// How many locals and other blocks a `count` is followed through.
const MOST_FOLLOWED: usize = 8;

/// A resource block or a module call, at one place in the module tree.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Repeatable {
    Resource(ResourceId),
    /// By the module that it calls.
    Call(ModuleId),
}

/// A [`Repeatable`] as it is written.
pub struct Written<'a> {
    pub module: ModuleId,
    /// As a reference spells it.
    pub name: String,
    pub repetition: &'a Repetition,
    pub header: Span,
    pub span: Span,
}

pub struct ListCount<'a> {
    pub list: &'a Expr,
    /// The count is 0 unless each of these has the value beside it.
    pub conditions: Vec<(&'a Expr, bool)>,
}

/// One of the steps of an instance's address.
pub struct Level<'a> {
    pub block: Repeatable,
    /// The module instance that the block is in.
    pub holder: &'a ModuleAddr,
    pub key: &'a Key,
}

impl Graph {
    pub fn written(&self, block: Repeatable) -> Option<Written<'_>> {
        Some(match block {
            Repeatable::Resource(at) => {
                let (module, block) = (self.resources[at].declaration.module, &self.resources[at].declaration.block);
                let (name, repetition) = (block.name.to_string(), &block.repetition);
                Written { module, name, repetition, header: block.header, span: block.span }
            }
            Repeatable::Call(child) => {
                let (module, call) = self.call_of(child)?;
                let (name, repetition) = (format!("module.{}", call.name), &call.repetition);
                Written { module, name, repetition, header: call.header, span: call.span }
            }
        })
    }

    /// The resource block of an instance, and then the calls around it.
    pub fn levels<'a>(&self, resource: ResourceId, address: &'a InstanceAddr) -> Vec<Level<'a>> {
        let own = Level { block: Repeatable::Resource(resource), holder: &address.module, key: &address.key };
        let calls =
            self.lineage(self.resources[resource].declaration.module).zip(address.module.steps().into_iter().rev());
        let calls =
            calls.map(|(child, step)| Level { block: Repeatable::Call(child), holder: &step.parent, key: &step.key });
        std::iter::once(own).chain(calls).collect()
    }

    /// The list of `count = length(LIST)`, also behind a condition, a local, or another block that is counted so.
    pub fn list_count<'a>(&'a self, module: ModuleId, repetition: &'a Repetition) -> Option<ListCount<'a>> {
        let Repetition::Count(count) = repetition else { return None };
        let is_zero = |expr: &Expr| expr.as_literal().and_then(|it| it.as_number()).is_some_and(|it| it.is_zero());
        let (mut count, mut conditions) = (&**count, Vec::new());
        for _ in 0..MOST_FOLLOWED {
            count = match &count.kind {
                ExprKind::Wrapped(inner) => inner,
                ExprKind::Conditional(operands) => {
                    let [condition, then, otherwise] = &**operands;
                    let wanted = is_zero(otherwise);
                    conditions.push((condition, wanted));
                    if wanted { then } else { Some(otherwise).filter(|_| is_zero(then))? }
                }
                ExprKind::Call(call) if &*call.name.text == "length" => {
                    let list = call.arguments.first()?;
                    match self.repeated_block(module, list) {
                        Some(Repetition::Count(other)) => other,
                        Some(_) => return None,
                        None => return Some(ListCount { list, conditions }),
                    }
                }
                _ => self.local_value(module, count)?,
            };
        }
        None
    }

    /// The expression of the local that a reference names as a whole.
    pub fn local_value(&self, module: ModuleId, expr: &Expr) -> Option<&Expr> {
        let ExprKind::Reference(reference) = &expr.kind else { return None };
        let (Target::Value(node), used) = self.lookup(module, reference, expr.span).ok()? else { return None };
        let NodeKind::Local(at) = self.nodes[node].kind else { return None };
        (used == reference.steps.len()).then(|| &*self.module(module).locals[at].value)
    }

    /// The `count` or `for_each` of the block whose instances a reference gives.
    fn repeated_block(&self, module: ModuleId, expr: &Expr) -> Option<&Repetition> {
        let ExprKind::Reference(reference) = &expr.kind else { return None };
        let (target, used) = self.lookup(module, reference, expr.span).ok()?;
        let repetition = match target {
            Target::Resource(at) => &self.resources[at].declaration.block.repetition,
            Target::Call { call, .. } => &self.module(module).calls[call].repetition,
            _ => return None,
        };
        let takes_one = reference.steps.get(used).is_some_and(|step| step.is_written_out());
        (repetition.has_keys() && !takes_one).then_some(repetition)
    }
}

impl InstanceAddr {
    /// The same address with another key for the block that is in a module of this depth.
    #[must_use]
    pub fn with_key_at(&self, depth: usize, key: Key) -> InstanceAddr {
        if depth == self.module.depth() {
            return InstanceAddr { key, ..self.clone() };
        }
        let module = self.module.steps().into_iter().fold(ModuleAddr::default(), |outer, step| {
            outer.child(step.name.clone(), if outer.depth() == depth { &key } else { &step.key }.clone())
        });
        InstanceAddr { module, ..self.clone() }
    }
}
