//! Modules that are not installed: their outputs are stand-ins, and their calls are recorded, so that a change is noticed.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::diagnostics::Fallible;
use super::expand::Repeated;
use super::phases::Phase;
use super::scope::{Bindings, assumed, whole};
use super::store::ModuleInstanceId;
use super::walk::Walk;
use super::{Plan, Unseen, UnseenCause};
use crate::Str;
use crate::addr::{InstanceAddr, Mode, ModuleAddr, ResourceName};
use crate::config::{ModuleCall, ModuleId, ProviderRef};
use crate::decode::{Arguments, Strictness};
use crate::graph::{AddressInConfig, Graph};
use crate::state::{SnapshotChange, State, snapshot};
use crate::syntax::parse_address;
use crate::targets::Targets;
use crate::value::{Entry, Lacking, Value};

/// The checksum of an installed module's files. No input can have this name.
const COPY: &str = "installed copy";

/// Gives the call's value.
pub(super) fn call(
    phase: &mut impl Phase,
    walk: &mut Walk,
    module: ModuleInstanceId,
    call: &ModuleCall,
) -> Fallible<Value> {
    let block = Repeated::call(module, call);
    let origin = assumed(walk.context, block.address(walk), call.header);
    let Some(expansion) = phase.expand(walk, &block)? else { return Ok(Value::failed()) };
    let mut group = expansion.group();
    let source = match call.source.is_empty() {
        true => walk.evaluate(Bindings::module(module), &call.source_expr)?,
        false => Value::string(&call.source),
    };
    for (key, each) in &expansion.instances {
        let address = walk.store.modules[module].address.child(call.name.clone(), key.clone());
        let mut entries = source_and_version(source.clone(), call);
        for argument in &call.arguments {
            entries
                .push((argument.name.text.clone(), walk.evaluate(Bindings::instance(module, each), &argument.value)?));
        }
        let passed = call.providers.iter().flatten().map(|it| (name_of(&it.inner), Value::string(&name_of(&it.outer))));
        entries.extend(call.providers.as_ref().map(|_| ("providers".into(), Value::object(passed.collect()))));
        entries.extend(imports_into(walk.graph, &address));
        let record = Value::object(entries);
        walk.diagnostics.at(call.header, walk.context.budget.print(|left| record.printed_bytes(left)))?;
        walk.plan.recorded.missing_modules.insert(address.as_str().into(), snapshot(&record));
        let pinned = walk.options.overrides.for_module(&address).map(|given| given.clone().opened(Lacking::StandIn));
        group
            .members
            .push((key.clone(), pinned.unwrap_or_else(|| Value::shapeless(address.as_str()).with_origin(origin))));
    }
    Ok(whole(&group, Some(&call.repetition), Value::clone))
}

fn source_and_version(source: Value, call: &ModuleCall) -> Vec<Entry> {
    let version = call.version.iter().map(|version| ("version".into(), Value::string(version)));
    version.chain([("source".into(), source)]).collect()
}

fn name_of(provider: &ProviderRef) -> Str {
    provider
        .alias
        .as_ref()
        .map_or(provider.local_name.clone(), |alias| format!("{}.{alias}", provider.local_name).into())
}

fn imports_into(graph: &Graph, module: &ModuleAddr) -> Vec<Entry> {
    let steps = module.steps();
    let imports = graph.module(ModuleId::ROOT).imports.iter().filter(|import| {
        import.to.modules.len() >= steps.len() && steps.iter().zip(&import.to.modules).all(|(a, b)| a.name == b.0)
    });
    imports.map(|import| (format!("the import to {}", import.to).into(), Value::bool(true))).collect()
}

