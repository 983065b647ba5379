//! A finished plan. Everything that prints or explains one reads these records and decides nothing again.

use std::cell::OnceCell;
use std::rc::Rc;

use typed_index_collections::TiVec;

use super::{Action, ActionReason, Effect, Unseen};
use crate::Str;
use crate::addr::{InstanceAddr, InstanceId, Mode, ModuleAddr, ProviderSource, ResourceName};
use crate::config::{ActionEvent, ModuleId};
use crate::diag::{Diagnostic, Span};
pub use crate::graph::{Declaration, Route};
use crate::graph::{Graph, NodeId, NodeSet};
use crate::limits::Budget;
use crate::provider::Doubt;
use crate::provider::schema::ResourceType;
use crate::release::{Release, Rule};
use crate::state::{ProviderAddr, Recorded, State};
use crate::targets::Targets;
use crate::value::{Origin, Path, Provenance, Type, Value};

pub struct Plan {
    pub release: Release,
    pub graph: Rc<Graph>,
    /// Terraform made it, and we only followed it through the configuration.
    pub is_real: bool,
    pub destroy: bool,
    pub targets: Targets,
    /// Indexed by [`InstanceId`], in the order in which they were decided. No-ops and reads made during plan are here too.
    pub instances: Vec<Instance>,
    /// The nodes that were planned without an error. Empty if the plan never got started.
    pub planned_nodes: NodeSet,
    pub module_instance_counts: TiVec<ModuleId, usize>,
    /// The root module's outputs, sorted by name.
    pub outputs: Vec<OutputChange>,
    pub invocations: Vec<Invocation>,
    /// The root module's variables as they were given, before any conversion, sorted by name.
    pub variables: Vec<(Str, Value)>,
    pub conditions: Vec<ConditionResult>,
    /// The `count` and `for_each` arguments that failed because they were unknown.
    pub unknown_expansions: Vec<UnknownExpansion>,
    /// The provider configurations that were partly unknown.
    pub unknown_providers: Vec<UnknownProvider>,
    /// Only in an experiment: the value of each list whose length is a `count`.
    pub counted_lists: Vec<CountedList>,
    /// The decisions that rest on a stand-in.
    pub assumptions: Vec<Assumption>,
    pub unseen: Vec<Unseen>,
    /// What an apply would record of this configuration.
    pub recorded: Recorded,
    /// The state after moves, refresh and the reads made during plan.
    pub prior_state: State,
    pub provenance: Provenance,
    /// The answer to [`super::Options::probe`].
    pub probed: super::Probed,
    /// With an error among them the plan failed, and holds only what was decided up to then.
    pub diagnostics: Vec<Diagnostic>,
    pub(super) sorted: OnceCell<Vec<InstanceId>>,
}

#[derive(Clone)]
pub struct Instance {
    pub address: InstanceAddr,
    /// Where the object was before a move.
    pub previous_address: Option<InstanceAddr>,
    pub deposed: Option<Str>,
    /// `None` when the block is no longer in the configuration.
    pub declaration: Option<Rc<Declaration>>,
    pub schema: Option<Rc<ResourceType>>,
    pub provider: Rc<ProviderAddr>,
    /// `NoOp` for a data source that is read during plan and not listed, and for every ephemeral resource.
    pub action: Action,
    pub reason: Option<ActionReason>,
    /// Null where there is no object.
    pub before: Value,
    pub after: Value,
    /// `after` with the top-level arguments that the pack lacks, if the block sets any.
    pub widened: Option<Value>,
    /// The object as the last apply left it, if a real plan found that it has changed since.
    pub last_applied: Option<Value>,
    /// The evaluated arguments, whose origins lead to the causes of the change. Null when the instance goes away.
    pub config: Value,
    /// The origin of the `count` or `for_each` that made or dropped the instance, enclosing module calls included.
    pub expansion: Origin,
    pub replace_paths: Vec<Path>,
    pub doubts: Vec<Doubt>,
    /// The `replace_triggered_by` entry that fired, and the instance whose change fired it.
    pub triggered_by: Option<(Span, InstanceId)>,
    /// The change is not in the configuration: [`super::WhatIf`] only supposes it.
    pub supposed: bool,
    /// Its block's `prevent_destroy` is an expression that holds.
    pub is_protected: bool,
    /// The id or identity being imported.
    pub importing: Option<Value>,
    /// For data sources and ephemeral resources that are in the configuration.
    pub timing: Option<Timing>,
}

/// When a data source is read, and why. Up to 0.13 it can be both read during plan and deferred.
#[derive(Clone, Default)]
pub struct Timing {
    pub read_during_plan: bool,
    /// Listed as `<=` with its result unknown.
    pub deferred: bool,
    /// An argument in `Instance::config` is unknown.
    pub unknown_arguments: bool,
    /// What holds the read back: at most one for each thing that the block names.
    pub holds: Vec<Hold>,
    /// The result was kept although its arguments have changed since it was read.
    pub stale: bool,
    /// The read was made during plan and failed.
    pub failed: bool,
    /// The result that the state held, unless it is kept. With the same arguments a read is taken to give it again.
    pub last_result: Option<Value>,
}

