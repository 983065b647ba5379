//! A configuration made ready to plan: names resolved, blocks joined to their schemas, and everything in
//! dependency order. One node stands for a block in all its instances. Knows nothing of states or values.

mod counted;
mod cycle;
mod declare;
mod link;
mod lookup;
mod order;
mod providers;
mod reference_check;
mod targeting;
mod watch;

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use typed_index_collections::{TiVec, ti_vec};

pub use counted::{Level, ListCount, Repeatable};
pub use cycle::cycle_summary;
pub use lookup::Target;
pub use order::cycles;
pub use targeting::Selection;
pub use watch::{Route, Watch};

use crate::Str;
use crate::addr::{Key, Mode, ModuleAddr, ResourceName};
use crate::config::{self, ActionCall, Config, Module, ModuleCall, ModuleId};
use crate::decode::Arguments;
use crate::diag::{Diagnostic, Span, has_errors};
use crate::hint::HintBudget;
use crate::index::index_type;
use crate::provider::Catalog;
use crate::provider::overlay::Overlay;
use crate::provider::schema::ResourceType;
use crate::release::Release;
use crate::secrets::{Declarations, SecretLiterals};
use crate::source::Sources;
use crate::state::ProviderAddr;
use crate::syntax::Expr;
use crate::targets::Targets;

index_type!(pub NodeId);
index_type!(pub ResourceId);

/// For each node, whether it is in the set.
pub type NodeSet = TiVec<NodeId, bool>;

pub struct Graph {
    pub release: Release,
    pub config: Rc<Config>,
    /// With the packs that this configuration asks for.
    pub catalog: Rc<Catalog>,
    pub modules: TiVec<ModuleId, ModuleNames>,
    pub nodes: TiVec<NodeId, Node>,
    /// The blocks of each module, by name.
    pub resources: TiVec<ResourceId, ResourceNode>,
    /// See [`Graph::variable_shapes`].
    variable_shapes: OnceCell<Overlay>,
    /// Every node after all that it depends on. Empty if the configuration did not load or has a cycle.
    pub order: Vec<NodeId>,
    /// What `removed` blocks destroy, and what they keep from being destroyed, by addresses without keys.
    pub removed: Targets,
    pub forgotten: Targets,
    /// Found even where the configuration does not load.
    pub secret_literals: SecretLiterals,
    /// What went wrong in loading. A mistake inside one node is in [`Node::problems`] instead.
    pub diagnostics: Vec<Diagnostic>,
    hints: HintBudget,
}

pub struct Node {
    pub module: ModuleId,
    pub kind: NodeKind,
    pub dependencies: Vec<NodeId>,
    /// The dependencies that are written as references, with their places.
    pub mentions: Vec<Mention>,
    /// Reported when a walk reaches the node, so that a mistake upstream hides them as it does in Terraform.
    pub problems: Vec<Diagnostic>,
}

/// The numbers are positions in the module's own lists.
pub enum NodeKind {
    /// Makes the module's instances. Everything in the module depends on it.
    Expand,
    /// Depends on everything in the module.
    Close,
    /// The objects in the state whose block is gone from the module.
    Orphans,
    /// With the position of its argument in the module's call.
    Variable(usize, Option<usize>),
    Local(usize),
    Output(usize),
    Check(usize),
    /// A call of a module that is not on disk.
    MissingCall(usize),
    Resource(ResourceId),
    Action(usize, Arguments),
    /// `None` for a provider block that no resource uses, which is never evaluated.
    Provider(usize, Option<Arguments>),
}

#[derive(Clone)]
pub struct Mention {
    pub node: NodeId,
    pub span: Span,
    /// The one instance that a literal address names: `a.b.id` and `a.b[0]` do, `a.b` and `a.b[*].id` do not.
    pub instance: Option<Key>,
}

/// A resource block at one place in the module tree, joined to its schema.
pub struct Declaration {
    pub module: ModuleId,
    pub id: ResourceId,
    pub block: Rc<config::Resource>,
    pub schema: Option<Rc<ResourceType>>,
    pub arguments: Arguments,
    /// Those that the schema lacks, if `other_pack_version` excuses them.
    pub beyond_pack: Option<Arguments>,
    pub provider: Rc<ProviderAddr>,
    /// The pack's version, when the configuration asks for another, in which the schema may differ.
    pub other_pack_version: Option<String>,
}

