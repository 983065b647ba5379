//! `dependency` blocks: the outputs of other units, their mocks, and the chains behind outputs that change.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::config::{Config, File};
use super::merge::Strategy;
use super::{Evaluation, UNIT_FILE, text_of, texts};
use crate::config::ModuleId;
use crate::deployment::Deployment;
use crate::diag::{Diagnostic, Span};
use crate::explain::{Explainer, Explanation, Link, LinkKind};
use crate::project::Project;
use crate::provider::Catalog;
use crate::release::Release;
use crate::source::{clean_path, join_paths};
use crate::state::State;
use crate::value::{Lacking, Marks, Trace, Value, json};

/// What one unit tells those that depend on it.
#[derive(Default, Serialize, Deserialize)]
pub struct Outputs {
    /// A state with nothing but the outputs. Absent if they are not known.
    state: Option<String>,
    /// They come from a state that the user has.
    is_applied: bool,
    /// Why the unit could not be simulated.
    failure: Option<String>,
    /// Each output that a change alters, and the chain behind it.
    changes: Vec<(String, Vec<Link>)>,
}

impl Outputs {
    pub fn in_state(state: &State, is_applied: bool) -> Outputs {
        let state = State { outputs: state.outputs.clone(), simulated: true, ..State::default() };
        Outputs { state: Some(state.write(Release::NEWEST)), is_applied, ..Outputs::default() }
    }

    pub fn failed(errors: &[Diagnostic]) -> Outputs {
        Outputs { failure: errors.first().map(|error| error.summary.to_string()), ..Outputs::default() }
    }

    /// `before` is the state that the deployment started from, if it is a change to that.
    pub fn after(project: &Project, deployment: &Deployment, before: Option<&State>, upstream: &Upstream) -> Outputs {
        let Deployment { first, settled, state, .. } = deployment;
        let mut state = State { outputs: state.outputs.clone(), ..State::default() };
        let explainer = std::cell::LazyCell::new(|| Explainer::new(first, &project.sources));
        let mut changes = Vec::new();
        for output in &project.graph.module(ModuleId::ROOT).outputs {
            let name = &output.name;
            if before.is_some_and(|before| before.outputs.get(name) != state.outputs.get(name)) {
                let value = first.outputs.iter().find(|it| it.name == *name).map(|it| &it.after);
                let mut chain = vec![Link {
                    address: format!("output.{name}"),
                    kind: LinkKind::Output,
                    message: format!("The output `{name}` changes."),
                    location: project.sources.locate(output.value.span),
                    made_from: None,
                }];
                chain.extend(value.map(|value| explainer.explain_value(value)).unwrap_or_default());
                if let [only] = &mut chain[..] {
                    only.made_from = value.and_then(|value| explainer.named_sources(value));
                }
                upstream.extend(&mut chain);
                changes.push((name.to_string(), chain));
            }
            // A state leaves out a null, which here may be the doing of a stand-in.
            if !settled.assumptions.is_empty() {
                state.outputs.entry(name.clone()).or_insert_with(|| Value::shapeless(name));
            }
        }
        Outputs { changes, ..Outputs::in_state(&state, false) }
    }

    pub fn text(&self) -> String {
        json::encode(self)
    }
}

/// The changed outputs of other units.
#[derive(Default)]
pub struct Upstream(Vec<ChangedOutput>);

struct ChangedOutput {
    /// Such as `dependency.vpc.outputs.id`.
    address: String,
    folder: String,
    span: Span,
    chain: Vec<Link>,
}

impl Upstream {
    pub fn extend_all(&self, explanations: &mut [Explanation]) {
        explanations.iter_mut().for_each(|explanation| self.extend(&mut explanation.chain));
    }

    /// Goes on in another unit, where a chain ends at a value that is made from one of its changed outputs.
    fn extend(&self, chain: &mut Vec<Link>) {
        let Some(names) = chain.last().and_then(|last| last.made_from.as_ref()) else { return };
        let change_of = |address: &String| self.0.iter().find(|change| change.address == *address);
        let Some((at, change)) = names.iter().enumerate().find_map(|(at, it)| Some((at, change_of(&it.address)?)))
        else {
            return;
        };
        let route =
            names[at..].iter().rev().filter(|it| it.address.starts_with("var.") || it.address == change.address);
        let route = route.map(|name| {
            let (kind, message) = match name.address.strip_prefix("var.") {
                Some(variable) => (LinkKind::Variable, format!("The value comes from the input `{variable}`.")),
                None => (LinkKind::Output, format!("The value comes from the unit {}.", change.folder)),
            };
            Link {
                address: name.address.clone(),
                kind,
                message,
                location: Some(name.location.clone()),
                made_from: None,
            }
        });
        let route: Vec<_> = route.chain(change.chain.iter().cloned()).collect();
        chain.iter_mut().for_each(|link| link.made_from = None);
        chain.extend(route);
    }
}

