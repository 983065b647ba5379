//! How an included file's sections join those of the file that includes it.

use super::Evaluation;
use crate::value::{Entry, Lacking, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    None,
    Shallow,
    /// Maps are merged at every depth, and lists are joined.
    Deep,
    /// As `Deep`, but a list replaces the other.
    DeepMaps,
}

/// Whether an object may have entries that only a real run could tell.
pub(super) fn is_open(value: &Value) -> bool {
    value.is_shapeless() || value.lacking() == Lacking::StandIn
}

impl Evaluation<'_> {
    pub(super) fn merge_section(&self, name: &str, parent: &Value, child: &Value, strategy: Strategy) -> Value {
        match name {
            "inputs" | "dependency" => self.merge(parent, child, strategy),
            "dependencies" => self.merge(parent, child, Strategy::Deep),
            "feature" => self.merge(parent, child, Strategy::Shallow),
            "generate" => {
                let mut own = child.entries().unwrap_or_default().iter().filter(|_| strategy == Strategy::Shallow);
                if let Some((name, block)) = own.find(|(name, _)| parent.get(name).is_some()) {
                    let detail = format!(
                        "An included file has a generate block named \"{name}\" too. Only a deep merge lets this one replace it."
                    );
                    self.fail(block, "Duplicate generate block", detail);
                }
                self.merge(parent, child, Strategy::Shallow)
            }
            "terraform" => {
                let extra = |block: &Value| block.or_null("extra_arguments").items().unwrap_or_default().to_vec();
                let mut all = extra(parent);
                for block in extra(child) {
                    match all.iter_mut().find(|other| other.get("name") == block.get("name")) {
                        Some(other) => *other = block,
                        None => all.push(block),
                    }
                }
                let joined = Value::object(vec![("extra_arguments".into(), Value::tuple(all))]);
                self.merge(&self.merge(parent, child, Strategy::Shallow), &joined, Strategy::Shallow)
            }
            _ => child.clone(),
        }
    }

    /// Two objects as one, in which `child` wins.
    pub(super) fn merge(&self, parent: &Value, child: &Value, strategy: Strategy) -> Value {
        if parent.is_failed() || child.is_failed() {
            return Value::failed();
        }
        let mut entries = self.entries_of(parent);
        for (name, value) in self.entries_of(child) {
            let merged = parent.get(&name).filter(|_| strategy != Strategy::Shallow).and_then(|earlier| {
                self.merge_parts(&self.context.provenance.extract(parent, earlier), &value, strategy)
            });
            entries.push((name, merged.unwrap_or(value)));
        }
        let lacking = if is_open(parent) || is_open(child) { Lacking::StandIn } else { Lacking::Error };
        Value::object(entries).opened(lacking)
    }

    fn merge_parts(&self, parent: &Value, child: &Value, strategy: Strategy) -> Option<Value> {
        let merged = match (parent.items(), child.items()) {
            (Some(first), Some(last)) if strategy == Strategy::Deep => {
                let item = |(list, item)| self.context.provenance.extract(list, item);
                let all = first.iter().map(|it| (parent, it)).chain(last.iter().map(|it| (child, it)));
                Value::tuple(all.map(item).collect())
            }
            _ => parent.entries().and(child.entries()).map(|_| self.merge(parent, child, strategy))?,
        };
        Some(merged.with_origin(child.origin))
    }

    /// Each with the marks and the origin of the whole.
    pub(super) fn entries_of(&self, object: &Value) -> Vec<Entry> {
        let entries = object.entries().unwrap_or_default().iter();
        entries.map(|(name, value)| (name.clone(), self.context.provenance.extract(object, value))).collect()
    }
}
