//! `resource`, `data` and `ephemeral` blocks, with their provisioners.

use std::rc::Rc;

use super::content::{Content, Schema, block, expression, fixed, open};
use super::providers::source_of;
use super::reader::Reader;
use super::{ProviderRef, Repetition, RequiredProvider, Resource};
use crate::addr::{Mode, ResourceName};
use crate::release::Rule;
use crate::syntax::{Block, Body, Expr, Name};

pub(super) const RESOURCE: Schema = open(&[
    expression("count"),
    expression("for_each").with(Rule::ResourceForEach),
    fixed("provider"),
    fixed("depends_on"),
    block("lifecycle", 0),
    block("connection", 0),
    block("provisioner", 1),
    block("locals", 0),
    block("_", 0),
]);

/// For data and ephemeral resources.
pub(super) const READ_ONLY_RESOURCE: Schema = open(&[
    expression("count"),
    expression("for_each").with(Rule::ResourceForEach),
    fixed("provider"),
    fixed("depends_on"),
    block("lifecycle", 0),
    block("locals", 0),
    block("_", 0),
]);

const PROVISIONER: Schema = open(&[fixed("when"), fixed("on_failure"), block("connection", 0), block("lifecycle", 0)]);

impl Reader<'_> {
    pub fn resource(
        &mut self,
        mode: Mode,
        block: &Block,
        mut content: Content,
        providers: &[RequiredProvider],
    ) -> Option<Resource> {
        let [type_name, name] = &block.labels[..] else { return None };
        self.check_resource_names(mode, type_name, name);
        let kind = &block.kind.text;
        self.reject_reserved(&content, "locals", &format!("Reserved block type name in {kind} block"));
        self.unescape(&mut content);
        let provider = content.value("provider").and_then(|expr| self.provider_ref(expr)).unwrap_or_else(|| {
            ProviderRef { local_name: type_name.text.split('_').next().unwrap_or_default().into(), alias: None }
        });
        let (lifecycle, enabled) = self.lifecycle(mode, &content);
        let repetition = self.repetition_or_enabled(&content, enabled);
        Some(Resource {
            name: ResourceName { mode, type_name: type_name.text.clone(), name: name.text.clone() },
            source: source_of(&provider.local_name, providers),
            provider,
            repetition,
            depends_on: self.depends_on(&content),
            lifecycle,
            provisioner_expressions: self.provisioners(&content, false),
            check: None,
            header: block.header,
            span: block.span,
            body: Rc::new(content.rest),
        })
    }

    fn check_resource_names(&mut self, mode: Mode, type_name: &Name, name: &Name) {
        let (of_type, of_name) = match mode {
            Mode::Managed => ("Invalid resource type name", "Invalid resource name"),
            Mode::Data => ("Invalid data source name", "Invalid data resource name"),
            Mode::Ephemeral => ("Invalid ephemeral resource type", "Invalid ephemeral resource name"),
        };
        self.check_name(type_name, of_type);
        self.check_name(name, of_name);
    }

    pub fn repetition_or_enabled(&mut self, content: &Content, enabled: Option<Rc<Expr>>) -> Repetition {
        match (self.repetition(content), enabled) {
            (repetition, None) => repetition,
            (Repetition::Single, Some(enabled)) => Repetition::Enabled(enabled),
            (repetition, Some(enabled)) => {
                let pair = match repetition {
                    Repetition::Count(_) => "\"count\" and \"enabled\"",
                    _ => "\"enabled\" and \"for_each\"",
                };
                self.error(format!("Invalid combination of {pair}"), "Use only one of the two.", enabled.span);
                repetition
            }
        }
    }

    pub fn reject_reserved(&mut self, content: &Content, kind: &str, summary: &str) {
        for block in content.blocks(kind) {
            self.error(summary.to_owned(), format!("A {kind} block is not allowed here."), block.kind.span);
        }
    }

    /// Adds what a `_` block holds to the ordinary arguments, even under the names of meta-arguments.
    pub fn unescape(&mut self, content: &mut Content) {
        let Some(block) = self.single(content, "_", "Duplicate escaping block") else { return };
        let escaped = self.content(block, &open(&[])).rest;
        content.rest.attributes.extend(escaped.attributes);
        content.rest.blocks.extend(escaped.blocks);
    }

    /// Checks the `provisioner` and `connection` blocks, and returns the expressions that count as dependencies.
    pub fn provisioners(&mut self, content: &Content, destroy_only: bool) -> Vec<Rc<Expr>> {
        let mut dependencies = Vec::new();
        let shared = self.connection(content);
        for block in content.blocks("provisioner") {
            let provisioner = self.content(block, &PROVISIONER);
            self.reject_reserved(&provisioner, "lifecycle", "Reserved block type name in provisioner block");
            self.keyword(&provisioner, "on_failure", ["continue", "fail"]);
            let mut expressions = self.connection(&provisioner);
            expressions.extend(shared.iter().cloned());
            collect_expressions(&provisioner.rest, &mut expressions);
            if self.keyword(&provisioner, "when", ["create", "destroy"]) == Some("destroy") {
                expressions.iter().for_each(|expr| self.check_destroy_time(expr));
            } else if destroy_only {
                let detail = "A removed block takes only provisioners with when = destroy.";
                self.error("Invalid provisioner block", detail, block.header);
            } else {
                dependencies.extend(expressions);
            }
        }
        dependencies
    }

    fn connection(&mut self, content: &Content) -> Vec<Rc<Expr>> {
        let mut expressions = Vec::new();
        if let Some(block) = self.single(content, "connection", "Duplicate connection block") {
            collect_expressions(&self.content(block, &open(&[])).rest, &mut expressions);
        }
        expressions
    }

    fn keyword(&mut self, content: &Content, name: &str, choices: [&'static str; 2]) -> Option<&'static str> {
        let expr = self.unquote(content.value(name)?, "Quoted keywords are deprecated");
        let found = choices.into_iter().find(|choice| expr.as_keyword().is_some_and(|word| &**word == *choice));
        if found.is_none() {
            self.error(format!("Invalid \"{name}\" keyword"), format!("Write {}.", choices.join(" or ")), expr.span);
        }
        found
    }

    fn check_destroy_time(&mut self, expr: &Expr) {
        expr.visit_references(&mut |reference, span| {
            let attribute = reference.steps.first().and_then(|step| step.attribute()).map(|name| &**name);
            let allowed = matches!(
                (&*reference.root.text, attribute),
                ("self" | "path" | "terraform" | "tofu", _) | ("count", Some("index")) | ("each", Some("key"))
            );
            if !allowed && self.has(Rule::IsolatedDestroyProvisioners) {
                let detail =
                    "A destroy-time provisioner and its connection may use only self, count.index and each.key.";
                self.error("Invalid reference from destroy provisioner", detail, span);
            }
        });
    }
}

fn collect_expressions(body: &Body, into: &mut Vec<Rc<Expr>>) {
    into.extend(body.attributes.iter().map(|attribute| attribute.value.clone()));
    for block in body.blocks.iter().filter(|block| &*block.kind.text != "dynamic") {
        collect_expressions(&block.body, into);
    }
}
