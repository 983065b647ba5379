//! A Terragrunt unit as the files and variables that Terraform would be run with. Nothing is run or decrypted, and
//! the planner knows nothing of this module.

mod config;
mod dependency;
mod files;
mod functions;
mod generate;
mod merge;
mod schema;
mod scope;
mod source;
mod variables;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

pub use dependency::{Outputs, Upstream};
pub use source::RemoteSource;

use crate::Str;
use crate::config::Assignment;
use crate::diag::{Diagnostic, Span, has_errors};
use crate::eval::Context;
use crate::plan::{Assumption, Decision};
use crate::release::Release;
use crate::source::{Layout, Sources, join_paths, relative_path};
use crate::value::{Marks, NamedKind, NamedValue, Provenance, Trace, Value, json};
use config::Config;

pub const UNIT_FILE: &str = "terragrunt.hcl";

/// What a Terragrunt unit needs besides its files. `loadFolder` fills it in.
#[derive(Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UnitOptions {
    /// The absolute path of the folder that holds `terragrunt.hcl`. The paths of `files` start there.
    pub folder: String,
    /// The absolute path of the repository's top folder.
    pub top: String,
    /// `top` is in no git repository, so a search of the parent folders goes on above it.
    #[serde(default)]
    pub outside_git: bool,
    /// What `get_env` may read. Any other variable is a stand-in.
    #[serde(default)]
    pub environment: BTreeMap<String, String>,
    /// The folder among `files` that holds the module of a remote `source`.
    pub download: Option<String>,
    /// The simulated outputs of other units, by their folders' paths from this one. The text is the engine's own.
    #[serde(default)]
    pub outputs: BTreeMap<String, String>,
    /// The other units count as applied although this one has no state, so `mock_outputs` do not replace their outputs.
    #[serde(default)]
    pub dependencies_applied: bool,
}

/// A unit, evaluated.
#[derive(Default)]
pub struct Unit {
    /// The working folder.
    pub sources: Rc<Sources>,
    pub inputs: Option<Value>,
    pub assignments: Vec<Assignment>,
    /// Where the values of `assignments` and `assumptions` came from.
    pub provenance: Provenance,
    pub workspace: Option<Str>,
    /// The release that the unit asks for, as `Input.version` takes it.
    pub version: Option<String>,
    /// The backend of `remote_state`, and its `path`.
    pub backend: Option<(Str, Option<Str>)>,
    /// What Terraform is run with and no plan shows: each one's name, its value as JSON, and its place.
    pub settings: Vec<(String, String, Span)>,
    /// The module's folder, from the unit's. Absent if it is not at hand, and the working folder then only calls it.
    pub module: Option<String>,
    pub remote_source: Option<RemoteSource>,
    pub includes: Vec<String>,
    pub dependencies: Vec<String>,
    /// Those whose outputs are used.
    pub used_dependencies: Vec<String>,
    pub upstream: Upstream,
    /// `run --all plan` leaves it out.
    pub is_excluded: bool,
    /// Only a real run could tell which variables are set.
    pub has_unseen_inputs: bool,
    /// A warning for each file that only a real run could generate.
    pub unseen_files: Vec<Diagnostic>,
    pub assumptions: Vec<Assumption>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What all the files of one unit share while they are evaluated.
struct Evaluation<'a> {
    context: Context<'a>,
    options: &'a UnitOptions,
    folder: String,
    top: String,
    /// Nothing has been applied, as far as is known.
    is_first_plan: bool,
    /// What `read_terragrunt_config` has given, by path. `None` while the file is being read.
    read: RefCell<FxHashMap<String, Option<Result<Value, Diagnostic>>>>,
    /// What `read_tfvars_file` has given: the text, and the values in it.
    variables_files: RefCell<Vec<(Value, Value)>>,
    /// The results so far.
    unit: RefCell<Unit>,
}

impl Unit {
    /// `earlier` is the working folder of the last call, whose parsed files are kept.
    pub fn evaluate(sources: &Sources, options: &UnitOptions, has_no_state: bool, earlier: &Sources) -> Unit {
        let mut context = Context::new(Release::NEWEST, sources);
        // Terragrunt has no unknown values: `timestamp()` is known at once.
        context.applying = true;
        let [folder, top] = [&options.folder, &options.top].map(|path| join_paths("/", path));
        let is_first_plan = has_no_state && !options.dependencies_applied;
        let (read, variables_files, unit) = Default::default();
        let run = Evaluation { context, options, folder, top, is_first_plan, read, variables_files, unit };
        let working_folder = run.prepare(earlier);
        let mut unit = run.unit.into_inner();
        if has_errors(&unit.diagnostics) {
            unit.diagnostics.retain(Diagnostic::is_error);
        }
        Unit { sources: Rc::new(working_folder), provenance: run.context.provenance, ..unit }
    }
}

