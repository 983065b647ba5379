//! The top-level blocks of some modules as they are written, whether or not they are valid, with both syntaxes alike.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Str;
use crate::addr::{Mode, Pattern, ProviderSource};
use crate::config::{Assignment, Config, Module};
use crate::diag::{FileId, Span};
use crate::release::{Release, Rule};
use crate::source::{SourceFile, Sources, clean_path};
use crate::syntax::{Attribute, Block, Body, Name, parse_address, parse_legacy_file};

/// A JSON file of this name holds pins: instance addresses, each with its attributes.
pub const PINS_FILE: &str = "<pins>.json";
/// The folder of a pin, which may be for any module.
pub(super) const ANY_FOLDER: &str = "*";
/// The folder of all that Terragrunt files declare, since they pass values to one another.
pub(super) const TERRAGRUNT: &str = "<terragrunt>";
/// The kind of block that a whole variables file is taken as.
pub(super) const VARIABLES_FILE: &str = "variables";

pub(super) struct Declaration {
    pub folder: Str,
    pub block: Block,
    /// For a module call, the folder of its module if that is at hand.
    pub callee: Option<Str>,
}

impl Declaration {
    pub fn kind(&self) -> &str {
        &self.block.kind.text
    }

    pub fn label(&self, position: usize) -> Str {
        self.block.labels.get(position).map(|label| label.text.clone()).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Declarations {
    pub(super) all: Vec<Declaration>,
    /// The text that did not parse, with its folder.
    pub(super) broken: Vec<(Str, Span)>,
    pub(super) variables_files: Vec<FileId>,
    modules: FxHashMap<Str, Rc<Module>>,
}

fn has_ending(file: &SourceFile, endings: &[&str]) -> bool {
    endings.iter().any(|ending| file.path.trim_end_matches(".json").ends_with(ending))
}

impl Declarations {
    /// Of the modules that are called, and the variables files.
    pub fn in_use(config: &Config, sources: &Sources, release: Release, assignments: &[Assignment]) -> Self {
        let folders: FxHashSet<&str> = config.nodes.iter().map(|node| &*node.module.folder).chain(["."]).collect();
        let is_used = |file: &SourceFile| {
            has_ending(file, &[".tftest.hcl", ".tfmock.hcl"])
                || (file.is_module_file() && folders.contains(file.folder()))
        };
        Self::read(config, sources, release, assignments, &is_used)
    }

    /// Of every file in either syntax, used or not.
    pub fn everywhere(config: &Config, sources: &Sources, release: Release, assignments: &[Assignment]) -> Self {
        let is_hcl = |file: &SourceFile| has_ending(file, &[".tf", ".tofu", ".hcl"]) || file.path == PINS_FILE;
        Self::read(config, sources, release, assignments, &is_hcl)
    }

    fn read(
        config: &Config,
        sources: &Sources,
        release: Release,
        assignments: &[Assignment],
        is_wanted: &dyn Fn(&SourceFile) -> bool,
    ) -> Self {
        let named = assignments
            .iter()
            .filter_map(|it| if let Assignment::File(path) = it { Some(clean_path(path)) } else { None });
        let named: FxHashSet<String> = named.collect();
        let modules = config.nodes.iter().map(|node| (node.module.folder.clone(), node.module.clone())).collect();
        let mut read = Declarations { modules, ..Self::default() };
        for file in sources.files() {
            let holds_variables = has_ending(file, &[".tfvars"]) || named.contains(&*file.path);
            let is_terraforms = has_ending(file, &[".tftest.hcl", ".tfmock.hcl", ".lock.hcl"]);
            if sources.layout().is_some() && file.has_content() && file.path.ends_with(".hcl") && !is_terraforms {
                read.add_file(file, TERRAGRUNT.into(), Release::NEWEST, holds_variables);
            } else if holds_variables || is_wanted(file) {
                read.add_file(file, file.folder().into(), release, holds_variables);
            }
        }
        read.find_callees(config);
        read
    }

    fn add_file(&mut self, file: &SourceFile, folder: Str, release: Release, holds_variables: bool) {
        let hcl1 = release.has(Rule::FirstSyntax).then(|| parse_legacy_file(file).ok()).flatten();
        if hcl1.is_none() {
            self.broken.extend(file.parsed().broken.iter().map(|&span| (folder.clone(), span)));
        }
        let body = hcl1.map_or_else(|| file.parsed().body.clone(), Rc::new);
        let mut add = |folder: &Str, block| self.all.push(Declaration { folder: folder.clone(), block, callee: None });
        if holds_variables {
            add(&folder, block_of(VARIABLES_FILE, &[], body));
            return self.variables_files.push(file.id);
        }
        if file.path == PINS_FILE {
            let pins = body.attributes.iter().filter_map(|pin| pinned(parse_address(&pin.name.text)?, pin));
            return pins.for_each(|pin| add(&ANY_FOLDER.into(), pin));
        }
        for block in &body.blocks {
            match mocked(block) {
                Some(pin) => add(&ANY_FOLDER.into(), pin),
                None => add(&folder, block.clone()),
            }
        }
        if !body.is_json && !body.attributes.is_empty() {
            return add(&folder, block_of("", &[], Rc::new(Body { blocks: Vec::new(), ..(*body).clone() })));
        }
        for attribute in &body.attributes {
            match json_blocks(attribute) {
                Some(blocks) => blocks.into_iter().for_each(|block| add(&folder, block)),
                None => self.broken.push((folder.clone(), attribute.value.span)),
            }
        }
    }

    fn find_callees(&mut self, config: &Config) {
        let mut loaded = FxHashMap::default();
        for node in &config.nodes {
            for (call, child) in node.module.calls.iter().zip(&node.children) {
                loaded.extend(child.map(|child| (call.header, config.nodes[child].module.folder.clone())));
            }
        }
        let folders: FxHashSet<Str> = self.all.iter().map(|declaration| declaration.folder.clone()).collect();
        for call in self.all.iter_mut().filter(|declaration| declaration.kind() == "module") {
            let source = call.block.body.value_of("source").and_then(|source| source.as_string());
            let local = source.and_then(|source| folders.get(&*clean_path(&format!("{}/{source}", call.folder))));
            call.callee = loaded.get(&call.block.header).or(local).cloned();
        }
    }

    pub(super) fn provider_source(&self, folder: &str, local_name: &str) -> ProviderSource {
        let module = self.modules.get(folder).or(self.modules.get("."));
        module.map_or_else(|| ProviderSource::implied(local_name), |module| module.provider_source(local_name))
    }
}

fn block_of(kind: &str, labels: &[&Str], body: Rc<Body>) -> Block {
    let name = |text: &str| Name { text: text.into(), span: body.span };
    let labels = labels.iter().map(|label| name(label)).collect();
    Block { kind: name(kind), labels, header: body.span, span: body.span, body }
}

/// The blocks that a top-level property stands for, with their strings read as templates.
fn json_blocks(property: &Attribute) -> Option<Vec<Block>> {
    let mut blocks = property.top_level_json_blocks()?;
    for block in blocks.iter_mut().filter(|block| block.kind.text != "variable") {
        for attribute in &mut Rc::make_mut(&mut block.body).attributes {
            attribute.value = Rc::new(attribute.value.with_templates().ok()?);
        }
    }
    Some(blocks)
}

/// An object of attributes as a block that sets them in what `target` names.
fn pinned(target: Pattern, attributes: &Attribute) -> Option<Block> {
    let body = attributes.json_blocks(0).ok()?.pop()?.body;
    Some(match &target.resource {
        Some((it, _)) => {
            let kind = if it.mode == Mode::Managed { "resource" } else { "data" };
            block_of(kind, &[&it.type_name, &it.name], body)
        }
        None => block_of("module", &[&target.modules.last()?.0], body),
    })
}

/// The pin in an `override_data` or `mock_data` block, or one of their kin.
fn mocked(block: &Block) -> Option<Block> {
    let values = block.body.attributes.iter().find(|it| matches!(&*it.name.text, "values" | "outputs" | "defaults"));
    match block.kind.text.split_once('_')? {
        ("override", _) => pinned(block.body.value_of("target")?.as_static_reference()?.address().ok()?, values?),
        ("mock", kind) => {
            Some(block_of(kind, &[&block.labels.first()?.text], values?.json_blocks(0).ok()?.pop()?.body))
        }
        _ => None,
    }
}
