//! The blocks of a configuration. Every list is in a fixed order: by file name, then by position.

use std::rc::Rc;

use typed_index_collections::TiVec;

use crate::Str;
use crate::addr::{Pattern, ProviderSource, ResourceName};
use crate::diag::Span;
use crate::index::index_type;
use crate::syntax::{Attribute, Body, Expr, Reference};
use crate::value::{Path, Type, Value};

index_type! {
    /// One place in the tree of module calls.
    pub ModuleId
}

impl ModuleId {
    pub const ROOT: Self = ModuleId(0);
}

/// The tree of module calls. A parent comes before its children, and the root is first.
#[derive(Clone, Default)]
pub struct Config {
    pub nodes: TiVec<ModuleId, ModuleNode>,
    /// The first node is written to be called, so the rules that only a root must follow do not apply to it.
    pub as_module: bool,
    /// From `.terraform.lock.hcl`.
    pub locked_versions: Vec<(ProviderSource, Str)>,
    pub uninstalled: Vec<UninstalledModule>,
}

/// A call of a registry or git module that is not among the files.
#[derive(Clone, serde::Serialize, schemars::JsonSchema)]
pub struct UninstalledModule {
    /// The names of the calls that lead to it, joined by dots.
    pub key: String,
    /// Evaluated, if it is an expression.
    pub source: String,
    /// The version constraint.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

/// One place in the tree. Two calls of one folder are two nodes that share a [`Module`].
#[derive(Clone)]
pub struct ModuleNode {
    pub module: Rc<Module>,
    /// The caller, and the call's position in its `calls`.
    pub parent: Option<(ModuleId, usize)>,
    /// For each of `module.calls`, the child, or `None` if it is not on disk.
    pub children: Vec<Option<ModuleId>>,
}

#[derive(Default)]
pub struct Module {
    /// What `path.module` is: `.` for the root.
    pub folder: Str,
    /// Installed by `terraform init`, so not the user's to edit.
    pub downloaded: bool,
    /// The length of its files, and of its variables' defaults once their types have filled them in.
    pub bytes: usize,
    /// Tells one copy of a downloaded module from another.
    pub checksum: u32,
    pub variables: Vec<Variable>,
    pub locals: Vec<Attribute>,
    pub outputs: Vec<Output>,
    /// Managed, data and ephemeral, including the data sources inside `check` blocks.
    pub resources: Vec<Rc<Resource>>,
    pub actions: Vec<ActionBlock>,
    pub calls: Vec<ModuleCall>,
    pub providers: Vec<ProviderBlock>,
    pub required_providers: Vec<RequiredProvider>,
    pub required_versions: Vec<RequiredVersion>,
    pub experiments: Vec<Str>,
    pub checks: Vec<Check>,
    pub moved: Vec<Moved>,
    pub removed: Vec<Removed>,
    pub imports: Vec<Import>,
}

/// A `required_version` argument, or `opentofu` in a `language` block.
#[derive(Clone)]
pub struct RequiredVersion {
    pub constraint: Str,
    /// Written where only OpenTofu reads it.
    pub is_for_opentofu: bool,
    pub span: Span,
}

pub struct Variable {
    pub name: Str,
    pub ty: Type,
    /// Without a `type`, text from the command line is a string. With `any` it is an expression.
    pub has_type: bool,
    /// Already converted to `ty`. `None` means that a value is required.
    pub default: Option<Value>,
    pub description: Option<Str>,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub nullable: bool,
    /// `const = true`, which lets a module's source use it.
    pub is_constant: bool,
    pub validations: Vec<Condition>,
    pub header: Span,
    /// The expression of `default`.
    pub default_span: Option<Span>,
}

/// A `validation`, `precondition`, `postcondition` or `assert` block.
pub struct Condition {
    pub condition: Rc<Expr>,
    pub error_message: Rc<Expr>,
    pub header: Span,
}

pub struct Output {
    pub name: Str,
    pub value: Attribute,
    /// `Dynamic` unless the output declares a type.
    pub ty: Type,
    pub description: Option<Str>,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub is_deprecated: bool,
    pub depends_on: DependsOn,
    pub preconditions: Vec<Condition>,
    pub header: Span,
}

#[derive(Default)]
pub struct DependsOn {
    /// Static references, with quoted ones already parsed, and the span of each.
    pub entries: Vec<(Reference, Span)>,
    /// The whole argument.
    pub span: Option<Span>,
}

#[derive(Clone, Default)]
pub enum Repetition {
    #[default]
    Single,
    Count(Rc<Expr>),
    ForEach(Rc<Expr>),
    /// OpenTofu's `lifecycle { enabled = ... }`.
    Enabled(Rc<Expr>),
}

impl Repetition {
    /// The expression, and the name of its argument.
    pub fn argument(&self) -> Option<(&Expr, &'static str)> {
        match self {
            Repetition::Single => None,
            Repetition::Count(expr) => Some((expr, "count")),
            Repetition::ForEach(expr) => Some((expr, "for_each")),
            Repetition::Enabled(expr) => Some((expr, "enabled")),
        }
    }

    pub fn has_keys(&self) -> bool {
        matches!(self, Repetition::Count(_) | Repetition::ForEach(_))
    }
}

/// A provider configuration by its name in one module: `aws` or `aws.west`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProviderRef {
    pub local_name: Str,
    pub alias: Option<Str>,
}

