//! Values and types to and from JSON. The one JSON reader and writer behind `jsondecode`, states, pins and plans.

mod reader;

use std::fmt::Write;

pub use reader::{JsonError, read, read_strictly, read_with};

use super::{AttributeType, Data, Type, Value};

/// Reads JSON as `jsondecode` does: objects and tuples, with exact numbers. The error names the cause and place.
pub fn parse(text: &str) -> Result<Value, String> {
    read(text).map_err(|error| error.message)
}

/// Exactly as `jsonencode` writes it.
pub fn to_string(value: &Value) -> String {
    let mut out = String::new();
    write_value::<true>(value, &mut out);
    out
}

/// Appends compact JSON as a plan or a state holds it, where `-0` is `0`. An unknown or an infinity is `null`.
pub fn write(value: &Value, out: &mut String) {
    write_value::<false>(value, out);
}

fn write_value<const SIGNED_ZERO: bool>(value: &Value, out: &mut String) {
    let write = write_value::<SIGNED_ZERO>;
    match &value.data {
        Data::Number(number) if !SIGNED_ZERO && number.is_zero() => out.push('0'),
        Data::Number(number) if !number.is_infinite() => drop(write!(out, "{number}")),
        Data::Null(_) | Data::Unknown(_) | Data::Number(_) => out.push_str("null"),
        Data::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Data::String(text) => write_string(text, out),
        Data::List(items) | Data::Set(items) | Data::Tuple(items) => write_all(['[', ']'], &items.items, out, write),
        Data::Map(entries) | Data::Object(entries) => {
            write_all(['{', '}'], &entries.items, out, |(key, value), out| {
                write_string(key, out);
                out.push(':');
                write_value::<SIGNED_ZERO>(value, out);
            })
        }
    }
}

/// Appends the items between brackets, with commas between them.
pub fn write_all<T>([open, close]: [char; 2], items: &[T], out: &mut String, write_one: fn(&T, &mut String)) {
    out.push(open);
    for (position, item) in items.iter().enumerate() {
        if position > 0 {
            out.push(',');
        }
        write_one(item, out);
    }
    out.push(close);
}

/// Appends a JSON string, escaped as `jsonencode` does.
pub fn write_string(text: &str, out: &mut String) {
    const LINE_SEPARATOR_LEAD: u8 = 0xe2;
    out.push('"');
    let mut rest = text;
    while let Some(at) =
        rest.bytes().position(|byte| matches!(byte, 0..0x20 | b'"' | b'\\' | b'<' | b'>' | b'&' | LINE_SEPARATOR_LEAD))
    {
        out.push_str(&rest[..at]);
        let mut chars = rest[at..].chars();
        match chars.next().unwrap_or_default() {
            c @ ('"' | '\\') => out.extend(['\\', c]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\x08' => out.push_str("\\b"),
            '\x0c' => out.push_str("\\f"),
            c @ ('\0'..='>' | '\u{2028}' | '\u{2029}') => drop(write!(out, "\\u{:04x}", c as u32)),
            c => out.push(c),
        }
        rest = chars.as_str();
    }
    out.push_str(rest);
    out.push('"');
}

/// Reads a type from its JSON form, such as `["list","string"]`.
pub fn parse_type(json: &Value) -> Option<Type> {
    if let Some(name) = json.as_str() {
        return [Type::String, Type::Number, Type::Bool, Type::Dynamic]
            .into_iter()
            .find(|ty| ty.kind_name() == &**name);
    }
    let [kind, inside, rest @ ..] = json.items()? else { return None };
    match &**kind.as_str()? {
        "list" => parse_type(inside).map(Type::list),
        "set" => parse_type(inside).map(Type::set),
        "map" => parse_type(inside).map(Type::map),
        "tuple" => inside.items()?.iter().map(parse_type).collect::<Option<_>>().map(Type::Tuple),
        "object" => {
            let optional = rest.first().and_then(Value::items).unwrap_or_default();
            let attributes = inside.entries()?.iter().map(|(name, ty)| {
                let optional = optional.iter().any(|each| each.as_str() == Some(name));
                let optional = optional.then(|| Value::null(Type::Dynamic));
                Some(AttributeType { name: name.clone(), ty: parse_type(ty)?, optional })
            });
            attributes.collect::<Option<_>>().map(Type::Object)
        }
        _ => None,
    }
}

pub fn write_type(ty: &Type, out: &mut String) {
    if ty.is_primitive() || *ty == Type::Dynamic {
        return write_string(ty.kind_name(), out);
    }
    out.push('[');
    write_string(ty.kind_name(), out);
    out.push(',');
    match ty {
        Type::Tuple(types) => write_all(['[', ']'], types, out, write_type),
        Type::Object(attributes) => write_all(['{', '}'], attributes, out, |attribute, out| {
            write_string(&attribute.name, out);
            out.push(':');
            write_type(&attribute.ty, out);
        }),
        _ => ty.parts().for_each(|element| write_type(element, out)),
    }
    out.push(']');
}
