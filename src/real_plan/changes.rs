//! The instances and outputs that a JSON plan lists, with their unknown and sensitive parts in place.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::{Document, invalid};
use crate::Str;
use crate::addr::{InstanceAddr, Key, Mode, ModuleAddr, ProviderSource, ResourceName};
use crate::config::ActionEvent;
use crate::diag::Diagnostic;
use crate::limits::{Budget, INSTANCES};
use crate::plan::{Action, ActionReason, Instance, Invocation, InvocationTrigger, OutputChange, Timing, count_listed};
use crate::release::Rule;
use crate::state::{ProviderAddr, read_paths};
use crate::syntax::parse_address;
use crate::value::{Marks, Path, PathStep, Type, Value};

pub(super) struct Changes {
    /// Those that the plan lists, then those that only its prior state holds.
    pub instances: Vec<Instance>,
    pub outputs: Vec<OutputChange>,
    pub invocations: Vec<Invocation>,
    /// The listed instances, if the plan leaves others out.
    pub targeted: Option<FxHashSet<InstanceAddr>>,
}

impl Changes {
    pub fn check_size(&self) -> Result<(), Diagnostic> {
        INSTANCES.check(self.instances.len())?;
        count_listed(&Budget::default(), &self.instances, &self.outputs)
    }
}

#[derive(Default)]
struct ChangeReader {
    modules: FxHashMap<Str, ModuleAddr>,
    providers: FxHashMap<Str, Rc<ProviderAddr>>,
    instances: Vec<Instance>,
    /// Of the objects that are not deposed.
    positions: FxHashMap<InstanceAddr, usize>,
}

pub(super) fn read(document: &Document) -> Result<Changes, Diagnostic> {
    let mut reader = ChangeReader::default();
    for (position, entry) in document.changes.children().enumerate() {
        let instance = reader.change(entry).ok_or_else(|| {
            invalid(format!(
                "Entry {} of \"resource_changes\" has no address or actions that are understood.",
                position + 1
            ))
        })?;
        reader.add(instance);
    }
    let listed = reader.instances.len();
    reader.add_state(document);
    for entry in document.drift.children() {
        if let Some(drift) = reader.change(entry)
            && let Some(&at) = reader.positions.get(&drift.address).filter(|_| drift.deposed.is_none())
        {
            reader.instances[at].last_applied = Some(drift.before);
        }
    }
    let (listed, unlisted) = reader.instances.split_at(listed);
    let is_targeted = document.is_partial || unlisted.iter().any(|instance| instance.timing.is_none());
    let targeted = is_targeted.then(|| listed.iter().map(|instance| instance.address.clone()).collect());
    let outputs = document.outputs.entries().unwrap_or_default().iter().filter_map(|(name, change)| {
        let [before, after] = sides(change);
        Some(OutputChange { name: name.clone(), action: action(change)?, before, after })
    });
    let invocations = document.invocations.children().filter_map(invocation).collect();
    Ok(Changes { instances: reader.instances, outputs: outputs.collect(), invocations, targeted })
}

impl ChangeReader {
    fn add(&mut self, instance: Instance) {
        let is_shown = match instance.address.resource.mode {
            Mode::Managed => true,
            Mode::Data => instance.action != Action::Delete,
            Mode::Ephemeral => false,
        };
        if instance.deposed.is_none() && is_shown {
            self.positions.insert(instance.address.clone(), self.instances.len());
        }
        self.instances.extend(is_shown.then_some(instance));
    }