impl ProviderRef {
    /// The default configuration of the provider that a type's prefix names.
    pub fn implied_by(type_name: &str) -> Self {
        ProviderRef { local_name: crate::syntax::word(type_name.split('_').next().unwrap_or_default()), alias: None }
    }
}

/// An entry of a module call's `providers`.
pub struct PassedProvider {
    /// The name in the called module, and the name in the caller.
    pub inner: ProviderRef,
    pub outer: ProviderRef,
    /// Picks an instance of a provider block with OpenTofu's `for_each`.
    pub key: Option<Rc<Expr>>,
}

pub struct Resource {
    pub name: ResourceName,
    /// The `provider` argument, or the one that the type's prefix implies.
    pub provider: ProviderRef,
    /// As in [`PassedProvider::key`].
    pub provider_key: Option<Rc<Expr>>,
    pub source: ProviderSource,
    /// The provider's arguments: the body without meta-arguments, with override files applied.
    pub body: Rc<Body>,
    pub repetition: Repetition,
    pub depends_on: DependsOn,
    pub lifecycle: Lifecycle,
    pub provisioners: Vec<Provisioner>,
    /// Every expression in `provisioner` and `connection` blocks that counts as a dependency.
    pub provisioner_expressions: Vec<Rc<Expr>>,
    /// The position in `Module::checks` of the block that holds this data source.
    pub check: Option<usize>,
    pub header: Span,
    /// The whole block.
    pub span: Span,
}

pub struct Provisioner {
    pub type_name: Str,
    /// Without `when`, `on_failure` and `connection`.
    pub body: Body,
}

#[derive(Default)]
pub struct Lifecycle {
    /// `None` when not written.
    pub create_before_destroy: Option<bool>,
    pub prevent_destroy: bool,
    /// In OpenTofu, a `prevent_destroy` that is not a constant.
    pub prevent_destroy_if: Option<Rc<Expr>>,
    /// `destroy = false`: an object is forgotten where it would be destroyed.
    pub skip_destroy: bool,
    pub action_triggers: Vec<ActionTrigger>,
    pub ignore_all_changes: bool,
    /// `a.b` is two attribute steps and `a["b"]` an attribute and a key, as written.
    pub ignore_changes: Vec<(Path, Span)>,
    /// References to managed resources; an index may be `count.index` or `each.key`.
    pub replace_triggered_by: Vec<(Reference, Span)>,
    pub preconditions: Vec<Condition>,
    pub postconditions: Vec<Condition>,
}

pub struct ActionBlock {
    pub type_name: Str,
    pub name: Str,
    pub provider: ProviderRef,
    pub source: ProviderSource,
    pub repetition: Repetition,
    pub config: Body,
    pub header: Span,
}

impl std::fmt::Display for ActionBlock {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "action.{}.{}", self.type_name, self.name)
    }
}

pub struct ActionTrigger {
    pub events: Vec<ActionEvent>,
    pub condition: Option<Rc<Expr>>,
    pub calls: Vec<ActionCall>,
}

/// An entry of a trigger's `actions`.
pub struct ActionCall {
    pub type_name: Str,
    pub name: Str,
    pub key: Option<Rc<Expr>>,
    pub span: Span,
}

/// Named as in a JSON plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub enum ActionEvent {
    BeforeCreate,
    AfterCreate,
    BeforeUpdate,
    AfterUpdate,
    BeforeDestroy,
    AfterDestroy,
}

pub struct ModuleCall {
    pub name: Str,
    /// Empty when `source_expr` refers to variables.
    pub source: Str,
    pub source_expr: Rc<Expr>,
    /// Written in the JSON syntax.
    pub is_json: bool,
    pub version: Option<Str>,
    /// The input variables, already checked against the child's declarations.
    pub arguments: Vec<Attribute>,
    pub repetition: Repetition,
    pub depends_on: DependsOn,
    /// `None` when the argument is absent.
    pub providers: Option<Vec<PassedProvider>>,
    pub header: Span,
    pub span: Span,
}

pub struct ProviderBlock {
    pub name: ProviderRef,
    pub source: ProviderSource,
    pub version_constraint: Option<Str>,
    /// OpenTofu's `for_each`, whose `each` the body may use.
    pub for_each: Option<Rc<Expr>>,
    /// Without `alias` and `version`.
    pub body: Rc<Body>,
    pub header: Span,
}

pub struct RequiredProvider {
    pub local_name: Str,
    pub source: ProviderSource,
    pub version_constraint: Option<Str>,
    /// `configuration_aliases`, without the provider's name.
    pub aliases: Vec<Str>,
}

pub struct Check {
    pub name: Str,
    pub asserts: Vec<Condition>,
    pub header: Span,
}

/// Both addresses are relative to the module, and both name modules or both name resources.
pub struct Moved {
    pub from: Pattern,
    pub to: Pattern,
    pub header: Span,
}

pub struct Removed {
    /// Relative to the module, and without keys.
    pub from: Pattern,
    pub destroy: bool,
    pub header: Span,
}

pub struct Import {
    /// The target without keys.
    pub to: Pattern,
    /// The key expression, if any, of each of the target's modules and then of its resource.
    pub keys: Vec<Option<Expr>>,
    /// The `id` argument, or `identity` when `by_identity`.
    pub id: Rc<Expr>,
    pub by_identity: bool,
    pub provider: Option<ProviderRef>,
    pub for_each: Option<Rc<Expr>>,
    pub header: Span,
}
