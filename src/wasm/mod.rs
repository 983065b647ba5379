//! The engine as JavaScript sees it. The only module that knows of WebAssembly; it decides nothing.

mod heap;
mod memcmp;
mod slabs;

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

use crate::api::{Answer, Engine, Error};

thread_local! {
    // Not an exported class: its finalizer would call into an instance that a crash has left unusable.
    static ENGINE: RefCell<Engine> = RefCell::default();
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

#[wasm_bindgen(js_name = addPack)]
pub fn add_pack(text: String) -> Result<(), JsValue> {
    ENGINE.with_borrow_mut(|engine| engine.add_pack(text)).map_err(refusal)
}

/// Gives the result as JSON text, which crosses to JavaScript twice as fast as objects built one by one.
/// The name and the text of a member that travels apart may follow.
#[wasm_bindgen]
pub fn call(verb: &str, input: JsValue) -> Result<Vec<JsValue>, JsValue> {
    let input = serde_wasm_bindgen::from_value(input).map_err(|error| JsValue::from(error.to_string()))?;
    let Answer { json, apart } = ENGINE.with_borrow_mut(|engine| engine.call(verb, input)).map_err(refusal)?;
    Ok(match apart {
        Some((name, text)) => vec![json.into(), name.into(), text.into()],
        None => vec![json.into()],
    })
}

/// An array names the packs to add, and a string says what was misused. Anything else that is thrown is a crash.
fn refusal(error: Error) -> JsValue {
    match error {
        Error::NeedsPacks(names) => names.into(),
        Error::Misuse(message) => message.into(),
    }
}
