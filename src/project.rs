//! Files, a release and options, ready to be planned any number of times and to be tried with edits.

use std::rc::Rc;

use crate::config::{self, Assignment, ModuleId, Overrides};
use crate::diag::{Diagnostic, has_errors};
use crate::graph::Graph;
use crate::plan::{self, Applied, Options, Plan, WhatIf};
use crate::provider::Catalog;
use crate::release::Release;
use crate::source::Sources;
use crate::state::State;

#[derive(Clone)]
pub struct Project<'a> {
    pub sources: Rc<Sources>,
    pub catalog: &'a Catalog,
    pub graph: Rc<Graph>,
    pub options: Options,
    assignments: Rc<[Assignment]>,
    /// What went wrong in giving values to the root variables.
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Project<'a> {
    /// Fills in `options.variables` and `options.overrides` from the files and `assignments`.
    pub fn open(
        sources: Rc<Sources>,
        release: Release,
        catalog: &'a Catalog,
        assignments: Rc<[Assignment]>,
        mut options: Options,
    ) -> Self {
        let graph = Rc::new(Graph::build(&sources, release, catalog, &assignments, options.as_module));
        let mut diagnostics = Vec::new();
        if !has_errors(&graph.diagnostics) {
            options.variables =
                Rc::new(config::root_values(&graph.config, &sources, release, &assignments, &mut diagnostics));
            let (root, paths) = (graph.module(ModuleId::ROOT), options.pin_files.as_deref());
            let (overrides, warnings) = Overrides::read(root, &sources, paths, release);
            options.overrides = Rc::new(overrides);
            diagnostics.extend(warnings);
        }
        Project { sources, catalog, graph, options, assignments, diagnostics }
    }

    /// The same options on other files or another release.
    pub fn reopened(&self, sources: Rc<Sources>, release: Release) -> Project<'a> {
        Project::open(sources, release, self.catalog, self.assignments.clone(), self.options.clone())
    }

    /// Adds a warning to every plan.
    pub fn warn(&mut self, warning: Diagnostic) {
        self.diagnostics.push(warning);
    }

    pub fn assignments(&self) -> &[Assignment] {
        &self.assignments
    }

    /// What is wrong with the configuration and the variables files, as far as shows without planning.
    pub fn loading_problems(&self) -> Vec<Diagnostic> {
        [&self.graph.diagnostics[..], &self.diagnostics].concat()
    }

    /// Leaves out the modules whose version in the state is not at hand to compare with.
    #[must_use]
    pub fn fitted_to(mut self, state: &State) -> Self {
        let modules = plan::without_earlier_version(&self.graph, state);
        if !modules.is_empty() {
            self.graph = Rc::new(self.graph.without_modules(&modules));
        }
        self
    }

    /// The same files and variables as an experiment, without the flags that narrow a plan.
    pub fn trying(&self, what_if: WhatIf) -> Project<'a> {
        let (targets, replace, destroy, probe) = Default::default();
        let what_if = Some(what_if);
        Project {
            options: Options { targets, replace, destroy, probe, refresh: true, what_if, ..self.options.clone() },
            ..self.clone()
        }
    }

    pub fn plan(&self, state: State) -> Plan {
        let mut plan = if has_errors(&self.diagnostics) {
            Plan::empty(&self.graph)
        } else {
            plan::plan(&self.graph, &self.sources, &self.options, state)
        };
        plan.diagnostics.extend(self.diagnostics.iter().cloned());
        plan
    }

    /// `plan` must be a successful plan of this project.
    pub fn apply(&self, plan: &Plan) -> Applied {
        plan::apply(plan, &self.sources, &self.options)
    }
}