/// A link of another unit's chain, as this unit sees it.
fn seen_from_here(mut link: Link, folder: &str) -> Link {
    let names = link.made_from.iter_mut().flatten().map(|name| &mut name.location);
    for location in link.location.iter_mut().chain(names) {
        location.file = clean_path(&format!("{folder}/{}", location.file)).into();
    }
    link
}

fn is_set(block: &Value, name: &str, to: bool) -> bool {
    block.get(name).and_then(Value::as_bool) == Some(to)
}

impl Config<'_> {
    /// A section as another file sees it, in which each dependency has its outputs.
    pub(super) fn exposed_section(&self, file: &File, name: &str) -> Option<Value> {
        if name != "dependency" {
            return self.section(file, name);
        }
        let blocks = if std::ptr::eq(file, &self.own) { self.merged(name) } else { self.section(file, name) }?;
        let Some(entries) = blocks.entries() else { return Some(blocks) };
        let values = entries.iter().filter_map(|(name, _)| Some((name.clone(), self.dependency(file, name)?)));
        Some(Value::object(values.collect()))
    }

    /// What `dependency.NAME` gives.
    pub(super) fn dependency(&self, file: &File, name: &str) -> Option<Value> {
        if let Some(known) = self.dependencies.borrow().get(name) {
            return Some(known.clone());
        }
        let named = |blocks: Option<Value>| blocks?.get(name).cloned();
        let block = named(self.merged("dependency")).or_else(|| named(self.section(file, "dependency")))?;
        let outputs = if block.has_failed_part() { Value::failed() } else { self.outputs(name, &block) };
        let entries = block.entries()?.iter().cloned().chain([("outputs".into(), outputs)]);
        let value = Value::object(entries.collect());
        self.dependencies.borrow_mut().insert(name.into(), value.clone());
        Some(value)
    }

    pub(super) fn check_dependencies(&self) {
        let blocks = self.merged("dependency");
        for (_, block) in blocks.as_ref().and_then(Value::entries).unwrap_or_default() {
            if !is_set(block, "enabled", false) {
                self.folder_of(block);
            }
        }
        let Some(block) = self.merged("dependencies") else { return };
        let run = self.run;
        for path in block.each("paths").iter().filter(|it| it.as_str().is_some() && !it.is_stand_in()) {
            let folder = run.given_path(&join_paths(&self.folder, text_of(path)));
            if !run.has_unit(&folder) && !run.may_generate_unit(&folder) {
                let detail = format!("There is no {UNIT_FILE} in {folder}. Terragrunt fails unless that is a folder.");
                run.report(Diagnostic::warning("Dependency not found", detail).at(run.span_of(&block)));
            }
        }
    }

    /// The other unit's folder, from this one. Nothing, if it is not known.
    fn folder_of(&self, block: &Value) -> Option<String> {
        let run = self.run;
        let Some(path) = block.get("config_path").filter(|it| it.as_str().is_some()) else {
            run.fail(block, "Invalid dependency block", "It needs a config_path.");
            return None;
        };
        let folder = run.given_path(&join_paths(&self.folder, text_of(path).trim_end_matches(UNIT_FILE)));
        if run.has_unit(&folder) {
            add_once(&mut run.unit.borrow_mut().dependencies, &folder);
            return Some(folder);
        }
        let is_reported = run.unit.borrow().diagnostics.iter().any(|it| it.span == Some(run.span_of(path)));
        let is_generated = run.may_generate_unit(&folder);
        if !path.is_stand_in() && !is_reported && !is_generated && !is_set(block, "skip_outputs", true) {
            run.fail(path, "Dependency not found", format!("There is no {UNIT_FILE} in {folder}."));
        }
        None
    }

    fn outputs(&self, name: &str, block: &Value) -> Value {
        let (run, span) = (self.run, self.run.span_of(block));
        let nothing = || Value::object(Vec::new());
        let commands = block.get("mock_outputs_allowed_terraform_commands").filter(|it| !it.is_empty());
        let is_allowed = commands.is_none() || texts(commands).any(|command| command == "plan");
        let mocks = block.get("mock_outputs").filter(|it| !it.is_null());
        let is_disabled = is_set(block, "enabled", false);
        if is_disabled || is_set(block, "skip_outputs", true) {
            return mocks.filter(|_| is_allowed || is_disabled).cloned().unwrap_or_else(nothing);
        }
        let unseen = || {
            let shape = mocks.map_or_else(nothing, |mocks| run.merge(&nothing(), mocks, Strategy::Shallow));
            run.made_up(shape.opened(Lacking::StandIn), &format!("the outputs of dependency.{name}"), span)
        };
        let Some(folder) = self.folder_of(block) else { return unseen() };
        add_once(&mut run.unit.borrow_mut().used_dependencies, &folder);
        let given = run.options.outputs.get(&folder).and_then(|text| serde_json::from_str(text).ok());
        let Outputs { state, is_applied, failure, changes } = given.unwrap_or_default();
        let warn = |summary, detail: String| run.report(Diagnostic::warning(summary, detail).at(span));
        let mocks = mocks.filter(|_| is_allowed);
        if run.is_first_plan && !is_applied {
            if let Some(mocks) = mocks {
                let detail =
                    format!("No state shows that {folder} is applied. The true plan can be made only once it is.");
                warn("Mock outputs used", detail);
                return mocks.clone();
            }
            let detail =
                format!("Terragrunt can plan this unit only after {folder} is applied. Its outputs are simulated.");
            warn(APPLY_FIRST, detail);
        }
        if let Some(failure) = failure {
            warn(
                "Dependency not simulated",
                format!("{folder} cannot be planned ({failure}), so its outputs are stand-ins."),
            );
        }
        let Some(state) = state.and_then(|text| State::read(&text, &Catalog::blank()).ok()) else { return unseen() };

        let address = |output: &str| format!("dependency.{name}.outputs.{output}");
        for (output, chain) in changes {
            let chain = chain.into_iter().map(|link| seen_from_here(link, &folder)).collect();
            let change = ChangedOutput { address: address(&output), folder: folder.clone(), span, chain };
            run.unit.borrow_mut().upstream.0.push(change);
        }
        let named = |(output, value): (&crate::Str, &Value)| {
            // Terragrunt forgets that an output is sensitive.
            let hidden = if value.deep_marks().intersects(Marks::SENSITIVE) { Marks::CONCEALED } else { Marks::NONE };
            (output.clone(), run.named(value.without_marks(Marks::SENSITIVE).marked(hidden), &address(output), span))
        };
        let outputs = Value::object(state.outputs.iter().map(named).collect());
        let strategy = match block.text("mock_outputs_merge_strategy_with_state") {
            Some("deep_map_only") => Strategy::DeepMaps,
            Some("shallow") => Strategy::Shallow,
            None if is_set(block, "mock_outputs_merge_with_state", true) => Strategy::Shallow,
            _ if outputs.is_empty() => Strategy::Shallow,
            _ => return outputs,
        };
        mocks.map(|mocks| run.merge(mocks, &outputs, strategy)).unwrap_or(outputs)
    }
}

