//! Follows a plan's recorded reasons from each effect back to its root cause, and puts them into words.
//! Decides nothing again.

mod assumptions;
mod blank_providers;
mod causes;
mod chain;
mod change;
mod differences;
mod gaps;
mod hints;
mod ineffective;
mod likeness;
mod moves;
mod overview;
mod ranks;
mod rivals;
mod search;
mod timing;
mod unseen;
mod words;

pub use assumptions::{Assumption, StandIn, assumptions};
pub use blank_providers::{BlankProvider, blank_provider_warnings, blank_providers};
pub use causes::{Cause, Explainer};
pub use differences::Difference;
pub use hints::Hint;
pub use moves::MissingMove;
pub use overview::{CauseGraph, Explained, RootCause};
pub use search::Source;
pub use unseen::{Unseen, unseen};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::addr::Mode;
use crate::plan::Effect;
use crate::source::Location;

/// One step from an effect towards its cause.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    /// An instance, or a named value such as `module.a.var.name`.
    pub address: String,
    pub kind: LinkKind,
    /// One plain sentence.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// On a last link whose argument changes: the variables and locals that the new value is made from, the furthest
    /// first. The edit was to one of them, or to the argument itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub made_from: Option<Vec<NamedSource>>,
}

/// A variable, a local or an output, and where it gets its value.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct NamedSource {
    pub address: String,
    pub location: Location,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub address: String,
    pub effect: Effect,
    /// From the effect back to the root cause. The last link is the instance whose own change started it.
    pub chain: Vec<Link>,
    /// The change exists only because a read was deferred: the value may well turn out the same.
    pub only_because_deferred: bool,
    /// Where the chain had to guess, or to stop before a root cause, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LinkKind {
    Resource,
    Data,
    Variable,
    Local,
    Output,
    Module,
    Provider,
    Function,
}

impl From<Mode> for LinkKind {
    fn from(mode: Mode) -> LinkKind {
        if mode == Mode::Data { LinkKind::Data } else { LinkKind::Resource }
    }
}