#[derive(Clone)]
pub struct Hold {
    pub route: Route,
    /// The reference, `depends_on` entry or condition block.
    pub span: Span,
    /// The instance with a pending change. `None` up to 0.12, where `depends_on` defers whatever is pending.
    pub pending: Option<InstanceId>,
    /// The row of the release table that made this count, if releases differ on it.
    pub rule: Option<Rule>,
}

/// One call of an `action` block.
pub struct Invocation {
    pub address: String,
    pub type_name: Str,
    pub name: Str,
    pub provider: ProviderSource,
    pub config: Value,
    /// `None` when a real plan was made with `-invoke`.
    pub trigger: Option<InvocationTrigger>,
}

pub struct InvocationTrigger {
    pub resource: InstanceAddr,
    pub event: ActionEvent,
    /// The positions of the `action_trigger` block, and of the action in its list.
    pub block_index: usize,
    pub list_index: usize,
}

pub struct OutputChange {
    pub name: Str,
    pub action: Action,
    /// Each is marked as a whole when the output is declared sensitive.
    pub before: Value,
    pub after: Value,
}

impl OutputChange {
    pub(super) fn removal(name: &Str, before: &Value) -> OutputChange {
        let after = Value::null(Type::Dynamic);
        OutputChange { name: name.clone(), action: Action::Delete, before: before.clone(), after }
    }
}

/// The outcome of one object's conditions, for the JSON plan's `checks`.
pub struct ConditionResult {
    pub module: ModuleAddr,
    pub subject: ConditionSubject,
    /// `None` while a condition is unknown.
    pub passed: Option<bool>,
    pub messages: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub enum ConditionSubject {
    Resource(ResourceName, crate::addr::Key),
    Output(Str),
    Variable(Str),
    Check(Str),
}

pub struct UnknownExpansion {
    /// The resource or module call, without its own key.
    pub address: String,
    /// `count`, `for_each`, or `map key` for 0.11's dotted key.
    pub argument: &'static str,
    pub span: Span,
    pub value: Value,
}

pub struct CountedList {
    pub module: ModuleId,
    /// The instance of that module.
    pub holder: ModuleAddr,
    pub list: Span,
    pub value: Value,
}

pub struct UnknownProvider {
    pub provider: Rc<ProviderAddr>,
    pub header: Span,
    pub config: Value,
}

pub struct Assumption {
    /// The instance, resource or module call that the decision is about.
    pub address: String,
    pub decision: Decision,
    pub span: Span,
    /// Leads to the stand-ins.
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// How many instances there are, or their keys.
    Instances,
    /// Whether an object changes.
    Action,
    /// Whether a value is unknown, and so when a data source is read.
    Timing,
    /// Whether a condition holds.
    Condition,
    /// Which module, files or inputs a Terragrunt unit has.
    Configuration,
}

impl Plan {
    /// A plan with nothing decided yet.
    pub fn empty(graph: &Rc<Graph>) -> Plan {
        Plan {
            release: graph.release,
            graph: graph.clone(),
            is_real: false,
            destroy: false,
            targets: Targets::default(),
            instances: Vec::new(),
            planned_nodes: NodeSet::new(),
            module_instance_counts: TiVec::new(),
            outputs: Vec::new(),
            invocations: Vec::new(),
            variables: Vec::new(),
            conditions: Vec::new(),
            unknown_expansions: Vec::new(),
            unknown_providers: Vec::new(),
            counted_lists: Vec::new(),
            assumptions: Vec::new(),
            unseen: Vec::new(),
            recorded: Recorded::default(),
            prior_state: State::default(),
            provenance: Provenance::default(),
            probed: Default::default(),
            diagnostics: Vec::new(),
            sorted: OnceCell::new(),
        }
    }

    /// A plan that never got started.
    pub fn refused(graph: &Rc<Graph>, diagnostics: Vec<Diagnostic>) -> Plan {
        Plan { diagnostics, ..Plan::empty(graph) }
    }

    pub fn instance(&self, id: InstanceId) -> &Instance {
        &self.instances[id.0 as usize]
    }

    pub(super) fn next_id(&self) -> InstanceId {
        InstanceId(self.instances.len() as u32)
    }

    /// The node of an instance's block, unless that is gone.
    pub fn node_of(&self, instance: &Instance) -> Option<NodeId> {
        Some(self.graph.resources[instance.declaration.as_ref()?.id].node)
    }

    pub fn failed(&self) -> bool {
        crate::diag::has_errors(&self.diagnostics)
    }

