//! What every resource block goes through, whatever its mode: expansion, targeting, conditions and recording.

use std::rc::Rc;

use super::conditions::Purpose;
use super::expand::Expansion;
use super::imports::Imports;
use super::scope::Place;
use super::slots::{Member, ResourceSlot, Slot};
use super::stored::Objects;
use super::walk::{Failed, Outcome, Phase, Walk};
use super::{Action, ConditionSubject, Instance};
use crate::Str;
use crate::addr::{InstanceAddr, InstanceId, Key, Mode};
use crate::config::Condition;
use crate::diag::Diagnostic;
use crate::graph::ResourceNode;
use crate::provider::Subject;
use crate::release::Rule;
use crate::state::Object;
use crate::value::{Type, Value};

/// One instance of a resource block, as it is being decided.
pub(super) struct Task<'a> {
    pub resource: &'a ResourceNode,
    pub place: Place<'a>,
    pub address: &'a InstanceAddr,
    pub provider_config: &'a Value,
    pub create_before_destroy: bool,
    /// The nearest resources upstream, as a state lists them.
    pub dependencies: &'a Rc<[Str]>,
}

impl Task<'_> {
    pub fn object(&self, value: Value) -> Object {
        let declaration = &self.resource.declaration;
        Object {
            address: self.address.clone(),
            provider: declaration.provider.clone(),
            schema: declaration.schema.clone(),
            value,
            deposed: None,
            tainted: false,
            create_before_destroy: self.create_before_destroy && self.address.resource.mode == Mode::Managed,
            dependencies: self.dependencies.clone(),
        }
    }
}

/// What is shared by all the instances of one block, in every instance of its module.
struct Block<'a> {
    resource: &'a ResourceNode,
    objects: Objects,
    imports: Imports,
    dependencies: Rc<[Str]>,
}

impl<'a> Walk<'a> {
    pub fn resource(&mut self, at: usize) -> Outcome {
        let resource = &self.graph.resources[at];
        if let Phase::Validate { evaluated } = self.phase {
            return if evaluated.get(resource.node) == Some(&true) { Ok(()) } else { self.validate_resource(resource) };
        }
        let imports = self.imports(resource)?;
        let objects = Objects::new(self.stored.take(resource.node), self.has(Rule::LegacySyntax));
        let mut block = Block { resource, objects, imports, dependencies: self.dependencies(resource.node) };
        let (expansions, mut outcome) = self.expansions(resource);
        for (module, expansion) in expansions {
            if self.is_over_limit() {
                return Err(Failed);
            }
            outcome = self.resource_in(module, &expansion, &mut block).and(outcome);
        }
        let rest = block.objects.into_rest();
        if outcome.is_err() {
            self.plan.prior_state.objects.extend(rest);
            return outcome;
        }
        self.drop_instances(resource, rest).and(self.check_all_imported(block.imports))
    }

    /// Up to 0.13, a refresh with no state has no objects to show.
    fn sees_nothing(&self, resource: &ResourceNode) -> bool {
        matches!(self.phase, Phase::Refresh)
            && self.stored.is_empty
            && resource.declaration.block.name.mode == Mode::Managed
    }

    /// The block's instances in each instance of its module. Counting all before planning any refuses too many at once.
    fn expansions(&mut self, resource: &ResourceNode) -> (Vec<(usize, Expansion)>, Outcome) {
        let (mut expansions, mut outcome) = (Vec::new(), Ok(()));
        if self.sees_nothing(resource) && !self.has(Rule::LegacySyntax) {
            return (expansions, outcome);
        }
        self.current = None;
        let (declaration, block) = (&resource.declaration, &resource.declaration.block);
        for at in 0..self.instances_of[declaration.module].len() {
            let module = self.instances_of[declaration.module][at];
            match self.expand(module, &block.repetition, &block.name, Some(block.name.mode)) {
                Ok(expansion) => expansions.extend(expansion.map(|expansion| (module, expansion))),
                Err(Failed) if self.is_over_limit() => return (Vec::new(), Err(Failed)),
                Err(Failed) => outcome = Err(Failed),
            }
        }
        (expansions, outcome)
    }