impl Evaluation<'_> {
    fn prepare(&self, earlier: &Sources) -> Sources {
        let sources = self.context.sources;
        let layout = |module: &str| {
            let module = join_paths(&self.folder, module);
            Rc::new(Layout { top: self.top.clone(), overlay: self.folder.clone(), module })
        };
        let Some(file) = sources.content(UNIT_FILE) else {
            self.report(Diagnostic::error("No Terragrunt configuration", format!("There is no {UNIT_FILE}.")));
            return sources.laid_out(layout("."), &[], earlier);
        };
        let config = Config::load(self, file, self.folder.clone());
        let (terraform, inputs) = (config.merged("terraform"), config.merged("inputs"));
        config.check_dependencies();
        self.note_settings(&config);

        let source = terraform.as_ref().and_then(|it| it.get("source"));
        let module = self.module_folder(source);
        let layout = layout(module.as_deref().unwrap_or("."));
        self.export_inputs(inputs.as_ref());
        let mut generated = self.generate(&config, &layout);
        if let Some(terraform) = &terraform {
            self.add_extra_arguments(terraform, &layout);
        }
        if let (None, Some(source)) = (&module, source) {
            generated = self.call_in_place_of(source, inputs.as_ref(), generated);
        }
        self.report_dependencies(inputs.as_ref());
        let mut unit = self.unit.borrow_mut();
        (unit.module, unit.inputs, unit.includes) = (module, inputs, config.included_paths());
        sources.laid_out(layout, &generated, earlier)
    }

    fn note_settings(&self, config: &Config) {
        let text = |name| config.merged(name).filter(|it| !it.is_stand_in()).and_then(|it| it.as_str().cloned());
        let is_tofu = text("terraform_binary").is_some_and(|it| it.trim_end_matches(".exe").ends_with("tofu"));
        let version = match (text("terraform_version_constraint"), is_tofu) {
            (constraint, true) => Some(format!("opentofu-{}", constraint.as_deref().unwrap_or("latest-allowed"))),
            (constraint, false) => constraint.map(|it| it.to_string()),
        };
        let is_true = |value: Option<&Value>| value.is_some_and(|it| it.as_bool() == Some(true) && !it.is_stand_in());
        // An included file sets `skip` so that it is not taken for a unit itself.
        let is_excluded = is_true(config.section(&config.own, "skip").as_ref())
            || config.merged("exclude").is_some_and(|exclude| {
                let mut actions = texts(exclude.get("actions"));
                is_true(exclude.get("if")) && actions.any(|it| ["plan", "all", "all_except_output"].contains(&it))
            });
        let backend = config.merged("remote_state").and_then(|state| {
            let path = state.get("config").and_then(|it| it.shared_text("path")).cloned();
            Some((state.shared_text("backend")?.clone(), path))
        });
        if let Some(state) = config.merged("remote_state") {
            let settings = Value::tuple(vec![state.or_null("backend"), state.or_null("config")]);
            self.note_setting("remote_state", &settings.with_origin(state.origin));
        }
        config.merged("iam_role").iter().for_each(|role| self.note_setting("iam_role", role));
        let mut unit = self.unit.borrow_mut();
        (unit.version, unit.is_excluded, unit.backend) = (version, is_excluded, backend);
    }

    fn note_setting(&self, name: &str, value: &Value) {
        let span = self.span_of(value);
        if self.context.budget.print(|left| value.printed_bytes(left)).is_ok() {
            self.unit.borrow_mut().settings.push((name.into(), json::to_string(&value.without_secrets()), span));
        }
    }

    fn report(&self, diagnostic: Diagnostic) {
        self.unit.borrow_mut().diagnostics.push(diagnostic);
    }

    /// Reports an error at the place where a value is written.
    fn fail(&self, value: &Value, summary: &'static str, detail: impl Into<String>) {
        if !value.has_failed_part() {
            self.report(Diagnostic::error(summary, detail).at(self.span_of(value)));
        }
    }

    /// Lists something that is taken for a fact although it rests on the stand-ins in `value`.
    fn assume(&self, what: &str, span: Span, value: &Value) {
        let value = Value::bool(true).marked(Marks::STAND_IN).with_origin(self.context.provenance.gather(value));
        let assumption = Assumption { address: what.into(), decision: Decision::Configuration, span, value };
        self.unit.borrow_mut().assumptions.push(assumption);
    }

    /// Adds a name, such as `local.region`, and its place to a value's provenance.
    fn named(&self, value: Value, name: &str, span: Span) -> Value {
        let name =
            Rc::new(NamedValue { kind: NamedKind::Outside, module: Default::default(), name: name.into(), span });
        let origin = self.context.provenance.add(Trace::Named { name, from: value.origin });
        value.with_origin(origin)
    }

    /// Where a value was last given a name.
    fn span_of(&self, value: &Value) -> Span {
        let mut origin = value.origin;
        loop {
            origin = match self.context.provenance.get(origin) {
                Some(Trace::Named { name, .. }) => return name.span,
                Some(Trace::Within { element: next, .. } | Trace::Both(next, _)) => next,
                _ => return self.context.sources.get(UNIT_FILE).map_or(Span::NOWHERE, |file| file.line(0)),
            };
        }
    }

    /// `value`, made up in place of what `what` would give.
    fn made_up(&self, value: Value, what: &str, span: Span) -> Value {
        let origin = self.context.provenance.add(Trace::Assumed { what: what.into(), span });
        value.marked(Marks::STAND_IN).with_origin(origin)
    }

    /// An absolute path as the files spell it.
    fn given_path(&self, absolute: &str) -> String {
        relative_path(&self.folder, absolute)
    }
}

/// The strings of a list.
fn texts(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::items).unwrap_or_default().iter().filter_map(|item| item.as_str().map(Str::as_str))
}

/// Empty for anything but a string.
fn text_of(value: &Value) -> &str {
    value.as_str().map_or("", |text| text)
}
