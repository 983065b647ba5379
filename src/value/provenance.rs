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
    /// Computed from both.
    Both(Origin, Origin),
    /// Taken out of a collection: it travelled the container's route, and before that the element's own.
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
}

#[derive(Default)]
pub struct Provenance {
    traces: RefCell<Vec<Trace>>,
}

impl Provenance {
    pub fn add(&self, trace: Trace) -> Origin {
        let mut traces = self.traces.borrow_mut();
        traces.push(trace);
        Origin(traces.len() as u32)
    }

    pub fn get(&self, origin: Origin) -> Option<Trace> {
        self.traces.borrow().get((origin.0 as usize).checked_sub(1)?).cloned()
    }

    pub fn join(&self, a: Origin, b: Origin) -> Origin {
        match (a, b) {
            (Origin::NONE, only) | (only, Origin::NONE) => only,
            _ if a == b => a,
            _ => self.add(Trace::Both(a, b)),
        }
    }

    /// `element` as an expression sees it once taken out of `container`: with its marks and its route.
    pub fn extract(&self, container: &Value, element: &Value) -> Value {
        let origin = match (container.origin, element.origin) {
            (Origin::NONE, only) | (only, Origin::NONE) => only,
            (container, element) => self.add(Trace::Within { container, element }),
        };
        Value { data: element.data.clone(), marks: element.marks | container.marks, origin }
    }

    /// The origin of something computed from all of `value`. If parts are unknown, only those count.
    pub fn gather(&self, value: &Value) -> Origin {
        let only_unknown = !value.is_wholly_known();
        let parts = value.children().filter(|child| !only_unknown || !child.is_wholly_known());
        match (value.origin, parts.fold(Origin::NONE, |all, child| self.join(all, self.gather(child)))) {
            (Origin::NONE, only) | (only, Origin::NONE) => only,
            (container, element) => self.add(Trace::Within { container, element }),
        }
    }
}

impl std::fmt::Display for NamedValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kind = match self.kind {
            NamedKind::Variable => "var",
            NamedKind::Local => "local",
            NamedKind::Output => "output",
        };
        write!(f, "{}{kind}.{}", self.module.prefix(), self.name)
    }
}
