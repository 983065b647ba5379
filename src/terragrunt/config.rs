//! One Terragrunt file with those that it includes. Each section is evaluated once, when it is first needed.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::merge::Strategy;
use super::schema::{LABELLED_BLOCKS, check_names, label_of, with_type};
use super::scope::{FileScope, Stage};
use super::{Evaluation, files::Found};
use crate::Str;
use crate::diag::{Diagnostic, Span};
use crate::eval::Evaluator;
use crate::source::{SourceFile, join_paths};
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, attribute_named};
use crate::value::{Entry, Value};

pub(super) struct Config<'a> {
    pub run: &'a Evaluation<'a>,
    /// Of the file itself, absolute. It is what `get_terragrunt_dir()` gives in the included files too.
    pub folder: String,
    pub own: File,
    pub includes: Vec<Include>,
    /// What `dependency.NAME` gives.
    pub dependencies: RefCell<FxHashMap<Str, Value>>,
    merged: Sections,
}

pub(super) struct Include {
    /// Empty if the block has no label.
    pub name: Str,
    pub file: File,
    pub strategy: Strategy,
    pub is_exposed: bool,
}

pub(super) struct File {
    /// Absolute.
    pub folder: String,
    path: Str,
    body: Option<Rc<Body>>,
    /// Those evaluated so far.
    pub locals: OnceCell<RefCell<FxHashMap<Str, Value>>>,
    sections: Sections,
}

#[derive(Default)]
struct Sections(RefCell<FxHashMap<Str, Section>>);

#[derive(Clone)]
enum Section {
    Started,
    Done(Option<Value>),
}

impl Sections {
    fn get(&self, run: &Evaluation, name: &str, evaluate: &dyn Fn() -> Option<Value>) -> Option<Value> {
        let known = self.0.borrow().get(name).cloned();
        let value = match known {
            Some(Section::Done(value)) => return value,
            Some(Section::Started) => {
                let detail = format!("\"{name}\" is needed to work out itself.");
                run.fail(&Value::bool(true), "Cycle in the Terragrunt configuration", detail);
                Some(Value::failed())
            }
            None => {
                self.0.borrow_mut().insert(name.into(), Section::Started);
                evaluate()
            }
        };
        self.0.borrow_mut().insert(name.into(), Section::Done(value.clone()));
        value
    }
}

impl File {
    fn read(run: &Evaluation, file: &SourceFile) -> File {
        let body = file.body().map_err(|errors| errors.iter().for_each(|error| run.report(error.clone()))).ok();
        let file = File {
            folder: join_paths(&run.folder, file.folder()),
            path: file.path.clone(),
            body: body.cloned(),
            locals: OnceCell::new(),
            sections: Sections::default(),
        };
        match &file.body {
            Some(body) if body.is_json => {
                let detail = "knownafter reads Terragrunt files only in the HCL syntax, not in JSON.";
                run.report(Diagnostic::error("Not modelled", detail).at(body.span));
            }
            Some(body) => check_names(run, body),
            None => {}
        }
        file
    }

    pub fn blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.body.iter().flat_map(|body| &body.blocks).filter(move |block| block.kind.text == kind)
    }

    fn local_arguments(&self) -> &[Attribute] {
        self.blocks("locals").next().map_or(&[], |block| &block.body.attributes)
    }
}

