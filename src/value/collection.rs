//! The shared storage of collections, with what is remembered about it so that many uses cost no more than one.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::extent::Extent;
use super::{Data, Entry, Lacking, Marks, Origin, Type, Value, stand_in};
use crate::Str;
use crate::sort::Order;

#[derive(Debug)]
pub struct Collection<T> {
    /// The element type of a list, set or map. `Dynamic` for a tuple or an object.
    pub element_type: Type,
    pub items: Vec<T>,
    pub(super) lacking: Lacking,
    summary: Summary,
    memo: OnceCell<Box<Memo>>,
}

/// Facts about everything below a collection, gathered once so that deep questions cost nothing.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Summary {
    pub size: u32,
    pub depth: u16,
    pub marks: Marks,
    pub has_unknown: bool,
    pub has_origin: bool,
    pub has_placeholder: bool,
    /// Whether a null, an unknown or an empty collection has a type that could be of any size.
    pub has_hollow: bool,
}

/// Answers that took a walk over the collection.
#[derive(Debug, Default)]
pub(super) struct Memo {
    pub ty: OnceCell<Type>,
    pub extent: OnceCell<Extent>,
    /// The joined origins of the elements.
    pub origin: Cell<Option<Origin>>,
    /// The last conversions, by target type. `None` where none was needed.
    pub converted: RefCell<Vec<(Type, Option<Value>)>>,
    /// The results of splats, by the attribute names that they follow.
    pub projected: RefCell<Vec<(Vec<Str>, Value)>>,
    /// Where each string first occurs.
    pub positions: OnceCell<FxHashMap<Str, usize>>,
    /// The last removal of marks.
    pub unmarked: RefCell<Option<(Marks, Data)>>,
}

/// Below this size, a walk costs about as much as remembering its result.
const WORTH_REMEMBERING: u32 = 24;

impl Summary {
    /// Of a collection before any of its `count` elements is added.
    fn start(element_type: &Type, count: usize) -> Self {
        Summary { size: 1, depth: 1, has_hollow: count == 0 && !is_leaf(element_type), ..Summary::default() }
    }

    fn add(&mut self, value: &Value) {
        let one = value.summary();
        self.size = self.size.saturating_add(one.size);
        self.depth = self.depth.max(one.depth.saturating_add(1));
        self.marks |= one.marks | value.marks;
        self.has_unknown |= one.has_unknown;
        self.has_origin |= one.has_origin || value.origin != Origin::NONE;
        self.has_placeholder |= one.has_placeholder;
        self.has_hollow |= one.has_hollow;
    }
}

fn is_leaf(ty: &Type) -> bool {
    ty.is_primitive() || matches!(ty, Type::Dynamic)
}

fn is_deep(ty: &Type) -> bool {
    !is_leaf(ty.element().unwrap_or(ty))
}

pub(super) fn sequence(element_type: Type, items: Vec<Value>) -> Rc<Collection<Value>> {
    let mut summary = Summary::start(&element_type, items.len());
    for item in &items {
        summary.add(item);
    }
    Rc::new(Collection { summary, element_type, items, lacking: Lacking::Error, memo: OnceCell::new() })
}

/// Sorts by key; of two entries with one key the later wins.
pub(super) fn mapping(element_type: Type, mut items: Vec<Entry>) -> Rc<Collection<Entry>> {
    if !items.is_sorted_by(|a, b| a.0 < b.0) {
        items.reverse();
        items.order_by(|a, b| a.0.cmp(&b.0));
        items.dedup_by(|a, b| a.0 == b.0);
    }
    let mut summary = Summary::start(&element_type, items.len());
    for (key, value) in &items {
        summary.add(value);
        summary.size = summary.size.saturating_add((key.len() / 32) as u32);
    }
    Rc::new(Collection { summary, element_type, items, lacking: Lacking::Error, memo: OnceCell::new() })
}

impl Value {
    pub(super) fn summary(&self) -> Summary {
        let leaf = Summary { size: 1, ..Summary::default() };
        match &self.data {
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => items.summary,
            Data::Map(entries) | Data::Object(entries) => entries.summary,
            Data::String(text) => Summary {
                size: 1 + (text.len() / 32) as u32,
                has_placeholder: text.len() == stand_in::PLACEHOLDER.len() && &**text == stand_in::PLACEHOLDER,
                ..leaf
            },
            Data::Unknown(unknown) => Summary { has_unknown: true, has_hollow: is_deep(&unknown.ty), ..leaf },
            Data::Number(number) => Summary { size: number.weight(), ..leaf },
            Data::Null(ty) => Summary { has_hollow: is_deep(ty), ..leaf },
            _ => leaf,
        }
    }

    /// Where `text` first is among the elements. Searching a large collection many times costs one pass in all.
    pub fn position_of(&self, text: &str) -> Option<usize> {
        let items = self.items()?.iter().enumerate();
        let mut strings = items.filter_map(|(position, item)| Some((item.as_str()?, position)));
        let Some(memo) = self.memo() else { return strings.find(|(each, _)| &***each == text).map(|found| found.1) };
        let positions = memo.positions.get_or_init(|| strings.rev().map(|(each, at)| (each.clone(), at)).collect());
        positions.get(text).copied()
    }

    /// What [`Value::remember_projection`] kept for these names.
    pub fn projection<'a>(&self, names: impl Iterator<Item = &'a Str> + Clone) -> Option<Value> {
        let projected = self.memo()?.projected.borrow();
        projected.iter().find(|(path, _)| path.iter().eq(names.clone())).map(|(_, result)| result.clone())
    }

    /// Keeps the result of following `names` in each element, for every holder of this collection.
    pub fn remember_projection<'a>(&self, names: impl Iterator<Item = &'a Str>, result: &Value) {
        if let Some(memo) = self.memo() {
            memo.projected.borrow_mut().push((names.cloned().collect(), result.clone()));
        }
    }

    /// Only a collection of some size has one.
    pub(super) fn memo(&self) -> Option<&Memo> {
        let (summary, memo) = match &self.data {
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => (items.summary, &items.memo),
            Data::Map(entries) | Data::Object(entries) => (entries.summary, &entries.memo),
            _ => return None,
        };
        (summary.size >= WORTH_REMEMBERING).then(|| &**memo.get_or_init(Box::default))
    }
}
