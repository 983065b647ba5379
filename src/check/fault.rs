//! What an edit could do something about. `fix::drafts` writes the edits for each kind.

use std::rc::Rc;

use crate::Str;
use crate::addr::InstanceAddr;
use crate::config::ModuleId;
use crate::diag::Span;
use crate::graph::{Repeatable, ResourceId};
use crate::plan::Hold;
use crate::value::Path;

#[derive(Clone)]
pub enum Fault {
    /// A line holds back a data block.
    Held { read: ResourceId, hold: Hold },
    /// A data block looks for an object without waiting for it. It finds it by the object's `attribute`.
    Early { read: ResourceId, object: ResourceId, attribute: Option<Str> },
    /// A `template_file` block, which a function could stand in for.
    Template(ResourceId),
    /// These arguments of a resource follow a lookup of the newest of something.
    Moving { resource: ResourceId, paths: Vec<Path> },
    /// The data blocks that a provider's settings come from, and what holds each back.
    ProviderReads(Vec<(ResourceId, Hold)>),
    /// 0.11's `map.key`.
    DottedKey(Span),
    /// Objects are at addresses that they must leave, or that may shift.
    Moves(Rc<Moves>),
}

#[derive(Default)]
pub struct Moves {
    /// Where each object is, and where it is to be once the conversions are made.
    pub objects: Vec<(InstanceAddr, InstanceAddr)>,
    pub conversions: Vec<Conversion>,
    /// Whether it is still a cure if an argument goes on depending on an element's position.
    pub may_use_positions: bool,
    /// Why the moves may be wrong although they hold here, a sentence each.
    pub caveats: Vec<String>,
}

/// Blocks that are counted over one list, and should have `for_each`.
pub struct Conversion {
    pub module: ModuleId,
    pub blocks: Vec<Repeatable>,
    /// The attribute that tells the elements apart. `None` if they are strings.
    pub key_attribute: Option<Str>,
    /// The list is the same for every caller and in every environment.
    pub is_fixed: bool,
}