/// Adds to the record, once every value is known, the downloaded modules and the providers.
pub(super) fn finish_record(walk: &mut Walk) {
    let graph = walk.graph;
    for (module, names) in graph.modules.iter_enumerated() {
        if let Some((_, call)) =
            graph.call_of(module).filter(|(_, call)| graph.module(module).downloaded && !call.source.starts_with('.'))
        {
            let mut entries = source_and_version(Value::string(&call.source), call);
            entries.push((COPY.into(), Value::number(i64::from(graph.module(module).checksum))));
            walk.plan.recorded.installed_modules.insert(names.path.as_str().into(), Value::object(entries));
        }
    }
    for (source, version) in &graph.config.locked_versions {
        let name = format!("provider.{}", source.name);
        walk.plan.recorded.locked_versions.insert(name.into(), Value::string(version));
    }
    if walk.plan.recorded.missing_modules.is_empty() || !walk.options.targets.is_empty() {
        return;
    }
    // A block that no resource here uses is not ours to find fault with.
    let approximated = std::mem::replace(&mut walk.approximates, true);
    let strictness = Strictness { release: graph.release, other_pack_version: None };
    for block in &graph.module(ModuleId::ROOT).providers {
        let arguments = Arguments::prepare(&block.body, block.header, None, &strictness, &mut Vec::new());
        if let Ok(settings) = walk.evaluate_with(Bindings::module(ModuleInstanceId::ROOT), |it| arguments.evaluate(it))
        {
            let address = format!("provider.{}", name_of(&block.name));
            walk.plan.recorded.providers.insert(address.into(), snapshot(&settings));
        }
    }
    walk.approximates = approximated;
}

fn parse(address: &str) -> ModuleAddr {
    parse_address(address).map(|pattern| pattern.module_below(&ModuleAddr::default())).unwrap_or_default()
}

/// The call at an address, if the module around it is there.
fn find_call<'a>(graph: &'a Graph, address: &ModuleAddr) -> Option<(&'a ModuleCall, Option<ModuleId>)> {
    let step = address.last()?;
    let AddressInConfig::Module(caller) = graph.locate(&step.parent) else { return None };
    let at = graph.modules[caller].call(&step.name)?;
    Some((&graph.module(caller).calls[at], graph.config.nodes[caller].children[at]))
}

fn source_changes(old: &Value, call: &ModuleCall) -> Vec<SnapshotChange> {
    let old = ["source", "version"].into_iter().filter_map(|name| Some((name.into(), old.get(name)?.clone())));
    let old = Value::object(old.collect());
    // A source that is an expression is compared only once it is evaluated.
    let source = if call.source.is_empty() { old.or_null("source") } else { Value::string(&call.source) };
    SnapshotChange::between(&old, &Value::object(source_and_version(source, call)))
}

/// The installed modules that the state knows only as missing, and from another source or version. With one side of
/// the comparison lacking, everything in them would look new, so they are planned as missing.
pub fn without_earlier_version(graph: &Graph, state: &State) -> Vec<ModuleId> {
    let changed = |(address, old): (&Str, &Value)| {
        let (call, module) = find_call(graph, &parse(address))?;
        module.filter(|_| !source_changes(old, call).is_empty())
    };
    if graph.order.is_empty() {
        Vec::new()
    } else {
        state.recorded.missing_modules.iter().filter_map(changed).collect()
    }
}

/// Whether `-target` includes a whole module instance.
pub(super) fn is_targeted(targets: &Targets, module: &str) -> bool {
    let resource = ResourceName { mode: Mode::Managed, type_name: Str::default(), name: Str::default() };
    targets.include(&InstanceAddr { module: parse(module), resource, key: Default::default() })
}