const APPLY_FIRST: &str = "Dependency must be applied first";

fn add_once(all: &mut Vec<String>, folder: &str) {
    if !all.iter().any(|other| other == folder) {
        all.push(folder.into());
    }
}

impl Evaluation<'_> {
    fn has_unit(&self, folder: &str) -> bool {
        self.context.sources.get(&format!("{folder}/{UNIT_FILE}")).is_some_and(|file| file.is_listed())
    }

    /// Whether a pipeline may write a unit there.
    fn may_generate_unit(&self, folder: &str) -> bool {
        self.context.sources.is_stand_in(&format!("{folder}/{UNIT_FILE}"))
    }

    /// Warns of each dependency that changes an output which the inputs are made from.
    pub(super) fn report_dependencies(&self, inputs: Option<&Value>) {
        let provenance = &self.context.provenance;
        let Some(inputs) = inputs.filter(|_| !self.unit.borrow().upstream.0.is_empty()) else { return };
        let (mut pending, mut seen, mut names) = (vec![provenance.gather(inputs)], FxHashSet::default(), Vec::new());
        while let Some(origin) = pending.pop() {
            match provenance.get(origin).filter(|_| seen.insert(origin)) {
                Some(Trace::Named { name, from }) => {
                    names.push(name.name.clone());
                    pending.push(from);
                }
                Some(Trace::Both(a, b) | Trace::Within { container: a, element: b }) => pending.extend([a, b]),
                _ => {}
            }
        }
        let unit = &mut *self.unit.borrow_mut();
        for changes in unit.upstream.0.chunk_by(|a, b| a.span == b.span) {
            let used = changes.iter().filter(|change| names.iter().any(|name| *name == change.address));
            let outputs = used.filter_map(|change| change.address.rsplit('.').next()).join(", ");
            if let Some(ChangedOutput { folder, span, .. }) = changes.first().filter(|_| !outputs.is_empty()) {
                let detail = format!(
                    "The change alters outputs of {folder} that this unit uses: {outputs}. This is the plan once {folder} \
                     is applied; until then Terragrunt plans with the outputs that it has now."
                );
                unit.diagnostics.push(Diagnostic::warning(APPLY_FIRST, detail).at(*span));
            }
        }
    }
}
