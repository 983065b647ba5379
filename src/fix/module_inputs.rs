//! Passes a module the attributes of its caller's objects, in place of the lookups that find those objects by name.

use rustc_hash::FxHashMap;

use super::FixContext;
use super::edit::{Draft, Edit, end_of};
use super::references::stem;
use crate::addr::{InstanceAddr, Key, Mode, ModuleAddr};
use crate::check::listed;
use crate::config::{ModuleId, Repetition};
use crate::diag::Span;
use crate::graph::{NodeId, NodeKind, ResourceId, Target};
use crate::plan::Instance;
use crate::syntax::attribute_named;
use crate::value::Type;

/// For each data block: its instances in the deployment, each with the object of the module's caller that it finds.
pub(super) type FoundObjects<'a> = FxHashMap<ResourceId, Vec<(&'a Instance, Option<&'a Instance>)>>;

/// A variable that takes the place of one attribute of a lookup.
struct NewInput<'a> {
    name: String,
    lookup: ResourceId,
    attribute: &'a str,
}

impl<'a> FixContext<'a> {
    /// Every call of the module's folder is edited, so each must have such objects.
    pub(super) fn pass_attributes(&self, module: ModuleId) -> Option<Draft> {
        let (graph, blocks) = (self.graph, self.graph.module(module));
        let in_module = blocks.resources.iter().filter_map(|block| graph.find_resource(module, &block.name));
        let lookups = Vec::from_iter(in_module.filter(|&it| self.found_object(it).is_some()));
        let unused = self.used_only_by(&lookups);
        let (mut edits, mut inputs) = (Vec::new(), Vec::new());
        for &lookup in &lookups {
            edits.extend(self.lookup_as_variables(lookup, &mut inputs)?);
        }
        inputs.first()?;
        edits.extend(self.declarations(module, &unused, &inputs)?);
        for other in graph.modules.keys().filter(|&other| graph.module(other).folder == blocks.folder) {
            edits.extend(self.call_with_inputs(other, &unused, &inputs)?);
        }
        let names = Vec::from_iter(inputs.iter().map(|input| input.name.clone()));
        let title = format!("Pass {} into the module instead of looking it up", listed(&names));
        Draft::new("pass-attribute", title, edits)
    }

