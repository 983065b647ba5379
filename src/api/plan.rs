//! `plan` and `apply`.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Engine, Error, Input, Outcome};
use crate::addr::Mode;
use crate::deployment::Deployment;
use crate::explain::{self, Assumption, Explained, Explainer, RootCause, Unseen};
use crate::plan::{Action, ActionReason, Instance, Plan, PlanSymbol};
use crate::render;
use crate::source::{Location, Sources};
use crate::state::State;
use crate::value::Marks;

/// The parts of a plan that cost time to render.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(inline)]
pub enum PlanPart {
    /// The fields of [`Listing`].
    Text,
    Json,
    /// The fields of [`Explained`].
    Explanations,
    /// The root causes alone, which cost far less than the chains do.
    RootCauses,
}

impl PlanPart {
    pub const ALL: &[PlanPart] = &[PlanPart::Text, PlanPart::Json, PlanPart::Explanations];
}

/// What would change, when each data source is read, and why.
// Each part is present if it was asked for. The package asks for each when it is first read, so its type has them all.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlanResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(flatten)]
    #[schemars(with = "Listing")]
    pub listing: Option<Listing>,
    #[serde(flatten)]
    #[schemars(with = "Explained")]
    pub explained: Option<Explained>,
    /// Only without `explained`, which has them too.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub root_causes: Option<Vec<RootCause>>,
    /// As `terraform show -json` prints it, with every digit of its numbers. It holds sensitive values.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "String", !skip_serializing_if)]
    pub json_text: Option<String>,
}

// What a plan does.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    /// As `terraform plan -no-color` prints it, with no notes of ours. Empty if the plan failed.
    pub text: String,
    /// Whether applying would change a resource or an output, or may, because something is `unseen`.
    pub has_changes: bool,
    pub changes: Vec<Change>,
    /// One for each instance.
    pub data_sources: Vec<DataSource>,
    pub assumptions: Vec<Assumption>,
    /// What changed, or may have, with an effect that cannot be worked out. With any, the plan is incomplete.
    pub unseen: Vec<Unseen>,
}

/// An instance that the plan lists.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub address: String,
    /// Empty for a bare move or import.
    pub symbol: PlanSymbol,
    /// Terraform's `action_reason`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
    /// The header of its block, if that is still in the configuration.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// Listed as an update, but the provider may replace it: one sentence for each argument in doubt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub may_be_replaced: Vec<String>,
    /// The object is destroyed here, and the plan creates the same one, or one just like it, at this address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_again_at: Option<String>,
    /// Its first and last line in `PlanResult.text`, 1-based.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<(u32, u32)>,
    /// The top-level arguments whose planned value holds a stand-in.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stand_ins: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DataSource {
    pub address: String,
    pub read_during_plan: bool,
    /// Read during apply. Up to 0.13, and in a `check` block, both can be true.
    pub read_during_apply: bool,
    /// Why, in one sentence.
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

/// The state after a simulated apply.
#[derive(Serialize, JsonSchema)]
pub struct ApplyResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The simulated state in format 4. If the plan failed it is the state that was given, or empty; if the apply did,
    /// it holds what was done.
    pub state: String,
    /// The state's objects for display, with sensitive values hidden.
    pub objects: Vec<StoredObject>,
}

#[derive(Serialize, JsonSchema)]
pub struct StoredObject {
    pub address: String,
    pub text: String,
}

impl Engine {
    pub fn plan(&mut self, input: Input) -> Result<PlanResult, Error> {
        self.plan_parts(input, PlanPart::ALL)
    }

    /// Asking for other parts of an equal input reuses the plan.
    pub fn plan_parts(&mut self, input: Input, parts: &[PlanPart]) -> Result<PlanResult, Error> {
        let wants = |part| parts.contains(&part);
        let (sources, plan) = self.planned(input)?;
        Ok(PlanResult {
            listing: wants(PlanPart::Text).then(|| Listing::new(&plan, &sources)),
            explained: wants(PlanPart::Explanations).then(|| {
                let mut explained = Explainer::new(&plan, &sources).everything();
                self.upstream.extend_all(&mut explained.explanations);
                explained
            }),
            root_causes: (wants(PlanPart::RootCauses) && !wants(PlanPart::Explanations))
                .then(|| Explainer::new(&plan, &sources).only_root_causes()),
            json_text: wants(PlanPart::Json).then(|| render::json(&plan)),
            outcome: Outcome::new(&plan.graph, &sources, &plan.diagnostics),
        })
    }

    /// The plan of an input, made again only if the input is not the last one.
    pub(super) fn planned(&mut self, input: Input) -> Result<(Rc<Sources>, Rc<Plan>), Error> {
        let (sources, plan) = match self.last_plan.take().filter(|(last, ..)| *last == input) {
            Some((_, sources, plan)) => (sources, plan),
            None => {
                let mut opened = self.open_to_plan(&input)?;
                let (sources, mut plan) = (opened.project.sources.clone(), opened.plan());
                let warnings = explain::blank_provider_warnings(&plan, &sources, opened.project.options.refresh);
                plan.diagnostics.extend(warnings);
                self.upstream = opened.unit.map(|unit| unit.upstream).unwrap_or_default();
                (sources, Rc::new(plan))
            }
        };
        self.last_plan = Some((input, sources.clone(), plan.clone()));
        Ok((sources, plan))
    }

