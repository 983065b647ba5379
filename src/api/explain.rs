//! `explain`: a real plan, from the output of `terraform show -json`.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Change, DataSource, Engine, Error, Listing, Outcome};
use crate::explain::{Explained, Explainer};
use crate::provider::Catalog;
use crate::real_plan::{self, RealPlan};
use crate::secrets::Declarations;
use crate::source::Files;

#[derive(Clone, Deserialize, JsonSchema)]
pub struct ExplainInput {
    /// The output of `terraform show -json` or `tofu show -json` for a saved plan.
    pub plan: String,
    /// The configuration that it was made from. Without it, chains go as far as the plan's own references allow.
    #[serde(default)]
    pub files: Files,
}

/// A real plan, and its causes.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExplainResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(flatten)]
    pub explained: Explained,
    /// The real plan, rendered as text.
    pub text: String,
    pub changes: Vec<Change>,
    pub data_sources: Vec<DataSource>,
}

impl Engine {
    /// Needs no packs, but the overlays of the providers in the plan.
    pub fn explain(&mut self, input: &ExplainInput) -> Result<ExplainResult, Error> {
        self.sources = Rc::new(self.sources.replaced_by(&input.files));
        let sources = &*self.sources;
        let RealPlan { plan, written } = real_plan::read(&input.plan, sources, &self.catalog);
        self.require_packs()?;
        let Listing { text, changes, data_sources, .. } = Listing::new(&plan, sources);
        let secrets =
            Declarations::in_use(&written, sources, plan.release, &[]).secret_literals(sources, &Catalog::blank());
        Ok(ExplainResult {
            outcome: Outcome::hiding(&secrets, &plan.graph, sources, &plan.diagnostics),
            explained: Explainer::new(&plan, sources).everything(),
            text,
            changes,
            data_sources,
        })
    }
}
