//! What an edit could do something about. `fix::drafts` writes the edits for each kind.

use crate::Str;
use crate::diag::Span;
use crate::graph::ResourceId;
use crate::plan::Hold;

#[derive(Clone)]
pub enum Fault {
    /// A line holds back a data block.
    Held { read: ResourceId, hold: Hold },
    /// A data block looks for an object without waiting for it. It finds it by the object's `attribute`.
    Early { read: ResourceId, object: ResourceId, attribute: Option<Str> },
    /// A `template_file` block, which a function could stand in for.
    Template(ResourceId),
    /// 0.11's `map.key`.
    DottedKey(Span),
}
