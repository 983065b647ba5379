//! What a provider would answer, from packs and a little curated behaviour. Decides nothing about when it is asked.

pub mod pack;
pub mod schema;

use std::rc::Rc;

use schema::{Block, ResourceType};

use crate::addr::{InstanceAddr, Mode, ProviderSource};
use crate::diag::Diagnostic;
use crate::eval::Context;
use crate::value::{Path, Value};

/// The packs at hand. It outlives a plan, so each type is parsed once per process.
#[derive(Default)]
pub struct Catalog {}

pub enum Lookup {
    Found(Rc<ResourceType>),
    /// The provider's pack has no such type. `hint` is a "did you mean".
    NoSuchType {
        hint: String,
    },
    /// Nothing is known about the provider, or its pack is still to be supplied.
    NoSchema,
}

impl Catalog {
    pub fn add_pack(&mut self, _text: String) -> Result<(), String> {
        todo!()
    }

    /// Sets the output of `terraform providers schema -json` to use for providers that have no pack.
    pub fn set_user_schemas(&mut self, _json: Option<&str>) -> Result<(), Diagnostic> {
        todo!()
    }

    pub fn resource_type(&self, _provider: &ProviderSource, _mode: Mode, _name: &str) -> Lookup {
        todo!()
    }

    pub fn provider_block(&self, _provider: &ProviderSource) -> Option<Rc<Block>> {
        todo!()
    }

    /// The version that the provider's pack was made from.
    pub fn pack_version(&self, _provider: &ProviderSource) -> Option<String> {
        todo!()
    }

    /// Whether a lookup since the last `take_wanted` needed an on-demand pack that has not been added.
    pub fn wants_packs(&self) -> bool {
        todo!()
    }

    pub fn pack(&self, _provider: &ProviderSource) -> Option<Rc<pack::Pack>> {
        todo!()
    }

    pub fn take_wanted(&self) -> Vec<String> {
        todo!()
    }
}

/// The little of the outside world that is simulated: files that resources have written.
#[derive(Default)]
pub struct World {}

/// One instance, as its provider sees it.
///
/// Values go in with their marks and origins. They come out with the configuration's marks, the schema's sensitivity,
/// `STAND_IN` on whatever was made up and `CONCEALED` on unmarked copies of secrets. The planner adds origins.
/// Errors need no span.
pub struct Subject<'a> {
    pub context: &'a Context<'a>,
    pub address: &'a InstanceAddr,
    /// `None` for a type that no pack describes: it is planned from its configuration alone.
    pub schema: Option<&'a ResourceType>,
    /// The evaluated provider block; null when there is none.
    pub provider_config: &'a Value,
}

pub struct PlannedChange {
    pub after: Value,
    /// The changed paths that force replacement.
    pub replace_paths: Vec<Path>,
    /// The changed paths that may force it. The change is listed as an update, and the result says that it may not be.
    pub doubts: Vec<Doubt>,
}

#[derive(Clone, Debug)]
pub struct Doubt {
    pub path: Path,
    /// One sentence on why we cannot tell.
    pub why: String,
}

/// Results to prefer to a made-up one.
#[derive(Default)]
pub struct Preset<'a> {
    /// Attributes from `dataResults`, an override or a mock, as parsed from JSON.
    pub pin: Option<&'a Value>,
    /// The prior state's result, to be used if the arguments are unchanged.
    pub stored: Option<&'a Value>,
}

impl Subject<'_> {
    /// The provider's own checks of a configuration that may be partly unknown.
    pub fn validate(&self, _config: &Value) -> Result<(), Diagnostic> {
        todo!()
    }

    /// Plans a create when there is no `prior`, otherwise an update. With nothing to do, `after == prior`.
    pub fn plan(&self, _prior: Option<&Value>, _config: &Value) -> Result<PlannedChange, Diagnostic> {
        todo!()
    }

    /// Creates or updates: fills in every unknown of `planned`. Each creation gets a new id.
    pub fn apply(&self, _planned: &Value, _preset: &Preset, _world: &mut World) -> Result<Value, Diagnostic> {
        todo!()
    }

    /// Tells the world about an object in the prior state.
    pub fn exists(&self, _object: &Value, _world: &mut World) {
        todo!()
    }

    /// The object as a refresh would find it, or `None` if it is gone.
    pub fn refresh(&self, _object: &Value, _world: &World) -> Option<Value> {
        todo!()
    }

    pub fn destroy(&self, _object: &Value, _world: &mut World) {
        todo!()
    }

    /// Reads a data source or opens an ephemeral resource whose configuration is wholly known.
    pub fn read(&self, _config: &Value, _preset: &Preset, _world: &mut World) -> Result<Value, Diagnostic> {
        todo!()
    }

    /// Whether a stored result was read with these arguments.
    pub fn was_read_with(&self, _stored: &Value, _config: &Value) -> bool {
        todo!()
    }

    /// The value of a read that waits for apply: its arguments, with everything computed unknown.
    pub fn deferred(&self, _config: &Value) -> Value {
        todo!()
    }

    /// The object that importing `id` would find. Where only the cloud could tell, it is taken to match `config`.
    pub fn import(&self, _id: &Value, _config: &Value) -> Result<Value, Diagnostic> {
        todo!()
    }

    /// The object that a `moved` block makes of one of another type.
    pub fn moved_from(&self, _type_name: &str, _object: &Value) -> Result<Value, Diagnostic> {
        todo!()
    }
}
