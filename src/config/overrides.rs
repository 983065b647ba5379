//! Test and mock files as pins: their `override_*` blocks and mock defaults, with the precedence of `terraform test`.

use rustc_hash::FxHashSet;

use super::content::{Content, Schema, block, constant, expression, fixed, open};
use super::folder::files_in;
use super::reader::Reader;
use super::{Module, ProviderRef};
use crate::Str;
use crate::addr::{InstanceAddr, Key, Mode, ModuleAddr, Pattern, ProviderSource};
use crate::diag::{Diagnostic, FileId, Severity};
use crate::eval::{Context, Evaluator, NoVariables};
use crate::release::Release;
use crate::source::{SourceFile, Sources, folder_prefix};
use crate::syntax::Block;
use crate::value::Value;

const TEST_FILE: Schema = open(&[
    block("run", 1),
    block("mock_provider", 1),
    block("mock_data", 1),
    block("mock_resource", 1),
    block("override_data", 0),
    block("override_resource", 0),
    block("override_module", 0),
]);
const RUN: Schema = open(&[
    fixed("providers"),
    block("module", 0),
    block("override_data", 0),
    block("override_resource", 0),
    block("override_module", 0),
]);
const MOCK_PROVIDER: Schema = open(&[
    constant("alias"),
    constant("source"),
    block("mock_data", 1),
    block("mock_resource", 1),
    block("override_data", 0),
    block("override_resource", 0),
]);
const PIN: Schema = open(&[fixed("target"), expression("values"), expression("outputs"), expression("defaults")]);

const TEST_ENDINGS: [&str; 4] = [".tftest.hcl", ".tftest.json", ".tofutest.hcl", ".tofutest.json"];
const MOCK_ENDINGS: [&str; 2] = [".tfmock.hcl", ".tfmock.json"];

/// A provider configuration of the root module: its source and its alias.
pub type RootProvider = (ProviderSource, Option<Str>);

/// In order of precedence.
#[derive(Default)]
pub struct Overrides(Vec<Override>);

struct Override {
    target: Overridden,
    values: Value,
    /// Inside a `mock_provider` block, it holds only for what uses that provider.
    provider: Option<RootProvider>,
}

enum Overridden {
    Address(Pattern),
    Type(Mode, Str),
}

impl Overrides {
    /// Reads the files at `paths`, of which the later win, or else every test and mock file. Problems in them are
    /// warnings, since the configuration can be planned without them.
    pub fn read(
        root: &Module,
        sources: &Sources,
        paths: Option<&[String]>,
        release: Release,
    ) -> (Self, Vec<Diagnostic>) {
        let mut diagnostics = Vec::new();
        let mut reader = PinReader {
            reader: Reader::new(release, &mut diagnostics),
            context: Context::new(release, sources),
            root,
            overrides: Vec::new(),
            mock_sources: FxHashSet::default(),
        };
        match paths {
            Some(paths) => paths.iter().rev().for_each(|path| reader.named_file(path)),
            None => reader.all_files(),
        }
        let overrides = Overrides(reader.overrides);
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.severity = Severity::Warning);
        (overrides, diagnostics)
    }

    /// An override of the instance wins over one of its block, wherever each is written, and both over a mock's defaults.
    pub fn for_instance(
        &self,
        address: &InstanceAddr,
        provider: Option<(&ProviderSource, &Option<Str>)>,
    ) -> Option<&Value> {
        let applies =
            |it: &&Override| it.provider.as_ref().is_none_or(|(source, alias)| provider == Some((source, alias)));
        let rank = |target: &Overridden| match target {
            Overridden::Type(mode, name) => {
                (*mode == address.resource.mode && *name == address.resource.type_name).then_some(2)
            }
            Overridden::Address(pattern) => {
                let (resource, key) = pattern.resource.as_ref()?;
                let is_block =
                    *resource == address.resource && pattern.module_below(&ModuleAddr::default()) == address.module;
                (is_block && (*key == address.key || *key == Key::None)).then_some(u8::from(*key != address.key))
            }
        };
        let ranked = self.0.iter().filter(applies).filter_map(|it| Some((rank(&it.target)?, &it.values)));
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, values)| values)
    }

    /// The outputs that stand for a module instance, of which nothing is then planned.
    pub fn for_module(&self, address: &ModuleAddr) -> Option<&Value> {
        let step = address.last().filter(|_| !self.0.is_empty())?;
        let find = |wanted: &ModuleAddr| {
            self.0.iter().find(|it| match &it.target {
                Overridden::Address(it) => it.resource.is_none() && it.module_below(&ModuleAddr::default()) == *wanted,
                Overridden::Type(..) => false,
            })
        };
        find(address).or_else(|| find(&step.parent.child(step.name.clone(), Key::None))).map(|it| &it.values)
    }

    /// Whether a module instance, or one around it, is overridden.
    pub fn covers(&self, address: &ModuleAddr) -> bool {
        let mut lineage = std::iter::successors(Some(address), |module| module.last().map(|step| &step.parent));
        !self.0.is_empty() && lineage.any(|module| self.for_module(module).is_some())
    }
}

struct PinReader<'a> {
    reader: Reader<'a>,
    context: Context<'a>,
    root: &'a Module,
    overrides: Vec<Override>,
    /// The files that a `mock_provider` block has taken as its `source`.
    mock_sources: FxHashSet<FileId>,
}

