//! States in Terraform's format 4, to and from typed values. Knows nothing of configurations or plans.
//!
//! A simulated state is an ordinary one with `knownafter` members added, which Terraform ignores: at the top
//! `{"simulated":true,"version":2}` with what is [`Recorded`], and in an instance or an output the `stand_ins`, `random` and `concealed` paths and,
//! where no schema gives it, the `type`. Every later release must open every earlier version of these.

mod marks;
mod outline;
mod read;
mod recorded;
mod refusal;
mod secrets;
mod typing;
mod write;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Str;
use crate::addr::{InstanceAddr, ModuleAddr, ProviderSource};
use crate::provider::schema::ResourceType;
use crate::value::Value;

pub use marks::read_paths;
pub use recorded::{Recorded, SnapshotChange, snapshot};
pub use refusal::{is_utf16, is_zip};
pub use secrets::{SHORTEST_EQUAL, Secrets, gather_secrets};
pub use typing::WithType;

const MARKER_VERSION: u64 = 2;

#[derive(Clone, Default)]
pub struct State {
    pub serial: u64,
    /// Empty until the state is first written.
    pub lineage: String,
    /// Made by a simulated apply rather than by Terraform.
    pub simulated: bool,
    /// In any order.
    pub objects: Vec<Object>,
    /// The root module's outputs. A sensitive one is marked as a whole.
    pub outputs: FxHashMap<Str, Value>,
    pub recorded: Recorded,
    /// False for a real state and for a simulated one of version 1, where what `recorded` lacks may still have been there.
    pub has_record: bool,
}

impl State {
    pub fn sorted_objects(&self) -> Vec<&Object> {
        let mut objects: Vec<_> = self.objects.iter().collect();
        objects.sort_by(|a, b| (&a.address, &a.deposed).cmp(&(&b.address, &b.deposed)));
        objects
    }

    pub fn sorted_outputs(&self) -> Vec<(&Str, &Value)> {
        let mut outputs: Vec<_> = self.outputs.iter().collect();
        outputs.sort_by(|a, b| a.0.cmp(b.0));
        outputs
    }
}

#[derive(Clone)]
pub struct Object {
    pub address: InstanceAddr,
    pub provider: Rc<ProviderAddr>,
    pub schema: Option<Rc<ResourceType>>,
    /// Of the schema's type, with its sensitive, concealed and stand-in parts marked.
    pub value: Value,
    /// The key of an old object that is still to be destroyed.
    pub deposed: Option<Str>,
    pub tainted: bool,
    pub create_before_destroy: bool,
    /// Its block had `destroy = false` when it was last applied.
    pub skip_destroy: bool,
    /// The instance of a provider block with OpenTofu's `for_each`.
    pub provider_key: Option<Str>,
    /// Addresses of resource blocks, without keys.
    pub dependencies: Rc<[Str]>,
}

/// A provider configuration: `module.a.provider["registry.terraform.io/hashicorp/aws"].west`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProviderAddr {
    /// Without keys.
    pub module: ModuleAddr,
    pub source: ProviderSource,
    pub alias: Option<Str>,
}