pub struct ResourceNode {
    pub node: NodeId,
    pub declaration: Rc<Declaration>,
    /// The provider block, if there is one.
    pub provider: Option<NodeId>,
    /// What a data source watches by its own doing. Enclosing calls add [`ModuleNames::call_watches`].
    pub watches: Vec<Watch>,
    /// The key that picks an instance of that block, and the module whose call gives it, unless the resource does.
    pub provider_key: Option<(Rc<Expr>, Option<ModuleId>)>,
    /// Each as a module, and a position in its `imports`.
    pub imports: Vec<(ModuleId, usize)>,
}

/// The nodes of one place in the module tree, by name.
#[derive(Default)]
pub struct ModuleNames {
    /// The address without keys.
    pub path: ModuleAddr,
    /// The module's first node and its last.
    pub expand: NodeId,
    pub close: NodeId,
    pub outputs: FxHashMap<Str, NodeId>,
    pub orphans: NodeId,
    /// What `depends_on` on the module's call makes every data source inside watch.
    pub call_watches: Vec<Watch>,
    /// By type and name.
    actions: FxHashMap<(Str, Str), NodeId>,
    variables: FxHashMap<Str, NodeId>,
    locals: FxHashMap<Str, NodeId>,
    calls: FxHashMap<Str, usize>,
    missing_calls: FxHashMap<usize, NodeId>,
    /// For each [`Mode`]: by type, then by name.
    resources: [FxHashMap<Str, FxHashMap<Str, ResourceId>>; 3],
    providers: Vec<NodeId>,
}

/// Where an address from a state or a flag leads in the module tree.
pub enum AddressInConfig {
    Module(ModuleId),
    /// Inside a module that is called but not on disk.
    Missing,
    Gone,
}

impl Graph {
    /// If the catalog then wants packs, the graph is of no use: supply them and build it again.
    pub fn build(
        sources: &Sources,
        release: Release,
        catalog: &Catalog,
        assignments: &[config::Assignment],
        as_module: bool,
    ) -> Graph {
        let mut diagnostics = Vec::new();
        let config = config::load(sources, release, assignments, as_module, &mut diagnostics);
        let mut graph = Graph { diagnostics, ..Graph::empty(config, release) };
        let catalog = Rc::new(catalog.for_config(&graph.config, sources, &mut graph.diagnostics));
        graph.catalog = catalog.clone();
        let written = Declarations::in_use(&graph.config, sources, release, assignments);
        graph.secret_literals = written.secret_literals(sources, &catalog);
        if !has_errors(&graph.diagnostics) {
            graph.declare(&catalog);
            graph.link();
            graph.sort();
        }
        graph
    }

    /// The same graph as if these modules were not installed.
    pub fn without_modules(&self, modules: &[ModuleId]) -> Graph {
        let mut config = Config::clone(&self.config);
        for (caller, call) in modules.iter().filter_map(|&module| self.config.nodes[module].parent) {
            config.nodes[caller].children[call] = None;
        }
        let mut graph = Graph { catalog: self.catalog.clone(), ..Graph::empty(config, self.release) };
        graph.declare(&self.catalog);
        graph.link();
        graph.sort();
        Graph { diagnostics: self.diagnostics.clone(), ..graph }
    }

    /// For a configuration that Terraform has accepted, so that whatever looks like a mistake is our own ignorance.
    pub fn without_schemas(config: Config, release: Release) -> Graph {
        let mut graph = Graph::empty(config, release);
        graph.declare(&Catalog::blank());
        graph.link();
        graph.nodes.iter_mut().for_each(|node| node.problems.clear());
        graph.diagnostics.clear();
        graph.sort();
        graph
    }

