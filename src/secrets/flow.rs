//! Follows values back from sensitive places to the literals that they are made of.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{ANY_FOLDER, Declaration, Declarations, TERRAGRUNT, VARIABLES_FILE};
use super::wanted::{Wanted, key_of, literal_key};
use crate::Str;
use crate::diag::Span;
use crate::source::Sources;
use crate::syntax::{Body, Call, Expr, ExprKind, Group, Reference, TemplatePart, TokenKind, nested_parts};
use crate::value::Value;

/// Past this a whole value is wanted in place of its parts, which keeps the work linear.
const MOST_PARTS: usize = 200;

const META_ARGUMENTS: [&str; 7] = ["count", "for_each", "depends_on", "provider", "providers", "lifecycle", "source"];
/// The results in which providers give back all of a block's arguments.
const COPIES: [&str; 3] = ["output", "outputs", "rendered"];

pub struct Literal {
    pub span: Span,
    pub form: LiteralForm,
}

pub enum LiteralForm {
    /// A string, a number or a bool.
    Whole(Value),
    /// Text within a template, or a name that lacks its quotes.
    Text,
    /// The whole of a file that a function reads.
    File,
}

/// A top-level block or a local value in one module.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Address {
    folder: Str,
    kind: Str,
    pub first: Str,
    second: Str,
}

impl Address {
    pub fn new(folder: &Str, kind: &str, first: Str, second: Str) -> Address {
        Address { folder: folder.clone(), kind: kind.into(), first, second }
    }

    pub fn of(declaration: &Declaration) -> Address {
        Address::new(&declaration.folder, declaration.kind(), declaration.label(0), declaration.label(1))
    }
}

/// Something whose value is secret, wholly or in part.
#[derive(Clone)]
pub struct Demand {
    pub(super) subject: Demanded,
    pub(super) wanted: Wanted,
}

#[derive(Clone)]
pub(super) enum Demanded {
    Named(Address),
    /// An expression in the declaration at this position.
    Written(usize, Rc<Expr>),
}

