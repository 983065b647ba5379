//! `why`: the whole chain behind one address.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Engine, Error, Input, Outcome};
use crate::Str;
use crate::addr::InstanceId;
use crate::deployment::is_change;
use crate::diag::Diagnostic;
use crate::explain::{Explainer, Explanation};
use crate::hint::did_you_mean;
use crate::plan::Plan;
use crate::syntax::parse_address;

/// The causes behind one address.
#[derive(Serialize, JsonSchema)]
pub struct WhyResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The explanation of each instance that the address names. It may end in an attribute:
    /// `aws_instance.web.subnet_id`. Of a module's instances, only those that change are here.
    pub explanations: Vec<Explanation>,
}

impl Engine {
    pub fn why(&mut self, input: Input, address: &str) -> Result<WhyResult, Error> {
        let (sources, plan) = self.planned(input)?;
        let explainer = Explainer::new(&plan, &sources);
        let is_within = |inner: &str| {
            inner.strip_prefix(address.trim()).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        let expansions = plan.unknown_expansions.iter().filter(|expansion| is_within(&expansion.address));
        let mut explanations: Vec<_> = expansions.map(|expansion| explainer.explain_expansion(expansion)).collect();
        let (mut ids, attribute) = named_instances(&plan, address.trim());
        let exists = !ids.is_empty() || !explanations.is_empty();
        if parse_address(address.trim()).is_some_and(|pattern| pattern.resource.is_none()) {
            ids.retain(|&id| is_change(plan.instance(id)));
        }
        explanations.extend(explainer.explain(&ids, attribute));
        self.upstream.extend_all(&mut explanations);
        let mut diagnostics = plan.diagnostics.clone();
        if !exists && !plan.failed() {
            let known: Vec<_> = plan.instances.iter().map(|instance| instance.address.text()).collect();
            let hint = did_you_mean(address, known.iter().map(String::as_str));
            diagnostics.push(Diagnostic::error("No such address", format!("The plan has nothing at {address}.{hint}")));
        }
        Ok(WhyResult { outcome: Outcome::new(&plan.graph, &sources, &diagnostics), explanations })
    }
}

/// The instances that the longest start of `text` names, and the attribute that follows it.
fn named_instances(plan: &Plan, text: &str) -> (Vec<InstanceId>, Option<Str>) {
    let cuts = std::iter::once(text.len()).chain(text.rmatch_indices('.').map(|(at, _)| at));
    let Some((pattern, rest)) = cuts.filter_map(|at| Some((parse_address(&text[..at])?, &text[at..]))).next() else {
        return Default::default();
    };
    let attribute = rest.split(['.', '[']).nth(1).map(Str::from);
    let mut ids = plan.sorted_ids().to_vec();
    ids.retain(|&id| {
        let instance = plan.instance(id);
        let has_attribute = |name: &Str| {
            instance.schema.is_none()
                || [&instance.before, &instance.after].iter().any(|value| value.get(name).is_some())
        };
        pattern.contains(&instance.address) && attribute.as_ref().is_none_or(has_attribute)
    });
    (ids, attribute)
}