fn has_ending(file: &SourceFile, endings: &[&str]) -> bool {
    endings.iter().any(|ending| file.path.ends_with(ending))
}

impl PinReader<'_> {
    fn named_file(&mut self, path: &str) {
        match self.context.sources.content(path) {
            Some(file) => self.file(file),
            None => {
                self.reader.diagnostics.push(Diagnostic::error("Pins not read", format!("There is no file {path}.")))
            }
        }
    }

    fn all_files(&mut self) {
        let sources = self.context.sources;
        for (name, file) in [".", "tests"].into_iter().flat_map(|folder| files_in(sources, folder)) {
            if has_ending(file, &TEST_ENDINGS) && !name.starts_with('.') {
                self.file(file);
            }
        }
        for file in sources.below(".").into_iter().filter(|file| file.has_content()) {
            if has_ending(file, &MOCK_ENDINGS) && !file.path.starts_with('.') && !self.mock_sources.contains(&file.id) {
                self.file(file);
            }
        }
    }

    fn content(&mut self, file: &SourceFile, schema: &Schema) -> Option<Content> {
        let body = self.reader.parsed(file)?;
        Some(self.reader.body_content(&body, body.span, schema))
    }

    fn file(&mut self, file: &SourceFile) {
        let Some(content) = self.content(file, &TEST_FILE) else { return };
        let run = self.only_run(&content);
        let passed = run.as_ref().and_then(|run| run.value("providers")).map(|expr| self.reader.passed_providers(expr));
        run.iter().chain([&content]).for_each(|content| self.add_all(content, None));
        for block in content.blocks("mock_provider") {
            let mock = self.reader.content(block, &MOCK_PROVIDER);
            let name =
                ProviderRef { local_name: block.labels[0].text.clone(), alias: self.reader.text(&mock, "alias") };
            // A run may hand the mocks over under other names.
            let names = passed.as_ref().map_or_else(
                || vec![&name],
                |passed| passed.iter().filter(|it| it.outer == name).map(|it| &it.inner).collect(),
            );
            for name in names {
                self.mock_provider(&mock, (self.root.provider_source(&name.local_name), name.alias.clone()));
            }
        }
    }

    /// The one `run` block that is about the configuration itself, rather than about a module that sets a test up.
    fn only_run(&mut self, file: &Content) -> Option<Content> {
        let runs = file.blocks("run").map(|run| self.reader.content(run, &RUN));
        let mut runs: Vec<_> = runs.filter(|run| run.blocks("module").next().is_none()).collect();
        if runs.len() <= 1 {
            return runs.pop();
        }
        if let Some(first) = runs.iter().find_map(|run| run.blocks.first()) {
            let detail = format!(
                "This file has {} run blocks, so the overrides inside them are not used. Move those that you want to \
                 the top of the file.",
                runs.len()
            );
            self.reader.warn("Overrides not used", detail, first.header);
        }
        None
    }

    fn mock_provider(&mut self, mock: &Content, provider: RootProvider) {
        self.add_all(mock, Some(&provider));
        let Some(folder) = self.reader.text(mock, "source") else { return };
        let sources = self.context.sources;
        let prefix = folder_prefix(&folder);
        sources.note_missing(format!("{prefix}*"));
        let mut files = sources.below(&folder);
        files.retain(|file| has_ending(file, &MOCK_ENDINGS) && !file.path[prefix.len()..].contains('/'));
        if files.is_empty() {
            self.reader.warn("Mocks not read", format!("There is no .tfmock.hcl file in {folder}."), mock.header);
        }
        for file in files.into_iter().filter_map(|file| sources.content(&file.path)) {
            self.mock_sources.insert(file.id);
            if let Some(content) = self.content(file, &MOCK_PROVIDER) {
                self.add_all(&content, Some(&provider));
            }
        }
    }

    fn add_all(&mut self, content: &Content, provider: Option<&RootProvider>) {
        for block in content.blocks.iter().filter(|block| !matches!(&*block.kind.text, "run" | "mock_provider")) {
            if let Some((target, values)) = self.pin(block) {
                self.overrides.push(Override { target, values, provider: provider.cloned() });
            }
        }
    }

    fn pin(&mut self, block: &Block) -> Option<(Overridden, Value)> {
        let content = self.reader.content(block, &PIN);
        let target = match (&*block.kind.text, block.labels.first()) {
            ("mock_data", Some(name)) => Overridden::Type(Mode::Data, name.text.clone()),
            (_, Some(name)) => Overridden::Type(Mode::Managed, name.text.clone()),
            (_, None) => {
                let expr = &self.reader.required(&content, "target")?.value;
                let address = self.reader.reference(expr)?.address();
                Overridden::Address(self.reader.ok(address)?)
            }
        };
        let Some(expr) = ["values", "outputs", "defaults"].iter().find_map(|name| content.value(name)) else {
            return Some((target, Value::object(Vec::new())));
        };
        let mut evaluator = Evaluator::new(&self.context, &NoVariables);
        let values = evaluator.evaluate(expr);
        self.reader.diagnostics.append(&mut evaluator.diagnostics);
        (values.is_wholly_known() && values.entries().is_some()).then_some((target, values))
    }
}
