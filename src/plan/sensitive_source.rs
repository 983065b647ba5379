//! Where the sensitive mark on a `for_each` came from. It names blocks and arguments, and never a value or a key.

use super::scope::Bindings;
use super::store::ModuleInstanceId;
use super::walk::Walk;
use crate::diag::{Diagnostic, Span};
use crate::eval::Scope;
use crate::graph::{NodeId, NodeKind, ResourceId, Target};
use crate::syntax::{Expr, ExprKind, Reference, Step, StepKind};
use crate::value::{Marks, Value};

const MOST_STEPS: usize = 32;

/// One sentence, its line, and the expression that the mark came from before that.
type Found<'a> = (String, Span, Option<(ModuleInstanceId, &'a Expr)>);

/// Adds the mark's way, from `for_each` back to where it was declared, to the error about it.
pub(super) fn explain<'a>(walk: &Walk<'a>, module: ModuleInstanceId, for_each: &'a Expr, problem: &mut Diagnostic) {
    let mut next = Some((module, for_each));
    while let Some((module, expr)) = next.filter(|_| problem.causes.len() < MOST_STEPS)
        && let Some((sentence, span, earlier)) = first_source(walk, module, expr)
    {
        problem.causes.push((sentence, Some(span)));
        next = earlier;
    }
    problem.advice = Some(
        "If the keys are no secret, loop over them alone, as in `nonsensitive(toset(keys(MAP)))`, and look each value \
         up with `MAP[each.key]`. If they are, loop over names that are written in the configuration."
            .into(),
    );
}

fn first_source<'a>(walk: &Walk<'a>, module: ModuleInstanceId, expr: &'a Expr) -> Option<Found<'a>> {
    let own = match &expr.kind {
        ExprKind::Call(call) if &*call.name.text == "nonsensitive" => return None,
        ExprKind::Call(call) if &*call.name.text == "sensitive" => {
            Some(("It is marked by this call of sensitive().".into(), expr.span, None))
        }
        ExprKind::Reference(reference) => through_reference(walk, module, reference, expr.span),
        _ => None,
    };
    own.or_else(|| expr.children().into_iter().find_map(|child| first_source(walk, module, child)))
}

fn is_sensitive(value: &Value) -> bool {
    value.deep_marks().intersects(Marks::SENSITIVE)
}

fn through_reference<'a>(
    walk: &Walk<'a>,
    module: ModuleInstanceId,
    reference: &Reference,
    span: Span,
) -> Option<Found<'a>> {
    let instance = &walk.store.modules[module];
    let (target, used) = walk.graph.lookup(instance.module, reference, span).ok()?;
    let attribute = first_attribute(&reference.steps[used..]);
    match target {
        Target::Value(node) => through_named(walk, module, node),
        Target::Output { call, key, node } => through_named(walk, *instance.calls[call].get(&key)?, node),
        Target::Call { call, child } => {
            let called = instance.calls[call].members.first()?.1;
            let outputs = walk.graph.module(child).outputs.iter();
            let mut named = outputs.filter(|output| attribute.is_none_or(|name| *output.name == *name));
            named.find_map(|output| through_named(walk, called, walk.graph.modules[child].outputs[&output.name]))
        }
        Target::Resource(resource) => {
            let (value, _) = walk.scope(Bindings::module(module)).resolve(reference, span).ok()?;
            through_resource(walk, module, resource, &value, attribute)
        }
        _ => None,
    }
}

fn first_attribute(steps: &[Step]) -> Option<&str> {
    steps.iter().find_map(|step| match &step.kind {
        StepKind::Attribute(name) => Some(&**name),
        StepKind::Splat(each) => first_attribute(each),
        StepKind::Index(_) => None,
    })
}

fn through_named<'a>(walk: &Walk<'a>, module: ModuleInstanceId, node: NodeId) -> Option<Found<'a>> {
    walk.store.get(module, node).filter(|value| is_sensitive(value))?;
    let (graph, instance) = (walk.graph, &walk.store.modules[module]);
    let (blocks, name) = (graph.module(instance.module), graph.describe(node));
    let declared = |header| Some((format!("{name} is declared with `sensitive = true`."), header, None));
    let (module, attribute) = match graph.nodes[node].kind {
        NodeKind::Variable(at, _) if blocks.variables[at].sensitive => return declared(blocks.variables[at].header),
        NodeKind::Output(at) if blocks.outputs[at].sensitive => return declared(blocks.outputs[at].header),
        NodeKind::Variable(_, argument) => (instance.parent, &graph.call_of(instance.module)?.1.arguments[argument?]),
        NodeKind::Output(at) => (module, &blocks.outputs[at].value),
        NodeKind::Local(at) => (module, &blocks.locals[at]),
        _ => return None,
    };
    Some((format!("The mark comes through {name}."), attribute.span, Some((module, &attribute.value))))
}

fn through_resource<'a>(
    walk: &Walk<'a>,
    module: ModuleInstanceId,
    resource: ResourceId,
    value: &Value,
    attribute: Option<&str>,
) -> Option<Found<'a>> {
    let resource = &walk.graph.resources[resource];
    let (declaration, block) = (&resource.declaration, &resource.declaration.block);
    let object = if block.repetition.has_keys() { value.children().find(|one| is_sensitive(one))? } else { value };
    let mut attributes = object.entries()?.iter().filter(|(name, _)| attribute.is_none_or(|wanted| **name == *wanted));
    let (name, _) = attributes.find(|(_, value)| is_sensitive(value))?;
    let address = format!("{}.{name}", walk.graph.describe(resource.node));
    let is_declared =
        declaration.schema.as_ref().and_then(|it| it.block.attribute(name)).is_some_and(|it| it.sensitive);
    Some(match block.body.value_of(name) {
        _ if is_declared => (format!("Its provider declares {address} sensitive."), block.header, None),
        Some(argument) => (format!("The mark comes through {address}."), argument.span, Some((module, argument))),
        None => (format!("{address} holds something sensitive."), block.header, None),
    })
}
