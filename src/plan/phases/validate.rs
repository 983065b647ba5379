//! Validation: every variable and resource is unknown, and every block has one instance.

use rustc_hash::FxHashSet;

use super::{Phase, visit, visit_all};
use crate::addr::{InstanceAddr, Key};
use crate::config::{Check, Condition, ModuleId, Output, Repetition};
use crate::diag::Diagnostic;
use crate::graph::{NodeId, NodeKind, ResourceId, ResourceNode};
use crate::plan::conditions::{self, Purpose};
use crate::plan::diagnostics::Fallible;
use crate::plan::expand::{self, Expansion, Problem, Repeated};
use crate::plan::resource::Task;
use crate::plan::scope::{Bindings, Each};
use crate::plan::store::ModuleInstanceId;
use crate::plan::walk::{Run, Walk};
use crate::plan::{Instance, named};
use crate::release::Rule;
use crate::state::State;
use crate::targets::Targets;
use crate::value::{Origin, Type, Value};

struct Validation {
    /// The blocks whose expressions have all been evaluated without an error.
    evaluated: FxHashSet<ResourceId>,
}

/// The blocks of the `planned` instances are not evaluated again.
pub fn run(run: &Run, planned: &[Instance]) -> Vec<Diagnostic> {
    let declarations = planned.iter().filter(|it| !it.goes_away()).filter_map(|it| it.declaration.as_ref());
    // Only validation evaluates a provisioner.
    let evaluated = declarations.filter(|it| it.block.provisioner_expressions.is_empty()).map(|it| it.id).collect();
    let mut context = run.context(&State::default());
    context.written = run.written.clone();
    let everything = run.graph.select(&Targets::default());
    run.walk(context, |walk| drop(visit_all(&mut Validation { evaluated }, walk, &everything))).diagnostics
}

impl Phase for Validation {
    const SKIPS_OVERRIDDEN_MODULES: bool = false;

    fn resource(&mut self, walk: &mut Walk, resource: &ResourceNode) -> Fallible {
        let (declaration, block) = (&resource.declaration, &resource.declaration.block);
        let Some(&module) = walk.store.instances_of[declaration.module].first() else { return Ok(()) };
        if let Some(schema) = declaration.schema.as_ref().filter(|_| declaration.other_pack_version.is_none())
            && walk.has(Rule::TypedValidation)
            && matches!(block.repetition, Repetition::Single)
        {
            walk.store.set(module, resource.node, Value::unknown(schema.block.ty.clone(), Origin::NONE));
        }
        if self.evaluated.contains(&declaration.id) {
            return Ok(());
        }
        let expanded = self.expand(walk, &Repeated::resource(module, block)).map(drop);
        let (each, this) = (any_instance(&block.repetition), Value::untyped_unknown());
        let module_address = walk.store.modules[module].address.clone();
        let address = InstanceAddr { module: module_address, resource: block.name.clone(), key: Key::None };
        let before = Bindings::instance(module, &each);
        let after = Bindings { this: Some(&this), ..before };
        expanded
            .and(Task::new(resource, before, &address).arguments(walk).map(drop))
            .and(well_formed(walk, before, &block.lifecycle.preconditions, Purpose::Precondition))
            .and(well_formed(walk, after, &block.lifecycle.postconditions, Purpose::Postcondition))
            .and(walk.for_each(&block.provisioner_expressions, |walk, expr| walk.evaluate(after, expr).map(drop)))
    }

    fn expand(&mut self, walk: &mut Walk, block: &Repeated) -> Fallible<Option<Expansion>> {
        if let Some((expr, _)) = block.repetition.argument() {
            let value = walk.evaluate(Bindings::module(block.module), expr)?;
            let may_have_keys = || matches!(value.ty(), Type::Dynamic | Type::Map(_) | Type::Object(_) | Type::Set(_));
            let problem = match block.repetition {
                Repetition::Count(_) => expand::count(walk, &value).err(),
                Repetition::ForEach(_) if value.is_unknown() && !may_have_keys() => Some(expand::has_no_keys(&value)),
                repetition => expand::instances(walk, repetition, &value).err(),
            };
            if let Some(Problem::Invalid(problem)) = problem.filter(|_| !value.is_stand_in()) {
                return Err(block.report(walk, problem.at(expr.span), &value));
            }
        }
        let instances = vec![(Key::None, any_instance(block.repetition))];
        Ok(Some(Expansion { instances, origin: Origin::NONE, assumed: false }))
    }

    fn variable(&mut self, walk: &mut Walk, input: &named::VariableInstance) -> Fallible<Value> {
        let span = if input.module == ModuleInstanceId::ROOT { input.variable.header } else { input.evaluate(walk)?.1 };
        input.accept(walk, Value::unknown(input.variable.ty.without_optional(), Origin::NONE), span)
    }

    fn output(&mut self, walk: &mut Walk, module: ModuleInstanceId, output: &Output) -> Fallible<Value> {
        well_formed(walk, Bindings::module(module), &output.preconditions, Purpose::OutputPrecondition)?;
        named::output_value(walk, module, output)
    }

    fn check(&mut self, walk: &mut Walk, module: ModuleInstanceId, check: &Check) {
        // Nothing uses a check block's result, so its errors stop nothing else.
        let _ = well_formed(walk, Bindings::module(module), &check.asserts, Purpose::Assertion);
    }

    /// Afterwards makes a module call's outputs unknown to its caller.
    fn visit(&mut self, walk: &mut Walk, node: NodeId) -> Fallible {
        visit(self, walk, node)?;
        for module in walk.store.modules_with(node) {
            match walk.graph.nodes[node].kind {
                NodeKind::MissingCall(_) => walk.store.set(module, node, Value::untyped_unknown()),
                NodeKind::Expand => hide_outputs(walk, walk.graph.nodes[node].module, module),
                _ => {}
            }
        }
        Ok(())
    }
}

fn hide_outputs(walk: &mut Walk, module: ModuleId, instance: ModuleInstanceId) {
    let Some((caller, call)) = walk.graph.config.nodes[module].parent else { return };
    let outputs = walk.graph.modules[module].outputs.keys().map(|name| (name.clone(), Value::untyped_unknown()));
    let whole = any_instances(Value::object(outputs.collect()).ty(), &walk.graph.module(caller).calls[call].repetition);
    let parent = walk.store.modules[instance].parent;
    walk.store.modules[parent].calls[call].whole = whole.into();
}

/// A condition that is false is no error yet.
fn well_formed(walk: &mut Walk, bindings: Bindings, all: &[Condition], purpose: Purpose) -> Fallible {
    walk.for_each(all, |walk, condition| conditions::evaluate(walk, bindings, condition, purpose).map(drop))
}

fn any_instance(repetition: &Repetition) -> Each {
    let unknown = |ty| Value::unknown(ty, Origin::NONE);
    match repetition {
        Repetition::Count(_) => Each::Count(unknown(Type::Number)),
        Repetition::ForEach(_) => Each::Entry { key: unknown(Type::String), value: unknown(Type::Dynamic) },
        Repetition::Single | Repetition::Enabled(_) => Each::None,
    }
}

/// The value of a block each of whose instances has the type `one`.
fn any_instances(one: Type, repetition: &Repetition) -> Value {
    let ty = match repetition {
        Repetition::Count(_) => Type::list(one),
        Repetition::ForEach(_) => Type::map(one),
        Repetition::Single | Repetition::Enabled(_) => one,
    };
    Value::unknown(ty, Origin::NONE)
}
