//! Searches a value's provenance for the source that best accounts for it, and for the route that it took.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Str;
use crate::addr::InstanceId;
use crate::diag::Span;
use crate::value::{NamedValue, Origin, Provenance, Trace};

#[derive(Clone)]
pub enum Source {
    Attribute { instance: InstanceId, name: Str },
    Impure { function: Str, span: Span },
}

/// How well a source accounts for a value. 0 means not at all.
pub(super) type Rank = u8;

#[derive(Clone, Copy, Default)]
struct Best {
    rank: Rank,
    source: Origin,
}

/// Remembers each origin's answer, so that all the searches of a plan together visit each origin once.
#[derive(Default)]
pub(super) struct Search {
    best: FxHashMap<Origin, Best>,
}

impl Search {
    pub fn source(
        &mut self,
        provenance: &Provenance,
        origin: Origin,
        rank: &dyn Fn(&Source) -> Rank,
    ) -> Option<Source> {
        let mut stack = vec![origin];
        while let Some(&top) = stack.last() {
            if self.best.contains_key(&top) {
                stack.pop();
                continue;
            }
            let trace = provenance.get(top);
            let parts = trace.as_ref().map_or([Origin::NONE; 2], parts);
            let waiting = stack.len();
            stack.extend(parts.into_iter().filter(|part| *part != Origin::NONE && !self.best.contains_key(part)));
            if stack.len() == waiting {
                let own = trace.as_ref().and_then(as_source).map(|source| Best { rank: rank(&source), source: top });
                let [first, second] = parts.map(|part| self.of(part));
                self.best.insert(top, own.unwrap_or(if second.rank > first.rank { second } else { first }));
            }
        }
        let best = self.of(origin);
        provenance.get(best.source).filter(|_| best.rank > 0).as_ref().and_then(as_source)
    }

    fn of(&self, origin: Origin) -> Best {
        self.best.get(&origin).copied().unwrap_or_default()
    }

    /// The locals, variables and outputs between a value and the source that was found for it, nearest first.
    pub fn route(&self, provenance: &Provenance, mut origin: Origin, most: usize) -> Vec<Rc<NamedValue>> {
        let source = self.of(origin).source;
        let mut route = Vec::new();
        while let Some(trace) = provenance.get(origin).filter(|_| origin != source && route.len() < most) {
            let [first, second] = parts(&trace);
            let next = if self.of(first).source == source { first } else { second };
            match trace {
                Trace::Named { name, .. } => route.push(name),
                Trace::Within { container, element } if next == element => {
                    spine(provenance, container, most, &mut route)
                }
                _ => {}
            }
            origin = next;
        }
        route.dedup_by(|a, b| Rc::ptr_eq(a, b));
        route
    }
}

/// Adds the names that a value as a whole passed through, as far as there is only one way.
pub(super) fn spine(provenance: &Provenance, origin: Origin, most: usize, route: &mut Vec<Rc<NamedValue>>) {
    let mut stack = vec![origin];
    while let Some(origin) = stack.pop().filter(|_| route.len() < most) {
        match provenance.get(origin) {
            Some(Trace::Named { name, from }) => {
                route.push(name);
                stack.push(from);
            }
            Some(Trace::Within { container, element }) => stack.extend([element, container]),
            _ => {}
        }
    }
}

/// What an origin was made from, the more telling part first.
pub(super) fn parts(trace: &Trace) -> [Origin; 2] {
    match *trace {
        Trace::Named { from, .. } => [from, Origin::NONE],
        Trace::Both(first, second) => [first, second],
        Trace::Within { container, element } => [element, container],
        Trace::Attribute { .. } | Trace::Impure { .. } | Trace::Assumed { .. } => [Origin::NONE; 2],
    }
}

fn as_source(trace: &Trace) -> Option<Source> {
    match trace {
        Trace::Attribute { instance, name } => Some(Source::Attribute { instance: *instance, name: name.clone() }),
        Trace::Impure { function, span } => Some(Source::Impure { function: function.clone(), span: *span }),
        _ => None,
    }
}
