//! The tree of module calls: where each call's module is, on disk or in the list that `terraform init` keeps.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::early::EarlyScope;
use super::manifest::{Manifest, is_in_registry};
use super::reader::Reader;
use super::{Assignment, Config, Module, ModuleCall, ModuleId, ModuleNode, UninstalledModule};
use crate::Str;
use crate::diag::Diagnostic;
use crate::funcs::encoding::crc32;
use crate::limits::{MODULE_CALLS, MODULE_DEPTH, TREE_BLOCKS, TREE_BYTES};
use crate::release::Rule;
use crate::source::{Sources, clean_path, folder_prefix};

const ROOT_IMPORTS: &str = "Only the root module may import.";

pub(super) struct Tree<'a, 'r> {
    pub reader: &'a mut Reader<'r>,
    pub sources: &'a Sources,
    pub assignments: &'a [Assignment],
    pub config: Config,
    /// Each folder is read once. `None` for one with no configuration.
    modules: FxHashMap<Str, Option<Rc<Module>>>,
    installed: Option<Manifest>,
}

pub(super) fn is_local(source: &str) -> bool {
    ["./", "../", ".\\", "..\\"].iter().any(|prefix| source.starts_with(prefix))
}

impl<'a, 'r> Tree<'a, 'r> {
    pub fn load(reader: &'a mut Reader<'r>, sources: &'a Sources, assignments: &'a [Assignment]) -> Config {
        let (config, modules) = Default::default();
        let mut tree = Tree { reader, sources, assignments, config, modules, installed: None };
        let root = tree.module(".", false).unwrap_or_else(|| {
            let detail = "The root folder has no file that ends in .tf or .tf.json.";
            tree.reader.diagnostics.push(Diagnostic::error("No configuration files", detail));
            Rc::new(Module { folder: ".".into(), ..Module::default() })
        });
        tree.config.nodes.push(ModuleNode { module: root, parent: None, children: Vec::new() });
        let outcome = tree.add_descendants();
        tree.reader.ok(outcome);
        for node in &mut tree.config.nodes {
            node.children.resize(node.module.calls.len(), None);
        }
        tree.config
    }

    fn add_descendants(&mut self) -> Result<(), Diagnostic> {
        let (mut position, mut blocks, mut bytes) = (ModuleId::ROOT, 0, 0);
        while let Some(module) = self.config.nodes.get(position).map(|node| node.module.clone()) {
            blocks += module.variables.len() + module.locals.len() + module.outputs.len() + module.resources.len();
            bytes = module.bytes.saturating_add(bytes);
            TREE_BLOCKS.check(blocks).and(TREE_BYTES.check(bytes))?;
            for (index, call) in module.calls.iter().enumerate() {
                MODULE_CALLS.check(self.config.nodes.len()).map_err(|error| error.at(call.header))?;
                let child = self.child(position, call)?.map(|module| {
                    let node = ModuleNode { module, parent: Some((position, index)), children: Vec::new() };
                    self.config.nodes.push_and_get_key(node)
                });
                self.config.nodes[position].children.push(child);
            }
            position = (usize::from(position) + 1).into();
        }
        Ok(())
    }

    fn module(&mut self, folder: &str, downloaded: bool) -> Option<Rc<Module>> {
        if let Some(known) = self.modules.get(folder) {
            return known.clone();
        }
        let files = self.reader.module_files(self.sources, folder);
        if files.is_empty() {
            self.sources.note_missing(if folder == "." { "./".into() } else { folder_prefix(folder) });
        }
        let module = (!files.is_empty()).then(|| {
            let module = self.reader.module(&files, folder.into(), downloaded);
            let defaults = module.variables.iter().filter_map(|variable| variable.default.as_ref());
            let bytes = defaults.fold(files.iter().map(|file| file.file.text.len()).sum(), |bytes: usize, default| {
                bytes.saturating_add(default.printed_bytes(TREE_BYTES.most.saturating_sub(bytes)))
            });
            let checksums = files.iter().filter(|_| downloaded).map(|file| crc32(file.file.text.as_bytes()));
            Rc::new(Module { bytes, checksum: checksums.fold(0, u32::wrapping_add), ..module })
        });
        self.modules.insert(folder.into(), module.clone());
        module
    }

