//! The output of `terraform show -json`, turned into a [`Plan`] that can be printed and explained like one of ours.
//! The real plan is the truth for actions and values. The configuration only says where each value came from.

mod changes;
mod comparison;
mod document;
mod modules;
mod outline;
mod secrets;
mod shapes;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Str;
use crate::addr::{Key, Mode};
use crate::config::{self, Assignment, Config, ModuleId, Repetition};
use crate::diag::{Diagnostic, Span};
use crate::graph::Graph;
use crate::plan::{self, Action, Instance, Options, Plan, Unseen, UnseenCause};
use crate::provider::Catalog;
use crate::release::{Release, Rule};
use crate::source::Sources;
use crate::value::Value;
use document::Document;
use outline::Outliner;

pub struct RealPlan {
    /// It has failed only if the text is no plan.
    pub plan: Plan,
    /// The configuration that the files hold, whether or not it matches the plan.
    pub written: Config,
}

/// Only the overlays of `catalog` are used.
pub fn read(text: &str, sources: &Sources, catalog: &Catalog) -> RealPlan {
    reserve_memory(text.len());
    Document::read(text).and_then(|document| follow(&document, sources, catalog)).unwrap_or_else(|problem| {
        let graph = Rc::new(Graph::without_schemas(modules::empty_root(), Release::NEWEST));
        RealPlan { plan: Plan::refused(&graph, vec![problem]), written: Config::default() }
    })
}

/// Each time that WebAssembly's memory grows, the host may collect its garbage, which on a large plan would take longer
/// than the work. So it is grown once, to about what a plan of this length needs.
fn reserve_memory(length: usize) {
    const BYTES_FOR_EACH: usize = 10;
    const MOST: usize = 1 << 30;
    let mut room = Vec::<u8>::new();
    // Without the room it is only slower.
    let _ = room.try_reserve_exact(length.saturating_mul(BYTES_FOR_EACH).min(MOST));
    std::hint::black_box(room);
}

fn follow(document: &Document, sources: &Sources, catalog: &Catalog) -> Result<RealPlan, Diagnostic> {
    let release = document.release;
    let mut warnings = Vec::new();
    let mut changes = changes::read(document)?;
    changes.check_size()?;
    shapes::assign_schemas(&mut changes.instances, catalog);
    secrets::conceal(document, &mut changes, &mut warnings);
    if document.errored {
        let detail =
            format!("{} stopped at an error, so the plan holds only a part of the changes.", release.product_name());
        warnings.push(Diagnostic::warning("The plan is incomplete", detail));
    }
    let mut unseen = Vec::new();
    for entry in document.deferred.children() {
        let address = entry.or_null("resource_change").text("address").unwrap_or("A change").to_owned();
        let reason = entry.text("reason").unwrap_or("unknown").replace('_', " ");
        let detail =
            format!("{address} is left for a later plan ({reason}), so this one does not say what happens to it.");
        warnings.push(Diagnostic::warning("A change is deferred", detail));
        unseen.push(Unseen { address, span: None, cause: UnseenCause::Deferred });
    }

    let given = |(name, value): (&Str, &Value)| Assignment::Value { name: name.to_string(), value: value.clone() };
    let assignments: Vec<_> = document.variables().map(given).collect();
    let written = match sources.files().next() {
        Some(_) => config::load(sources, release, &assignments, false, &mut Vec::new()),
        None => Config::default(),
    };
    let graph = Rc::new(modules::graph(document, &written, &mut Outliner::new(&changes.instances), &mut warnings));
    let options = Options {
        variables: Rc::new(variables(document, &graph, sources)),
        assume_missing_variables: true,
        ..Options::default()
    };
    let mut plan = plan::replay(&graph, sources, &options, changes.instances, document.errored);
    if let Some(refusal) = plan.diagnostics.iter().find(|problem| problem.is_limit()) {
        return Err(refusal.clone());
    }
    if let Some(listed) = changes.targeted {
        forget_untargeted_reads(&mut plan, &|instance| listed.contains(&instance.address));
    }
    plan.invocations = changes.invocations;
    (plan.destroy, plan.unseen) = (is_destroy(&plan), unseen);
    (plan.outputs, plan.diagnostics) = (changes.outputs, warnings);
    Ok(RealPlan { plan, written })
}

/// The plan's values of the root variables, each with the place that gives it, as far as the files show.
fn variables(document: &Document, graph: &Graph, sources: &Sources) -> FxHashMap<Str, (Value, Option<Span>)> {
    let in_files = config::root_values(&graph.config, sources, graph.release, &[], &mut Vec::new());
    let planned: FxHashMap<_, _> = document.variables().collect();
    let as_json = crate::value::json::to_string;
    let placed = graph.module(ModuleId::ROOT).variables.iter().filter_map(|variable| {
        let value = *planned.get(&variable.name)?;
        let typed = |value: &Value| as_json(&crate::value::convert(value, &variable.ty).unwrap_or(value.clone()));
        let in_file = in_files.get(&variable.name).filter(|(other, _)| typed(other) == typed(value));
        let by_default = variable.default.as_ref().filter(|default| as_json(default) == typed(value));
        let span = in_file.and_then(|(_, span)| *span).or(by_default.and(variable.default_span));
        Some((variable.name.clone(), (value.clone(), span.or(Some(variable.header)))))
    });
    placed.collect()
}

/// With `-target`, the state's other data sources are carried along without being read.
fn forget_untargeted_reads(plan: &mut Plan, is_listed: &dyn Fn(&Instance) -> bool) {
    let graph = plan.graph.clone();
    let node_of = |instance: &Instance| Some(graph.resources[instance.declaration.as_ref()?.id].node);
    let mut reached = graph.for_each_node(false);
    plan.instances.iter().filter(|instance| is_listed(instance)).filter_map(node_of).for_each(|at| reached[at] = true);
    graph.mark_upstream(&mut reached);
    for instance in &mut plan.instances {
        if node_of(instance).is_some_and(|node| !reached[node]) {
            instance.timing = None;
        }
    }
}

/// The format does not name the mode. It shows in everything going, and something that is still declared going for no reason.
fn is_destroy(plan: &Plan) -> bool {
    let mut changes = plan.instances.iter().filter(|it| it.address.resource.mode == Mode::Managed && it.has_effect());
    let is_still_declared = |instance: &Instance| {
        let is_single = instance.address.key == Key::None && !instance.address.module.as_str().contains('[');
        instance.declaration.as_ref().is_some_and(|declaration| match plan.release.has(Rule::DeleteReasons) {
            true => instance.reason.is_none(),
            false => is_single && matches!(declaration.block.repetition, Repetition::Single),
        })
    };
    changes.clone().all(|instance| matches!(instance.action, Action::Delete | Action::Forget))
        && changes.any(|instance| instance.deposed.is_none() && is_still_declared(instance))
}