    fn empty(config: Config, release: Release) -> Graph {
        let (modules, nodes, resources, order, removed, forgotten, diagnostics, catalog, variable_shapes) =
            Default::default();
        Graph {
            release,
            config: Rc::new(config),
            secret_literals: SecretLiterals::default(),
            modules,
            nodes,
            resources,
            order,
            removed,
            forgotten,
            diagnostics,
            catalog,
            variable_shapes,
            hints: HintBudget::default(),
        }
    }

    /// What a made-up value of a root variable should look like, by the cloud in use.
    pub fn variable_shapes(&self) -> &Overlay {
        let sources = self.resources.iter().map(|resource| &resource.declaration.block.source);
        self.variable_shapes.get_or_init(|| self.catalog.overlay_for_variables(sources))
    }

    pub fn for_each_node<T: Clone>(&self, value: T) -> TiVec<NodeId, T> {
        ti_vec![value; self.nodes.len()]
    }

    pub fn module(&self, module: ModuleId) -> &Module {
        &self.config.nodes[module].module
    }

    /// The parent module and the call in it, unless `module` is the root.
    pub fn call_of(&self, module: ModuleId) -> Option<(ModuleId, &ModuleCall)> {
        let (parent, call) = self.config.nodes[module].parent?;
        Some((parent, &self.module(parent).calls[call]))
    }

    /// The module and those around it, innermost first.
    pub fn lineage(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&module| self.config.nodes[module].parent.map(|(parent, _)| parent))
    }

    pub fn find_module<'a>(&self, from: ModuleId, calls: impl IntoIterator<Item = &'a Str>) -> AddressInConfig {
        let mut module = from;
        for name in calls {
            match self.modules[module].calls.get(name).map(|&call| self.config.nodes[module].children[call]) {
                Some(Some(child)) => module = child,
                Some(None) => return AddressInConfig::Missing,
                None => return AddressInConfig::Gone,
            }
        }
        AddressInConfig::Module(module)
    }

    pub fn locate(&self, address: &ModuleAddr) -> AddressInConfig {
        self.find_module(ModuleId::ROOT, address.steps().into_iter().map(|step| &step.name))
    }

    pub fn find_resource(&self, module: ModuleId, name: &ResourceName) -> Option<ResourceId> {
        self.modules[module].resource(name.mode, &name.type_name, &name.name)
    }

    pub fn resource_at(&self, node: NodeId) -> Option<&ResourceNode> {
        if let NodeKind::Resource(resource) = self.nodes[node].kind { Some(&self.resources[resource]) } else { None }
    }

    /// The node's address without keys.
    pub fn describe(&self, node: NodeId) -> String {
        let Node { module, kind, .. } = &self.nodes[node];
        let (path, blocks) = (&self.modules[*module].path, self.module(*module));
        let name = match *kind {
            NodeKind::Expand | NodeKind::Close | NodeKind::Orphans => return path.to_string(),
            NodeKind::Variable(at, _) => format!("var.{}", blocks.variables[at].name),
            NodeKind::Local(at) => format!("local.{}", blocks.locals[at].name.text),
            NodeKind::Output(at) => format!("output.{}", blocks.outputs[at].name),
            NodeKind::Check(at) => format!("check.{}", blocks.checks[at].name),
            NodeKind::MissingCall(at) => format!("module.{}", blocks.calls[at].name),
            NodeKind::Resource(at) => self.resources[at].declaration.block.name.to_string(),
            NodeKind::Action(at, _) => blocks.actions[at].to_string(),
            NodeKind::Provider(at, _) => format!("provider.{}", blocks.providers[at].name.local_name),
        };
        format!("{}{name}", path.prefix())
    }
}

impl ModuleNames {
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (usize::from(self.expand)..usize::from(self.close) + 1).map(NodeId::from)
    }

    /// The position of a call in the module's `calls`.
    pub fn call(&self, name: &str) -> Option<usize> {
        self.calls.get(name).copied()
    }

    pub fn action(&self, call: &ActionCall) -> Option<NodeId> {
        self.actions.get(&(call.type_name.clone(), call.name.clone())).copied()
    }

    fn resource(&self, mode: Mode, type_name: &str, name: &str) -> Option<ResourceId> {
        self.resources[mode as usize].get(type_name)?.get(name).copied()
    }
}
