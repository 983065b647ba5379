//! `count` and `for_each`, and the module instances that they make.

use std::fmt::Display;

use super::diagnostics::{Failed, Fallible};
use super::phases::Phase;
use super::scope::{Bindings, Each};
use super::store::{Group, ModuleInstance, ModuleInstanceId};
use super::walk::Walk;
use super::{CountedList, Decision, UnknownExpansion, sensitive_source};
use crate::addr::{Key, Mode, ModuleAddr};
use crate::config::{ActionBlock, ModuleCall, ModuleId, Repetition, Resource};
use crate::diag::{Diagnostic, Span};
use crate::graph::{ListCount, ResourceNode};
use crate::limits;
use crate::release::Rule;
use crate::value::{Data, Marks, Origin, Trace, Type, Value, convert};

/// A resource or a module call in one module instance.
pub(super) struct Repeated<'a> {
    pub module: ModuleInstanceId,
    pub repetition: &'a Repetition,
    /// `None` for a module call.
    pub mode: Option<Mode>,
    name: &'a dyn Display,
}

impl<'a> Repeated<'a> {
    pub fn resource(module: ModuleInstanceId, block: &'a Resource) -> Self {
        Repeated { module, repetition: &block.repetition, mode: Some(block.name.mode), name: &block.name }
    }

    pub fn call(module: ModuleInstanceId, call: &'a ModuleCall) -> Self {
        Repeated { module, repetition: &call.repetition, mode: None, name: &call.name }
    }

    /// An action is expanded as a managed resource is.
    pub fn action(module: ModuleInstanceId, block: &'a ActionBlock) -> Self {
        Repeated { module, repetition: &block.repetition, mode: Some(Mode::Managed), name: block }
    }

    pub fn address(&self, walk: &Walk) -> String {
        let kind = if self.mode.is_none() { "module." } else { "" };
        format!("{}{kind}{}", walk.store.modules[self.module].address.prefix(), self.name)
    }

    /// Reports that `value` will not do for the block's `count` or `for_each`.
    pub fn report(&self, walk: &mut Walk, mut problem: Diagnostic, value: &Value) -> Failed {
        if let Repetition::ForEach(expr) = self.repetition
            && value.marks.intersects(Marks::SENSITIVE)
        {
            sensitive_source::explain(walk, self.module, expr, &mut problem);
        }
        problem.address = Some(self.address(walk));
        walk.diagnostics.report(problem)
    }
}

pub(super) struct Expansion {
    /// Sorted by key.
    pub instances: Vec<(Key, Each)>,
    pub origin: Origin,
    pub assumed: bool,
}

impl Expansion {
    pub fn group<T>(&self) -> Group<T> {
        let members = Vec::with_capacity(self.instances.len());
        Group { members, origin: self.origin, assumed: self.assumed, ..Group::default() }
    }

    pub fn group_of<T>(&self, member: impl Fn() -> T) -> Group<T> {
        Group { members: self.instances.iter().map(|(key, _)| (key.clone(), member())).collect(), ..self.group() }
    }
}

pub(super) enum Problem {
    Unknown,
    Invalid(Diagnostic),
}

fn invalid<T>(summary: &'static str, detail: impl Into<String>) -> Result<T, Problem> {
    Err(Problem::Invalid(Diagnostic::error(summary, detail)))
}

/// The block's instances, unless they are unknown.
pub(super) fn evaluate(walk: &mut Walk, block: &Repeated) -> Fallible<Result<Expansion, UnknownExpansion>> {
    let outer = walk.store.modules[block.module].expansion;
    let Some((expr, argument)) = block.repetition.argument() else {
        count_instances(walk, 1, None)?;
        return Ok(Ok(Expansion { instances: vec![(Key::None, Each::None)], origin: outer, assumed: false }));
    };
    let (value, span) = (walk.evaluate(Bindings::module(block.module), expr)?, expr.span);
    let instances = match instances(walk, block.repetition, &value) {
        Ok(instances) => instances,
        Err(Problem::Invalid(_)) if value.is_stand_in() && !(argument == "for_each" && is_secret(walk, &value)) => {
            assumed_instance(block.repetition, &value)
        }
        Err(Problem::Invalid(problem)) => return Err(block.report(walk, problem.at(span), &value)),
        Err(Problem::Unknown) => {
            return Ok(Err(UnknownExpansion { address: block.address(walk), argument, span, value }));
        }
    };
    if value.is_stand_in() {
        walk.assume(&block.address(walk), Decision::Instances, span, &value);
    }
    count_instances(walk, instances.len(), Some(span))?;
    if walk.options.what_if.is_some() && !instances.is_empty() {
        record_list(walk, block, instances.len());
    }
    let origin = walk.context.provenance.join(outer, value.origin);
    Ok(Ok(Expansion { instances, origin, assumed: value.is_stand_in() }))
}