    fn resource_in(&mut self, module: usize, expansion: &Expansion, block: &mut Block) -> Outcome {
        let resource = block.resource;
        let (declaration, name) = (&resource.declaration, &resource.declaration.block.name);
        let sees_nothing = self.sees_nothing(resource);
        let origin = expansion.origin;
        let provider_config = self.provider_config(module, resource);
        let mut slot = ResourceSlot { group: expansion.group(), ..ResourceSlot::default() };
        let mut outcome = Ok(());
        for (key, each) in &expansion.instances {
            let address =
                InstanceAddr { module: self.modules[module].address.clone(), resource: name.clone(), key: key.clone() };
            self.within(self.context.budget.print(|_| address.printed_bytes()), declaration.block.header)?;
            let (prior, import) = (block.objects.take(&address), block.imports.take(&address));
            if sees_nothing || !self.is_selected(resource.node, &address) {
                slot.group.members.push((
                    key.clone(),
                    Member { value: prior.as_ref().map_or_else(Value::failed, |prior| prior.value.clone()), id: None },
                ));
                self.plan.prior_state.objects.extend(prior);
                continue;
            }
            // Only validation evaluates a provisioner.
            self.evaluated[resource.node] = declaration.block.provisioner_expressions.is_empty();
            self.current = Some(address.clone());
            let place = Place::instance(module, each);
            let task = Task {
                resource,
                place,
                address: &address,
                provider_config: &provider_config,
                create_before_destroy: self.selection.create_before_destroy[resource.node],
                dependencies: &block.dependencies,
            };
            let mut instance = Instance::new(address.clone(), declaration.schema.clone(), declaration.provider.clone());
            (instance.declaration, instance.expansion, instance.importing) =
                (Some(declaration.clone()), origin, import);
            match self.decide(&task, &mut instance, prior).and_then(|()| self.count_printed(&task, &instance.after)) {
                Ok(()) => self.record(&task, instance, &mut slot),
                Err(Failed) if self.is_over_limit() => return Err(Failed),
                Err(Failed) => {
                    // A failed read is what explains the failure.
                    self.plan
                        .instances
                        .extend(instance.timing.as_ref().is_some_and(|timing| timing.failed).then_some(instance));
                    outcome = Err(Failed);
                }
            }
        }
        if matches!(self.phase, Phase::Plan { .. }) && !self.has(Rule::LegacySyntax) {
            drop_untargeted(&mut slot);
        }
        if matches!(self.phase, Phase::Refresh) && self.has(Rule::LegacySyntax) {
            self.drop_skipped_reads(&mut slot);
        }
        let hides_empty = matches!(self.phase, Phase::Refresh) && self.has(Rule::SkippedReadIsDropped);
        if !(hides_empty && slot.group.members.is_empty()) {
            *self.slot_mut(module, resource.node) = Slot::Resource(Box::new(slot));
        }
        outcome
    }

    /// In a refresh on 0.11, a list of data instances holds only those that were read, unless none was.
    fn drop_skipped_reads(&self, slot: &mut ResourceSlot) {
        let was_read = |member: &Member| {
            member.id.and_then(|id| self.plan.instance(id).timing.as_ref()).is_some_and(|timing| !timing.deferred)
        };
        if slot.group.members.iter().any(|(_, member)| was_read(member)) {
            slot.group.members.retain(|(_, member)| was_read(member));
        }
    }

    fn decide(&mut self, task: &Task, instance: &mut Instance, prior: Option<Object>) -> Outcome {
        let block = &task.resource.declaration.block;
        let first_problem = self.plan.diagnostics.len();
        let mut object = prior;
        let outcome = self.resource_conditions(task, &block.lifecycle.preconditions, None).and_then(|()| {
            match (block.name.mode, self.phase) {
                (Mode::Ephemeral, _) => self.open(task, instance),
                (_, Phase::Apply { planned }) => {
                    self.apply_instance(task, instance, planned.get(task.address).copied(), &mut object)
                }
                (Mode::Managed, _) => self.plan_managed(task, instance, &mut object),
                (Mode::Data, _) => self.plan_data(task, instance, &mut object),
            }
        });
        self.plan.prior_state.objects.extend(object);
        let outcome = outcome
            .and_then(|()| self.resource_conditions(task, &block.lifecycle.postconditions, Some(&instance.after)));
        if outcome.is_err() && block.check.is_some() && !self.is_over_limit() {
            self.demote_errors_from(first_problem);
            self.give_up_checked_read(task, instance);
            return Ok(());
        }
        outcome
    }

    fn resource_conditions(&mut self, task: &Task, conditions: &[Condition], this: Option<&Value>) -> Outcome {
        if conditions.is_empty() {
            return Ok(());
        }
        let purpose = if this.is_some() { Purpose::Postcondition } else { Purpose::Precondition };
        let subject = ConditionSubject::Resource(task.address.resource.clone(), task.address.key.clone());
        self.conditions(&Place { this, ..task.place }, conditions, purpose, subject)
    }

    pub fn record(&mut self, task: &Task, instance: Instance, slot: &mut ResourceSlot) {
        let id = InstanceId(self.plan.instances.len() as u32);
        let counts = instance.address.resource.mode == Mode::Managed || self.has(Rule::ListedReadIsPending);
        if instance.action != Action::NoOp && counts {
            slot.pending.get_or_insert(id);
            self.pending.add(self.graph, task.resource.node, id);
        }
        if instance.action == Action::Update || instance.action.is_replace() {
            slot.updated.get_or_insert(id);
        }
        let skipped =
            matches!(self.phase, Phase::Refresh) && instance.timing.as_ref().is_some_and(|timing| timing.deferred);
        if !(skipped && self.has(Rule::SkippedReadIsDropped)) {
            slot.group.members.push((task.address.key.clone(), Member { value: instance.after.clone(), id: Some(id) }));
        }
        self.plan.instances.push(instance);
    }