    /// Before 0.13 the `address` in a state leaves out the module and the key, so it is put together from its parts.
    fn instance(&mut self, entry: &Value, module: Option<&Str>) -> Option<Instance> {
        let module = match module {
            None => ModuleAddr::default(),
            Some(text) => match self.modules.get(text) {
                Some(known) => known.clone(),
                None => {
                    let address = parse_address(text)?.module_below(&ModuleAddr::default());
                    self.modules.entry(text.clone()).or_insert(address).clone()
                }
            },
        };
        let resource = resource_name(entry)?;
        let key = entry.get("index").and_then(Value::as_key).unwrap_or(Key::None);
        if matches!(key, Key::Index(index) if INSTANCES.check(index as usize).is_err()) {
            return None;
        }
        let name = entry.shared_text("provider_name").unwrap_or(&resource.type_name);
        let provider = self.providers.entry(name.clone()).or_insert_with(|| {
            // 0.12 gives the local name and the alias.
            let without_alias = if name.contains('/') { name } else { name.split('.').next().unwrap_or_default() };
            let source = ProviderSource::parse(without_alias).unwrap_or_else(|| ProviderSource::implied(name));
            Rc::new(ProviderAddr { module: ModuleAddr::default(), source, alias: None })
        });
        Some(Instance::new(InstanceAddr { module, resource, key }, None, provider.clone()))
    }

    fn change(&mut self, entry: &Value) -> Option<Instance> {
        let mut instance = self.instance(entry, entry.shared_text("module_address"))?;
        let change = entry.get("change")?;
        instance.action = action(change)?;
        [instance.before, instance.after] = sides(change);
        instance.deposed = entry.shared_text("deposed").cloned();
        instance.reason = entry.shared_text("action_reason").and_then(|reason| ActionReason::named(reason));
        instance.previous_address = entry
            .shared_text("previous_address")
            .and_then(|text| parse_address(text)?.instance_below(&ModuleAddr::default()));
        instance.replace_paths = read_paths(&change.or_null("replace_paths")).into_iter().map(Path).collect();
        instance.importing = change.get("importing").map(|importing| importing.or_null("id"));
        if instance.address.resource.mode == Mode::Data {
            let deferred = instance.action == Action::Read
                && match instance.reason {
                    Some(reason) => reason != ActionReason::ReadBecauseCheckNested,
                    None => !instance.after.is_wholly_known(),
                };
            let has_result = instance.action == Action::Read && !instance.before.is_null();
            let last_result = has_result.then(|| instance.before.clone());
            instance.timing = Some(Timing { read_during_plan: !deferred, deferred, last_result, ..Timing::default() });
        }
        Some(instance)
    }

    /// A read that was made during plan is not listed: it is only in the state that the plan starts from.
    fn add_state(&mut self, document: &Document) {
        let mut modules = vec![&document.state];
        while let Some(module) = modules.pop() {
            modules.extend(module.each("child_modules"));
            for entry in module.each("resources").iter().filter(|entry| entry.get("deposed_key").is_none()) {
                let Some(mut instance) = self.instance(entry, module.shared_text("address")) else { continue };
                let Some(&at) = self.positions.get(&instance.address) else {
                    instance.after = with_sensitive(entry.or_null("values"), entry.get("sensitive_values"));
                    instance.before = instance.after.clone();
                    if instance.address.resource.mode == Mode::Data {
                        instance.timing = Some(Timing { read_during_plan: true, ..Timing::default() });
                    }
                    self.add(instance);
                    continue;
                };
                let listed = &mut self.instances[at];
                if entry.is_set("tainted") && listed.action.is_replace() {
                    listed.reason.get_or_insert(ActionReason::ReplaceBecauseTainted);
                }
                if let Some(timing) = listed.timing.as_mut().filter(|_| document.release.has(Rule::RefreshPhase)) {
                    timing.read_during_plan = true;
                }
            }
        }
    }
}

pub(super) fn resource_name(entry: &Value) -> Option<ResourceName> {
    let mode = entry.shared_text("mode")?;
    let mode = [Mode::Managed, Mode::Data, Mode::Ephemeral].into_iter().find(|known| known.as_str() == &**mode)?;
    Some(ResourceName { mode, type_name: entry.shared_text("type")?.clone(), name: entry.shared_text("name")?.clone() })
}

