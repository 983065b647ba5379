//! Typed values: known, unknown, or a stand-in for something that only a real run could tell.
//! Knows nothing of syntax, resources or releases.

mod convert;
mod display;
pub mod json;
mod marks;
mod number;
mod path;
mod provenance;
mod ty;
mod unknown;

use std::rc::Rc;

pub use convert::{ConversionError, convert, unify};
pub use marks::Marks;
pub use number::Number;
pub use path::{Path, PathStep};
pub use provenance::{NamedKind, NamedValue, Origin, Provenance, Trace};
pub use ty::{AttributeType, Type};
pub use unknown::Unknown;

use crate::Str;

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
    Null(Type),
    Unknown(Rc<Unknown>),
    Bool(bool),
    Number(Number),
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

pub type Entry = (Str, Value);

#[derive(Debug)]
pub struct Collection<T> {
    /// The element type of a list, set or map. `Dynamic` for a tuple or an object.
    pub element_type: Type,
    pub items: Vec<T>,
    summary: Summary,
}

/// Facts about everything below a collection, gathered once so that deep questions cost nothing.
#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    size: u32,
    depth: u16,
    marks: Marks,
    has_unknown: bool,
}

impl Summary {
    fn of<'a>(values: impl Iterator<Item = &'a Value>) -> Self {
        values.fold(Summary { size: 1, depth: 1, ..Summary::default() }, |all, value| {
            let one = value.summary();
            Summary {
                size: all.size.saturating_add(one.size),
                depth: all.depth.max(one.depth.saturating_add(1)),
                marks: all.marks | one.marks | value.marks,
                has_unknown: all.has_unknown || one.has_unknown,
            }
        })
    }
}

fn sequence(element_type: Type, items: Vec<Value>) -> Rc<Collection<Value>> {
    Rc::new(Collection { summary: Summary::of(items.iter()), element_type, items })
}

/// Sorts by key; of two entries with one key the later wins.
fn mapping(element_type: Type, mut items: Vec<Entry>) -> Rc<Collection<Entry>> {
    if !items.is_sorted_by(|a, b| a.0 < b.0) {
        items.reverse();
        items.sort_by(|a, b| a.0.cmp(&b.0));
        items.dedup_by(|a, b| a.0 == b.0);
    }
    Rc::new(Collection { summary: Summary::of(items.iter().map(|(_, value)| value)), element_type, items })
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Value { data, marks: Marks::NONE, origin: Origin::NONE }
    }
}

impl Value {
    pub fn null(ty: Type) -> Value {
        Data::Null(ty).into()
    }

    pub fn unknown(ty: Type, origin: Origin) -> Value {
        Value::refined(Unknown::of(ty), origin)
    }

    pub fn refined(unknown: Unknown, origin: Origin) -> Value {
        Value { data: Data::Unknown(Rc::new(unknown)), marks: Marks::NONE, origin }
    }

    /// The result of an expression that has already reported its error. It raises nothing further.
    pub fn failed() -> Value {
        Value::unknown(Type::Dynamic, Origin::NONE)
    }

    pub fn bool(value: bool) -> Value {
        Data::Bool(value).into()
    }

    pub fn number(value: impl Into<Number>) -> Value {
        Data::Number(value.into()).into()
    }

    pub fn string(text: &str) -> Value {
        use unicode_normalization::UnicodeNormalization;
        Data::String(if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }).into()
    }

    /// The items must already have `element_type`, here and in `set` and `map`.
    pub fn list(element_type: Type, items: Vec<Value>) -> Value {
        Data::List(sequence(element_type, items)).into()
    }

    pub fn set(element_type: Type, items: Vec<Value>) -> Value {
        // language: order, remove duplicates, move marks up.
        Data::Set(sequence(element_type, items)).into()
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
            Data::Null(ty) => ty.clone(),
            Data::Unknown(unknown) => unknown.ty.clone(),
            Data::Bool(_) => Type::Bool,
            Data::Number(_) => Type::Number,
            Data::String(_) => Type::String,
            Data::List(list) => Type::list(list.element_type.clone()),
            Data::Set(set) => Type::set(set.element_type.clone()),
            Data::Map(map) => Type::map(map.element_type.clone()),
            Data::Tuple(tuple) => Type::Tuple(tuple.items.iter().map(Value::ty).collect()),
            Data::Object(object) => Type::object(object.items.iter().map(|(name, value)| (name.clone(), value.ty()))),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null(_))
    }

    /// Whether this value itself is unknown. A list with an unknown element is not.
    pub fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown(_))
    }

    pub fn is_wholly_known(&self) -> bool {
        !self.summary().has_unknown
    }

    /// The marks on this value and on anything inside it.
    pub fn deep_marks(&self) -> Marks {
        self.marks | self.summary().marks
    }

    /// How many values this one holds, itself included, counting shared ones each time and long text by its length.
    pub fn size(&self) -> usize {
        self.summary().size as usize
    }

    pub fn depth(&self) -> usize {
        self.summary().depth.into()
    }

    fn summary(&self) -> Summary {
        match &self.data {
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => items.summary,
            Data::Map(entries) | Data::Object(entries) => entries.summary,
            Data::String(text) => Summary { size: 1 + (text.len() / 32) as u32, ..Summary::default() },
            other => Summary { size: 1, has_unknown: matches!(other, Data::Unknown(_)), ..Summary::default() },
        }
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
        entries.binary_search_by(|(name, _)| (**name).cmp(key)).ok().map(|at| &entries[at].1)
    }

    /// The values directly inside a known collection of any kind.
    pub fn children(&self) -> impl Iterator<Item = &Value> {
        let entries = self.entries().unwrap_or_default().iter().map(|(_, value)| value);
        self.items().unwrap_or_default().iter().chain(entries)
    }

    /// The same kind of collection with each child rewritten. Anything else is returned as it is.
    #[must_use]
    pub fn map_children(&self, rewrite: &mut dyn FnMut(PathStep, &Value) -> Value) -> Value {
        let items = self.items().unwrap_or_default().iter().enumerate();
        let items: Vec<_> = items.map(|(index, item)| rewrite(PathStep::Index(index), item)).collect();
        let step = if matches!(self.data, Data::Map(_)) { PathStep::Key } else { PathStep::Attribute };
        let entries = self.entries().unwrap_or_default().iter();
        let entries: Vec<_> = entries.map(|(key, value)| (key.clone(), rewrite(step(key.clone()), value))).collect();
        let rebuilt = match &self.data {
            Data::List(list) => Value::list(list.element_type.clone(), items),
            Data::Set(set) => Value::set(set.element_type.clone(), items),
            Data::Tuple(_) => Value::tuple(items),
            Data::Map(map) => Value::map(map.element_type.clone(), entries),
            Data::Object(_) => Value::object(entries),
            _ => return self.clone(),
        };
        rebuilt.marked(self.marks).with_origin(self.origin)
    }

    /// This value with `marks` removed at every depth.
    #[must_use]
    pub fn without_marks(&self, marks: Marks) -> Value {
        let mut bare = if self.summary().marks.intersects(marks) {
            self.map_children(&mut |_, child| child.without_marks(marks))
        } else {
            self.clone()
        };
        bare.marks = bare.marks.without(marks);
        bare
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
