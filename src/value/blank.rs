//! One copy of each plain null and unknown, which are most of the attributes of a planned object.

use std::rc::Rc;

use super::{Type, Unknown};

const PLAIN: [Type; 4] = [Type::Dynamic, Type::Bool, Type::Number, Type::String];

thread_local! {
    static NULLS: [Rc<Type>; 4] = PLAIN.map(Rc::new);
    /// Those that may be null, then those that may not.
    static UNKNOWNS: [[Rc<Unknown>; 4]; 2] = [Unknown::of, Unknown::not_null].map(|of| PLAIN.map(|ty| Rc::new(of(ty))));
}

fn position(ty: &Type) -> Option<usize> {
    match ty {
        Type::Dynamic => Some(0),
        Type::Bool => Some(1),
        Type::Number => Some(2),
        Type::String => Some(3),
        _ => None,
    }
}

pub(super) fn null(ty: Type) -> Rc<Type> {
    match position(&ty) {
        Some(at) => NULLS.with(|nulls| nulls[at].clone()),
        None => Rc::new(ty),
    }
}

pub(super) fn unknown(unknown: Unknown) -> Rc<Unknown> {
    let is_plain = matches!(unknown, Unknown { prefix: None, range: (None, None), length: (0, usize::MAX), .. });
    match position(&unknown.ty).filter(|_| is_plain) {
        Some(at) => UNKNOWNS.with(|unknowns| unknowns[usize::from(unknown.not_null)][at].clone()),
        None => Rc::new(unknown),
    }
}
