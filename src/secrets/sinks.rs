//! The places that are sensitive in themselves.

use rustc_hash::FxHashSet;

use super::declarations::{ANY_FOLDER, Declaration, Declarations, VARIABLES_FILE};
use super::flow::{Address, Demand, Demanded};
use super::wanted::Wanted;
use crate::Str;
use crate::addr::Mode;
use crate::provider::schema::Block as Schema;
use crate::provider::{Catalog, Lookup, is_secret_name};
use crate::source::Sources;
use crate::syntax::{Body, Expr, ExprKind};

pub(super) fn all(declarations: &Declarations, sources: &Sources, catalog: &Catalog) -> Vec<Demand> {
    let mut sinks = Vec::new();
    let may_call = sources.files().filter(|file| file.is_module_file() && file.text.contains("sensitive"));
    let may_call: FxHashSet<_> = may_call.map(|file| file.id).collect();
    for (index, declaration) in declarations.all.iter().enumerate() {
        let body = &declaration.block.body;
        let mut search = Search { declaration, index, path: Vec::new(), sinks: &mut sinks };
        let schema = |mode| {
            let type_name = declaration.label(0);
            let source = declarations.provider_source(&declaration.folder, type_name.split('_').next()?);
            if let Lookup::Found(schema) = catalog.resource_type(&source, mode, &type_name) {
                Some(schema)
            } else {
                None
            }
        };
        match declaration.kind() {
            "variable" | "output" if is_set(body, "sensitive") || is_set(body, "ephemeral") => search.add(false),
            "variable" | "output" | "locals" | VARIABLES_FILE => {}
            "module" if declaration.callee.is_some() => {}
            kind @ ("resource" | "data" | "ephemeral") => {
                let mode = [("data", Mode::Data), ("ephemeral", Mode::Ephemeral)].into_iter().find(|it| it.0 == kind);
                let schema = schema(mode.map_or(Mode::Managed, |it| it.1));
                // What a pin says of a password is one, even where the provider does not mark it.
                if declaration.folder == ANY_FOLDER {
                    search.body(body, None);
                }
                search.body(body, schema.as_ref().map(|schema| &*schema.block));
            }
            "provider" => {
                // Providers leave many of their own credentials unmarked.
                let source = declarations.provider_source(&declaration.folder, &declaration.label(0));
                search.body(body, catalog.provider_block(&source).as_deref());
                search.body(body, None);
            }
            _ => search.body(body, None),
        }
        if may_call.contains(&declaration.block.span.file) {
            search.calls_in_body(body);
        }
    }
    sinks.extend(named_in_broken_text(declarations, sources));
    sinks
}

/// A value for a variable that is not declared may be a secret under a mistyped name.
pub(super) fn undeclared(declarations: &Declarations) -> Vec<Demand> {
    let of_kind = |kind| declarations.all.iter().filter(move |declaration| declaration.kind() == kind);
    let declared: FxHashSet<Str> = of_kind("variable").map(|variable| variable.label(0)).collect();
    let given = of_kind(VARIABLES_FILE)
        .flat_map(|file| file.block.body.attributes.iter().map(|it| (&file.folder, &it.name.text)));
    given.filter(|(_, name)| !declared.contains(*name)).map(|(folder, name)| whole(folder, "variable", name)).collect()
}

fn whole(folder: &Str, kind: &str, name: &str) -> Demand {
    Demand {
        subject: Demanded::Named(Address::new(folder, kind, name.into(), Str::default())),
        wanted: Wanted::default(),
    }
}

fn is_set(body: &Body, flag: &str) -> bool {
    body.value_of(flag).is_some_and(|flag| flag.as_literal().and_then(|it| it.as_bool()) != Some(false))
}

/// Text that did not parse may declare sensitive, or pass to something sensitive, whatever it names.
fn named_in_broken_text(declarations: &Declarations, sources: &Sources) -> Vec<Demand> {
    let (mut sinks, mut seen) = (Vec::new(), FxHashSet::default());
    for (folder, span) in &declarations.broken {
        let words = sources.text(*span).split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-');
        for word in words.filter(|word| !word.is_empty() && seen.insert((folder, *word))) {
            sinks.extend(["variable", "locals"].map(|kind| whole(folder, kind, word)));
        }
    }
    sinks
}

/// A search through one top-level block.
struct Search<'a> {
    declaration: &'a Declaration,
    index: usize,
    /// The names that lead from the block to the part being searched.
    path: Vec<Str>,
    sinks: &'a mut Vec<Demand>,
}