    fn validate_resource(&mut self, resource: &ResourceNode) -> Outcome {
        let block = &resource.declaration.block;
        let Some(&module) = self.instances_of[resource.declaration.module].first() else { return Ok(()) };
        let expanded = self.expand(module, &block.repetition, &block.name, Some(block.name.mode)).map(drop);
        let each = super::expand::any_instance(&block.repetition);
        let address =
            InstanceAddr { module: self.modules[module].address.clone(), resource: block.name.clone(), key: Key::None };
        let (provider_config, this) = (Value::null(Type::Dynamic), Value::failed());
        let place = Place::instance(module, &each);
        let task = Task {
            resource,
            place,
            address: &address,
            provider_config: &provider_config,
            create_before_destroy: false,
            dependencies: &Rc::default(),
        };
        let mut outcome = expanded.and(self.arguments(&task).map(drop));
        outcome = self.resource_conditions(&task, &block.lifecycle.preconditions, None).and(outcome);
        outcome = self.resource_conditions(&task, &block.lifecycle.postconditions, Some(&this)).and(outcome);
        for expr in &block.provisioner_expressions {
            outcome = self.evaluate(&Place { this: Some(&this), ..task.place }, expr).map(drop).and(outcome);
        }
        outcome
    }

    /// The instance's evaluated arguments, once its provider has checked them.
    pub fn arguments(&mut self, task: &Task) -> Outcome<Value> {
        let arguments = &task.resource.declaration.arguments;
        let config = self.evaluate_with(&task.place, &mut |evaluator| arguments.evaluate(evaluator))?;
        let checked = self.context.budget.spend(config.len()).and_then(|()| {
            self.subject(task).validate(&config, task.resource.declaration.other_pack_version.is_some())
        });
        let is_sound = !crate::diag::has_errors(&self.graph.nodes[task.resource.node].problems);
        if is_sound {
            self.answer(task, checked)?;
        }
        Ok(config)
    }

    pub fn subject<'t>(&self, task: &Task<'t>) -> Subject<'t>
    where
        'a: 't,
    {
        Subject {
            context: self.context,
            address: task.address,
            schema: task.resource.declaration.schema.as_deref(),
            provider_config: task.provider_config,
        }
    }

    /// A provider's answer, with any error placed at the block.
    pub fn answer<T>(&mut self, task: &Task, answer: Result<T, Diagnostic>) -> Outcome<T> {
        answer.map_err(|problem| self.report(problem.at(task.resource.declaration.block.header)))
    }

    /// The attributes that the user gave for an instance: by its address, by an override, or as a mock's defaults.
    pub fn pin(&self, address: &InstanceAddr) -> Option<&'a Value> {
        let (pins, config) = (&self.options.pins, &self.graph.config);
        let given =
            |address: &InstanceAddr| if pins.is_empty() { None } else { pins.get(address.to_string().as_str()) };
        let overridden = || {
            config
                .overrides
                .iter()
                .find(|(target, _)| target.resource.is_some() && target.contains(address))
                .map(|(_, values)| values)
        };
        let is_mocked = |(mode, type_name, _): &&(Mode, Str, Value)| {
            *mode == address.resource.mode && *type_name == address.resource.type_name
        };
        let mocked = || config.mock_defaults.iter().find(is_mocked).map(|(_, _, values)| values);
        let of_block =
            || (address.key != Key::None).then(|| given(&InstanceAddr { key: Key::None, ..address.clone() })).flatten();
        given(address).or_else(of_block).or_else(overridden).or_else(mocked)
    }

    fn provider_config(&self, module: usize, resource: &ResourceNode) -> Value {
        let Some(node) = resource.provider else { return Value::null(Type::Dynamic) };
        let mut home = module;
        while home != 0 && self.modules[home].module != self.graph.nodes[node].module {
            home = self.modules[home].parent;
        }
        self.value_of(home, node)
    }

    /// Whether `-target` leaves the instance in.
    pub fn is_selected(&self, node: usize, address: &InstanceAddr) -> bool {
        !self.selection.named[node] || self.options.targets.hold(address)
    }
}

/// A new instance that `-target` leaves out is missing from its map, or from the end of its list.
fn drop_untargeted(slot: &mut ResourceSlot) {
    let members = &mut slot.group.members;
    let is_missing = |member: &Member| member.id.is_none() && member.value.is_unknown();
    members.retain(|(key, member)| !(matches!(key, Key::Name(_)) && is_missing(member)));
    while members.pop_if(|(key, member)| matches!(key, Key::Index(_)) && is_missing(member)).is_some() {}
}