/// Compares the plan's record of the modules with the state's.
pub(super) fn compare(plan: &Plan) -> Vec<Unseen> {
    let (graph, state) = (&*plan.graph, &plan.prior_state);
    let (old, new) = (&state.recorded, &plan.recorded);
    let mut unseen = Vec::new();
    let mut add = |address: &str, cause| {
        let span = find_call(graph, &parse(address)).map(|(call, _)| call.header);
        unseen.push(Unseen { address: address.into(), span, cause });
    };
    let source = |record: &Value| record.shared_text("source").cloned().unwrap_or_default();
    let mut objects = objects_in_missing_modules(plan);
    for (address, record) in &new.missing_modules {
        let (held, module) = (objects.remove(address), parse(address));
        let path = module.steps().iter().map(|step| format!("module.{}", step.name)).join(".");
        let installed = old.installed_modules.get(&*path).zip(find_call(graph, &module));
        let differences = match (old.missing_modules.get(address), installed) {
            (Some(old), _) => SnapshotChange::between(old, record),
            (None, installed) => installed.map(|(old, (call, _))| source_changes(old, call)).unwrap_or_default(),
        };
        match held {
            _ if !differences.is_empty() => add(address, UnseenCause::ModuleChanged(differences)),
            _ if old.missing_modules.contains_key(address) => {}
            Some(count) => add(address, UnseenCause::ModuleObjects(count)),
            None if state.simulated && !state.has_record => add(address, UnseenCause::NotRecorded),
            None => add(address, UnseenCause::ModuleAdded(source(record))),
        }
    }
    for (address, count) in objects.into_iter().filter(|(address, _)| is_targeted(&plan.targets, address)) {
        add(&address, UnseenCause::ModuleObjects(count));
    }
    for (address, record) in
        old.missing_modules.iter().filter(|(address, _)| !new.missing_modules.contains_key(*address))
    {
        let module = parse(address);
        let is_hidden =
            module.last().is_some_and(|step| matches!(graph.locate(&step.parent), AddressInConfig::Missing));
        match find_call(graph, &module) {
            _ if !is_targeted(&plan.targets, address) || (is_hidden && !plan.destroy) => {}
            Some((_, Some(_))) if !plan.destroy => add(address, UnseenCause::NewlyInstalled),
            _ => add(address, UnseenCause::ModuleRemoved(source(record))),
        }
    }
    for (address, record) in &new.installed_modules {
        let old = old.installed_modules.get(address).filter(|old| old.get(COPY) == record.get(COPY));
        if let Some(differences) = old.map(|old| SnapshotChange::between(old, record)).filter(|it| !it.is_empty()) {
            add(address, UnseenCause::SameCopy(differences));
        }
    }
    for block in graph.module(ModuleId::ROOT).providers.iter().filter(|_| !old.missing_modules.is_empty()) {
        let (address, unset) = (format!("provider.{}", name_of(&block.name)), Value::object(Vec::new()));
        let before = old.providers.get(&*address).or(block.name.alias.is_none().then_some(&unset));
        let differences = before.zip(new.providers.get(&*address)).map(|(old, new)| SnapshotChange::between(old, new));
        if let Some(differences) = differences.filter(|it| !it.is_empty()) {
            unseen.push(Unseen { address, span: Some(block.header), cause: UnseenCause::ProviderChanged(differences) });
        }
    }
    for (address, version) in &new.locked_versions {
        if let Some(old) = old.locked_versions.get(address).filter(|old| *old != version) {
            let cause = UnseenCause::ProviderVersion(SnapshotChange::between(old, version));
            unseen.push(Unseen { address: address.to_string(), span: None, cause });
        }
    }
    unseen
}

/// How many managed objects the state holds in each instance of a module that is not installed.
fn objects_in_missing_modules(plan: &Plan) -> BTreeMap<Str, usize> {
    let is_missing = |module: &ModuleAddr| matches!(plan.graph.locate(module), AddressInConfig::Missing);
    let mut counts = BTreeMap::new();
    if plan.destroy || plan.graph.config.nodes.iter().all(|node| node.children.iter().all(Option::is_some)) {
        return counts;
    }
    for object in plan.prior_state.objects.iter().filter(|object| object.address.resource.mode == Mode::Managed) {
        let around = std::iter::successors(Some(&object.address.module), |module| Some(&module.last()?.parent));
        if let Some(outermost) = around.take_while(|module| is_missing(module)).last() {
            *counts.entry(outermost.as_str().into()).or_default() += 1;
        }
    }
    counts
}
