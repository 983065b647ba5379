//! Fixes that rewrite references.

use rustc_hash::{FxHashMap, FxHashSet};

use super::FixContext;
use super::edit::{Draft, Edit, NewLocal};
use crate::addr::{Key, Mode, Quoted, ResourceName};
use crate::config::{ModuleId, Repetition};
use crate::diag::Span;
use crate::graph::{Mention, NodeId, ResourceId};
use crate::release::Rule;
use crate::syntax::{ExprKind, attribute_named, parse_expression};

/// The locals of one module: those that it has, and those that drafts add.
#[derive(Default)]
pub(super) struct LocalNames {
    /// By the text of the value: the name, and whether the local is new.
    by_value: FxHashMap<String, (String, bool)>,
    taken: FxHashSet<String>,
}

impl FixContext<'_> {
    /// Every reference to a resource block, each with the span of just the block's name in it.
    pub(super) fn mentions_of(&self, resource: ResourceId) -> Vec<(NodeId, &Mention, Span)> {
        let resource = &self.graph.resources[resource];
        let name = resource.declaration.block.name.to_string();
        let mentions = self.references_to(resource.node).iter();
        mentions.map(|&(from, mention)| (from, mention, self.name_in(mention, &name))).collect()
    }

    fn name_in(&self, mention: &Mention, name: &str) -> Span {
        let start = mention.span.start + self.sources.text(mention.span).find(name).unwrap_or(0) as u32;
        Span { start, end: start + name.len() as u32, ..mention.span }
    }

    /// The attribute that a reference takes straight from a block without keys, and the span from its name to that.
    pub(super) fn attribute_after(&self, mention: &Mention, name: Span) -> Option<(&str, Span)> {
        let rest = self
            .sources
            .text(Span { start: name.end, ..mention.span })
            .strip_prefix('.')
            .filter(|_| mention.instance == Some(Key::None))?;
        let attribute = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
        Some((attribute, Span { end: name.end + 1 + attribute.len() as u32, ..name }))
    }

    /// Passes every resource that a read refers to through a local.
    pub(super) fn pass_through_local(&self, read: ResourceId) -> Option<Draft> {
        let (graph, read) = (self.graph, &self.graph.resources[read]);
        let (block, module) = (&read.declaration.block, read.declaration.module);
        let is_in_depends_on = |span| block.depends_on.span.is_some_and(|list| list.contains(span));
        let (mut edits, mut new_locals, mut first) = (Vec::<Edit>::new(), Vec::new(), None);
        for mention in graph.nodes[read.node].mentions.iter().filter(|it| !is_in_depends_on(it.span)) {
            let Some(object) = graph.resource_at(mention.node).filter(|it| graph.is_managed(it.node)) else { continue };
            let name = &object.declaration.block.name;
            let whole = self.name_in(mention, &name.to_string());
            let (suffix, span) = self
                .attribute_after(mention, whole)
                .map_or((String::new(), whole), |(it, span)| (format!("_{it}"), span));
            let value = self.sources.text(span);
            let (local, is_new) = self.local_for(module, value, &format!("{}{suffix}", stem(name)), kind(name));
            edits.push((span, format!("local.{local}")));
            new_locals.extend(is_new.then(|| NewLocal { name: local, value: value.into(), user: block.span }));
            first = first.or(Some(value));
        }
        Some(Draft { new_locals, ..Draft::new("through-local", format!("Pass {} through a local", first?), edits)? })
    }

    /// The module's one local with this value, and whether it is still to be written.
    fn local_for(&self, module: ModuleId, value: &str, wanted: &str, kind: &str) -> (String, bool) {
        let (blocks, mut by_folder) = (self.graph.module(module), self.local_names.borrow_mut());
        let LocalNames { by_value, taken } = by_folder.entry(blocks.folder.clone()).or_insert_with(|| {
            let mut names = LocalNames::default();
            for local in blocks.locals.iter().rev() {
                names.by_value.insert(self.sources.text(local.value.span).into(), (local.name.text.to_string(), false));
                names.taken.insert(local.name.text.to_string());
            }
            names
        });
        let new = || {
            let numbered = (2..).map(|number| format!("{wanted}_{number}"));
            let mut names = [wanted.to_owned(), format!("{kind}_{wanted}")].into_iter().chain(numbered);
            (names.find(|name| taken.insert(name.clone())).unwrap_or_default(), true)
        };
        by_value.entry(value.into()).or_insert_with(new).clone()
    }

    /// One block in each file, above the first block that uses a new local.
    pub(super) fn locals_blocks(&self, mut locals: Vec<&NewLocal>) -> Vec<Edit> {
        locals.sort_by_key(|local| (local.user.file.0, local.user.start));
        let (mut defined, mut blocks) = (FxHashSet::default(), Vec::new());
        for in_file in locals.chunk_by(|a, b| a.user.file == b.user.file) {
            let first = in_file[0].user;
            let folder = self.sources.file(first.file).map(|file| file.folder());
            let new = in_file.iter().filter(|local| defined.insert((folder, &local.name)));
            let lines: String = new.map(|local| format!("  {} = {}\n", local.name, local.value)).collect();
            let reads = if in_file.iter().all(|local| local.user == first) { "read" } else { "reads" };
            let comment = format!("# Through a local, an update to the resource does not defer the {reads} below.");
            blocks.extend(
                (!lines.is_empty()).then(|| self.block_above(first, &format!("{comment}\nlocals {{\n{lines}}}"))),
            );
        }
        blocks
    }

    /// Where a read mentions a resource of its own type, or a module that has one, uses that.
    pub(super) fn use_the_resource_behind(&self, read: ResourceId) -> Option<Draft> {
        self.use_the_mentioned_resource(read).or_else(|| self.use_module_outputs(read))
    }

    fn use_the_mentioned_resource(&self, read: ResourceId) -> Option<Draft> {
        let resource = &self.graph.resources[read];
        let mut mentioned =
            self.graph.nodes[resource.node].mentions.iter().filter_map(|mention| self.graph.resource_at(mention.node));
        let object = &mentioned
            .find(|object| object.declaration.block.name.type_name == resource.declaration.block.name.type_name)?
            .declaration;
        self.use_the_resource(read, self.graph.find_resource(object.module, &object.block.name)?)
    }

    pub(super) fn use_the_resource(&self, read: ResourceId, object: ResourceId) -> Option<Draft> {
        let (lookup, object) = (self.declared(read), self.declared(object));
        let (block, name) = (&lookup.block, &object.block.name);
        let is_alike =
            lookup.module == object.module && block.name.type_name == name.type_name && name.mode == Mode::Managed;
        let is_keyed_alike =
            std::mem::discriminant(&block.repetition) == std::mem::discriminant(&object.block.repetition);
        if !is_alike
            || !is_keyed_alike
            || !block.lifecycle.postconditions.is_empty()
            || !block.lifecycle.preconditions.is_empty()
        {
            return None;
        }
        let mut edits: Vec<_> = self.mentions_of(read).iter().map(|&(.., span)| (span, name.to_string())).collect();
        edits.push(self.removal(block.span));
        Draft::new("use-resource", format!("Use {name} instead of reading it back"), edits)
    }

    /// Makes the name that reaches the read unknown for as long as the object's id is. Unlike `depends_on`,
    /// that does not defer the read when the object is only updated.
    pub(super) fn wait_for_the_id(&self, read: ResourceId, object: ResourceId, attribute: &str) -> Option<Draft> {
        let (graph, declaration) = (self.graph, self.declared(object));
        let name = &declaration.block.name;
        let (mut feeds_read, mut stack) = (FxHashSet::default(), vec![graph.resources[read].node]);
        while let Some(node) = stack.pop() {
            if feeds_read.insert(node) && !graph.is_managed(node) {
                stack.extend(&graph.nodes[node].dependencies);
            }
        }
        let waiting = |value: &str| format!("{name}.id != \"\" ? {value} : \"\"");
        let mut edits = Vec::new();
        for (from, mention, span) in self
            .mentions_of(object)
            .into_iter()
            .filter(|(from, ..)| feeds_read.contains(from) && !graph.is_managed(*from))
        {
            if self.attribute_after(mention, span).is_some_and(|(taken, _)| taken == attribute) {
                let (text, before) = (
                    waiting(self.sources.text(mention.span)),
                    self.sources.text(Span { start: 0, end: mention.span.start, ..span }),
                );
                let stands_alone = before.trim_end().ends_with(" =") || before.ends_with("${");
                edits.push((
                    mention.span,
                    if stands_alone && graph.nodes[from].mentions.len() == 1 { text } else { format!("({text})") },
                ));
            }
        }
        if edits.is_empty() && !graph.release.has(Rule::FirstSyntax) {
            edits.extend(
                self.repeated_literal(read, object, attribute)
                    .map(|span| (span, waiting(&format!("{name}.{attribute}")))),
            );
        }
        let is_single = matches!(declaration.block.repetition, Repetition::Single);
        Draft::new("add-dependency", format!("Make the lookup wait for the id of {name}"), edits)
            .filter(|draft| is_single && !draft.edits.is_empty())
    }

    /// An argument, of the read or of a call around it, that spells out what the object's own argument does.
    fn repeated_literal(&self, read: ResourceId, object: ResourceId, attribute: &str) -> Option<Span> {
        let (read, object) = (self.declared(read), self.declared(object));
        let own = attribute_named(&object.block.body.attributes, attribute)?;
        let mut calls = self.graph.lineage(read.module).filter_map(|module| self.graph.call_of(module));
        let arguments = if read.module == object.module {
            &read.block.body.attributes
        } else {
            &calls.find(|(parent, _)| *parent == object.module)?.1.arguments
        };
        arguments
            .iter()
            .map(|argument| argument.value.span)
            .find(|&span| self.sources.text(span) == self.sources.text(own.value.span))
    }

    pub(super) fn use_brackets(&self, span: Span) -> Option<Draft> {
        let text = self.sources.text(span);
        let ExprKind::Reference(reference) = parse_expression(text, span.file).ok()?.kind else { return None };
        let last = reference.steps.last()?;
        let key = format!("[{}]", Quoted(last.attribute()?));
        let dot = span.start + text.rfind('.')? as u32;
        Draft::new("use-brackets", format!("Write the key as {key}"), vec![(Span { start: dot, ..span }, key)])
    }
}

/// The type without its provider.
fn kind(name: &ResourceName) -> &str {
    name.type_name.split_once('_').map_or(&*name.type_name, |(_, kind)| kind)
}

/// What to call a value of the block. "this" and "main" say nothing of what it is.
pub(super) fn stem(name: &ResourceName) -> &str {
    if matches!(&*name.name, "this" | "main" | "default" | "selected") { kind(name) } else { &name.name }
}
