//! A provider whose settings are unknown during plan. Terraform does not wait for them, so what needs the provider's
//! API goes ahead with blank settings.

use rustc_hash::FxHashMap;

use super::{Explainer, Link, Source};
use crate::addr::{InstanceId, Mode};
use crate::diag::Diagnostic;
use crate::plan::{Instance, Plan, UnknownProvider};
use crate::source::Sources;
use crate::value::Value;

pub struct BlankProvider<'a> {
    pub block: &'a UnknownProvider,
    /// The settings that are unknown, and that it needs to reach its API.
    pub settings: Value,
    /// Every instance that uses it.
    pub users: Vec<InstanceId>,
    /// Those that call its API during this plan.
    pub callers: Vec<InstanceId>,
}

/// `refreshes` says whether the plan reads the existing objects.
pub fn blank_providers(plan: &Plan, refreshes: bool) -> Vec<BlankProvider<'_>> {
    let mut users: FxHashMap<_, Vec<_>> = plan.unknown_providers.iter().map(|it| (&*it.provider, Vec::new())).collect();
    for (id, instance) in (0..).map(InstanceId).zip(&plan.instances).take_while(|_| !plan.unknown_providers.is_empty())
    {
        users.entry(&instance.provider).and_modify(|users| users.push(id));
    }
    let blank = plan.unknown_providers.iter().filter_map(|block| {
        let overlay = plan.graph.catalog.overlay(&block.provider.source, Mode::Data, "provider");
        let is_lacking = |(name, value): &&(crate::Str, Value)| {
            !value.is_wholly_known() && overlay.rule(name, "not-for-access").is_none()
        };
        let settings: Vec<_> = block.config.entries()?.iter().filter(is_lacking).cloned().collect();
        let users = users.remove(&*block.provider).filter(|_| !settings.is_empty())?;
        let callers = users.iter().copied().filter(|&id| call_of(plan.instance(id), refreshes).is_some()).collect();
        Some(BlankProvider { block, settings: Value::object(settings), users, callers })
    });
    blank.collect()
}

/// What a plan asks of the API for an instance, if anything.
fn call_of(instance: &Instance, refreshes: bool) -> Option<&'static str> {
    let is_online = instance.has_trait("plans-online");
    match &instance.timing {
        Some(timing) => (timing.read_during_plan && (is_online || instance.is_lookup())).then_some("reads"),
        None if refreshes && !instance.before.is_null() => Some("refreshes"),
        None => is_online.then_some("plans"),
    }
}

impl BlankProvider<'_> {
    /// Such as "`host` of the kubernetes provider comes from data.a.b, which is not known until apply".
    pub fn cause(&self, explainer: &Explainer) -> String {
        let origin = match explainer.source_of_whole(&self.settings) {
            Some(Source::Attribute { instance, .. }) => format!(" comes from {}, and", explainer.address(instance)),
            Some(Source::Impure { function, .. }) => format!(" comes from {function}(), and"),
            None => String::new(),
        };
        let (provider, names) = (&self.block.provider.source.name, self.settings.entries().unwrap_or_default());
        let setting = names.iter().find(|(name, _)| name == "host").or(names.first()).map_or("", |(name, _)| name);
        format!("`{setting}` of the {provider} provider{origin} is not known until apply")
    }

    /// What the provider then does with the first of these instances.
    pub fn outcome(plan: &Plan, callers: &[InstanceId]) -> String {
        let Some(first) = callers.first().map(|&id| plan.instance(id)) else { return String::new() };
        let others = if callers.len() > 1 { format!(" and {} more", callers.len() - 1) } else { String::new() };
        format!(
            "Terraform does not wait for it: the provider {} {}{others} with blank settings, which fails or reaches the wrong place.",
            call_of(first, true).unwrap_or("refreshes"),
            first.address
        )
    }
}

/// The warnings of a plan that the real providers would most likely fail.
pub fn blank_provider_warnings(plan: &Plan, sources: &Sources, refreshes: bool) -> Vec<Diagnostic> {
    let explainer = std::cell::LazyCell::new(|| Explainer::new(plan, sources));
    let blank = blank_providers(plan, refreshes).into_iter().filter(|blank| !blank.callers.is_empty());
    let warning = |blank: BlankProvider| {
        let root = explainer.explain_value(&blank.settings).pop();
        let root = root.map_or(String::new(), |Link { message, .. }| format!(" What sets it off: {message}"));
        let detail = format!("{}. {}{root}", blank.cause(&explainer), BlankProvider::outcome(plan, &blank.callers));
        Diagnostic::warning("Provider configuration is unknown", detail).at(blank.block.header)
    };
    blank.map(warning).collect()
}