/// Whether a stand-in is made only of sensitive attributes, so that the real value is sensitive too.
fn is_secret(walk: &Walk, value: &Value) -> bool {
    const MOST_VISITED: usize = 64;
    let is_sensitive = |value: &Value| value.marks.intersects(Marks::SENSITIVE);
    let (provenance, mut all) = (&walk.context.provenance, None);
    provenance.visit_sources(vec![provenance.gather(value)], MOST_VISITED, |source| {
        let attribute = match source {
            Trace::Attribute { instance, name } => {
                walk.plan.instances.get(instance.0 as usize).and_then(|instance| instance.after.get(&name))
            }
            _ => None,
        };
        *all.get_or_insert(true) &= attribute.is_some_and(is_sensitive);
        None
    });
    is_sensitive(value) && all == Some(true)
}

fn record_list(walk: &mut Walk, block: &Repeated, count: usize) {
    let ModuleInstance { module, ref address, .. } = walk.store.modules[block.module];
    let Some(ListCount { list, .. }) = walk.graph.list_count(module, block.repetition) else { return };
    let holder = address.clone();
    if let Ok(value) = walk.evaluate(Bindings::module(block.module), list)
        && value.len() == count
    {
        walk.plan.counted_lists.push(CountedList { module, holder, list: list.span, value });
    }
}

/// Fails, except in an experiment, which goes on without the block.
pub(super) fn refuse(walk: &mut Walk, unknown: UnknownExpansion) -> Fallible<Option<Expansion>> {
    let UnknownExpansion { address, argument, span, .. } = &unknown;
    let detail = format!(
        "The {argument} of {address} is not known until apply, so the plan cannot tell which instances there will be."
    );
    let mut problem = Diagnostic::error(format!("Invalid {argument} argument"), detail).at(*span);
    problem.address = Some(address.clone());
    problem.advice = Some(unknown.advice().into());
    problem.causes.extend(unknown_source(walk, &unknown.value));
    walk.plan.unknown_expansions.push(unknown);
    if walk.options.what_if.is_some() { Ok(None) } else { Err(walk.diagnostics.report(problem)) }
}

/// An attribute or a function that leaves the value unknown. `why` has the whole chain.
fn unknown_source(walk: &Walk, value: &Value) -> Option<(String, Option<Span>)> {
    const MOST_VISITED: usize = 400;
    let (provenance, mut found) = (&walk.context.provenance, None);
    provenance.visit_sources(vec![provenance.gather(value)], MOST_VISITED, |source| {
        found = found.take().or_else(|| match source {
            Trace::Attribute { instance, name } => {
                let instance = walk.plan.instances.get(instance.0 as usize)?;
                let header = instance.declaration.as_ref().map(|declaration| declaration.block.header);
                let is_unknown = instance.after.get(&name).is_some_and(|value| !value.is_wholly_known());
                is_unknown.then(|| (format!("It uses {}.{name}, which is not known yet.", instance.address), header))
            }
            Trace::Impure { function, span } => {
                Some((format!("It uses {function}(), which has no value until apply."), Some(span)))
            }
            _ => None,
        });
        None
    });
    found
}

impl UnknownExpansion {
    /// How to write it so that it is known.
    pub fn advice(&self) -> &'static str {
        match (self.argument, &self.value.data) {
            ("map key", _) => "Write the key in brackets, or use lookup().",
            ("for_each", Data::Set(_)) => {
                "A set's elements are its keys, and only keys must be known. Use a map with static keys, such as \
                 `{ main = VALUE }`, or else number a list: `{ for index, value in LIST : index => value }`."
            }
            ("for_each", _) => {
                "Use a map with static keys, such as the names that the other block loops over, and keep what is \
                 unknown in its values. An `if` must not test what is unknown."
            }
            _ => {
                "Work it out from what is written in the configuration, such as a flag or the length of a list of names."
            }
        }
    }
}

