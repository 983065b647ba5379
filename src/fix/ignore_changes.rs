//! The fix that keeps an object as it is when a lookup finds something newer.

use itertools::Itertools;

use super::FixContext;
use super::edit::{Draft, end_of};
use crate::graph::ResourceId;
use crate::release::Rule;
use crate::syntax::{ExprKind, attribute_named};
use crate::value::Path;

impl FixContext<'_> {
    pub(super) fn ignore_changes(&self, resource: ResourceId, paths: &[Path]) -> Option<Draft> {
        let block = &self.declared(resource).block;
        let quote = if self.graph.release.has(Rule::QuotedReferences) { "\"" } else { "" };
        let entries = paths.iter().map(|path| format!("{quote}{path}{quote}")).join(", ");
        let line = format!("ignore_changes = [{entries}]");
        let file = self.sources.file(block.span.file)?;
        let written = file.parsed().body.blocks.iter().find(|written| written.span == block.span)?;
        let edits = match written.body.blocks.iter().find(|inner| inner.kind.text == "lifecycle") {
            None => self.last_line_in(block.span, "\n", &format!("lifecycle {{\n    {line}\n  }}")),
            Some(lifecycle) => match attribute_named(&lifecycle.body.attributes, "ignore_changes") {
                None => self.last_line_in(lifecycle.span, "", &line),
                Some(list) => match &list.value.kind {
                    ExprKind::Tuple(items) if !items.is_empty() => {
                        vec![(end_of(items.last()?.span), format!(", {entries}"))]
                    }
                    _ => vec![(list.span, line)],
                },
            },
        };
        Draft::new(
            "ignore-changes",
            format!("Ignore changes to {} of {}", paths.iter().join(" and "), block.name),
            edits,
        )
    }
}