    fn child(&mut self, parent: ModuleId, call: &ModuleCall) -> Result<Option<Rc<Module>>, Diagnostic> {
        MODULE_DEPTH.check(self.config.calls_above(parent).count() + 1).map_err(|error| error.at(call.header))?;
        let Some(source) = self.source(parent, call) else { return Ok(None) };
        let span = call.source_expr.span;
        if call.version.is_some() && !is_in_registry(&source) {
            let detail = "Only a module from a registry takes a version.";
            self.reader.error("Invalid registry module source address", detail, span);
            return Ok(None);
        }
        if !is_local(&source) {
            return Ok(self.installed_module(parent, call, &source));
        }
        let caller = self.config.nodes[parent].module.clone();
        let folder =
            self.sources.without_links(clean_path(&format!("{}/{}", caller.folder, source.replace('\\', "/"))));
        let mut ancestors = std::iter::successors(Some(parent), |&node| Some(self.config.nodes[node].parent?.0));
        if ancestors.any(|node| *self.config.nodes[node].module.folder == folder) {
            let detail = format!("The module in {folder} calls itself, so its tree would never end.");
            return Err(Diagnostic::error("Module calls itself", detail).at(span));
        }
        if self.sources.is_stand_in(&folder) {
            let detail = format!(
                "{folder} is not in this checkout. The resources of module.{} are left out and its outputs are stand-ins.",
                call.name
            );
            self.reader.warn("Module not installed", detail, call.header);
            return Ok(None);
        }
        Ok(self.module(&folder, caller.downloaded).or_else(|| {
            if !self.sources.below(&folder).is_empty() {
                return Some(Rc::new(Module { folder: folder.into(), ..Module::default() }));
            }
            self.reader.error("Unreadable module directory", format!("There are no files in {folder}."), span);
            None
        }))
    }

    fn source(&mut self, parent: ModuleId, call: &ModuleCall) -> Option<Str> {
        let source = match call.source_expr.as_string() {
            None if call.source.is_empty() => EarlyScope::source(self, parent, &call.source_expr)?,
            _ => call.source.clone(),
        };
        let is_remote = source.contains(':') || source.split('/').next().is_some_and(|host| host.contains('.'));
        if !is_local(&source) && !is_in_registry(&source) && !is_remote && !source.starts_with('/') {
            let detail = format!("This is no registry address or URL. For a folder, write \"./{source}\".");
            self.reader.error("Invalid module source address", detail, call.source_expr.span);
            return None;
        }
        Some(source)
    }

    fn installed_module(&mut self, parent: ModuleId, call: &ModuleCall, source: &str) -> Option<Rc<Module>> {
        let mut path: Vec<&str> = self.config.calls_above(parent).map(|(_, call)| &*call.name).collect();
        path.reverse();
        path.push(&call.name);
        let key = path.join(".");
        let manifest = self.installed.get_or_insert_with(|| Manifest::read(self.sources).unwrap_or_default());
        let folder = manifest.folder(&key, source, call.version.as_deref());
        let module = folder.and_then(|folder| self.module(&self.sources.without_links(folder), true));
        if module.is_none() {
            let detail = format!(
                "module.{} comes from \"{source}\", which is not installed as written. Its resources are left out and its outputs are \
                stand-ins. Run \"knownafter get\" or \"terraform get\" to install it.",
                call.name
            );
            self.reader.warn("Module not installed", detail, call.header);
            let version = call.version.as_deref().map(String::from);
            self.config.uninstalled.push(UninstalledModule { key, source: source.into(), version });
        }
        module
    }
}

impl Config {
    /// The calls that lead to a node, nearest first, each with the module that holds it.
    pub fn calls_above(&self, node: ModuleId) -> impl Iterator<Item = (ModuleId, &ModuleCall)> {
        let parents = std::iter::successors(self.nodes[node].parent, |&(parent, _)| self.nodes[parent].parent);
        parents.map(|(parent, call)| (parent, &self.nodes[parent].module.calls[call]))
    }
}

impl Reader<'_> {
    /// What can be checked only once both sides of each call are read.
    pub fn check_tree(&mut self, config: &Config) {
        for output in config.nodes.iter().take(1).filter(|_| !config.as_module).flat_map(|root| &root.module.outputs) {
            if output.ephemeral {
                let summary = self.summary_for_product("Ephemeral output not allowed", "Invalid output configuration");
                self.error(
                    summary,
                    "The root module's outputs are stored, so they cannot be ephemeral.",
                    output.header,
                );
            } else if output.is_deprecated && self.has(Rule::NoDeprecatedRootOutputs) {
                self.error("Root module output deprecated", "Only a called module's outputs can be.", output.header);
            }
        }
        let mut checked = FxHashSet::default();
        let mut edges = Vec::new();
        for (position, node) in config.nodes.iter_enumerated() {
            let Some((parent, call)) = config.calls_above(position).next() else { continue };
            let repeated_by =
                config.calls_above(position).map(|(_, call)| call).find(|it| it.excludes_provider_blocks());
            if checked.insert((call.header, Rc::as_ptr(&node.module), repeated_by.is_some())) {
                let is_root = parent == ModuleId::ROOT && !config.as_module;
                self.check_providers(call, &config.nodes[parent].module, is_root, &node.module, repeated_by);
                edges.push((call, &node.module));
            }
            match node.module.imports.first() {
                Some(_) if self.has(Rule::ImportsInModules) => {}
                Some(import) if self.has(Rule::IgnoredImportsInModules) => {
                    self.warn("Block ignored", ROOT_IMPORTS, import.header)
                }
                Some(import) => self.error("Invalid import configuration", ROOT_IMPORTS, import.header),
                None => {}
            }
        }
        if !self.has_errors() {
            edges.into_iter().for_each(|(call, child)| self.check_arguments(call, child));
            config.nodes.iter().for_each(|node| self.check_removed_are_gone(config, node));
        }
    }
}
