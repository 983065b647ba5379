//! The order of a set's elements, which shows wherever a set is iterated or turned into a list.

use std::cmp::Ordering;
use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::collection::sequence;
use super::{Data, Marks, Type, Value, json};

impl Value {
    /// Orders the items and drops duplicates. Items with an unknown part are all kept: they may yet differ.
    pub fn set(element_type: Type, mut items: Vec<Value>) -> Value {
        let marks = items.iter().fold(Marks::NONE, |all, item| all | item.deep_marks());
        if marks != Marks::NONE {
            items = items.iter().map(|item| item.without_marks(Marks::ALL)).collect();
        }
        if items.len() > 1 && items.iter().any(|item| item.depth() > 0) {
            items = ordered_collections(items);
        } else {
            items.sort_by(compare);
            items.dedup_by(|a, b| !a.is_unknown() && a == b);
        }
        Value::from(Data::Set(sequence(element_type, items))).marked(marks)
    }
}

/// Known values come first, then unknowns, then null. Collections tie.
fn compare(a: &Value, b: &Value) -> Ordering {
    match (&a.data, &b.data) {
        (Data::String(a), Data::String(b)) => a.cmp(b),
        (Data::Number(a), Data::Number(b)) => a.cmp(b),
        (Data::Bool(a), Data::Bool(b)) => a.cmp(b),
        _ => rank(a).cmp(&rank(b)),
    }
}

fn rank(value: &Value) -> u8 {
    match value.data {
        Data::String(_) => 0,
        Data::Number(_) => 1,
        Data::Bool(_) => 2,
        Data::Unknown(_) => 4,
        Data::Null(_) => 5,
        _ => 3,
    }
}

fn ordered_collections(items: Vec<Value>) -> Vec<Value> {
    let keyed = items.into_iter().map(|item| {
        let mut text = String::from(char::from(rank(&item)));
        write_sort_text(&item, &mut text);
        (text, item)
    });
    let mut keyed: Vec<_> = keyed.collect();
    keyed.sort_by(|a, b| a.0.cmp(&b.0));
    let mut kept = Vec::with_capacity(keyed.len());
    for alike in keyed.chunk_by(|a, b| a.0 == b.0) {
        // The sort text rounds numbers, so items that share it may still differ.
        let mut seen = FxHashSet::default();
        let distinct =
            |item: &&Value| alike.len() == 1 || !item.is_wholly_known() || seen.insert(json::to_string(item));
        kept.extend(alike.iter().map(|(_, item)| item).filter(distinct).cloned());
    }
    kept
}

/// Terraform orders collections by a text form of them, which is why `[10]` comes before `[2]`.
fn write_sort_text(value: &Value, out: &mut String) {
    let (open, close) = match &value.data {
        Data::Unknown(_) => return out.push('?'),
        Data::Null(_) => return out.push('~'),
        Data::Bool(value) => return out.push(if *value { 'T' } else { 'F' }),
        Data::Number(number) => return out.push_str(&number.sort_text()),
        Data::String(text) => return write_quoted(text, out),
        Data::List(_) | Data::Set(_) => ('[', ']'),
        Data::Map(_) => ('{', '}'),
        Data::Tuple(_) | Data::Object(_) => ('<', '>'),
    };
    out.push(open);
    for (position, child) in value.children().enumerate() {
        if let Data::Map(map) = &value.data {
            write_quoted(&map.items[position].0, out);
            out.push(':');
        }
        write_sort_text(child, out);
        out.push(';');
    }
    out.push(close);
}

fn write_quoted(text: &str, out: &mut String) {
    let plain = text.bytes().position(|byte| !matches!(byte, b' '..=b'~') || byte == b'"' || byte == b'\\');
    let (plain, rest) = text.split_at(plain.unwrap_or(text.len()));
    out.push('"');
    out.push_str(plain);
    for c in rest.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\x07'..='\r' => out.extend(['\\', b"abtnvfr"[c as usize - 7].into()]),
            '\0'..='\x1f' | '\x7f' => drop(write!(out, "\\x{:02x}", c as u32)),
            _ if c != ' ' && (c.is_control() || c.is_whitespace()) => drop(write!(out, "\\u{:04x}", c as u32)),
            _ => out.push(c),
        }
    }
    out.push('"');
}
