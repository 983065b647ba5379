//! What is known about a value that is not known until apply.

use super::{Data, Number, Origin, Type, Value, blank};
use crate::Str;
use crate::unicode::{last_grapheme, normalized};

#[derive(Clone, Debug)]
pub struct Unknown {
    pub ty: Type,
    pub not_null: bool,
    /// What a string starts with.
    pub prefix: Option<Str>,
    /// The bounds of a collection's length, inclusive.
    pub length: (usize, usize),
    /// The bounds of a number, inclusive.
    pub range: (Option<Number>, Option<Number>),
}

impl Unknown {
    pub fn of(ty: Type) -> Unknown {
        Unknown { ty, not_null: false, prefix: None, length: (0, usize::MAX), range: (None, None) }
    }

    pub fn not_null(ty: Type) -> Unknown {
        Unknown { not_null: true, ..Unknown::of(ty) }
    }

    /// A string that is not null and starts with `text`, less its last character if what follows could alter that.
    pub fn with_prefix(text: &str) -> Unknown {
        const DELIMITERS: &str = "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'";
        let text = normalized(text);
        let last = Some(last_grapheme(&text)).filter(|last| last.len() > 1 || !DELIMITERS.contains(last));
        let safe = &text[..text.len() - last.map_or(0, str::len)];
        Unknown { prefix: (!safe.is_empty()).then(|| safe.into()), ..Unknown::not_null(Type::String) }
    }
}

impl Value {
    /// An unknown, or a known value if the refinements leave only one number or one length.
    pub fn refined(unknown: Unknown, origin: Origin) -> Value {
        let elements = |ty: &Type| vec![Value::unknown(ty.clone(), origin); unknown.length.0];
        let exact_length = (unknown.length.0 == unknown.length.1).then_some(unknown.length.0);
        let value = match (&unknown.ty, exact_length, &unknown.range) {
            (Type::Dynamic, ..) => Value::unknown(Type::Dynamic, origin),
            _ if !unknown.not_null => Data::Unknown(blank::unknown(unknown)).into(),
            (Type::Number, _, (Some(low), Some(high))) if low == high => Value::number(low.clone()),
            (Type::List(element), Some(_), _) => Value::list(Type::clone(element), elements(element)),
            (Type::Set(element), Some(0 | 1), _) => Value::set(Type::clone(element), elements(element)),
            (Type::Map(element), Some(0), _) => Value::map(Type::clone(element), Vec::new()),
            _ => Data::Unknown(blank::unknown(unknown)).into(),
        };
        value.with_origin(origin)
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        if let Data::Unknown(unknown) = &self.data { Some(unknown) } else { None }
    }

    pub fn is_never_null(&self) -> bool {
        self.as_unknown().map_or(!self.is_null(), |unknown| unknown.not_null)
    }

    /// The fewest and the most elements that a collection can turn out to have. Unknown parts of a set may coincide.
    pub fn length_bounds(&self) -> (usize, usize) {
        match &self.data {
            Data::Unknown(unknown) => unknown.length,
            Data::Set(_) if !self.is_wholly_known() => (1, self.len()),
            _ => (self.len(), self.len()),
        }
    }

    /// Where one unknown part came from, for use where there is no arena in which to join them all.
    pub(super) fn first_unknown_origin(&self) -> Origin {
        let inside = self.children().find(|child| !child.is_wholly_known()).map(Value::first_unknown_origin);
        inside.filter(|origin| *origin != Origin::NONE).unwrap_or(self.origin)
    }
}
