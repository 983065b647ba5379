//! The engine as JavaScript sees it. The only module that knows of WebAssembly; it decides nothing.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

use crate::api::{Engine, Error};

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
#[wasm_bindgen]
pub fn call(verb: &str, input: JsValue) -> Result<String, JsValue> {
    let input = serde_wasm_bindgen::from_value(input).map_err(|error| JsValue::from(error.to_string()))?;
    ENGINE.with_borrow_mut(|engine| engine.call(verb, input)).map_err(refusal)
}

/// An array names the packs to add, and a string says what was misused. Anything else that is thrown is a crash.
fn refusal(error: Error) -> JsValue {
    match error {
        Error::NeedsPacks(names) => names.into(),
        Error::Misuse(message) => message.into(),
    }
}
