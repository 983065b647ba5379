//! Fixes that drop, narrow or add a `depends_on`.

use rustc_hash::FxHashSet;

use super::FixContext;
use super::edit::{Draft, Edit, end_of};
use crate::addr::Mode;
use crate::check::listed;
use crate::config::{DependsOn, ModuleCall, ModuleId};
use crate::diag::Span;
use crate::graph::{NodeId, NodeKind, ResourceId, Target};
use crate::plan::{Hold, Route};
use crate::release::Rule;
use crate::syntax::attribute_named;

impl FixContext<'_> {
    /// The module whose call has the entry that holds a read: one around the read, or one that it refers to.
    pub(super) fn called_with(&self, read: ResourceId, entry: Span) -> Option<(ModuleId, &ModuleCall)> {
        let (graph, read) = (self.graph, &self.graph.resources[read]);
        let named = graph.nodes[read.node].mentions.iter().map(|mention| graph.nodes[mention.node].module);
        let modules = graph.lineage(read.declaration.module).chain(named);
        let mut calls = modules.filter_map(|module| Some((module, graph.call_of(module)?.1)));
        calls.find(|(_, call)| call.depends_on.entries.iter().any(|(_, span)| *span == entry))
    }

    /// The `depends_on` behind a hold, and the module that it is written in.
    fn holder(&self, read: ResourceId, hold: &Hold) -> Option<(ModuleId, &DependsOn)> {
        let declaration = self.declared(read);
        match hold.route {
            Route::DependsOn => Some((declaration.module, &declaration.block.depends_on)),
            Route::ModuleDependsOn | Route::WholeModule => {
                let (module, call) = self.called_with(read, hold.span)?;
                Some((self.graph.call_of(module)?.0, &call.depends_on))
            }
            Route::Reference | Route::Condition => None,
        }
    }

    pub(super) fn entries_removal(&self, depends_on: &DependsOn, entries: &[Span]) -> Option<Vec<Edit>> {
        let all = Vec::from_iter(depends_on.entries.iter().map(|(_, span)| self.with_quotes(*span)));
        let is_kept = |(_, span): &(_, Span)| !entries.contains(span);
        let Some(last_kept) = depends_on.entries.iter().rposition(is_kept) else {
            return Some(vec![self.removal(depends_on.span?)]);
        };
        let mut gone = Vec::from_iter((0..all.len()).filter(|&at| !is_kept(&depends_on.entries[at])).map(|at| all[at]));
        // The entries at the end may have one comma too few between them, so they go as one.
        if let [first, .., last] = all[last_kept + 1..]
            && !self.sources.text(first.to(last)).contains(['#', '/'])
        {
            gone.retain(|entry| entry.start < first.start);
            gone.push(first.to(last));
        }
        Some(gone.into_iter().flat_map(|entry| self.item_removal(entry)).collect())
    }

    fn with_quotes(&self, entry: Span) -> Span {
        let wider = Span { start: entry.start.saturating_sub(1), end: entry.end + 1, ..entry };
        if self.sources.text(wider).starts_with('"') { wider } else { entry }
    }

    fn entry_addition(&self, depends_on: &DependsOn, block: Span, entry: &str) -> Vec<Edit> {
        let entry =
            if self.graph.release.has(Rule::QuotedReferences) { format!("\"{entry}\"") } else { entry.to_owned() };
        match (depends_on.entries.last(), depends_on.span) {
            (Some((_, last)), _) => vec![(end_of(self.with_quotes(*last)), format!(", {entry}"))],
            (None, Some(empty)) => vec![(empty, format!("depends_on = [{entry}]"))],
            (None, None) => self.last_line_in(block, "\n", &format!("depends_on = [{entry}]")),
        }
    }

    fn entry_text(&self, entry: Span) -> &str {
        self.sources.text(entry).trim_matches('"')
    }

    /// Drops the hold's entry, and those of the same list that are also among `at_fault`.
    pub(super) fn drop_depends_on(&self, read: ResourceId, hold: &Hold, at_fault: &[Span]) -> Option<Draft> {
        let (_, depends_on) = self.holder(read, hold)?;
        let entries = Vec::from_iter(depends_on.entries.iter().map(|(_, it)| *it).filter(|it| at_fault.contains(it)));
        let names = Vec::from_iter(entries.iter().map(|&entry| self.entry_text(entry).to_owned()));
        let title = format!("Drop {} from depends_on", listed(&names));
        Draft::new("drop-depends-on", title, self.entries_removal(depends_on, &entries)?)
    }

    pub(super) fn drop_all_depends_on(&self, read: ResourceId, hold: &Hold) -> Option<Draft> {
        Draft::new("drop-depends-on", "Drop depends_on".into(), vec![self.removal(self.holder(read, hold)?.1.span?)])
    }

    /// Moves `depends_on` from a module call to the module's managed resources, through a new variable.
    pub(super) fn narrow_to_resources(&self, read: ResourceId, hold: &Hold) -> Option<Draft> {
        let (module, call) = self.called_with(read, hold.span)?;
        let (graph, name) = (self.graph, self.free_name(module, "wait_for"));
        let is_inside = |node: NodeId| graph.nodes[node].module == module;
        let managed = || graph.modules[module].nodes().filter(|&node| is_inside(node) && graph.is_managed(node));
        let (mut after_resource, mut stack) = (FxHashSet::default(), Vec::from_iter(managed()));
        while let Some(node) = stack.pop() {
            let users = self.references_to(node).iter().map(|&(user, _)| user);
            stack.extend(users.filter(|&user| is_inside(user) && after_resource.insert(user)));
        }
        let firsts = managed().filter(|node| !after_resource.contains(node)).filter_map(|node| graph.resource_at(node));
        let blocks: Vec<_> = firsts.map(|resource| &resource.declaration.block).collect();

        let entries: Vec<_> = call.depends_on.entries.iter().map(|(_, span)| self.entry_text(*span)).collect();
        let variable = format!(
            "variable \"{name}\" {{\n  description = \"What this module's resources wait for. Its data sources do not.\"\n  type        = any\n  default     = null\n}}"
        );
        let mut edits = vec![
            (call.depends_on.span?, format!("{name} = [{}]", entries.join(", "))),
            self.block_above(blocks.first()?.span, &variable),
        ];
        for block in blocks {
            edits.append(&mut self.entry_addition(&block.depends_on, block.span, &format!("var.{name}")));
        }
        Draft::new(
            "narrow-depends-on",
            format!("Make only the resources of module.{} wait, not its data sources", call.name),
            edits,
        )
    }

    /// Waits for one output of a module instead of all that is in it.
    pub(super) fn narrow_to_outputs(&self, read: ResourceId, hold: &Hold) -> Vec<Option<Draft>> {
        const MOST_TRIED: usize = 3;
        let whole_call = self.holder(read, hold).and_then(|(module, depends_on)| {
            let (reference, span) = depends_on.entries.iter().find(|(_, span)| *span == hold.span)?;
            self.graph.lookup(module, reference, *span).ok()
        });
        let Some((Target::Call { child, .. }, _)) = whole_call else { return Vec::new() };
        let outputs = self.graph.modules[child].nodes().filter_map(|node| match self.graph.nodes[node].kind {
            NodeKind::Output(at) if !self.graph.nodes[node].mentions.is_empty() => {
                Some(&self.graph.module(child).outputs[at].name)
            }
            _ => None,
        });
        let draft = |output| {
            let entry = format!("{}.{output}", self.entry_text(hold.span));
            Draft::new("narrow-depends-on", format!("Wait only for {entry}"), vec![(hold.span, entry)])
        };
        outputs.take(MOST_TRIED).map(draft).collect()
    }

    /// Before 0.13 a reference to an id waits as `depends_on` does, and settles.
    pub(super) fn wait_by_reference(&self, read: ResourceId, hold: &Hold) -> Option<Draft> {
        let block = &self.declared(read).block;
        let spare = match &*block.name.type_name {
            "external" => "query",
            "template_file" => "vars",
            "null_data_source" => "inputs",
            _ => return None,
        };
        let (named, (_, depends_on)) = (self.entry_text(hold.span), self.holder(read, hold)?);
        let id = if self.graph.release.has(Rule::FirstSyntax) {
            format!("\"${{{named}.id}}\"")
        } else {
            format!("{named}.id")
        };
        let written = attribute_named(&block.body.attributes, spare).map(|attribute| attribute.value.span);
        let written =
            written.or(block.body.blocks.iter().find(|nested| &*nested.kind.text == spare).map(|nested| nested.span));
        let edits = match written {
            Some(map) if self.sources.text(map).ends_with('}') => {
                let mut edits = self.last_line_in(map, "", &format!("wait_for = {id}"));
                edits.extend(self.entries_removal(depends_on, &[hold.span])?);
                edits
            }
            None if depends_on.entries.len() == 1 => {
                vec![(depends_on.span?, format!("{spare} = {{ wait_for = {id} }}"))]
            }
            _ => return None,
        };
        Draft::new("wait-by-reference", format!("Wait for {named} by using its id instead of depends_on"), edits)
    }

    /// Makes the read, or the module call that holds it, wait for the object or for the call that holds that.
    pub(super) fn add_depends_on(&self, read: ResourceId, object: ResourceId) -> Option<Draft> {
        let graph = self.graph;
        let (read, object) = (self.declared(read), self.declared(object));
        let common =
            graph.lineage(read.module).find(|&outer| graph.lineage(object.module).any(|other| other == outer))?;
        let call_towards = |inner| {
            graph
                .lineage(inner)
                .filter_map(|module| graph.call_of(module))
                .find(|(parent, _)| *parent == common)
                .map(|(_, call)| call)
        };
        let entry =
            call_towards(object.module).map_or(object.block.name.to_string(), |call| format!("module.{}", call.name));
        let edits = match call_towards(read.module) {
            _ if object.block.name.mode != Mode::Managed => return None,
            Some(call) => self.entry_addition(&call.depends_on, call.span, &entry),
            None => self.entry_addition(&read.block.depends_on, read.block.span, &entry),
        };
        Draft::new("add-dependency", format!("Add {entry} to depends_on"), edits)
    }
}
