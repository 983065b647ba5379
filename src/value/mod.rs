//! Typed values: known, unknown, or a stand-in for something that only a real run could tell.
//! Knows nothing of syntax, resources or releases.

mod blank;
mod children;
mod collection;
mod convert;
mod display;
mod equality;
mod extent;
mod fields;
pub mod json;
mod marks;
mod number;
mod open;
mod path;
mod printed;
mod provenance;
mod set;
mod stand_in;
mod summary;
mod ty;
mod unify;
mod unknown;

use std::rc::Rc;

pub use collection::{Collection, key_order};
use collection::{mapping, sequence};
pub use convert::{ConversionError, convert, convert_within, shared_type};
pub use extent::Extents;
pub use marks::Marks;
pub use number::{Number, NumberError};
pub use open::Lacking;
pub use path::{Path, PathStep};
pub use provenance::{NamedKind, NamedValue, Origin, Provenance, Trace};
pub use stand_in::placeholders_in;
pub use ty::{AttributeType, Parts, Type};
pub use unify::unify;
pub use unknown::Unknown;

use crate::Str;
use crate::addr::Key;
use crate::unicode::normalized;

/// Immutable and cheap to clone. `==` is identity of content: it ignores marks and origins, and two unknowns are equal.
#[derive(Clone, Debug)]
pub struct Value {
    pub data: Data,
    /// Marks on this value as a whole. They pass to whatever is taken out of it.
    pub marks: Marks,
    /// Where this value as a whole came from. Its elements have origins of their own.
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Data {
    Null(Rc<Type>),
    Unknown(Rc<Unknown>),
    Bool(bool),
    Number(Rc<Number>),
    /// Always in Unicode normal form C.
    String(Str),
    List(Rc<Collection<Value>>),
    /// In Terraform's iteration order, without duplicates. Its elements' marks are moved up to the set.
    Set(Rc<Collection<Value>>),
    Tuple(Rc<Collection<Value>>),
    /// Sorted by key, as is an object.
    Map(Rc<Collection<Entry>>),
    Object(Rc<Collection<Entry>>),
}

// Values are moved about more than anything else, so each variant holds one pointer at most.
const _: () = assert!(size_of::<Data>() == 2 * size_of::<usize>());

pub type Entry = (Str, Value);

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Value { data, marks: Marks::NONE, origin: Origin::NONE }
    }
}

impl Value {
    pub fn null(ty: Type) -> Value {
        Data::Null(blank::null(ty)).into()
    }

    pub fn unknown(ty: Type, origin: Origin) -> Value {
        Value::from(Data::Unknown(blank::unknown(Unknown::of(ty)))).with_origin(origin)
    }

    /// An unknown of which neither the type nor the cause is known.
    pub fn untyped_unknown() -> Value {
        Value::unknown(Type::Dynamic, Origin::NONE)
    }

    /// The result of an expression that has already reported its error. Operations pass it on as they do an unknown,
    /// so it raises nothing further, but no apply will make it known.
    pub fn failed() -> Value {
        Value::unknown(Type::Dynamic, Origin::FAILED)
    }

    pub fn is_failed(&self) -> bool {
        self.is_unknown() && self.origin == Origin::FAILED
    }

    pub fn has_failed_part(&self) -> bool {
        self.is_failed() || (!self.is_wholly_known() && self.children().any(Value::has_failed_part))
    }

    pub fn bool(value: bool) -> Value {
        Data::Bool(value).into()
    }

    pub fn number(value: impl Into<Number>) -> Value {
        Data::Number(Rc::new(value.into())).into()
    }

    pub fn string(text: &str) -> Value {
        Data::String(normalized(text)).into()
    }

    /// The items must already have `element_type`, here and in `set` and `map`.
    pub fn list(element_type: Type, items: Vec<Value>) -> Value {
        Data::List(sequence(element_type, items)).into()
    }

    pub fn tuple(items: Vec<Value>) -> Value {
        Data::Tuple(sequence(Type::Dynamic, items)).into()
    }

    pub fn map(element_type: Type, entries: Vec<Entry>) -> Value {
        Data::Map(mapping(element_type, entries)).into()
    }

    pub fn object(entries: Vec<Entry>) -> Value {
        Data::Object(mapping(Type::Dynamic, entries)).into()
    }

    #[must_use]
    pub fn marked(mut self, marks: Marks) -> Value {
        self.marks |= marks;
        self
    }

    #[must_use]
    pub fn with_origin(self, origin: Origin) -> Value {
        Value { origin, ..self }
    }

    pub fn ty(&self) -> Type {
        match &self.data {
            Data::Null(ty) => Type::clone(ty),
            Data::Unknown(unknown) => unknown.ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::List(list) => Type::list(list.element_type.clone()),
            Data::Set(set) => Type::set(set.element_type.clone()),
            Data::Map(map) => Type::map(map.element_type.clone()),
            Data::Tuple(_) | Data::Object(_) => match self.memo() {
                Some(memo) => memo.ty.get_or_init(|| self.structural_type()).clone(),
                None => self.structural_type(),
            },
        }
    }

