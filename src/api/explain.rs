//! `explain`: a real plan, from the output of `terraform show -json`.

use std::rc::Rc;

use serde::Serialize;

use super::input::as_pairs;
use super::{Change, DataSource, Engine, Error, Input, Listing, Outcome};
use crate::explain::{Explained, Explainer};
use crate::real_plan::{self, RealPlan};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExplainResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(flatten)]
    pub explained: Explained,
    pub text: String,
    pub changes: Vec<Change>,
    pub data_sources: Vec<DataSource>,
}

impl Engine {
    /// Needs no packs.
    pub fn explain(&mut self, input: &Input) -> Result<ExplainResult, Error> {
        let text = input.plan.as_deref().ok_or_else(|| Error::Misuse("explain needs a plan.".into()))?;
        self.sources = Rc::new(self.sources.replaced_by(as_pairs(&input.files)));
        let sources = &*self.sources;
        let RealPlan { plan, written } = real_plan::read(text, sources);
        let Listing { text, changes, data_sources, .. } = Listing::new(&plan, sources);
        let secrets = super::secrets::find(&written, sources).into_iter().filter_map(|span| sources.locate(span));
        Ok(ExplainResult {
            outcome: Outcome { secrets: secrets.collect(), ..Outcome::new(&plan.graph, sources, &plan.diagnostics) },
            explained: Explainer::new(&plan, sources).everything(),
            text,
            changes,
            data_sources,
        })
    }
}
