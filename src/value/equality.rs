//! Equality as `==` sees it: true, false, or not known yet.

use std::rc::Rc;

use super::{Data, Type, Unknown, Value};

impl Value {
    /// `None` when the answer waits on an unknown. Marks and origins play no part.
    pub fn equals(&self, other: &Value) -> Option<bool> {
        match (&self.data, &other.data) {
            (Data::Unknown(_), Data::Unknown(_)) => None,
            (Data::Unknown(unknown), _) => (!may_become(unknown, other)).then_some(false),
            (_, Data::Unknown(unknown)) => (!may_become(unknown, self)).then_some(false),
            (Data::Null(_), _) | (_, Data::Null(_)) => Some(self.is_null() && other.is_null()),
            _ if self.depth() == 0 || other.depth() == 0 => Some(self == other),
            _ if self.has_open_type() || other.has_open_type() => {
                let (a, b) = (self.ty(), other.ty());
                (!a.conforms_to(&b) && !b.conforms_to(&a)).then_some(false)
            }
            _ if self.is_wholly_known() && other.is_wholly_known() => Some(self == other && self.ty() == other.ty()),
            _ if self.ty() != other.ty() => Some(false),
            (Data::Set(_), _) => {
                // Only an element that is itself unknown leaves the question open; a partly known one matches nothing.
                (!self.children().chain(other.children()).any(Value::is_unknown)).then_some(false)
            }
            _ if self.len() != other.len() => Some(false),
            // The first element that is not plainly equal decides, even when a later one plainly differs.
            _ => self
                .steps()
                .map(|(step, child)| other.child(&step).map_or(Some(false), |other| child.equals(other)))
                .find(|equal| *equal != Some(true))
                .unwrap_or(Some(true)),
        }
    }

    /// Whether nothing but the origin could tell the two apart. It does not look inside collections, so it may miss.
    pub fn is_copy_of(&self, other: &Value) -> bool {
        self.marks == other.marks
            && match (&self.data, &other.data) {
                (Data::Null(a), Data::Null(b)) => a == b,
                (Data::Unknown(a), Data::Unknown(b)) => Rc::ptr_eq(a, b),
                (Data::Number(a), Data::Number(b)) => a.is_copy_of(b),
                (Data::List(a), Data::List(b)) | (Data::Set(a), Data::Set(b)) | (Data::Tuple(a), Data::Tuple(b)) => {
                    Rc::ptr_eq(a, b)
                }
                (Data::Map(a), Data::Map(b)) | (Data::Object(a), Data::Object(b)) => Rc::ptr_eq(a, b),
                _ => self == other,
            }
    }

    /// Whether part of the type is yet to be decided.
    fn has_open_type(&self) -> bool {
        match &self.data {
            Data::Unknown(unknown) => unknown.ty.has_dynamic(),
            _ => !self.is_wholly_known() && self.children().any(Value::has_open_type),
        }
    }
}

fn may_become(unknown: &Unknown, known: &Value) -> bool {
    if known.is_null() {
        return !unknown.not_null;
    }
    if !known.ty().conforms_to(&unknown.ty) {
        return false;
    }
    match (&known.data, &unknown.ty) {
        (Data::String(text), _) => unknown.prefix.as_ref().is_none_or(|prefix| text.starts_with(&**prefix)),
        (Data::Number(number), _) => {
            let (number, (low, high)) = (&**number, &unknown.range);
            low.as_ref().is_none_or(|low| low <= number) && high.as_ref().is_none_or(|high| number <= high)
        }
        (_, Type::List(_) | Type::Set(_) | Type::Map(_)) => {
            let (fewest, most) = known.length_bounds();
            unknown.length.0 <= most && fewest <= unknown.length.1
        }
        _ => true,
    }
}
