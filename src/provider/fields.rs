//! Short ways to read and rewrite the attributes of an object.

use crate::value::{Data, Value};

pub(super) trait Fields {
    /// The attribute, unless it is null.
    fn given(&self, name: &str) -> Option<&Value>;
    fn text(&self, name: &str) -> Option<&str>;
    fn whole(&self, name: &str) -> Option<i64>;
    fn flag(&self, name: &str) -> Option<bool>;
    /// The elements of a list or set attribute, or the blocks of that name.
    fn each(&self, name: &str) -> &[Value];
    /// The object with another value for an attribute, if it has one of that name.
    #[must_use]
    fn with(self, name: &str, value: Value) -> Value;
    #[must_use]
    fn with_all(self, changes: &[(&str, Value)]) -> Value;
}

impl Fields for Value {
    fn given(&self, name: &str) -> Option<&Value> {
        self.get(name).filter(|value| !value.is_null())
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.get(name)?.as_str().map(|text| &**text)
    }

    fn whole(&self, name: &str) -> Option<i64> {
        self.get(name)?.as_number()?.to_i64()
    }

    fn flag(&self, name: &str) -> Option<bool> {
        self.get(name)?.as_bool()
    }

    fn each(&self, name: &str) -> &[Value] {
        self.get(name).and_then(Value::items).unwrap_or_default()
    }

    fn with(self, name: &str, value: Value) -> Value {
        self.with_all(&[(name, value)])
    }

    fn with_all(self, changes: &[(&str, Value)]) -> Value {
        if changes.is_empty() {
            return self;
        }
        self.map_children(&mut |step, old| {
            let change = changes.iter().find(|(name, _)| step.name().is_some_and(|key| **key == **name));
            change.map_or(old, |(_, new)| new).clone()
        })
    }
}

/// Whether the legacy SDK cannot tell this value from null.
pub(super) fn is_zero(value: &Value) -> bool {
    match &value.data {
        Data::Null(_) => true,
        Data::Unknown(_) => false,
        Data::Bool(flag) => !flag,
        Data::Number(number) => number.is_zero(),
        Data::String(text) => text.is_empty(),
        Data::Object(_) => value.children().all(is_zero),
        Data::Map(_) => value.children().all(Value::is_null),
        _ => value.is_empty(),
    }
}
