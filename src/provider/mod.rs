//! What a provider would answer, from packs and a little curated behaviour. Decides nothing about when it is asked.

mod behaviour;
pub mod catalog;
pub mod clause;
mod cloud;
mod marks;
pub mod member;
pub mod overlay;
pub mod pack;
mod planning;
mod results;
pub mod schema;
mod secret_names;
mod small;
mod stand_in;
pub mod undescribed;
mod user_schemas;
mod validation;
mod world;

use behaviour::Behaviour;
pub use catalog::{Catalog, Lookup};
pub use marks::{concealed_like, with_schema};
use planning::Planner;
use schema::ResourceType;
pub use secret_names::{concealed_by_name, is_secret_name};
pub use small::data_store::schema_variant;
pub use stand_in::plausible;
pub use undescribed::opened;
pub use world::World;

use crate::addr::InstanceAddr;
use crate::diag::{Code, Diagnostic};
use crate::eval::Context;
use crate::release::Rule;
use crate::value::{Marks, Origin, Path, Value};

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

impl From<Value> for PlannedChange {
    fn from(after: Value) -> Self {
        PlannedChange { after, replace_paths: Vec::new(), doubts: Vec::new() }
    }
}

impl Subject<'_> {
    /// The provider's own checks of a configuration that may be partly unknown.
    /// `is_other_version` says that the provider in use is not the pack's, so it may want other arguments.
    pub fn validate(&self, config: &Value, is_other_version: bool) -> Result<(), Diagnostic> {
        let Some(schema) = self.schema else { return Ok(()) };
        if !is_other_version || config.deep_marks().intersects(Marks::EPHEMERAL) {
            validation::check_schema(schema, config).map_err(|mut problem| {
                if problem.code == Some(Code::EphemeralUse) && self.context.release.has(Rule::OpenTofuErrorWording) {
                    problem.summary = "Ephemeral value used in non-ephemeral context".into();
                }
                problem
            })?;
        }
        self.behaviour().validate(self, config)
    }

    /// Plans a create when there is no `prior`, otherwise an update. With nothing to do, `after == prior`.
    pub fn plan(&self, prior: Option<&Value>, config: &Value) -> Result<PlannedChange, Diagnostic> {
        Ok(match self.schema {
            Some(schema) => self.behaviour().plan(&Planner::new(self, schema), prior, config),
            None => {
                let change = undescribed::plan(self, prior, config);
                PlannedChange { after: concealed_by_name(&change.after), ..change }
            }
        })
    }

    /// Creates or updates: fills in every unknown of `planned`. Each creation gets a new id.
    pub fn apply(&self, planned: &Value, preset: &Preset, world: &mut World) -> Result<Value, Diagnostic> {
        let applied = match self.schema {
            Some(schema) => results::apply(self, schema, planned, preset, world)?,
            None => concealed_by_name(&undescribed::apply(self, planned, preset)),
        };
        self.exists(&applied, world);
        Ok(applied)
    }

    /// Tells the world about an object in the prior state.
    pub fn exists(&self, object: &Value, world: &mut World) {
        self.behaviour().exists(self, object, world);
    }

    /// The object as a refresh would find it, or `None` if it is gone.
    pub fn refresh(&self, object: &Value, world: &World) -> Option<Value> {
        match self.schema {
            Some(_) => self.behaviour().refresh(self, object, world),
            None => Some(undescribed::opened(object)),
        }
    }

    pub fn destroy(&self, object: &Value, world: &mut World) {
        self.behaviour().destroy(self, object, world);
    }

    /// Reads a data source or opens an ephemeral resource whose configuration is wholly known.
    pub fn read(&self, config: &Value, preset: &Preset, world: &mut World) -> Result<Value, Diagnostic> {
        match self.schema {
            Some(schema) => results::read(self, schema, config, preset, world),
            None => Ok(concealed_by_name(&undescribed::read(self, config, preset))),
        }
    }

    /// Whether a stored result was read with these arguments.
    pub fn was_read_with(&self, stored: &Value, config: &Value) -> bool {
        match self.schema {
            Some(schema) => results::has_arguments(schema, stored, config),
            None => undescribed::has_arguments(stored, config),
        }
    }

    /// The value of a read that waits for apply: its arguments, with everything computed unknown.
    pub fn deferred(&self, config: &Value) -> Value {
        match self.schema {
            Some(schema) => marks::with_schema(&schema.block, results::awaiting(&schema.block, config)),
            None => concealed_by_name(&undescribed::plan(self, None, config).after),
        }
    }

    /// The object that importing `id` would find. Where only the cloud could tell, it is taken to match `config`.
    pub fn import(&self, id: &Value, config: &Value) -> Result<Value, Diagnostic> {
        if let Some(found) = self.behaviour().import(self, id) {
            return found;
        }
        let assumed = self.apply(&self.plan(None, config)?.after, &Preset::default(), &mut World::default())?;
        let assumed =
            assumed.map_children(&mut |_, value| value.clone().marked(Marks::STAND_IN).with_origin(Origin::NONE));
        Ok(match id.entries() {
            Some(identity) => identity.iter().fold(assumed, |object, (name, value)| object.with(name, value.clone())),
            None => assumed.with("id", id.clone()),
        })
    }

    /// The object that a `moved` block makes of one of another type.
    pub fn moved_from(&self, type_name: &str, object: &Value) -> Result<Value, Diagnostic> {
        match self.schema {
            Some(schema) => self.behaviour().moved_from(schema, type_name, object),
            None => Ok(undescribed::opened(object)),
        }
    }

    fn type_name(&self) -> &str {
        &self.address.resource.type_name
    }

    fn behaviour(&self) -> &'static dyn Behaviour {
        behaviour_of(self.schema)
    }
}

fn behaviour_of(schema: Option<&ResourceType>) -> &'static dyn Behaviour {
    small::behaviour(schema.map_or("", |schema| &schema.provider)).unwrap_or(&cloud::Cloud)
}

/// A stored object with its unmarked copies of secrets concealed, which a real state does not record.
pub fn conceal(schema: Option<&ResourceType>, object: &Value) -> Value {
    behaviour_of(schema).conceal(object)
}