fn action(change: &Value) -> Option<Action> {
    use Action::*;
    let words: Vec<&str> = change.each("actions").iter().filter_map(|word| Some(&**word.as_str()?)).collect();
    [
        NoOp,
        Create,
        Read,
        Update,
        DeleteThenCreate,
        CreateThenDelete,
        ForgetThenCreate,
        CreateThenForget,
        Delete,
        Forget,
        Open,
    ]
    .into_iter()
    .find(|action| action.words() == words)
}

fn invocation(entry: &Value) -> Option<Invocation> {
    let trigger = entry.given("lifecycle_action_trigger").and_then(|trigger| {
        let position = |name| usize::try_from(trigger.get(name)?.as_number()?.to_i64()?).ok();
        let name = trigger.text("action_trigger_event")?;
        Some(InvocationTrigger {
            resource: parse_address(trigger.text("triggering_resource_address")?)?
                .instance_below(&ModuleAddr::default())?,
            event: ActionEvent::ALL.into_iter().map(|(event, _)| event).find(|event| format!("{event:?}") == name)?,
            block_index: position("action_trigger_block_index").unwrap_or(0),
            list_index: position("actions_list_index").unwrap_or(0),
        })
    });
    let type_name = entry.shared_text("type")?;
    let config = with_unknown(entry.or_null("config_values"), entry.get("config_unknown"));
    Some(Invocation {
        address: entry.text("address")?.into(),
        type_name: type_name.clone(),
        name: entry.shared_text("name")?.clone(),
        provider: entry
            .text("provider_name")
            .and_then(ProviderSource::parse)
            .unwrap_or_else(|| ProviderSource::implied(type_name)),
        config: with_sensitive(config, entry.get("config_sensitive")),
        trigger,
    })
}

fn with_unknown(value: Value, flags: Option<&Value>) -> Value {
    flags.and_then(|flags| flagged(&value, flags, &|_| Value::untyped_unknown())).unwrap_or(value)
}

fn sides(change: &Value) -> [Value; 2] {
    let after = with_unknown(change.or_null("after"), change.get("after_unknown"));
    [
        with_sensitive(change.or_null("before"), change.get("before_sensitive")),
        with_sensitive(after, change.get("after_sensitive")),
    ]
}

fn with_sensitive(value: Value, flags: Option<&Value>) -> Value {
    flags.and_then(|flags| flagged(&value, flags, &|part| part.clone().marked(Marks::SENSITIVE))).unwrap_or(value)
}

/// `value` with each part rewritten that is `true` in `flags`, or `None` if there is no such part.
/// What is unknown is left out of a value, so the flags may go where the value does not.
fn flagged(value: &Value, flags: &Value, rewrite: &dyn Fn(&Value) -> Value) -> Option<Value> {
    if let Some(flag) = flags.as_bool() {
        return flag.then(|| rewrite(value));
    }
    let absent = Value::null(Type::Dynamic);
    let parts = flags
        .steps()
        .filter_map(|(step, flags)| Some((flagged(value.child(&step).unwrap_or(&absent), flags, rewrite)?, step)));
    let mut parts = parts.peekable();
    parts.peek()?;
    if value.is_unknown() || (value.depth() == 0 && !value.is_null()) {
        return Some(rewrite(value));
    }
    let (mut items, mut entries) =
        (value.items().unwrap_or_default().to_vec(), value.entries().unwrap_or_default().to_vec());
    let mut added = Vec::new();
    for (part, step) in parts {
        match step {
            PathStep::Index(index) => {
                items.resize(items.len().max(index + 1), absent.clone());
                items[index] = part;
            }
            PathStep::Attribute(name) | PathStep::Key(name) => {
                match entries.binary_search_by(|(other, _)| other.cmp(&name)) {
                    Ok(at) => entries[at].1 = part,
                    Err(_) => added.push((name, part)),
                }
            }
        }
    }
    entries.append(&mut added);
    Some(if entries.is_empty() { Value::tuple(items) } else { Value::object(entries) })
}
