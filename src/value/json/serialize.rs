//! Values, types and paths as serde writes them, and Terraform's escaping.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::value::{Data, Path, PathStep, Type, Value};

/// Exactly as `jsonencode` writes it.
pub fn to_string(value: &Value) -> String {
    encode(&Encoded { value, signs_zero: true })
}

/// Compact JSON with Terraform's escaping.
pub fn encode(data: &impl Serialize) -> String {
    // Only a map whose keys are not text can fail, and there is none.
    escaped(serde_json::to_string(data).unwrap_or_default())
}

/// As [`encode`], indented by two spaces.
pub fn encode_indented(data: &impl Serialize) -> String {
    escaped(serde_json::to_string_pretty(data).unwrap_or_default())
}

/// What Terraform escapes although JSON does not ask for it. Outside strings, JSON has none of these.
fn is_also_escaped(character: char) -> bool {
    matches!(character, '<' | '>' | '&' | '\u{2028}' | '\u{2029}')
}

fn escaped(json: String) -> String {
    if json.is_ascii() && memchr::memchr3(b'<', b'>', b'&', json.as_bytes()).is_none() {
        return json;
    }
    let (mut out, mut copied) = (String::with_capacity(json.len()), 0);
    for (at, character) in json.char_indices().filter(|&(_, character)| is_also_escaped(character)) {
        let _ = write!(out, "{}\\u{:04x}", &json[copied..at], u32::from(character));
        copied = at + character.len_utf8();
    }
    out + &json[copied..]
}

struct Encoded<'a> {
    value: &'a Value,
    /// `jsonencode` writes `-0`, where a plan or a state holds `0`.
    signs_zero: bool,
}

impl Serialize for Encoded<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let inner = |value| Encoded { value, ..*self };
        match &self.value.data {
            Data::Number(number) if !number.is_infinite() => match number.to_i64() {
                Some(whole) if whole != 0 || !self.signs_zero => out.serialize_i64(whole),
                _ => RawValue::from_string(number.text().to_string()).map_err(S::Error::custom)?.serialize(out),
            },
            Data::Null(_) | Data::Unknown(_) | Data::Number(_) => out.serialize_none(),
            Data::Bool(value) => out.serialize_bool(*value),
            Data::String(text) => out.serialize_str(text),
            Data::List(items) | Data::Set(items) | Data::Tuple(items) => out.collect_seq(items.items.iter().map(inner)),
            Data::Map(entries) | Data::Object(entries) => {
                out.collect_map(entries.items.iter().map(|(key, value)| (key, inner(value))))
            }
        }
    }
}

/// Numbers keep every digit. An unknown or an infinity is `null`. Sensitive parts are not hidden.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        Encoded { value: self, signs_zero: false }.serialize(out)
    }
}

/// Such as `["list","string"]`.
impl Serialize for Type {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let kind = self.kind_name();
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => (kind, &**element).serialize(out),
            Type::Tuple(types) => (kind, &types[..]).serialize(out),
            Type::Object(attributes) => {
                let types: BTreeMap<_, _> = attributes.iter().map(|each| (&each.name, &each.ty)).collect();
                (kind, types).serialize(out)
            }
            _ => kind.serialize(out),
        }
    }
}

/// A list of names and indexes.
impl Serialize for Path {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(out)
    }
}

impl Serialize for PathStep {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            PathStep::Attribute(name) | PathStep::Key(name) => name.serialize(out),
            PathStep::Index(index) => index.serialize(out),
        }
    }
}

impl JsonSchema for Value {
    fn schema_name() -> Cow<'static, str> {
        "Json".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "tsType": "null | boolean | number | string | Json[] | { [key: string]: Json }" })
    }
}