    fn structural_type(&self) -> Type {
        match self.entries() {
            Some(entries) => Type::object(entries.iter().map(|(name, value)| (name.clone(), value.ty()))),
            None => Type::Tuple(self.items().unwrap_or_default().iter().map(Value::ty).collect()),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    /// Whether this value itself is unknown. A list with an unknown element is not.
    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    pub fn is_untyped_null(&self) -> bool {
        matches!(&self.data, Data::Null(ty) if matches!(**ty, Type::Dynamic))
    }

    /// Whether converting to `ty` is sure to change nothing, as far as a glance tells.
    pub fn plainly_is(&self, ty: &Type) -> bool {
        matches!(
            (&self.data, ty),
            (_, Type::Dynamic)
                | (Data::String(_), Type::String)
                | (Data::Number(_), Type::Number)
                | (Data::Bool(_), Type::Bool)
        )
    }

    /// How many values are directly inside a known collection.
    pub fn len(&self) -> usize {
        self.items().map(<[_]>::len).or(self.entries().map(<[_]>::len)).unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Data::Bool(value) = self.data { Some(value) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Data::Number(value) = &self.data { Some(value) } else { None }
    }

    pub fn as_str(&self) -> Option<&Str> {
        if let Data::String(value) = &self.data { Some(value) } else { None }
    }

    /// The instance key that a known string or whole number stands for.
    pub fn as_key(&self) -> Option<Key> {
        let index = || u32::try_from(self.as_number()?.to_i64()?).ok();
        self.as_str().cloned().map(Key::Name).or_else(|| index().map(Key::Index))
    }

    /// The elements of a known list, set or tuple.
    pub fn items(&self) -> Option<&[Value]> {
        match &self.data {
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => Some(&items.items),
            _ => None,
        }
    }

    /// The entries of a known map or object, sorted by key.
    pub fn entries(&self) -> Option<&[Entry]> {
        match &self.data {
            Data::Map(entries) | Data::Object(entries) => Some(&entries.items),
            _ => None,
        }
    }

    /// An entry of a known map or object, as it is stored: without the marks and origin of the container.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let entries = self.entries()?;
        // Among a few names, their lengths alone rule out nearly all.
        if entries.len() <= 16 {
            return entries.iter().find(|(name, _)| name.len() == key.len() && **name == *key).map(|(_, value)| value);
        }
        entries.binary_search_by(|(name, _)| key_order(name, key)).ok().map(|at| &entries[at].1)
    }

    /// The same kind of collection with each child rewritten. Anything else is returned as it is.
    #[must_use]
    pub fn map_children(&self, rewrite: &mut dyn FnMut(PathStep, &Value) -> Value) -> Value {
        let (old_items, old_entries) = (self.items().unwrap_or_default(), self.entries().unwrap_or_default());
        let (mut items, mut entries) = (Vec::with_capacity(old_items.len()), Vec::with_capacity(old_entries.len()));
        for item in old_items {
            items.push(rewrite(PathStep::Index(items.len()), item));
        }
        let step = if matches!(self.data, Data::Map(_)) { PathStep::Key } else { PathStep::Attribute };
        for (key, value) in old_entries {
            entries.push((key.clone(), rewrite(step(key.clone()), value)));
        }
        let rebuilt = match &self.data {
            Data::List(list) => Value::list(list.element_type.clone(), items),
            Data::Set(set) => Value::set(set.element_type.clone(), items),
            Data::Tuple(_) => Value::tuple(items),
            Data::Map(map) => Value::map(map.element_type.clone(), entries),
            Data::Object(object) => Value::object(entries).opened(object.lacking),
            _ => return self.clone(),
        };
        rebuilt.marked(self.marks).with_origin(self.origin)
    }

    /// An equal value that shares no collection with this one, and so nothing that a collection remembers.
    #[must_use]
    pub fn unshared(&self) -> Value {
        self.map_children(&mut |_, child| child.unshared())
    }

    /// This value with `marks` removed at every depth.
    #[must_use]
    pub fn without_marks(&self, marks: Marks) -> Value {
        let is_inside = self.inside().is_some_and(|inside| inside.marks.intersects(marks));
        let data = if is_inside { self.unmarked_inside(marks) } else { self.clone() }.data;
        Value { data, marks: self.marks.without(marks), origin: self.origin }
    }

    fn unmarked_inside(&self, marks: Marks) -> Value {
        let memo = self.memo();
        if let Some((_, value)) = memo.and_then(|memo| memo.unmarked.borrow().clone()).filter(|last| last.0 == marks) {
            return value;
        }
        let value = self.map_children(&mut |_, child| child.without_marks(marks));
        if let Some(memo) = memo {
            memo.unmarked.replace(Some((marks, value.clone())));
        }
        value
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (&self.data, &other.data) {
            (Data::Null(_), Data::Null(_)) | (Data::Unknown(_), Data::Unknown(_)) => true,
            (Data::Bool(a), Data::Bool(b)) => a == b,
            (Data::Number(a), Data::Number(b)) => a == b,
            (Data::String(a), Data::String(b)) => a == b,
            (Data::List(a), Data::List(b)) | (Data::Set(a), Data::Set(b)) | (Data::Tuple(a), Data::Tuple(b)) => {
                Rc::ptr_eq(a, b) || a.items == b.items
            }
            (Data::Map(a), Data::Map(b)) | (Data::Object(a), Data::Object(b)) => Rc::ptr_eq(a, b) || a.items == b.items,
            _ => false,
        }
    }
}