fn count_instances(walk: &mut Walk, more: usize, span: Option<Span>) -> Fallible {
    walk.store.instance_count += more;
    if walk.store.instance_count <= limits::INSTANCES.most {
        return Ok(());
    }
    let mut problem = walk.context.budget.refuse(&limits::INSTANCES);
    problem.span = span;
    Err(walk.diagnostics.report(problem))
}

pub(super) fn instances(walk: &Walk, repetition: &Repetition, value: &Value) -> Result<Vec<(Key, Each)>, Problem> {
    match repetition {
        Repetition::ForEach(_) => entries(walk, value),
        Repetition::Count(_) => {
            let count = count(walk, value)?;
            limits::INSTANCES.check(count).map_err(Problem::Invalid)?;
            let has_index = count != 1 || !walk.has(Rule::ResourcesAreLists);
            let key = |index| if has_index { Key::Index(index as u32) } else { Key::None };
            Ok((0..count).map(|index| (key(index), Each::Count(Value::number(index as i64)))).collect())
        }
        _ => enabled(value),
    }
}

pub(super) fn count(walk: &Walk, value: &Value) -> Result<usize, Problem> {
    const SUMMARY: &str = "Invalid count argument";
    let number = match value.as_bool() {
        Some(flag) if walk.has(Rule::NumbersAreBools) => Value::number(i64::from(flag)),
        _ => convert(value, &Type::Number)
            .or_else(|error| invalid("Incorrect value type", format!("This is not a count: {}.", error.0)))?,
    };
    if value.marks.intersects(Marks::EPHEMERAL) {
        return invalid(SUMMARY, "A count cannot be ephemeral, because the instances must be the same at apply.");
    } else if number.is_unknown() {
        return Err(Problem::Unknown);
    }
    match number.as_number().and_then(|count| usize::try_from(count.to_i64()?.min(i32::MAX.into())).ok()) {
        Some(count) => Ok(count),
        None => invalid(SUMMARY, format!("A count must be a whole number from 0 up, and this is {}.", value.brief())),
    }
}

const INVALID_FOR_EACH: &str = "Invalid for_each argument";

pub(super) fn entries(walk: &Walk, value: &Value) -> Result<Vec<(Key, Each)>, Problem> {
    if value.marks.intersects(Marks::SENSITIVE | Marks::EPHEMERAL) {
        return invalid(
            INVALID_FOR_EACH,
            "A sensitive or ephemeral value cannot be used here, because its keys would show in the instances' addresses.",
        );
    }
    let entry = |name: &crate::Str, element: &Value| {
        let key = Value::from(Data::String(name.clone())).marked(value.marks.only(Marks::OURS));
        let key = if value.is_stand_in() { key.with_origin(value.origin) } else { key };
        (Key::Name(name.clone()), Each::Entry { key, value: walk.context.provenance.extract(value, element) })
    };
    match &value.data {
        Data::Null(_) => invalid(INVALID_FOR_EACH, "for_each needs a map or a set of strings, and this is null."),
        Data::Unknown(_) => Err(Problem::Unknown),
        Data::Map(entries) | Data::Object(entries) => {
            Ok(entries.items.iter().map(|(name, element)| entry(name, element)).collect())
        }
        Data::Set(_) if !value.is_wholly_known() => Err(Problem::Unknown),
        Data::Set(set) => (set.items.iter())
            .map(|element| match element.as_str() {
                Some(name) => Ok(entry(name, element)),
                None => invalid(
                    "Invalid for_each set argument",
                    format!("A set for for_each must hold only strings, and this holds {}.", element.brief()),
                ),
            })
            .collect(),
        _ => Err(has_no_keys(value)),
    }
}

pub(super) fn has_no_keys(value: &Value) -> Problem {
    let hint = if value.items().is_some() { " Wrap a list of strings in toset()." } else { "" };
    let detail = format!("for_each needs a map or a set of strings, and this is {}.{hint}", value.ty().with_article());
    Problem::Invalid(Diagnostic::error(INVALID_FOR_EACH, detail))
}

