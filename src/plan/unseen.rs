//! What changed, or may have, with an effect that we cannot work out.

use std::rc::Rc;

use super::resource::Task;
use super::walk::Walk;
use super::{Action, Instance};
use crate::Str;
use crate::addr::Mode;
use crate::diag::Span;
use crate::provider::{Doubt, undescribed};
use crate::state::{SnapshotChange, snapshot};
use crate::value::{Path, PathStep, Value};

pub struct Unseen {
    /// A module instance, a provider block or a resource instance.
    pub address: String,
    pub span: Option<Span>,
    pub cause: UnseenCause,
}

pub enum UnseenCause {
    /// A module that is not installed, with its source.
    ModuleAdded(Str),
    ModuleRemoved(Str),
    ModuleChanged(Vec<SnapshotChange>),
    /// The state holds this many objects in a module that is not installed.
    ModuleObjects(usize),
    /// The module is installed, but was not when the state was simulated.
    NewlyInstalled,
    /// The call names another source or version, but the same files served before and after.
    SameCopy(Vec<SnapshotChange>),
    /// A provider block that a missing module may use.
    ProviderChanged(Vec<SnapshotChange>),
    /// The lock file names another version of a provider.
    ProviderVersion(Vec<SnapshotChange>),
    /// A real object changes, but perhaps only because the provider's upgrade of its stored form is not run.
    OtherSchema,
    /// Arguments that the pack lacks.
    ArgumentsChanged(Vec<SnapshotChange>),
    /// Lists on a type with no schema, which may be sets.
    Reordered(Rc<[Str]>),
    /// A real state holds these attributes. The configuration does not set them, and no schema says whether it once did.
    NotCompared(Rc<[Str]>),
    /// A real plan leaves the change for a later one.
    Deferred,
    /// The state was simulated by a release that kept no record of this.
    NotRecorded,
}

fn add(walk: &mut Walk, task: &Task, cause: UnseenCause) {
    let span = Some(task.resource.declaration.block.header);
    walk.plan.unseen.push(Unseen { address: task.address.text(), span, cause });
}

/// Compares what no schema describes of an existing instance. A change to it makes an update that may replace.
pub(super) fn compare(walk: &mut Walk, task: &Task, instance: &mut Instance) {
    let declaration = &task.resource.declaration;
    let lifecycle = &declaration.block.lifecycle;
    let other_schemas = &walk.plan.prior_state.recorded.other_schemas;
    if instance.action != Action::NoOp && !other_schemas.is_empty() && other_schemas.contains(&*task.address.text()) {
        add(walk, task, UnseenCause::OtherSchema);
    }
    if !matches!(instance.action, Action::NoOp | Action::Update) || lifecycle.ignore_all_changes {
        return;
    }
    let causes = match (&declaration.schema, &declaration.other_pack_version) {
        (None, _) if task.address.resource.mode == Mode::Managed => without_schema(walk, task, instance),
        (Some(_), Some(version)) => beyond_pack(walk, task, instance, version),
        _ => return,
    };
    for cause in causes.into_iter().flatten() {
        add(walk, task, cause);
    }
}

fn is_ignored(task: &Task, path: &[PathStep]) -> bool {
    let same = |(a, b): (&PathStep, &PathStep)| a.name() == b.name() && (a.name().is_some() || a == b);
    let mut ignored = task.resource.declaration.block.lifecycle.ignore_changes.iter().map(|(path, _)| &path.0);
    ignored.any(|ignored| ignored.len() <= path.len() && ignored.iter().zip(path).all(same))
}

fn listed(task: &Task, names: impl Iterator<Item = Str>, cause: fn(Rc<[Str]>) -> UnseenCause) -> Option<UnseenCause> {
    let names: Rc<[_]> = names.filter(|name| !is_ignored(task, &[PathStep::Attribute(name.clone())])).collect();
    (!names.is_empty()).then(|| cause(names))
}

fn without_schema(walk: &Walk, task: &Task, instance: &Instance) -> [Option<UnseenCause>; 2] {
    let (before, config, pin) = (&instance.before, &instance.config, task.pin(walk));
    let unset = undescribed::unset_in(before, config).filter(|name| pin.is_none_or(|pin| pin.get(name).is_none()));
    [
        listed(task, undescribed::reordered(before, config), UnseenCause::Reordered),
        listed(task, unset.filter(|_| !undescribed::is_simulated(before)), UnseenCause::NotCompared),
    ]
}

fn beyond_pack(walk: &Walk, task: &Task, instance: &mut Instance, version: &str) -> [Option<UnseenCause>; 2] {
    let state = &walk.plan.prior_state;
    if instance.importing.is_some() || (task.beyond_pack.is_none() && state.recorded.arguments.is_empty()) {
        return [None, None];
    }
    let nothing = Value::object(Vec::new());
    let address = instance.previous_address.as_ref().unwrap_or(task.address).text();
    let (old, new) = (state.recorded.arguments.get(&*address), task.beyond_pack.as_ref().unwrap_or(&nothing));
    let (mut differences, mut uncompared) = (Vec::new(), None);
    let is_data = task.address.resource.mode == Mode::Data;
    if is_data && instance.timing.as_ref().is_none_or(|timing| timing.last_result.is_none()) {
        return [None, None];
    } else if state.has_record {
        differences = SnapshotChange::between(old.unwrap_or(&nothing), &snapshot(new));
    } else if state.simulated {
        return [Some(UnseenCause::NotRecorded), None];
    } else {
        // The stored value has no marks, and may be a secret, so only its name is given.
        let old = old.unwrap_or(&nothing);
        differences.extend(undescribed::not_within(old, new).map(|name| SnapshotChange::somewhere_in(&name)));
        let unset = undescribed::unset_in(old, new).filter(|name| !is_data && instance.config.get(name).is_none());
        uncompared = listed(task, unset, UnseenCause::NotCompared);
    }
    differences.retain(|difference| !is_ignored(task, &difference.path.0));
    if !is_data && !differences.is_empty() {
        instance.action = Action::Update;
        instance.doubts.extend(differences.iter().map(|SnapshotChange { path, .. }| Doubt {
            path: Path(path.0[..1].to_vec()),
            why: format!("{path} changes, and version {version} of the provider, which is the one known, lacks it."),
        }));
    }
    [(!differences.is_empty()).then_some(UnseenCause::ArgumentsChanged(differences)), uncompared]
}