    fn found_objects(&self) -> &FoundObjects<'a> {
        self.lookups.get_or_init(|| {
            let instances = self.report.deployment.as_ref().map_or(&[][..], |it| &it.settled.instances);
            let identity = |module: &'a ModuleAddr, it: &'a Instance| {
                Some((module.as_str(), &it.address.resource.type_name, it.after.get("id")?.as_str()?))
            };
            let managed = instances.iter().filter(|it| it.address.resource.mode == Mode::Managed);
            let objects: FxHashMap<_, _> =
                managed.filter_map(|it| Some((identity(&it.address.module, it)?, it))).collect();
            let mut found = FoundObjects::default();
            for read in instances.iter().filter(|it| it.address.resource.mode == Mode::Data) {
                if let (Some(call), Some(block)) = (read.address.module.last(), &read.declaration) {
                    let object = identity(&call.parent, read).and_then(|it| objects.get(&it).copied());
                    found.entry(block.id).or_default().push((read, object));
                }
            }
            found
        })
    }

    /// The block whose objects a lookup finds, and an expression for the right one in the call of the lookup's module.
    fn found_object(&self, lookup: ResourceId) -> Option<(ResourceId, String)> {
        let block = &self.declared(lookup).block;
        let has_conditions = !block.lifecycle.preconditions.is_empty() || !block.lifecycle.postconditions.is_empty();
        let found = self.found_objects().get(&lookup)?;
        let pairs: Vec<(&InstanceAddr, &Instance)> =
            found.iter().map(|(read, object)| Some((&read.address, (*object)?))).collect::<Option<_>>()?;
        let first = &pairs.first()?.1;
        let (object, name) = (first.declaration.as_ref()?.id, &first.address.resource);
        let is_one_block = pairs.iter().all(|(_, it)| it.address.resource == *name);
        if has_conditions || !matches!(block.repetition, Repetition::Single) || !is_one_block {
            return None;
        }
        let follows_call =
            pairs.iter().all(|(read, it)| read.module.last().is_some_and(|call| call.key == it.address.key));
        let index = match &first.address.key {
            Key::None => String::new(),
            key => match self.written_key(lookup, name.to_string(), &pairs) {
                Some(written) => written,
                None if follows_call => (if let Key::Index(_) = key { "[count.index]" } else { "[each.key]" }).into(),
                None if pairs.len() == 1 => key.to_string(),
                None => return None,
            },
        };
        Some((object, format!("{name}{index}")))
    }

    /// The index, if an argument of the call has it: as in `a.b[each.key].name`, or as the name that is the key.
    fn written_key(&self, lookup: ResourceId, object: String, pairs: &[(&InstanceAddr, &Instance)]) -> Option<String> {
        let (graph, resource) = (self.graph, &self.graph.resources[lookup]);
        let call = graph.call_of(resource.declaration.module)?.1;
        let [mention] = &graph.nodes[resource.node].mentions[..] else { return None };
        let NodeKind::Variable(_, Some(argument)) = graph.nodes[mention.node].kind else { return None };
        let text = self.sources.text(call.arguments[argument].value.span);
        if let Some((index, _)) = text.strip_prefix(&object).and_then(|rest| rest.rsplit_once("].")) {
            return Some(format!("{index}]"));
        }
        let asked = resource.declaration.block.body.attributes.iter().find(|it| it.value.span == mention.span)?;
        let reads = self.found_objects()[&lookup].iter().zip(pairs);
        let mut keys = reads.map(|((read, _), (_, it))| (read.config.get(&asked.name.text), &it.address.key));
        keys.all(|(name, key)| name.and_then(|it| it.as_key()).as_ref() == Some(key)).then(|| format!("[{text}]"))
    }

    /// The variables that nothing else in the module uses, by position.
    fn used_only_by(&self, lookups: &[ResourceId]) -> Vec<usize> {
        let graph = self.graph;
        let nodes: Vec<NodeId> = lookups.iter().map(|&lookup| graph.resources[lookup].node).collect();
        let mut unused = Vec::new();
        for mention in nodes.iter().flat_map(|&node| &graph.nodes[node].mentions) {
            if let NodeKind::Variable(at, _) = graph.nodes[mention.node].kind
                && self
                    .references_to(mention.node)
                    .iter()
                    .all(|(user, _)| nodes.contains(user) || *user == mention.node)
                && !unused.contains(&at)
            {
                unused.push(at);
            }
        }
        unused
    }

    /// Turns each use of a lookup's attribute into a variable, which is added to `inputs`.
    fn lookup_as_variables<'s>(&'s self, lookup: ResourceId, inputs: &mut Vec<NewInput<'s>>) -> Option<Vec<Edit>> {
        let declaration = self.declared(lookup);
        let mut edits = vec![self.removal(declaration.block.span)];
        for (_, mention, span) in self.mentions_of(lookup) {
            let (attribute, span) = self.attribute_after(mention, span)?;
            let name = self.free_name(declaration.module, &format!("{}_{attribute}", stem(&declaration.block.name)));
            edits.push((span, format!("var.{name}")));
            match inputs.iter().find(|input| input.name == name) {
                Some(other) if other.lookup != lookup => return None,
                Some(_) => {}
                None => inputs.push(NewInput { name, lookup, attribute }),
            }
        }
        Some(edits)
    }

    /// Removes the unused variables, and declares the new ones in the place of the first, or else after the last.
    fn declarations(&self, module: ModuleId, unused: &[usize], inputs: &[NewInput]) -> Option<Vec<Edit>> {
        let variables = &self.graph.module(module).variables;
        let whole = |header: Span| {
            let blocks = &self.sources.file(header.file)?.parsed().body.blocks;
            blocks.iter().find(|block| block.header == header).map(|block| block.span)
        };
        let declared = |input: &NewInput| {
            let schema = self.declared(input.lookup).schema.as_ref();
            let is_text =
                schema.and_then(|it| it.block.attribute(input.attribute)).is_some_and(|it| it.ty == Type::String);
            format!("variable \"{}\" {{\n  type = {}\n}}", input.name, if is_text { "string" } else { "any" })
        };
        let text = Vec::from_iter(inputs.iter().map(declared)).join("\n\n");
        let gone: Vec<Span> = unused.iter().map(|&at| whole(variables[at].header)).collect::<Option<_>>()?;
        let mut edits = Vec::from_iter(gone.iter().skip(1).map(|&block| self.removal(block)));
        edits.push(match gone.first() {
            Some(&first) => (first, text),
            None => (end_of(whole(variables.last()?.header)?), format!("\n\n{text}")),
        });
        Some(edits)
    }

    /// Gives a call the new arguments, and takes out the unused ones and the `depends_on` that the new ones imply.
    fn call_with_inputs(&self, module: ModuleId, unused: &[usize], inputs: &[NewInput]) -> Option<Vec<Edit>> {
        let (graph, (caller, call)) = (self.graph, self.graph.call_of(module)?);
        let (mut lines, mut objects) = (Vec::new(), Vec::new());
        for input in inputs {
            let (object, value) =
                self.found_object(graph.find_resource(module, &self.declared(input.lookup).block.name)?)?;
            lines.push(format!("{} = {value}.{}", input.name, input.attribute));
            objects.push(object);
        }
        let names = unused.iter().map(|&at| &graph.module(module).variables[at].name);
        let gone = Vec::from_iter(names.filter_map(|name| attribute_named(&call.arguments, name)).map(|it| it.span));
        let mut edits = Vec::from_iter(gone.iter().skip(1).map(|&argument| self.removal(argument)));
        match gone.first() {
            Some(&first) => edits.push((first, lines.join("\n  "))),
            None => {
                let last = call.arguments.last().map_or(call.source_expr.span, |argument| argument.span);
                let line = self.sources.file(last.file)?.line(last.end);
                edits.push((end_of(line), format!("\n  {}", lines.join("\n  "))));
            }
        }
        let is_implied = |(reference, span): &&(_, Span)| matches!(graph.lookup(caller, reference, *span), Ok((Target::Resource(it), _)) if objects.contains(&it));
        let implied = Vec::from_iter(call.depends_on.entries.iter().filter(is_implied).map(|(_, span)| *span));
        if !implied.is_empty() {
            edits.extend(self.entries_removal(&call.depends_on, &implied)?);
        }
        Some(edits)
    }
}
