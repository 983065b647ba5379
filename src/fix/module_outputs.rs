//! Uses a module's outputs in place of a lookup of the object that the module manages.

use itertools::Itertools;

use super::FixContext;
use super::edit::Draft;
use crate::addr::Mode;
use crate::config::{ModuleId, Repetition};
use crate::diag::Span;
use crate::graph::{NodeKind, ResourceId};
use crate::syntax::{Expr, ExprKind};

impl FixContext<'_> {
    /// The lookup must take an output of a module that has one resource of its type, and every attribute that is used
    /// must be an output too.
    pub(super) fn use_module_outputs(&self, read: ResourceId) -> Option<Draft> {
        let (graph, lookup) = (self.graph, &self.declared(read).block);
        let mut mentioned = graph.nodes[graph.resources[read].node].mentions.iter().map(|it| &graph.nodes[it.node]);
        let module = mentioned.find(|node| matches!(node.kind, NodeKind::Output(_)))?.module;
        let (_, call) = graph.call_of(module)?;
        let names = graph.module(module).resources.iter().map(|block| &block.name);
        let alike = names.filter(|name| name.mode == Mode::Managed && name.type_name == lookup.name.type_name);
        let object = alike.exactly_one().ok()?.to_string();
        let has_conditions = !lookup.lifecycle.preconditions.is_empty() || !lookup.lifecycle.postconditions.is_empty();
        if has_conditions || !matches!((&lookup.repetition, &call.repetition), (Repetition::Single, Repetition::Single))
        {
            return None;
        }
        let mut edits = vec![self.removal(lookup.span)];
        for (_, mention, name) in self.mentions_of(read) {
            let steps = self.sources.text(Span { start: name.end, ..mention.span });
            let output = self.output_of(module, &format!("{object}{steps}"))?;
            edits.push((mention.span, format!("module.{}.{output}", call.name)));
        }
        Draft::new("use-resource", format!("Use the outputs of module.{} instead of {}", call.name, lookup.name), edits)
    }

    /// The output that gives this reference, which an optional resource does inside `try`.
    fn output_of(&self, module: ModuleId, reference: &str) -> Option<&str> {
        let plain = |text: &str| text.replace("[0]", "").replace(".0", "");
        let gives = |value: &Expr| {
            let given = match &value.kind {
                ExprKind::Call(call) if &*call.name.text == "try" => call.arguments.first().unwrap_or(value),
                _ => value,
            };
            plain(self.sources.text(given.span)) == plain(reference)
        };
        self.graph.module(module).outputs.iter().find(|output| gives(&output.value.value)).map(|output| &*output.name)
    }
}
