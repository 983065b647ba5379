//! The values directly inside a collection of any kind.

use std::slice::Iter;

use super::{Data, Entry, PathStep, Value};

/// Not a chain of two iterators, whose every use would be compiled twice.
#[derive(Clone)]
pub struct Children<'a> {
    items: Iter<'a, Value>,
    entries: Iter<'a, Entry>,
}

impl<'a> Children<'a> {
    pub fn among(items: &'a [Value]) -> Self {
        Children { items: items.iter(), entries: Iter::default() }
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = &'a Value;

    fn next(&mut self) -> Option<&'a Value> {
        self.items.next().or_else(|| self.entries.next().map(|(_, value)| value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.items.len() + self.entries.len(), None)
    }
}

impl Value {
    /// Nothing, unless this is a known collection.
    pub fn children(&self) -> Children<'_> {
        Children { items: self.items().unwrap_or_default().iter(), entries: self.entries().unwrap_or_default().iter() }
    }

    /// Each child with the step that leads to it.
    pub fn steps(&self) -> impl Iterator<Item = (PathStep, &Value)> {
        (0..self.len()).map_while(|at| self.step(at))
    }

    fn step(&self, at: usize) -> Option<(PathStep, &Value)> {
        let Some(entries) = self.entries() else { return Some((PathStep::Index(at), self.items()?.get(at)?)) };
        let (key, value) = entries.get(at)?;
        let step = if matches!(self.data, Data::Map(_)) { PathStep::Key } else { PathStep::Attribute };
        Some((step(key.clone()), value))
    }
}