/// What gives a name its value, in the declaration at some position.
#[derive(Clone, Copy)]
enum Definition<'a> {
    Expr(&'a Expr),
    /// An expression in which a name can only be a string that lacks its quotes.
    Constant(&'a Expr),
    Body(&'a Body),
}

/// A name that `for`, `for_each` or `dynamic` gives to each element of a collection.
struct Binding<'a> {
    within: Span,
    collection: &'a Expr,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Key,
    Value,
    /// An object with both, such as `each`.
    Entry,
}

struct Flow<'a> {
    declarations: &'a [Declaration],
    sources: &'a Sources,
    definitions: FxHashMap<Address, Vec<(usize, Definition<'a>)>>,
    /// For each declaration that has been asked about.
    bindings: FxHashMap<usize, FxHashMap<&'a str, Vec<Binding<'a>>>>,
    /// A list rather than recursion, since chains of names may be very long.
    pending: Vec<(usize, Definition<'a>, Wanted)>,
    asked: FxHashMap<Address, FxHashSet<Wanted>>,
    asked_collections: FxHashMap<*const Expr, FxHashSet<Wanted>>,
    file_names: FxHashSet<Str>,
    literals: Vec<Literal>,
}

pub(super) fn follow(
    declarations: &Declarations,
    sources: &Sources,
    sinks: Vec<Demand>,
) -> (Vec<Literal>, Vec<Demand>) {
    if sinks.is_empty() {
        return Default::default();
    }
    let (bindings, pending, asked, asked_collections, file_names, literals) = Default::default();
    let (declarations, definitions) = (&declarations.all[..], definitions(&declarations.all));
    let mut flow =
        Flow { declarations, sources, definitions, bindings, pending, asked, asked_collections, file_names, literals };
    for Demand { subject, wanted } in &sinks {
        match subject {
            Demanded::Named(address) => flow.ask(address.clone(), wanted.clone()),
            Demanded::Written(at, expr) => flow.expr(*at, expr, wanted),
        }
    }
    while let Some((at, definition, wanted)) = flow.pending.pop() {
        match definition {
            Definition::Expr(expr) => flow.expr(at, expr, &wanted),
            Definition::Body(body) => flow.body(at, body, &wanted),
            Definition::Constant(expr) => flow.constant(at, expr, &wanted),
        }
    }
    let is_named = |path: &str| flow.file_names.iter().any(|name| path.ends_with(&**name));
    let files = sources.files().filter(|file| !file.is_module_file() && is_named(&file.path));
    flow.literals.extend(files.map(|file| Literal { span: file.span(), form: LiteralForm::File }));
    let passed = flow.asked.into_iter().flat_map(|(address, parts)| {
        parts.into_iter().map(move |wanted| Demand { subject: Demanded::Named(address.clone()), wanted })
    });
    (flow.literals, passed.collect())
}

fn definitions(declarations: &[Declaration]) -> FxHashMap<Address, Vec<(usize, Definition<'_>)>> {
    let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (at, declaration) in declarations.iter().enumerate() {
        let (body, folder) = (&*declaration.block.body, &declaration.folder);
        let mut define = |address, definition| all.entry(address).or_default().push((at, definition));
        let own = match declaration.kind() {
            "variable" => body.value_of("default").map(Definition::Constant),
            "output" => body.value_of("value").map(Definition::Expr),
            _ => Some(Definition::Body(body)),
        };
        own.into_iter().for_each(|own| define(Address::of(declaration), own));

        let root = Str::from(".");
        let (kind, folders) = match (declaration.kind(), &declaration.callee) {
            ("locals", _) => ("locals", vec![folder]),
            (VARIABLES_FILE, _) => ("variable", vec![folder, &root]),
            (_, Some(callee)) => ("variable", vec![callee]),
            _ => continue,
        };
        for folder in folders {
            let named = |name: &Str| Address::new(folder, kind, name.clone(), Str::default());
            for attribute in &body.attributes {
                let form = if declaration.kind() == VARIABLES_FILE { Definition::Constant } else { Definition::Expr };
                define(named(&attribute.name.text), form(&attribute.value));
            }
            // Terraform 0.11 may write a map as a block.
            body.blocks.iter().for_each(|block| define(named(&block.kind.text), Definition::Body(&block.body)));
        }
    }
    all
}

/// Notes that a part is wanted. Gives what to look for, unless that has been done.
fn newly_asked(asked: &mut FxHashSet<Wanted>, wanted: Wanted) -> Option<Wanted> {
    let wanted = if asked.len() < MOST_PARTS { wanted } else { wanted.whole() };
    (!asked.contains(&wanted.whole()) && asked.insert(wanted.clone())).then_some(wanted)
}

impl<'a> Flow<'a> {
    fn ask(&mut self, address: Address, wanted: Wanted) {
        let Some(wanted) = newly_asked(self.asked.entry(address.clone()).or_default(), wanted) else { return };
        if address.folder == "." && address.kind == "variable" {
            self.ask_terragrunt(&wanted.below(&[Some("inputs".into()), Some(address.first.clone())]));
        }
        let pins = Address { folder: ANY_FOLDER.into(), ..address.clone() };
        for &(at, definition) in [address, pins].iter().filter_map(|address| self.definitions.get(address)).flatten() {
            self.pending.push((at, definition, wanted.clone()));
        }
    }

    /// Asks for a part of every Terragrunt file, such as `inputs.name` or `locals.name`.
    fn ask_terragrunt(&mut self, wanted: &Wanted) {
        let (kind, name, wanted) = match &wanted.path[..] {
            [Some(section), Some(name), rest @ ..] if section == "locals" => {
                ("locals", name.clone(), wanted.with_path(rest.to_vec()))
            }
            _ => ("", Str::default(), wanted.clone()),
        };
        let address = Address::new(&TERRAGRUNT.into(), kind, name, Str::default());
        if self.definitions.contains_key(&address) {
            self.ask(address, wanted);
        }
    }

    fn found(&mut self, span: Span, value: Option<&Value>, wanted: &Wanted) {
        if wanted.is_file_name {
            let text = value.and_then(Value::as_str).map_or(self.sources.text(span), |text| text);
            self.file_names.extend(text.rsplit('/').next().filter(|name| !name.is_empty()).map(Str::from));
        } else if value.is_none_or(|it| it.as_str().is_some() || !(it.is_null() || wanted.only_strings)) {
            self.literals.push(Literal { span, form: value.cloned().map_or(LiteralForm::Text, LiteralForm::Whole) });
        }
    }

    fn body(&mut self, at: usize, body: &'a Body, wanted: &Wanted) {
        let is_whole = wanted.path.first().is_none_or(Option::is_none);
        let of = |name: &str| wanted.of_entry(Some(name)).filter(|_| !(is_whole && META_ARGUMENTS.contains(&name)));
        for attribute in &body.attributes {
            of(&attribute.name.text).into_iter().for_each(|wanted| self.expr(at, &attribute.value, &wanted));
        }
        for block in &body.blocks {
            let wanted = of(block.generated_kind()).and_then(|wanted| wanted.of_element(None));
            wanted.into_iter().for_each(|wanted| self.body(at, block.generated_body(), &wanted));
        }
    }

    fn constant(&mut self, at: usize, expr: &'a Expr, wanted: &Wanted) {
        self.expr(at, expr, wanted);
        expr.visit_references(&mut |_, span| self.found(span, None, wanted));
    }

    fn all(&mut self, at: usize, exprs: impl IntoIterator<Item = &'a Expr>, wanted: &Wanted) {
        exprs.into_iter().for_each(|expr| self.expr(at, expr, wanted));
    }

    /// What only chooses among values, such as a condition or a key, is no part of the result.
    fn expr(&mut self, at: usize, expr: &'a Expr, wanted: &Wanted) {
        match &expr.kind {
            ExprKind::Literal(value) => self.found(expr.span, Some(value), wanted),
            ExprKind::Reference(reference) => self.reference(at, reference, wanted),
            ExprKind::Access(base, steps) => self.expr(at, base, &wanted.before(steps)),
            ExprKind::Wrapped(inner) => self.expr(at, inner, wanted),
            ExprKind::Conditional(operands) => self.all(at, &operands[1..], wanted),
            ExprKind::Unary(..) | ExprKind::Binary(..) => self.all(at, expr.children(), &wanted.whole()),
            ExprKind::Call(call) => self.call(at, call, wanted),
            ExprKind::Tuple(items) => {
                for (position, item) in items.iter().enumerate() {
                    wanted.of_element(Some(position)).into_iter().for_each(|wanted| self.expr(at, item, &wanted));
                }
            }
            ExprKind::Object(entries) => {
                for (key, value) in entries {
                    let name = key.as_literal().and_then(literal_key);
                    self.all(at, (name.is_none() && wanted.path.is_empty()).then_some(key), wanted);
                    wanted.of_entry(name.as_deref()).into_iter().for_each(|wanted| self.expr(at, value, &wanted));
                }
            }
            ExprKind::For(it) => {
                self.all(at, it.key.iter().filter(|_| wanted.path.is_empty()), wanted);
                let of_each = if it.key.is_some() { wanted.of_entry(None) } else { wanted.of_element(None) };
                self.expr(at, &it.value, &of_each.filter(|_| !it.grouped).unwrap_or_else(|| wanted.whole()));
            }
            ExprKind::Template(parts) => {
                self.template_text(expr.span, wanted);
                for part in nested_parts(parts) {
                    if let TemplatePart::Interpolation(inner) = part {
                        self.expr(at, inner, &wanted.whole());
                    }
                }
            }
        }
    }

    fn template_text(&mut self, span: Span, wanted: &Wanted) {
        let Some(file) = self.sources.file(span.file) else { return };
        let mut depth = 0;
        for token in file.tokens_around(span.start).1.iter().take_while(|token| token.start < span.end) {
            match token.kind {
                TokenKind::Open(Group::Interpolation | Group::Directive) => depth += 1,
                TokenKind::Close(Group::Interpolation | Group::Directive) => depth -= 1,
                TokenKind::Text if depth == 0 => {
                    self.found(Span { start: token.start, end: token.end, ..span }, None, wanted)
                }
                _ => {}
            }
        }
    }

    fn call(&mut self, at: usize, call: &'a Call, wanted: &Wanted) {
        let (whole, arguments) = (wanted.whole(), &call.arguments[..]);
        match (call.name.text.trim_start_matches("core::"), arguments) {
            _ if call.expand_last => self.all(at, arguments, &whole),
            ("merge" | "try" | "coalesce" | "sensitive" | "nonsensitive" | "tomap" | "tolist", _) => {
                self.all(at, arguments, wanted);
            }
            ("lookup", [map, key, default @ ..]) => {
                self.expr(at, map, &wanted.below(&[key.as_literal().and_then(literal_key)]));
                self.all(at, default, wanted);
            }
            ("read_terragrunt_config", _) => self.ask_terragrunt(wanted),
            ("get_env", [_, default @ ..]) => self.all(at, default, wanted),
            ("element", [list, _]) => self.expr(at, list, &wanted.below(&[None])),
            ("file" | "filebase64" | "templatefile", [name, variables @ ..]) => {
                self.expr(at, name, &Wanted { is_file_name: true, ..Wanted::default() });
                self.all(at, variables, &whole);
            }
            // The other arguments of these say how to cut or lay out the value.
            ("substr" | "slice" | "trim" | "trimprefix" | "trimsuffix" | "cidrhost" | "cidrsubnet", [value, ..])
            | ("join" | "split" | "regex" | "regexall" | "indent", [_, value]) => self.expr(at, value, &whole),
            ("replace", [text, _, replacement]) => self.all(at, [text, replacement], &whole),
            _ => self.all(at, arguments, &whole),
        }
    }

    fn reference(&mut self, at: usize, reference: &'a Reference, wanted: &Wanted) {
        let (root, folder) = (&reference.root, &self.declarations[at].folder);
        if self.follow_binding(at, reference, wanted) {
            return;
        }
        if reference.steps.is_empty() {
            // A name on its own refers to nothing: it is a secret without its quotes.
            return self.found(root.span, None, wanted);
        }
        if folder == TERRAGRUNT && root.text == "include" {
            // An include block may have no label.
            let labelled = reference.steps.get(1..).unwrap_or_default();
            return [&reference.steps[..], labelled]
                .iter()
                .for_each(|steps| self.ask_terragrunt(&wanted.before(steps)));
        }
        let name = |position| reference.steps.get(position).and_then(key_of).unwrap_or_default();
        let (address, used) = match &*root.text {
            "var" => (Address::new(folder, "variable", name(0), Str::default()), 1),
            "local" => (Address::new(folder, "locals", name(0), Str::default()), 1),
            "module" => (Address::new(folder, "module", name(0), Str::default()), 1),
            kind @ ("data" | "ephemeral") => (Address::new(folder, kind, name(0), name(1)), 2),
            _ => (Address::new(folder, "resource", root.text.clone(), name(0)), 1),
        };
        let wanted = wanted.before(reference.steps.get(used..).unwrap_or_default());
        if matches!(&*root.text, "var" | "local") { self.ask(address, wanted) } else { self.result(address, wanted) }
    }

    /// Asks for a part of what a resource or a module call gives.
    fn result(&mut self, address: Address, wanted: Wanted) {
        let declarations = self.declarations;
        let blocks = self.definitions.get(&address).into_iter().flatten().map(|&(at, _)| &declarations[at]);
        let is_set = |name| blocks.clone().any(|declaration| declaration.block.body.value_of(name).is_some());
        let of_instance = match (is_set("count"), is_set("for_each")) {
            (true, _) => wanted.of_element(None),
            (_, true) => wanted.of_entry(None),
            _ => None,
        };
        let wanted = of_instance.unwrap_or(wanted);
        let name = wanted.path.first().cloned().flatten();
        match (blocks.clone().find_map(|declaration| declaration.callee.as_ref()), name) {
            (Some(callee), Some(name)) => {
                self.ask(
                    Address::new(callee, "output", name, Str::default()),
                    wanted.with_path(wanted.path[1..].to_vec()),
                );
            }
            (Some(callee), None) => {
                let outputs = self.definitions.keys().filter(|it| it.folder == *callee && it.kind == "output");
                outputs.cloned().collect::<Vec<_>>().into_iter().for_each(|output| self.ask(output, wanted.whole()));
            }
            (None, Some(name)) if COPIES.contains(&&*name) => self.ask(address, wanted.whole()),
            (None, Some(_)) => self.ask(address, wanted),
            // Of a whole resource, a number such as the length of a password is a setting.
            (None, None) => self.ask(address, Wanted { only_strings: true, ..wanted }),
        }
    }

    /// Whether the reference is to the element of a loop, in which case it asks for that part of the collection.
    fn follow_binding(&mut self, at: usize, reference: &Reference, wanted: &Wanted) -> bool {
        let declarations = self.declarations;
        let named = self.bindings.entry(at).or_insert_with(|| bindings(&declarations[at])).get(&*reference.root.text);
        let mut is_bound = false;
        // In a JSON string with escapes all spans are the same, so touching must do.
        let applies =
            |it: &&Binding| it.within.start <= reference.root.span.end && reference.root.span.start <= it.within.end;
        for &Binding { collection, role, .. } in named.into_iter().flatten().filter(applies) {
            is_bound = true;
            let wanted = wanted.before(&reference.steps);
            let wanted = match role {
                Role::Key => Some(wanted.whole()),
                Role::Value => Some(wanted.below(&[None])),
                Role::Entry => wanted.of_entry(Some("value")).map(|wanted| wanted.below(&[None])),
            };
            let asked = self.asked_collections.entry(collection).or_default();
            let wanted = wanted.and_then(|wanted| newly_asked(asked, wanted));
            self.pending.extend(wanted.map(|wanted| (at, Definition::Expr(collection), wanted)));
        }
        is_bound
    }
}

fn bindings(declaration: &Declaration) -> FxHashMap<&str, Vec<Binding<'_>>> {
    let mut all: FxHashMap<_, Vec<_>> = FxHashMap::default();
    let mut bind =
        |name, within, collection, role| all.entry(name).or_default().push(Binding { within, collection, role });
    let block = &declaration.block;
    block
        .body
        .value_of("for_each")
        .into_iter()
        .for_each(|collection| bind("each", block.span, collection, Role::Entry));
    block.body.visit(&mut |body| {
        for (block, (name, collection)) in body.blocks.iter().filter_map(|block| Some((block, block.iterator()?))) {
            bind(name, block.span, collection, Role::Entry);
        }
        for attribute in &body.attributes {
            attribute.value.visit(&mut |expr| {
                for (each, within) in expr.iterations() {
                    each.key.iter().for_each(|key| bind(key, within, &each.collection, Role::Key));
                    bind(&each.value, within, &each.collection, Role::Value);
                }
            });
        }
    });
    all
}
