//! Fixes that retire a `template_file` block.

use super::FixContext;
use super::edit::{Draft, start_of};
use crate::addr::Mode;
use crate::config::Repetition;
use crate::diag::Span;
use crate::graph::ResourceId;
use crate::source::folder_prefix;
use crate::syntax::{Expr, ExprKind, attribute_named};

impl FixContext<'_> {
    /// A function is evaluated whenever its arguments are known, and never waits for anything else.
    pub(super) fn use_templatefile(&self, template: ResourceId) -> Option<Draft> {
        let declaration = self.declared(template);
        let block = &declaration.block;
        if !self.graph.release.has_function("templatefile") || !matches!(block.repetition, Repetition::Single) {
            return None;
        }
        let argument =
            |name: &str| attribute_named(&block.body.attributes, name).map(|attribute| unwrapped(&attribute.value));
        let mut new_files = Vec::new();
        let path = match &argument("template")?.kind {
            ExprKind::Call(call) if &*call.name.text == "file" => {
                self.sources.text(call.arguments.first()?.span).to_owned()
            }
            ExprKind::Literal(text) => {
                let path = format!(
                    "{}{}.tftpl",
                    folder_prefix(&self.graph.module(declaration.module).folder),
                    block.name.name
                );
                self.sources.files().all(|file| *file.path != path).then_some(())?;
                new_files.push((path, text.as_str()?.to_string()));
                format!("\"${{path.module}}/{}.tftpl\"", block.name.name)
            }
            _ => return None,
        };
        let variables = argument("vars").map_or("{}", |vars| self.sources.text(vars.span));
        let local = self.free_name(declaration.module, &block.name.name);
        let mut edits = vec![(block.span, format!("locals {{\n  {local} = templatefile({path}, {variables})\n}}"))];
        for (_, mention, span) in self.mentions_of(template) {
            let (_, span) = self.attribute_after(mention, span).filter(|(attribute, _)| *attribute == "rendered")?;
            edits.push((span, format!("local.{local}")));
        }
        let title = format!("Replace {} with templatefile()", block.name);
        Some(Draft { new_files, ..Draft::new("templatefile", title, edits)? })
    }

    pub(super) fn use_template_data_source(&self, template: ResourceId) -> Option<Draft> {
        const KEYWORD: &str = "resource";
        let block = &self.declared(template).block;
        let keyword = (Span { end: block.span.start + KEYWORD.len() as u32, ..block.span }, "data".to_owned());
        let mut edits: Vec<_> =
            self.mentions_of(template).iter().map(|&(.., span)| (start_of(span), "data.".into())).collect();
        edits.push(keyword);
        Draft::new("template-data-source", format!("Make {} a data source", block.name), edits)
            .filter(|_| block.name.mode == Mode::Managed)
    }
}

fn unwrapped(expr: &Expr) -> &Expr {
    if let ExprKind::Wrapped(inner) = &expr.kind { unwrapped(inner) } else { expr }
}
