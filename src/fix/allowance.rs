//! How many checks may be spent on proving fixes.

use std::cell::Cell;

use crate::check::CheckReport;
use crate::project::Project;

pub struct Allowance {
    checks: Cell<usize>,
    /// With no more than this many left, a finding that has a fix gets no second one.
    reserve: usize,
}

impl Allowance {
    /// Efforts are counted in blocks and instances checked, so a larger configuration gets fewer checks.
    const EFFORT_FOR_ALTERNATIVES: usize = 1_000;
    const EFFORT_OF_CHECK: usize = 100_000;
    const EFFORT_OF_FIX: usize = 300_000;
    /// The batches that an ordinary configuration needs, whatever its size.
    const USUAL_CHECKS: usize = 40;

    /// `check` has to keep up with typing.
    pub fn for_check(project: &Project, report: &CheckReport) -> Self {
        let size = size(project, report);
        let reserve = (Self::EFFORT_OF_CHECK / size).min(Self::USUAL_CHECKS);
        Allowance { checks: Cell::new(reserve + Self::EFFORT_FOR_ALTERNATIVES / size), reserve }
    }

    pub fn for_fix(project: &Project, report: &CheckReport) -> Self {
        let checks = (Self::EFFORT_OF_FIX / size(project, report)).max(Self::USUAL_CHECKS);
        Allowance { checks: Cell::new(checks), reserve: checks }
    }

    pub(super) fn allows_alternatives(&self) -> bool {
        self.checks.get() > self.reserve
    }

    pub(super) fn take(&self) -> bool {
        self.checks.replace(self.checks.get().saturating_sub(1)) > 0
    }
}

fn size(project: &Project, report: &CheckReport) -> usize {
    let instances = report.deployment.as_ref().map_or(0, |deployment| deployment.settled.instances.len());
    (project.graph.nodes.len() + instances).max(1)
}
