//! Finds copies of secrets by their text. Terraform marks a sensitive argument, but not what a provider makes of it.

use rustc_hash::FxHashSet;

use super::{Object, State};
use crate::Str;
use crate::value::{Marks, Value};

/// Shorter text, such as "1" or "no", is everywhere by chance.
pub const SHORTEST_EQUAL: usize = 4;
/// From this length a secret is also looked for inside other text.
const SHORTEST_INSIDE: usize = 8;

impl State {
    /// A simulated state records its unmarked copies, but a real one does not.
    pub(super) fn conceal_copies(&mut self) {
        let holds_secret = |object: &Object| object.value.deep_marks().intersects(Marks::HIDDEN);
        let (mut texts, mut holders) = (FxHashSet::default(), FxHashSet::default());
        for object in self.objects.iter().filter(|object| holds_secret(object)) {
            gather_secrets(&object.value, false, &mut texts);
            holders.insert(object.address.without_keys());
        }
        if texts.is_empty() {
            return;
        }
        let secrets = Secrets::new(texts.clone());
        for object in &mut self.objects {
            if holds_secret(object) || object.dependencies.iter().any(|block| holders.contains(&**block)) {
                object.value = secrets.concealed(&object.value);
                continue;
            }
            // Upstream, the same text is the original, such as an ARN that was given to a sensitive argument.
            for text in object.value.children().filter_map(Value::as_str) {
                texts.remove(text);
            }
        }
        let secrets = Secrets::new(texts);
        self.outputs.values_mut().for_each(|value| *value = secrets.concealed(value));
    }
}

/// Adds the text of each hidden part of `value`, or of every part if it `is_secret`.
pub fn gather_secrets(value: &Value, is_secret: bool, texts: &mut FxHashSet<Str>) {
    let is_secret = is_secret || value.marks.intersects(Marks::HIDDEN);
    if is_secret || value.deep_marks().intersects(Marks::HIDDEN) {
        texts.extend(value.as_str().filter(|text| text.len() >= SHORTEST_EQUAL).cloned());
        value.children().for_each(|child| gather_secrets(child, is_secret, texts));
    }
}

pub struct Secrets {
    all: FxHashSet<Str>,
    /// Sorted, and none starts with another, so the last one up to a text is the only one that it can start with.
    long: Vec<Str>,
    /// The first bytes of each long one.
    openings: FxHashSet<[u8; SHORTEST_INSIDE]>,
}

impl Secrets {
    pub fn new(all: FxHashSet<Str>) -> Secrets {
        let mut long: Vec<Str> = all.iter().filter(|text| text.len() >= SHORTEST_INSIDE).cloned().collect();
        long.sort();
        long.dedup_by(|later, earlier| later.starts_with(&**earlier));
        let openings = long.iter().filter_map(|text| text.as_bytes().first_chunk().copied()).collect();
        Secrets { all, long, openings }
    }

    /// Whether one shows in a part of `value` that is not yet hidden.
    pub fn occur_in(&self, value: &Value) -> bool {
        if value.marks.intersects(Marks::HIDDEN) {
            return false;
        }
        let Some(text) = value.as_str() else { return value.children().any(|child| self.occur_in(child)) };
        let opens = |rest: &[u8]| {
            rest.first_chunk().is_some_and(|opening| self.openings.contains(opening))
                && self.long[..self.long.partition_point(|secret| secret.as_bytes() <= rest)]
                    .last()
                    .is_some_and(|secret| rest.starts_with(secret.as_bytes()))
        };
        self.all.contains(text) || (0..text.len()).any(|at| opens(&text.as_bytes()[at..]))
    }

    /// A message without the quoted strings in which one shows.
    pub fn removed_from(&self, message: &str) -> String {
        let (mut kept, mut rest) = (String::new(), message);
        while let Some(start) = rest.find('"').filter(|_| !self.all.is_empty()) {
            let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
            let Some(Ok(text)) = strings.next() else { break };
            let (quoted, after) = rest[start..].split_at(strings.byte_offset());
            // A long value is shown cut short.
            let is_start = |cut: &str| cut.len() >= SHORTEST_INSIDE && self.long.iter().any(|it| it.starts_with(cut));
            let is_secret = self.occur_in(&Value::string(&text)) || is_start(text.trim_end_matches(['.', '…']));
            kept.extend([&rest[..start], if is_secret { "(sensitive value)" } else { quoted }]);
            rest = after;
        }
        kept + rest
    }

    pub fn concealed(&self, value: &Value) -> Value {
        match value.as_str() {
            _ if !self.occur_in(value) => value.clone(),
            Some(_) => value.clone().marked(Marks::CONCEALED),
            None => value.map_children(&mut |_, child| self.concealed(child)),
        }
    }
}