impl<'a> Config<'a> {
    pub fn load(run: &'a Evaluation<'a>, file: &SourceFile, folder: String) -> Config<'a> {
        let (includes, dependencies, merged) = Default::default();
        let mut config = Config { run, folder, own: File::read(run, file), includes, dependencies, merged };
        let includes = config.own.blocks("include").filter_map(|block| config.include(block)).collect();
        config.includes = includes;
        // Terragrunt evaluates every local, so a mistake in one that nothing uses is an error too.
        for file in config.includes.iter().map(|include| &include.file).chain([&config.own]) {
            config.locals(file);
        }
        config
    }

    fn include(&self, block: &Block) -> Option<Include> {
        let run = self.run;
        let settings = self.block_value(&self.own, block, Stage::Include);
        let Some(path) = settings.get("path").filter(|it| it.as_str().is_some()) else {
            run.fail(settings.get("path").unwrap_or(&settings), "Invalid include", "It needs a path.");
            return None;
        };
        let file = match run.find(&self.folder, path, run.span_of(path)) {
            Found::File(file) => File::read(run, file),
            Found::MadeUp => {
                run.fail(path, "Include not known", "Only a real run could tell which file this is.");
                return None;
            }
            Found::Absent(detail) => {
                run.fail(path, "Include not found", detail);
                return None;
            }
        };
        if let Some(nested) = file.blocks("include").next() {
            let detail = "An included file may not include another: Terragrunt allows only one level.";
            run.report(Diagnostic::error("Nested include", detail).at(nested.header));
        }
        let strategy = match settings.text("merge_strategy") {
            None | Some("shallow") => Strategy::Shallow,
            Some("deep") => Strategy::Deep,
            Some("no_merge") => Strategy::None,
            Some(_) => {
                run.fail(&settings, "Invalid include", "merge_strategy must be no_merge, shallow or deep.");
                Strategy::Shallow
            }
        };
        let is_exposed = settings.get("expose").and_then(Value::as_bool) == Some(true);
        Some(Include { name: label_of(block), file, strategy, is_exposed })
    }

    pub fn included_paths(&self) -> Vec<String> {
        self.includes.iter().map(|include| include.file.path.to_string()).collect()
    }

    fn evaluate(&self, file: &File, stage: Stage, expr: &Expr) -> Value {
        let scope = FileScope { config: self, file, stage };
        let mut evaluator = Evaluator::new(&self.run.context, &scope);
        let value = evaluator.evaluate(expr);
        evaluator.diagnostics.into_iter().for_each(|diagnostic| self.run.report(diagnostic));
        value
    }

    /// Evaluates each local after those that it refers to, with no recursion, since a chain may be long.
    pub fn locals<'f>(&self, file: &'f File) -> &'f RefCell<FxHashMap<Str, Value>> {
        if let Some(known) = file.locals.get() {
            return known;
        }
        let known = file.locals.get_or_init(RefCell::default);
        let arguments = file.local_arguments();
        let mut waiting: FxHashMap<&str, &Attribute> = arguments.iter().map(|it| (&*it.name.text, it)).collect();
        let mut stack: Vec<(&Attribute, bool)> = arguments.iter().rev().map(|it| (it, false)).collect();
        while let Some((local, is_ready)) = stack.pop() {
            if is_ready {
                let value = self.evaluate(file, Stage::Locals, &local.value);
                let value = self.run.named(value, &format!("local.{}", local.name.text), local.span);
                known.borrow_mut().insert(local.name.text.clone(), value);
            } else if waiting.remove(&*local.name.text).is_some() {
                stack.push((local, true));
                local.value.visit_references(&mut |reference, _| {
                    let name = super::scope::step_name(reference, 0).filter(|_| reference.root.text == "local");
                    stack.extend(name.and_then(|name| waiting.get(name)).map(|&needed| (needed, false)));
                });
            }
        }
        known
    }

    pub fn declares_local(file: &File, name: &str) -> bool {
        attribute_named(file.local_arguments(), name).is_some()
    }

    /// A block's arguments as an object. Hooks are left out, and `extra_arguments` is a list, since its order counts.
    fn block_value(&self, file: &File, block: &Block, stage: Stage) -> Value {
        let name = [&*block.kind.text, &label_of(block)].join(".");
        let name = name.trim_end_matches('.');
        let argument = |it: &Attribute| {
            let value = with_type(&it.name.text, self.evaluate(file, stage, &it.value));
            (it.name.text.clone(), self.run.named(value, &format!("{name}.{}", it.name.text), it.span))
        };
        let mut entries: Vec<Entry> = block.body.attributes.iter().map(argument).collect();
        // A null does not override what an included file sets.
        entries.retain(|(name, value)| !value.is_null() || name == "default");
        let nested = block.body.blocks.iter().filter(|it| it.kind.text == "extra_arguments");
        match &*block.kind.text {
            "terraform" => {
                let all = nested.map(|it| self.block_value(file, it, stage)).collect();
                entries.push(("extra_arguments".into(), Value::tuple(all)));
            }
            "extra_arguments" => entries.push(("name".into(), Value::string(&label_of(block)))),
            "feature" => {
                let default = entries.iter().find(|(name, _)| name == "default").map(|(_, value)| value.clone());
                entries.extend(default.map(|value| ("value".into(), value)));
            }
            _ => {}
        }
        self.run.named(Value::object(entries), name, block.header)
    }

    /// What one file alone says under a top-level name.
    pub fn section(&self, file: &File, name: &str) -> Option<Value> {
        if name == "locals" {
            return Some(Value::object(self.locals(file).borrow().clone().into_iter().collect()));
        }
        file.sections.get(self.run, name, &|| {
            let mut values = file.blocks(name).map(|it| (label_of(it), self.block_value(file, it, Stage::Rest)));
            let blocks = match LABELLED_BLOCKS.contains(&name) {
                true => Some(Value::object(values.collect())).filter(|all| !all.is_empty()),
                false => values.next().map(|(_, value)| value),
            };
            let Some(argument) = attribute_named(&file.body.as_ref()?.attributes, name) else { return blocks };
            let value = self.evaluate(file, Stage::Rest, &argument.value);
            match blocks {
                _ if value.is_null() => blocks,
                _ if name == "inputs" => Some(self.with_named_inputs(&value, argument)),
                Some(blocks) if name == "generate" => Some(self.run.merge(&value, &blocks, Strategy::Shallow)),
                _ => Some(self.run.named(value, name, argument.span)),
            }
        })
    }

    /// Gives each input the place where it is written, or else that of the whole argument.
    fn with_named_inputs(&self, inputs: &Value, argument: &Attribute) -> Value {
        if inputs.is_shapeless() {
            return self.run.named(inputs.clone(), "inputs", argument.name.span);
        } else if inputs.entries().is_none() && !inputs.is_failed() {
            let detail = "The inputs must be an object, such as { name = \"value\" }.";
            self.run.report(Diagnostic::error("Invalid inputs", detail).at(argument.value.span));
            return Value::failed();
        }
        let mut spans = FxHashMap::<&str, Span>::default();
        let mut pending = vec![&*argument.value];
        while let Some(expr) = pending.pop() {
            let ExprKind::Object(entries) = &expr.kind else {
                pending.extend(expr.children().into_iter().rev());
                continue;
            };
            spans
                .extend(entries.iter().filter_map(|(key, value)| Some((&**key.as_string()?, key.span.to(value.span)))));
        }
        let named = |(name, value): &Entry| {
            let span = spans.get(&**name).copied().unwrap_or(argument.name.span);
            let value = self.run.context.provenance.extract(inputs, value);
            (name.clone(), self.run.named(value, &format!("inputs.{name}"), span))
        };
        let all = inputs.entries().map(|entries| Value::object(entries.iter().map(named).collect()));
        all.map_or_else(Value::failed, |all| all.opened(inputs.lacking()))
    }

    /// A section with those of the included files merged into it.
    pub fn merged(&self, name: &str) -> Option<Value> {
        self.merged.get(self.run, name, &|| {
            let mut merged = self.section(&self.own, name);
            for include in self.includes.iter().rev().filter(|it| it.strategy != Strategy::None && name != "locals") {
                merged = match (self.section(&include.file, name), merged) {
                    (Some(parent), Some(child)) => {
                        Some(self.run.merge_section(name, &parent, &child, include.strategy))
                    }
                    (parent, child) => child.or(parent),
                };
            }
            merged
        })
    }
}
