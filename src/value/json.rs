//! Values and types to and from JSON. The one JSON reader and writer behind `jsondecode`, states, pins and plans.

use super::{Type, Value};

/// Reads JSON as `jsondecode` does: objects and tuples, with exact numbers. The error names the cause and place.
pub fn parse(_text: &str) -> Result<Value, String> {
    todo!()
}

/// Appends compact JSON as `jsonencode` does. An unknown is written as `null`.
pub fn write(_value: &Value, _out: &mut String) {
    todo!()
}

/// Appends a JSON string, escaped as `jsonencode` does.
pub fn write_string(_text: &str, _out: &mut String) {
    todo!()
}

/// Reads a type from its JSON form, such as `["list","string"]`.
pub fn parse_type(_json: &Value) -> Option<Type> {
    todo!()
}

pub fn write_type(_ty: &Type, _out: &mut String) {
    todo!()
}
