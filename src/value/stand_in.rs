//! What takes the place of a result that a stand-in kept us from computing.
//!
//! When not even the type is known, the result is *shapeless*: a string that converts to every type, and that gives
//! another shapeless value wherever it is indexed or iterated.

use md5::{Digest, Md5};

use super::{Marks, Type, Value, json};

pub(super) const PLACEHOLDER: &str = "stand-in";

/// The placeholder, alone or with a digest of where it came from.
pub(super) fn is_placeholder(text: &str) -> bool {
    let is_digest =
        |rest: &str| rest.len() == 9 && rest.starts_with('-') && rest[1..].bytes().all(|it| it.is_ascii_hexdigit());
    text.strip_prefix(PLACEHOLDER).is_some_and(|rest| rest.is_empty() || is_digest(rest))
}

/// Where the placeholders are in a text that was made from them.
pub fn placeholders_in(text: &str) -> Vec<std::ops::Range<usize>> {
    let range = |(start, _)| {
        let end = start + PLACEHOLDER.len();
        start..if text.get(start..end + 9).is_some_and(is_placeholder) { end + 9 } else { end }
    };
    text.match_indices(PLACEHOLDER).map(range).collect()
}

/// `text`, made particular to `seed`.
pub(super) fn with_digest(text: &str, seed: &str) -> String {
    let digest = Md5::digest(seed);
    format!("{text}-{:08x}", u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]))
}

impl Value {
    /// Some known value of `ty`, marked as a stand-in. It is shapeless for `Dynamic`, as are the strings inside it.
    pub fn stand_in(ty: &Type) -> Value {
        Value::stand_in_of(ty, PLACEHOLDER)
    }

    /// A shapeless value that equals only those with the same `seed`.
    pub fn shapeless(seed: &str) -> Value {
        Value::stand_in_of(&Type::Dynamic, &with_digest(PLACEHOLDER, seed))
    }

    /// A stand-in for what is worked out from `inputs`. Other inputs give another, so that an edit shows, and the way in
    /// which it is worked out does not count, so that `a.b`, `a["b"]` and `lookup(a, "b")` agree, as do `a[0]` and `one(a)`.
    pub fn stand_in_from<'a>(ty: &Type, inputs: impl IntoIterator<Item = &'a Value>) -> Value {
        const LARGEST_SEED: usize = 2000;
        let is_first = |input: &Value| input.as_number().and_then(|number| number.to_i64()) == Some(0);
        let inputs: Vec<_> = inputs.into_iter().filter(|it| !is_first(it) && it.size() <= LARGEST_SEED).collect();
        if let [only] = inputs[..]
            && let Some(text) = only.as_str().filter(|text| is_placeholder(text))
        {
            return Value::stand_in_of(ty, text);
        }
        let seed: String = inputs.iter().map(|input| json::to_string(&input.without_secrets())).collect();
        Value::stand_in_of(ty, &with_digest(PLACEHOLDER, &seed))
    }

    fn stand_in_of(ty: &Type, text: &str) -> Value {
        let inner = |ty| Value::stand_in_of(ty, text);
        let value = match ty {
            Type::Dynamic | Type::String => Value::string(text),
            Type::Bool => Value::bool(true),
            Type::Number => Value::number(1),
            Type::List(element) | Type::Set(element) | Type::Map(element) => {
                let item = inner(element);
                match ty {
                    Type::List(_) => Value::list(item.ty(), vec![item]),
                    Type::Set(_) => Value::set(item.ty(), vec![item]),
                    _ => Value::map(item.ty(), vec![(PLACEHOLDER.into(), item)]),
                }
            }
            Type::Tuple(types) => Value::tuple(types.iter().map(inner).collect()),
            Type::Object(attributes) => {
                Value::object(attributes.iter().map(|each| (each.name.clone(), inner(&each.ty))).collect())
            }
        };
        value.marked(Marks::STAND_IN)
    }

    /// Whether this value as a whole rests on a stand-in.
    pub fn is_stand_in(&self) -> bool {
        self.marks.intersects(Marks::STAND_IN)
    }

    /// Whether this is a stand-in whose real type could be anything.
    pub fn is_shapeless(&self) -> bool {
        self.is_stand_in() && self.as_str().is_some_and(|text| is_placeholder(text))
    }

    /// Whether this value or a part of it is shapeless, so that even an error about its type proves nothing.
    pub fn holds_shapeless(&self) -> bool {
        self.has_placeholder() && self.deep_marks().intersects(Marks::STAND_IN)
    }
}
