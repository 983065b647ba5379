//! The part of a value that is secret, as it is followed through steps and collections.

use crate::Str;
use crate::syntax::{Step, StepKind};
use crate::value::Value;

/// Below this depth all of a value is wanted, which keeps the work linear.
const LONGEST_PATH: usize = 8;

/// Which part of a value is secret. The default is all of it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Wanted {
    /// Keys, with `None` for any key. A list that is not indexed stands for each of its elements.
    pub path: Vec<Option<Str>>,
    /// It only looks like a secret, which `token_ttl = 60` does too.
    pub only_strings: bool,
    /// The value is not secret itself, but names a file that is.
    pub is_file_name: bool,
}

impl Wanted {
    pub fn with_path(&self, mut path: Vec<Option<Str>>) -> Wanted {
        path.truncate(LONGEST_PATH);
        Wanted { path, ..*self }
    }

    pub fn whole(&self) -> Wanted {
        self.with_path(Vec::new())
    }

    /// Of a collection in which `keys` lead to this value.
    pub fn below(&self, keys: &[Option<Str>]) -> Wanted {
        self.with_path([keys, &self.path].concat())
    }

    /// Of a value that `steps` are applied to.
    pub fn before(&self, steps: &[Step]) -> Wanted {
        let Some((last, steps)) = steps.split_last() else { return self.clone() };
        let Some(splat) = steps.iter().chain([last]).position(|step| matches!(step.kind, StepKind::Splat(_))) else {
            return self.below(&steps.iter().chain([last]).take(LONGEST_PATH).map(key_of).collect::<Vec<_>>());
        };
        let each = if let StepKind::Splat(each) = &steps.get(splat).unwrap_or(last).kind { &each[..] } else { &[] };
        self.whole().before(each).below(&[None]).before(&steps[..splat])
    }

    /// Of the entry with this key, if anything.
    pub fn of_entry(&self, key: Option<&str>) -> Option<Wanted> {
        let Some((first, rest)) = self.path.split_first() else { return Some(self.clone()) };
        first.as_deref().zip(key).is_none_or(|(wanted, key)| wanted == key).then(|| self.with_path(rest.to_vec()))
    }

    /// Of the element at this position, if anything.
    pub fn of_element(&self, position: Option<usize>) -> Option<Wanted> {
        match self.path.first() {
            Some(Some(name)) if name.parse::<usize>().is_err() => Some(self.clone()),
            _ => self.of_entry(position.map(|position| position.to_string()).as_deref()),
        }
    }
}

pub(super) fn key_of(step: &Step) -> Option<Str> {
    step.attribute().cloned().or_else(|| literal_key(step.literal_key()?))
}

pub(super) fn literal_key(key: &Value) -> Option<Str> {
    key.as_str().cloned().or_else(|| Some(key.as_number()?.to_i64()?.to_string().into()))
}