/// In a module instance that may not exist, a block whose instances cannot be worked out is taken to have none.
fn tentatively(phase: &mut impl Phase, walk: &mut Walk, block: &Repeated) -> Fallible<Option<Expansion>> {
    let ModuleInstance { expansion: origin, is_assumed, .. } = walk.store.modules[block.module];
    let none = Expansion { instances: Vec::new(), origin, assumed: true };
    Ok(walk.tentatively(is_assumed, |walk| phase.expand(walk, block))?.unwrap_or(Some(none)))
}

/// A resource's instances in each instance of its module. Counting all before planning any refuses too many at once.
pub(super) fn resource(
    phase: &mut impl Phase,
    walk: &mut Walk,
    resource: &ResourceNode,
) -> (Vec<(ModuleInstanceId, Expansion)>, Fallible) {
    let mut expansions = Vec::new();
    let result = walk.for_each(walk.store.modules_with(resource.node), |walk, module| {
        let expansion = tentatively(phase, walk, &Repeated::resource(module, &resource.declaration.block))?;
        expansions.extend(expansion.map(|expansion| (module, expansion)));
        Ok(())
    });
    if walk.is_over_limit() { (Vec::new(), Err(Failed)) } else { (expansions, result) }
}

/// Makes a module's instances.
pub(super) fn module<P: Phase>(phase: &mut P, walk: &mut Walk, module: ModuleId) -> Fallible {
    let Some((caller, at)) = walk.graph.config.nodes[module].parent else {
        walk.store.add_module(ModuleAddr::default(), module, ModuleInstanceId::ROOT, Each::None, &Group::default());
        return Ok(());
    };
    if walk.graph.config.nodes[caller].children[at].is_none() {
        return Ok(());
    }
    let call = &walk.graph.module(caller).calls[at];
    walk.for_each(walk.store.instances_of[caller].clone(), |walk, parent| {
        let Some(expansion) = tentatively(phase, walk, &Repeated::call(parent, call))? else {
            walk.store.modules[parent].calls[at].whole = Value::failed().into();
            return Ok(());
        };
        let slots = expansion.instances.len().saturating_mul(walk.graph.modules[module].nodes().len());
        walk.store.slot_count = walk.store.slot_count.saturating_add(slots);
        if walk.store.slot_count > limits::MODULE_VALUES.most {
            return Err(walk.diagnostics.report(walk.context.budget.refuse(&limits::MODULE_VALUES).at(call.header)));
        }
        let mut group = expansion.group();
        for (key, each) in expansion.instances {
            let address = walk.store.modules[parent].address.child(call.name.clone(), key.clone());
            walk.diagnostics.at(call.header, walk.context.budget.print(|_| address.as_str().len()))?;
            let outputs = walk.options.overrides.for_module(&address).filter(|_| P::SKIPS_OVERRIDDEN_MODULES);
            let instance = walk.store.add_module(address, module, parent, each, &group);
            if let Some(outputs) = outputs {
                walk.store.override_newest_module(instance, outputs);
            }
            group.members.push((key, instance));
        }
        walk.store.modules[parent].calls[at] = group;
        Ok(())
    })
}

fn enabled(value: &Value) -> Result<Vec<(Key, Each)>, Problem> {
    match convert(value, &Type::Bool).ok().map(|flag| flag.data) {
        Some(Data::Bool(true)) => Ok(vec![(Key::None, Each::None)]),
        Some(Data::Bool(false)) => Ok(Vec::new()),
        Some(Data::Unknown(_)) => Err(Problem::Unknown),
        _ => invalid(
            "Invalid enabled argument",
            format!("enabled must be true or false, and this is {}.", value.brief()),
        ),
    }
}

/// One instance, for a stand-in that is of no use as a count or a collection.
fn assumed_instance(repetition: &Repetition, value: &Value) -> Vec<(Key, Each)> {
    let made_up = |ty| Value::stand_in(ty).with_origin(value.origin);
    vec![match repetition {
        Repetition::Count(_) => (Key::Index(0), Each::Count(Value::number(0))),
        Repetition::ForEach(_) => {
            let key = made_up(&Type::String);
            (
                key.as_str().cloned().map(Key::Name).unwrap_or_default(),
                Each::Entry { key, value: Value::stand_in_from(&Type::Dynamic, [value]).with_origin(value.origin) },
            )
        }
        Repetition::Single | Repetition::Enabled(_) => (Key::None, Each::None),
    }]
}