    /// Plans, then simulates the apply.
    pub fn apply(&mut self, input: &Input) -> Result<ApplyResult, Error> {
        self.last_plan = None;
        let mut opened = self.open(input)?;
        let mut plan = opened.plan();
        let project = &opened.project;
        let (state, objects) = if plan.failed() {
            (input.state.clone().unwrap_or_default(), Vec::new())
        } else {
            let applied = project.apply(&plan);
            // The apply meets the plan's warnings again.
            plan.diagnostics.extend(applied.diagnostics.into_iter().filter(|problem| problem.is_error()));
            (applied.state.write(plan.release), stored_objects(&applied.state))
        };
        Ok(ApplyResult { outcome: Outcome::new(&plan.graph, &project.sources, &plan.diagnostics), state, objects })
    }

    /// Simulates the state of a configuration that is in use, however many steps it took to get there.
    pub fn deploy(&mut self, input: &Input) -> Result<ApplyResult, Error> {
        self.last_plan = None;
        let opened = self.open(input)?;
        let project = opened.project;
        let deployment = match opened.problems {
            problems if problems.is_empty() => Deployment::of(&project, opened.state),
            problems => Err(problems),
        };
        let (state, objects, diagnostics) = match deployment {
            Ok(Deployment { state, settled, .. }) => {
                (state.write(settled.release), stored_objects(&state), settled.diagnostics)
            }
            Err(errors) => (input.state.clone().unwrap_or_default(), Vec::new(), errors),
        };
        Ok(ApplyResult { outcome: Outcome::new(&project.graph, &project.sources, &diagnostics), state, objects })
    }
}

/// The objects of the state that was given.
#[derive(Serialize, JsonSchema)]
pub struct ObjectsResult {
    /// For display, with sensitive values hidden. Empty if the state cannot be read.
    pub objects: Vec<StoredObject>,
}

impl Engine {
    pub fn objects(&mut self, input: &Input) -> Result<ObjectsResult, Error> {
        Ok(ObjectsResult { objects: stored_objects(&self.open(input)?.state) })
    }
}

fn stored_objects(state: &State) -> Vec<StoredObject> {
    state
        .sorted_objects()
        .into_iter()
        .map(|object| StoredObject { address: object.address.text(), text: object.value.to_string() })
        .collect()
}

impl Listing {
    pub(super) fn new(plan: &Plan, sources: &Sources) -> Listing {
        let rendered = render::text(plan);
        let mut lines = rendered.lines.iter().peekable();
        let mut listing = Listing {
            text: rendered.text,
            has_changes: !plan.unseen.is_empty()
                || !plan.invocations.is_empty()
                || plan.outputs.iter().any(|output| output.action != Action::NoOp),
            changes: Vec::new(),
            data_sources: Vec::new(),
            assumptions: explain::assumptions(plan, sources),
            unseen: explain::unseen(plan, sources),
        };
        let explainer = std::cell::LazyCell::new(|| Explainer::new(plan, sources));
        for (id, instance) in plan.sorted_ids().iter().map(|&id| (id, plan.instance(id))) {
            let location =
                || instance.declaration.as_ref().and_then(|declaration| sources.locate(declaration.block.header));
            if let Some(timing) = instance.timing.as_ref().filter(|_| instance.address.resource.mode == Mode::Data) {
                listing.data_sources.push(DataSource {
                    address: instance.address.text(),
                    read_during_plan: timing.read_during_plan,
                    read_during_apply: instance.is_read_during_apply(),
                    reason: explainer.timing(id),
                    location: location(),
                });
            }
            if instance.has_effect() && !plan.failed() {
                listing.has_changes |= instance.reason != Some(ActionReason::ReadBecauseCheckNested);
                let shown = lines.next_if(|shown| shown.0 == id).map(|&(_, first, last)| (first, last));
                let moved = instance.action.destroys().then(|| explainer.missing_moves().leaving(id)).flatten();
                listing.changes.push(Change {
                    created_again_at: moved.map(|moved| plan.instance(moved.to).address.text()),
                    ..Change::new(instance, location(), shown)
                });
            }
        }
        listing.has_changes &= !plan.failed();
        listing
    }
}

impl Change {
    fn new(instance: &Instance, location: Option<Location>, lines: Option<(u32, u32)>) -> Change {
        let has_stand_ins = instance.config.deep_marks().intersects(Marks::STAND_IN);
        let arguments = instance.config.entries().filter(|_| has_stand_ins).unwrap_or_default().iter();
        let assumed =
            arguments.filter(|(_, value)| !value.is_unknown() && value.deep_marks().intersects(Marks::STAND_IN));
        Change {
            address: instance.address.text(),
            symbol: PlanSymbol(instance.action.symbol()),
            reason: instance.reason.map(ActionReason::name),
            location,
            may_be_replaced: instance.doubts.iter().map(|doubt| doubt.why.clone()).collect(),
            created_again_at: None,
            lines,
            stand_ins: assumed.map(|(name, _)| name.to_string()).collect(),
        }
    }
}