impl Search<'_> {
    fn add(&mut self, only_strings: bool) {
        let (mut address, mut path) = (Address::of(self.declaration), &self.path[..]);
        if let ("locals" | "output", [name, rest @ ..]) = (self.declaration.kind(), path) {
            path = rest;
            if self.declaration.kind() == "locals" {
                address.first = name.clone();
            }
        }
        let wanted = Wanted { path: path.iter().cloned().map(Some).collect(), only_strings, is_file_name: false };
        self.sinks.push(Demand { subject: Demanded::Named(address), wanted });
    }

    fn inside(&mut self, name: &Str, search: impl FnOnce(&mut Self)) {
        self.path.push(name.clone());
        search(self);
        self.path.pop();
    }

    /// Finds the arguments that a schema calls sensitive, and where it says nothing, those named like secrets.
    fn body(&mut self, body: &Body, schema: Option<&Schema>) {
        body.attributes.iter().for_each(|attribute| self.argument(&attribute.name.text, &attribute.value, schema));
        for block in &body.blocks {
            let inner = schema.and_then(|schema| schema.member(block.generated_kind()));
            if inner.and_then(|member| member.attribute()).is_some_and(|attribute| attribute.sensitive) {
                self.inside(block.generated_kind(), |search| search.add(false));
            }
            let inner = inner.and_then(|member| member.nested()).map(|(_, inner)| inner);
            self.inside(block.generated_kind(), |search| search.body(block.generated_body(), inner));
        }
    }

    fn argument(&mut self, name: &Str, value: &Expr, schema: Option<&Schema>) {
        match schema.and_then(|schema| schema.member(name)) {
            Some(member) if member.attribute().is_some_and(|it| it.sensitive || it.write_only) => {
                self.inside(name, |search| search.add(false));
            }
            Some(member) => {
                member.nested().into_iter().for_each(|(_, inner)| self.inside(name, |it| it.nested(inner, 0)))
            }
            None if is_secret_name(name) => self.inside(name, |search| search.add(true)),
            None => self.inside(name, |search| search.secret_keys(value)),
        }
    }

    /// An object with a schema may be made anywhere, so each sensitive part that it could have is asked for.
    fn nested(&mut self, schema: &Schema, depth: usize) {
        const DEEPEST: usize = 3;
        for member in schema.members() {
            if member.attribute().is_some_and(|it| it.sensitive || it.write_only) {
                self.inside(member.name(), |search| search.add(false));
            } else if let Some((_, inner)) = member.nested().filter(|_| depth < DEEPEST) {
                self.inside(member.name(), |search| search.nested(inner, depth + 1));
            }
        }
    }

    fn secret_keys(&mut self, value: &Expr) {
        match &value.kind {
            ExprKind::Tuple(items) => items.iter().for_each(|item| self.secret_keys(item)),
            ExprKind::Object(entries) => {
                for (key, value) in entries {
                    key.as_string().into_iter().for_each(|name| self.argument(name, value, None));
                }
            }
            _ => {}
        }
    }

    fn calls_in_body(&mut self, body: &Body) {
        for attribute in &body.attributes {
            self.inside(&attribute.name.text, |search| search.calls(&attribute.value));
        }
        for block in &body.blocks {
            block.iterator().into_iter().for_each(|(_, collection)| self.calls_anywhere(collection));
            self.inside(block.generated_kind(), |search| search.calls_in_body(block.generated_body()));
        }
    }

    /// Finds `sensitive(...)`. Where it can, it names the place, which means the same in another revision.
    fn calls(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Object(entries) if entries.iter().all(|(key, _)| key.as_string().is_some()) => {
                for (key, value) in entries {
                    key.as_string().into_iter().for_each(|name| self.inside(name, |search| search.calls(value)));
                }
            }
            _ => {
                if is_sensitive_call(expr) {
                    self.add(false);
                }
                self.calls_anywhere(expr);
            }
        }
    }

    fn calls_anywhere(&mut self, expr: &Expr) {
        expr.visit(&mut |inner| {
            if is_sensitive_call(inner) {
                let subject = Demanded::Written(self.index, inner.clone().into());
                self.sinks.push(Demand { subject, wanted: Wanted::default() });
            }
        });
    }
}

fn is_sensitive_call(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(call) if call.name.text.trim_start_matches("core::") == "sensitive")
}
