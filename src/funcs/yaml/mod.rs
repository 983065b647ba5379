//! `yamldecode` and `yamlencode`.

mod decode;
mod encode;
mod events;
mod scalar;

use super::signature::{ANY, Function, Kind, STRING};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::generic("yamldecode", &[STRING], decode::yamldecode).nullable(),
    Function::new("yamlencode", &[ANY.or_unknown().or_null()], Kind::String, encode::yamlencode).nullable(),
];
