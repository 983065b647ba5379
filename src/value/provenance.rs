//! Where values came from: an append-only arena, so that a value carries its history as one small id.

use std::cell::RefCell;
use std::rc::Rc;

use super::Value;
use crate::Str;
use crate::addr::{InstanceId, ModuleAddr};
use crate::diag::Span;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin(u32);

impl Origin {
    /// Written out in the configuration, and resting on nothing else.
    pub const NONE: Origin = Origin(0);
    /// Of a value that is missing because of an error, and of whatever is computed from that alone.
    pub(super) const FAILED: Origin = Origin(u32::MAX);
}

#[derive(Clone, Debug)]
pub enum Trace {
    /// A top-level attribute of a resource or data instance.
    Attribute { instance: InstanceId, name: Str },
    /// A call such as `timestamp()`, whose result exists only at apply.
    Impure { function: Str, span: Span },
    /// A stand-in that no instance holds: a provider's function, a missing module's output, an unset variable.
    Assumed { what: Str, span: Span },
    /// Passed through a local, a variable or an output. `from` is the origin of that value as a whole.
    Named { name: Rc<NamedValue>, from: Origin },
    /// Computed from both. With nothing first it is an aside: see [`Provenance::aside`].
    Both(Origin, Origin),
    /// Taken out of a collection: its history is the container's, and before that the element's own.
    Within { container: Origin, element: Origin },
}

#[derive(Debug)]
pub struct NamedValue {
    pub kind: NamedKind,
    /// The module instance that declares it.
    pub module: ModuleAddr,
    pub name: Str,
    /// Where it gets its value: the local, the output's `value`, the module call's argument, or the variable block.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NamedKind {
    Variable,
    Local,
    Output,
    /// Something that gives root variables their values, outside the configuration. Its name is written in full.
    Outside,
}

#[derive(Clone, Default)]
pub struct Provenance {
    traces: RefCell<Vec<Trace>>,
}

impl Provenance {
    pub fn is_empty(&self) -> bool {
        self.traces.borrow().is_empty()
    }

    pub fn add(&self, trace: Trace) -> Origin {
        if matches!(trace, Trace::Named { from: Origin::FAILED, .. } | Trace::Within { element: Origin::FAILED, .. }) {
            return Origin::FAILED;
        }
        let mut traces = self.traces.borrow_mut();
        traces.push(trace);
        Origin(traces.len() as u32)
    }

    pub fn get(&self, origin: Origin) -> Option<Trace> {
        self.traces.borrow().get((origin.0 as usize).checked_sub(1)?).cloned()
    }

    /// Visits what `origins` were made from in the end, looking at no more than `most` traces.
    /// The visitor may answer with an origin to go on with.
    pub fn visit_sources(&self, mut origins: Vec<Origin>, most: usize, mut visit: impl FnMut(Trace) -> Option<Origin>) {
        let mut visited = rustc_hash::FxHashSet::default();
        while let Some(origin) = origins.pop().filter(|_| visited.len() < most) {
            match self.get(origin).filter(|_| visited.insert(origin)) {
                Some(Trace::Named { from, .. }) => origins.push(from),
                Some(Trace::Both(first, second) | Trace::Within { element: first, container: second }) => {
                    origins.extend([second, first])
                }
                source => origins.extend(source.and_then(&mut visit)),
            }
        }
    }

    pub fn join(&self, a: Origin, b: Origin) -> Origin {
        match (a, b) {
            (Origin::NONE, only) | (only, Origin::NONE) => only,
            // An error may yet be dropped, as in a branch that is not taken. A real unknown still needs its cause.
            (Origin::FAILED, other) | (other, Origin::FAILED) => other,
            _ if a == b => a,
            _ => self.add(Trace::Both(a, b)),
        }
    }

    /// The origin of a condition or a key that picked a collection. The elements rest on it, but did not pass through it.
    pub fn aside(&self, origin: Origin) -> Origin {
        if origin == Origin::NONE { origin } else { self.add(Trace::Both(Origin::NONE, origin)) }
    }

    /// `element` as an expression sees it once taken out of `container`: with the container's marks and origin added.
    pub fn extract(&self, container: &Value, element: &Value) -> Value {
        let origin = self.within(container.origin, element.origin);
        Value { data: element.data.clone(), marks: element.marks | container.marks, origin }
    }

    /// Whether two origins lead to the same causes, as those of two look-ups of one element do.
    pub fn is_same(&self, mut a: Origin, mut b: Origin) -> bool {
        while a != b {
            let (Some(Trace::Within { container, element }), Some(Trace::Within { container: other, element: same })) =
                (self.get(a), self.get(b))
            else {
                return false;
            };
            if element != same {
                return false;
            }
            (a, b) = (container, other);
        }
        true
    }

    pub fn within(&self, container: Origin, element: Origin) -> Origin {
        match (container, element) {
            (Origin::NONE, only) | (only, Origin::NONE) => only,
            _ => self.add(Trace::Within { container, element }),
        }
    }

    /// The origin of something computed from all of `value`. If parts are unknown, only those count.
    pub fn gather(&self, value: &Value) -> Origin {
        if !value.inside().is_some_and(|inside| inside.has_origin) {
            return value.origin;
        }
        let memo = value.memo();
        let inside = memo.and_then(|memo| memo.origin.get()).unwrap_or_else(|| self.gather_all(value.children()));
        if let Some(memo) = memo {
            memo.origin.set(Some(inside));
        }
        self.within(value.origin, inside)
    }

    /// The origin of something computed from all of `inputs`. If any has an unknown part, only those count.
    pub fn gather_all<'a>(&self, inputs: impl IntoIterator<Item = &'a Value, IntoIter: Clone>) -> Origin {
        let inputs = inputs.into_iter();
        let all_known = inputs.clone().all(Value::is_wholly_known);
        let mut last = Origin::NONE;
        inputs.filter(|input| all_known || !input.is_wholly_known()).fold(Origin::NONE, |all, input| {
            let origin = self.gather(input);
            if std::mem::replace(&mut last, origin) == origin { all } else { self.join(all, origin) }
        })
    }
}

impl std::fmt::Display for NamedValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = match self.kind {
            NamedKind::Variable => "var",
            NamedKind::Local => "local",
            NamedKind::Output => "output",
            NamedKind::Outside => return f.write_str(&self.name),
        };
        write!(f, "{}{kind}.{}", self.module.prefix(), self.name)
    }
}
