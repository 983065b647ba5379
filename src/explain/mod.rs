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

pub use assumptions::{Assumption, StandIn, assumptions};
pub use causes::{Cause, Explainer};
pub use differences::Difference;
pub use overview::{CauseGraph, Explained, RootCause};
pub use search::Source;

use crate::source::Location;
use crate::value::json::{Record, Writer};

/// One step from an effect towards its cause.
#[derive(Clone)]
pub struct Link {
    pub address: String,
    pub kind: &'static str,
    pub message: String,
    pub location: Option<Location>,
}

impl Record for Link {
    fn members(&self, out: &mut Writer) {
        out.put("address", &self.address)
            .put("kind", &self.kind)
            .put("message", &self.message)
            .put("location", &self.location);
    }
}

pub struct Explanation {
    pub address: String,
    pub effect: &'static str,
    /// The last link is the instance whose own change started it.
    pub chain: Vec<Link>,
    pub only_because_deferred: bool,
    /// Where the chain had to guess, or to stop before a root cause, and why.
    pub incomplete: Option<String>,
}

impl Record for Explanation {
    fn members(&self, out: &mut Writer) {
        out.put("address", &self.address)
            .put("effect", &self.effect)
            .put("chain", &self.chain)
            .put("onlyBecauseDeferred", &self.only_because_deferred)
            .put("incomplete", &self.incomplete);
    }
}
