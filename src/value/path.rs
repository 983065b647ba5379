//! Paths to a part of a value.

use std::fmt;

use super::{Marks, Value};
use crate::Str;
use crate::addr::Quoted;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PathStep {
    Attribute(Str),
    Key(Str),
    Index(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(pub Vec<PathStep>);

impl PathStep {
    /// The attribute's name or the map's key.
    pub fn name(&self) -> Option<&Str> {
        match self {
            PathStep::Attribute(name) | PathStep::Key(name) => Some(name),
            PathStep::Index(_) => None,
        }
    }
}

impl Value {
    /// The child at one step, as it is stored. Attributes and keys are interchangeable.
    pub fn child(&self, step: &PathStep) -> Option<&Value> {
        match step {
            PathStep::Attribute(name) | PathStep::Key(name) => self.get(name),
            PathStep::Index(index) => self.items()?.get(*index),
        }
    }

    /// The part at a path, as it is stored.
    pub fn at(&self, path: &[PathStep]) -> Option<&Value> {
        path.iter().try_fold(self, Value::child)
    }

    /// The paths of the outermost parts that carry one of `marks`.
    pub fn marked_paths(&self, marks: Marks) -> Vec<Path> {
        fn visit(value: &Value, marks: Marks, here: &mut Vec<PathStep>, found: &mut Vec<Path>) {
            if value.marks.intersects(marks) {
                found.push(Path(here.clone()));
            } else if value.deep_marks().intersects(marks) {
                for (step, child) in value.steps() {
                    here.push(step);
                    visit(child, marks, here, found);
                    here.pop();
                }
            }
        }
        let mut found = Vec::new();
        visit(self, marks, &mut Vec::new(), &mut found);
        found
    }
}

/// As it is written after an address, without the first dot: `tags["Name"]`, `rule[0].port`.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(position, step)| match step {
            PathStep::Attribute(name) if position == 0 => f.write_str(name),
            PathStep::Attribute(name) => write!(f, ".{name}"),
            PathStep::Key(key) => write!(f, "[{}]", Quoted(key)),
            PathStep::Index(index) => write!(f, "[{index}]"),
        })
    }
}
