//! Two usable values for every attribute of one type: guessed first, then corrected by the provider's errors.

mod formats;
mod lessons;

pub use lessons::is_conflict;

use crate::plugin::Problem;
use crate::schema::{Field, Type};
use crate::start::{Start, Starts};
use crate::value::{Path, Value, child};
use std::collections::BTreeMap;

/// Which of an attribute's two values.
#[derive(Clone, Copy)]
pub enum Variant {
    A,
    B,
}

pub struct Samples<'a> {
    starts: &'a Starts,
    start: Option<&'a Start>,
    slots: BTreeMap<Path, Slot>,
}

/// The values of one string or number.
struct Slot {
    /// Goes into its strings, so that an error or a default that quotes one can be traced back.
    token: String,
    /// The last is in use; the earlier ones were refused.
    tried: Vec<Vec<Value>>,
}

impl<'a> Samples<'a> {
    pub fn new(starts: &'a Starts, type_name: &str) -> Self {
        Self { starts, start: starts.types.get(type_name), slots: BTreeMap::new() }
    }

    /// A value for a field; for a nested one, its smallest element.
    pub fn value(&mut self, path: &[String], field: &Field, variant: Variant) -> Value {
        if let Some(value) = self.given(path).get(variant as usize) {
            return Value::from_json(value);
        }
        if !field.is_nested {
            return self.of_type(path, &field.ty, variant);
        }
        let mut element = self.smallest(path, field.ty.element(), variant);
        // The legacy SDK drops an empty element, or panics on it.
        if let Some(anchor) = anchors(field.ty.element()).next().filter(|_| element.is_empty()) {
            let value = self.value(&child(path, &anchor.name), anchor, variant);
            element.set(std::slice::from_ref(&anchor.name), value);
        }
        match field.ty {
            Type::Object(_) => element,
            _ if field.min_items < 2 => Value::List(vec![element]),
            _ => Value::List(vec![element, self.smallest(path, field.ty.element(), Variant::B)]),
        }
    }

    /// An object with only what it must have.
    pub fn smallest(&mut self, path: &[String], object: &Type, variant: Variant) -> Value {
        let mut entries = BTreeMap::new();
        for field in object.fields() {
            let path = child(path, &field.name);
            if field.required || self.start.is_some_and(|start| start.set.contains(&path.join("."))) {
                entries.insert(field.name.clone(), self.value(&path, field, variant));
            }
        }
        Value::Map(entries)
    }

    fn of_type(&mut self, path: &[String], ty: &Type, variant: Variant) -> Value {
        match ty {
            Type::Bool => Value::Bool(matches!(variant, Variant::B)),
            Type::List(element) | Type::Set(element) => Value::List(vec![self.of_type(path, element, variant)]),
            Type::Map(element) => Value::Map([("key".to_owned(), self.of_type(path, element, variant))].into()),
            Type::Object(fields) => {
                let entry = |field: &Field| (field.name.clone(), self.value(&child(path, &field.name), field, variant));
                Value::Map(fields.iter().map(entry).collect())
            }
            Type::String | Type::Number | Type::Dynamic => {
                let slot = self.slots.entry(path.to_vec()).or_insert_with(|| Slot::guess(path, ty, self.starts));
                // An enum with one member gets a second value all the same: planning seldom validates.
                let spare = || slot.tried.first()?.last();
                slot.values().get(variant as usize).or_else(spare).cloned().unwrap_or(Value::Null)
            }
        }
    }

    fn given(&self, path: &[String]) -> &'a [serde_json::Value] {
        self.start.and_then(|start| start.values.get(&path.join("."))).map_or(&[], Vec::as_slice)
    }

    /// The values that a start or an error has named, as they do for an enum; none for a guess.
    pub fn members(&self, path: &[String]) -> Vec<Value> {
        match (self.given(path), self.slots.get(path)) {
            ([], Some(slot)) if slot.tried.len() > 1 => slot.values().to_vec(),
            (given, _) => given.iter().map(Value::from_json).collect(),
        }
    }

    /// Whether the text quotes one of the made-up strings.
    pub fn is_quoted_in(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.slots.values().any(|slot| text.contains(&slot.token))
    }

    /// Learns from errors that arose while probing `block`, and tells whether any value changed.
    pub fn learn(&mut self, problems: &[Problem], block: &[String]) -> bool {
        let mut learned = false;
        for problem in problems.iter().filter(|problem| !is_conflict(&problem.message)) {
            let Some(slot) = self.blamed(problem, block) else { continue };
            let lesson = match slot.values().first() {
                Some(Value::Number(_)) => lessons::numbers(&problem.message),
                _ => lessons::strings(&problem.message, &slot.token),
            };
            if let Some(values) = lesson.filter(|values| !values.is_empty() && !slot.tried.contains(values)) {
                slot.tried.push(values);
                learned = true;
            }
        }
        learned
    }

    /// An error's path may be missing or stop at a set, so the message counts too.
    fn blamed(&mut self, problem: &Problem, block: &[String]) -> Option<&mut Slot> {
        let candidates = self.slots.iter_mut().filter(|(path, _)| path.starts_with(&problem.path));
        let scored = candidates.filter_map(|(path, slot)| {
            let name = path.last()?;
            let named = problem.message.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name);
            let (exact, quoted) = (*path == problem.path, problem.message.contains(&slot.token));
            (exact || quoted || named).then_some(((exact, quoted, path.starts_with(block), name.len()), slot))
        });
        scored.max_by_key(|(score, _)| *score).map(|(_, slot)| slot)
    }
}

/// The optional fields that can keep an element from being empty, the safest first.
pub fn anchors(object: &Type) -> impl Iterator<Item = &Field> {
    let mut fields: Vec<_> = object.fields().iter().filter(|field| field.optional && !field.write_only).collect();
    fields.sort_by_key(|field| (field.is_nested, matches!(field.ty, Type::Bool)));
    fields.into_iter()
}

impl Slot {
    fn guess(path: &[String], ty: &Type, starts: &Starts) -> Self {
        let hash = path.join(".").bytes().fold(0u32, |hash, byte| hash.wrapping_mul(131).wrapping_add(byte.into()));
        let token = format!("q{:06x}", hash % 0xff_fffd);
        let name = path.last().map_or("", String::as_str);
        let values = match (ty, starts.strings.get(name)) {
            (Type::Number, _) => [1.0, 2.0].map(Value::Number),
            (_, Some(strings)) => strings.clone().map(Value::String),
            _ => formats::by_name(name, &token).map(Value::String),
        };
        Self { token, tried: vec![values.to_vec()] }
    }

    fn values(&self) -> &[Value] {
        self.tried.last().map_or(&[], Vec::as_slice)
    }
}
