//! Follows a plan's recorded reasons from each effect back to its root cause, and puts them into words.
//! Decides nothing again.

mod assumptions;
mod causes;
mod chain;
mod change;
mod differences;
mod gaps;
mod overview;
mod ranks;
mod search;
mod timing;
mod words;

use serde::Serialize;

pub use assumptions::{Assumption, StandIn, assumptions};
pub use causes::{Cause, Explainer};
pub use differences::Difference;
pub use overview::{CauseGraph, Explained, RootCause};
pub use search::Source;

use crate::source::Location;

/// One step from an effect towards its cause.
#[derive(Clone, Serialize)]
pub struct Link {
    pub address: String,
    pub kind: &'static str,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub address: String,
    pub effect: &'static str,
    /// The last link is the instance whose own change started it.
    pub chain: Vec<Link>,
    pub only_because_deferred: bool,
    /// Where the chain had to guess, or to stop before a root cause, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
}
