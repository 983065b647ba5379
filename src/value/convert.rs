//! Conversion between types.

use super::{Type, Value};

/// Says what is wrong and where inside the value, such as `element 1: a number is required`.
#[derive(Debug)]
pub struct ConversionError(pub String);

/// Keeps marks and origins, and fills in `optional()` attributes with their defaults.
pub fn convert(_value: &Value, _to: &Type) -> Result<Value, ConversionError> {
    todo!()
}

/// The one type that all of `types` convert to.
pub fn unify(_types: &[Type]) -> Option<Type> {
    todo!()
}
