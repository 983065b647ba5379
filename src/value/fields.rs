//! Short ways to read and rewrite the attributes of an object. One that is absent is as good as null or empty.

use super::{Entry, Type, Value};
use crate::Str;

impl Value {
    /// The attribute, unless it is null.
    pub fn given(&self, name: &str) -> Option<&Value> {
        self.get(name).filter(|value| !value.is_null())
    }

    pub fn or_null(&self, name: &str) -> Value {
        self.get(name).cloned().unwrap_or_else(|| Value::null(Type::Dynamic))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.shared_text(name).map(Str::as_str)
    }

    pub fn shared_text(&self, name: &str) -> Option<&Str> {
        self.get(name)?.as_str()
    }

    pub fn whole(&self, name: &str) -> Option<i64> {
        self.get(name)?.as_number()?.to_i64()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.as_bool()
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.flag(name) == Some(true)
    }

    /// The elements of a list or set attribute, or the blocks of that name.
    pub fn each(&self, name: &str) -> &[Value] {
        self.get(name).and_then(Value::items).unwrap_or_default()
    }

    /// The entries of a map or object attribute.
    pub fn named(&self, name: &str) -> &[Entry] {
        self.get(name).and_then(Value::entries).unwrap_or_default()
    }

    /// The object with another value for an attribute, if it has one of that name.
    #[must_use]
    pub fn with(&self, name: &str, value: Value) -> Value {
        self.with_all(&[(name, value)])
    }

    #[must_use]
    pub fn with_all(&self, changes: &[(&str, Value)]) -> Value {
        if changes.is_empty() {
            return self.clone();
        }
        self.map_children(&mut |step, old| {
            let change = changes.iter().find(|(name, _)| step.name().is_some_and(|key| key == name));
            change.map_or(old, |(_, new)| new).clone()
        })
    }
}
