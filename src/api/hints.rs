//! `hints` and `silence`: what an editor shows beside each block, and the comment that hides a finding.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use super::editing::{named_file, offset_in};
use super::{Engine, Error, Input, LocatedDiagnostic, Outcome};
use crate::check::{self, FindingRule};
use crate::diag::{Diagnostic, has_errors};
use crate::explain::{Explainer, Hint};
use crate::query;
use crate::source::{Files, Position};

/// What the plan does to each block, as far as the errors in the text allow.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HintsResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    pub hints: Vec<Hint>,
    /// The text has a mistake that shows without planning, such as a syntax error or a wrong name.
    pub broken: bool,
    /// The `diagnostics` without those mistakes, which other tools report too.
    pub plan_diagnostics: Vec<LocatedDiagnostic>,
}

/// The comment that silences a finding.
#[derive(Serialize, JsonSchema)]
pub struct SilenceResult {
    /// The new text of the file. Empty if it can have no comment, as in JSON.
    pub files: Files,
}

impl Engine {
    pub fn hints(&mut self, input: &Input) -> Result<HintsResult, Error> {
        let mut opened = self.open(input)?;
        let given = opened.project.clone();
        let mut problems = opened.mend(input);
        let sources = opened.project.sources.clone();
        opened.project.graph = query::without_broken_nodes(opened.project.graph, &sources, &problems);
        opened.project.options.destroy = false;
        let plan = opened.plan();

        // Once the modules have loaded, what is left is such as a cycle, which only a plan's graph shows.
        problems.retain(|it| it.is_error());
        let (mut mistakes, mut found) =
            if given.graph.nodes.is_empty() { (problems, Vec::new()) } else { (Vec::new(), problems) };
        mistakes.extend(given.graph.nodes.iter().flat_map(|node| &node.problems).filter(|it| it.is_error()).cloned());
        let is_from_loading = |it: &&Diagnostic| {
            plan.graph.diagnostics.iter().any(|other| other.span == it.span && other.summary == it.summary)
        };
        found.extend(plan.diagnostics.iter().filter(|it| !is_from_loading(it)).cloned());
        mistakes.extend(given.graph.diagnostics.iter().filter(|it| !it.is_error()).cloned());
        let outcome = |diagnostics: &[_]| Outcome::new(&given.graph, &given.sources, diagnostics);
        let result = HintsResult {
            hints: Explainer::new(&plan, &given.sources).hints(),
            broken: has_errors(&mistakes),
            plan_diagnostics: outcome(&found).diagnostics,
            outcome: Outcome { missing_files: sources.missing(), ..outcome(&[mistakes, found].concat()) },
        };
        self.require_packs().map(|()| result)
    }

    pub fn silence(
        &mut self,
        files: &Files,
        path: &str,
        position: Position,
        rule: FindingRule,
    ) -> Result<SilenceResult, Error> {
        self.sources = Rc::new(self.sources.replaced_by(files));
        let file = named_file(&self.sources, path)?;
        let text = check::silenced(file, offset_in(file, position)?, rule);
        Ok(SilenceResult { files: text.map(|text| (path.into(), text)).into_iter().collect() })
    }
}
