//! The values that a walk has worked out so far, in each module instance.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::scope::Each;
use crate::addr::{InstanceId, Key, ModuleAddr};
use crate::value::{Origin, Value};

pub(super) struct ModuleInstance {
    pub address: ModuleAddr,
    /// A position in `Config::nodes`.
    pub module: usize,
    /// The root is its own parent.
    pub parent: usize,
    /// `count.index` or `each` of the call.
    pub each: Each,
    /// The origin of the `count` and `for_each` arguments that made it.
    pub expansion: Origin,
    /// One for each of the module's nodes.
    pub slots: Vec<Slot>,
    /// One for each of the module's calls.
    pub calls: Vec<Group<usize>>,
}

#[derive(Default)]
pub(super) enum Slot {
    #[default]
    Empty,
    Value(Value),
    Resource(Box<ResourceSlot>),
}

#[derive(Default)]
pub(super) struct ResourceSlot {
    pub group: Group<Member>,
    /// The first instance with any change, and the first that is updated or replaced.
    pub pending: Option<InstanceId>,
    pub updated: Option<InstanceId>,
    /// The instances that a smaller `count` or `for_each` drops, on the releases that ask.
    pub dropped: FxHashMap<Key, InstanceId>,
}

pub(super) struct Member {
    pub value: Value,
    /// `None` for an object that is not planned, such as one outside `-target`.
    pub id: Option<InstanceId>,
}

/// The instances of a resource or a module call in one module instance.
pub(super) struct Group<T> {
    /// Sorted by key.
    pub members: Vec<(Key, T)>,
    /// What the set of instances rests on: the `count` or `for_each` here and in the calls around.
    pub origin: Origin,
    /// Whether the block's own `count` or `for_each` is a stand-in.
    pub assumed: bool,
    /// The value that a reference sees, built on first use.
    pub whole: OnceCell<Value>,
}

impl<T> Default for Group<T> {
    fn default() -> Self {
        Group { members: Vec::new(), origin: Origin::NONE, assumed: false, whole: OnceCell::new() }
    }
}

impl<T> Group<T> {
    pub fn get(&self, key: &Key) -> Option<&T> {
        self.members.binary_search_by(|(other, _)| other.cmp(key)).ok().map(|at| &self.members[at].1)
    }
}
