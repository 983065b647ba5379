//! What a pack knows about one type: its schema, and how the provider plans each attribute.

use std::rc::Rc;

use crate::Str;
use crate::addr::Mode;
use crate::value::{Type, Value};

pub struct ResourceType {
    /// The pack's name, such as `aws`.
    pub provider: Str,
    pub mode: Mode,
    pub name: Str,
    pub schema_version: u32,
    /// Built on the older plugin SDK, which plans and stores values more loosely.
    pub legacy_sdk: bool,
    pub block: Rc<Block>,
}

pub struct Block {
    /// Sorted by name, as are `blocks`.
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<NestedBlock>,
    /// The object type of the block's values.
    pub ty: Type,
}

pub struct Attribute {
    pub name: Str,
    pub ty: Type,
    /// For an attribute made of attributes (protocol 6).
    pub nested: Option<(Nesting, Rc<Block>)>,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    pub replacement: Replacement,
    /// What the provider plans on create when the attribute is not set. `None` is unknown; a null stays null.
    pub when_unset: Option<Value>,
}

pub struct NestedBlock {
    pub name: Str,
    pub nesting: Nesting,
    pub min_items: u32,
    /// 0 means no limit.
    pub max_items: u32,
    /// Whether adding or removing a block forces replacement.
    pub replacement: Replacement,
    /// The provider fills it in when the configuration has none.
    pub computed: bool,
    pub block: Rc<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nesting {
    Single,
    Group,
    List,
    Set,
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Replacement {
    Always,
    Never,
    Conditional,
    Undecided,
}

impl Block {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.binary_search_by(|a| (*a.name).cmp(name)).ok().map(|at| &self.attributes[at])
    }

    pub fn nested_block(&self, name: &str) -> Option<&NestedBlock> {
        self.blocks.binary_search_by(|b| (*b.name).cmp(name)).ok().map(|at| &self.blocks[at])
    }
}