    /// Every instance of a finished plan, in the order in which Terraform lists them.
    pub fn sorted_ids(&self) -> &[InstanceId] {
        self.sorted.get_or_init(|| {
            // The blocks of a module are numbered by name, and numbers compare much sooner than scattered names.
            let place = |each: &Instance| (each.address.module.clone(), each.declaration.as_ref().map(|it| it.id));
            let places: Vec<_> = self.instances.iter().map(place).collect();
            let mut ids: Vec<_> = (0..self.instances.len() as u32).map(InstanceId).collect();
            ids.sort_by(|&a, &b| {
                let ((module, block), (other_module, other_block)) = (&places[a.0 as usize], &places[b.0 as usize]);
                let (a, b) = (self.instance(a), self.instance(b));
                let by_block = || match block.zip(*other_block) {
                    Some((block, other)) => block.cmp(&other),
                    None => a.address.resource.cmp(&b.address.resource),
                };
                let by_key = || (&a.address.key, &a.deposed).cmp(&(&b.address.key, &b.deposed));
                module.cmp(other_module).then_with(by_block).then_with(by_key)
            });
            ids
        })
    }
}

impl Instance {
    /// Whether it is a read that waits for apply.
    pub fn is_deferred(&self) -> bool {
        self.timing.as_ref().is_some_and(|timing| timing.deferred)
    }

    /// A `check` block's data source is read then too, although it does not wait.
    pub fn is_read_during_apply(&self) -> bool {
        self.is_deferred() || self.reason == Some(ActionReason::ReadBecauseCheckNested)
    }

    /// What a JSON plan gives as the new value. Only a create has no old value that would lack the same arguments.
    pub fn listed_after(&self) -> &Value {
        self.widened.as_ref().filter(|_| self.action == Action::Create).unwrap_or(&self.after)
    }

    pub fn read_fails(&self) -> bool {
        self.timing.as_ref().is_some_and(|timing| timing.failed)
    }

    /// Whether reading it looks for something outside the configuration.
    pub fn is_lookup(&self) -> bool {
        self.schema.as_ref().is_none_or(|schema| !schema.overlay.has_trait("self-contained"))
    }

    pub fn goes_away(&self) -> bool {
        matches!(self.action, Action::Delete | Action::Forget) || self.deposed.is_some()
    }

    /// Whether its change defers the reads that watch it.
    pub(super) fn is_pending(&self, release: Release) -> bool {
        let counts = self.address.resource.mode == Mode::Managed || release.has(Rule::ListedReadIsPending);
        self.action != Action::NoOp && self.deposed.is_none() && counts
    }

    pub fn effect(&self) -> Effect {
        match (&self.timing, self.action) {
            (Some(timing), _) if timing.deferred => Effect::DeferredRead,
            (Some(_), _) => Effect::PlanRead,
            (None, Action::Create) => Effect::Create,
            (None, Action::Update) => Effect::Update,
            (None, Action::DeleteThenCreate | Action::CreateThenDelete) => Effect::Replace,
            (None, Action::ForgetThenCreate | Action::CreateThenForget) => Effect::Replace,
            (None, Action::Delete) => Effect::Delete,
            (None, Action::Forget) => Effect::Forget,
            (None, Action::NoOp | Action::Read | Action::Open) => Effect::NoChange,
        }
    }

    /// Whether applying the plan does anything to the instance, if only to its entry in the state.
    pub fn has_effect(&self) -> bool {
        !matches!(self.action, Action::NoOp | Action::Open)
            || self.previous_address.is_some()
            || self.importing.is_some()
    }

    /// An instance with nothing to do and no object, for the planner to fill in.
    pub fn new(address: InstanceAddr, schema: Option<Rc<ResourceType>>, provider: Rc<ProviderAddr>) -> Instance {
        let nothing = Value::null(schema.as_ref().map_or(Type::Dynamic, |schema| schema.block.ty.clone()));
        Instance {
            address,
            previous_address: None,
            deposed: None,
            declaration: None,
            schema,
            provider,
            action: Action::NoOp,
            reason: None,
            before: nothing.clone(),
            after: nothing.clone(),
            widened: None,
            last_applied: None,
            config: nothing,
            expansion: Origin::NONE,
            replace_paths: Vec::new(),
            doubts: Vec::new(),
            triggered_by: None,
            supposed: false,
            is_protected: false,
            importing: None,
            timing: None,
        }
    }
}

/// Counts what a finished plan would print, so that one too large is refused before anything is written.
pub fn count_listed(budget: &Budget, instances: &[Instance], outputs: &[OutputChange]) -> Result<(), Diagnostic> {
    let count = |before: &Value, after: &Value| {
        budget.print(|left| before.printed_bytes(left).saturating_add(after.printed_bytes(left)))
    };
    for instance in instances.iter().filter(|instance| instance.has_effect()) {
        count(&instance.before, &instance.after)?;
    }
    outputs.iter().try_for_each(|output| count(&output.before, &output.after))
}
