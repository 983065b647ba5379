//! A configuration deployed from nothing, as one that grew in steps would be.

use crate::diag::{Diagnostic, has_errors};
use crate::plan::{Action, ActionReason, ApplyFailure, Instance, Plan, WhatIf};
use crate::project::Project;
use crate::state::State;

/// One apply also makes what its plan could not foresee, so a further one is seldom needed.
const MOST_APPLIES: usize = 5;

pub struct Deployment {
    pub first: Plan,
    /// The plan after the first apply, if it was not empty.
    pub second: Option<Plan>,
    /// The plan on `state`. Whatever it does, it will do for ever.
    pub settled: Plan,
    pub state: State,
    /// What would really have stopped the first apply, and the second.
    pub first_failures: Vec<ApplyFailure>,
    pub later_failures: Vec<ApplyFailure>,
}

impl Deployment {
    /// What `import` blocks name is created, as it once was.
    pub fn of(project: &Project, state: State) -> Result<Deployment, Vec<Diagnostic>> {
        let project = project.trying(WhatIf { skips_imports: true, ..WhatIf::default() });
        Deployment::grow(&project, project.plan(state))
    }

    /// Applies `first`, again if that left something to do, and then for as long as there is more to create.
    /// `project` must be an experiment, which no unknown `count` or early read stops. Gives the errors that did.
    pub fn grow(project: &Project, first: Plan) -> Result<Deployment, Vec<Diagnostic>> {
        let apply_and_plan = |plan: &Plan| {
            succeeded(&plan.diagnostics)?;
            let applied = project.apply(plan);
            succeeded(&applied.diagnostics)?;
            let next = project.plan(applied.state.clone());
            succeeded(&next.diagnostics).map(|()| (next, applied.state, applied.failures))
        };
        let (second, state, first_failures) = apply_and_plan(&first)?;
        if !second.instances.iter().any(is_change) {
            return Ok(Deployment {
                first,
                second: None,
                settled: second,
                state,
                first_failures,
                later_failures: Vec::new(),
            });
        }
        let (mut settled, mut state, later_failures) = apply_and_plan(&second)?;
        for _ in 2..MOST_APPLIES {
            if settled.instances.iter().any(|instance| instance.action == Action::Create) {
                (settled, state, _) = apply_and_plan(&settled)?;
            }
        }
        Ok(Deployment { first, second: Some(second), settled, state, first_failures, later_failures })
    }

    /// The instances that change in every plan.
    pub fn never_settling(&self) -> impl Iterator<Item = &Instance> {
        self.settled.instances.iter().filter(|instance| is_change(instance))
    }
}

fn succeeded(diagnostics: &[Diagnostic]) -> Result<(), Vec<Diagnostic>> {
    if has_errors(diagnostics) { Err(diagnostics.iter().filter(|it| it.is_error()).cloned().collect()) } else { Ok(()) }
}

/// A `check` block's read is listed in every plan by design.
pub fn is_change(instance: &Instance) -> bool {
    instance.has_effect() && instance.reason != Some(ActionReason::ReadBecauseCheckNested)
}
