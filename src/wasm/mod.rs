//! The engine as JavaScript sees it. The only module that knows of WebAssembly; it decides nothing.

use std::cell::RefCell;
use std::mem::take;

use wasm_bindgen::prelude::*;

use crate::api::{Engine, Error, PlanResult, Response};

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
/// The name and the value of its long text follow, if it has one, to save escaping that only to have it undone.
#[wasm_bindgen]
pub fn call(request: JsValue) -> Result<Vec<JsValue>, JsValue> {
    let request = serde_wasm_bindgen::from_value(request).map_err(|error| error.to_string())?;
    let mut response = ENGINE.with_borrow_mut(|engine| engine.call(request)).map_err(refusal)?;
    let long_text = match &mut response {
        Response::Plan(PlanResult { listing: Some(listing), .. }) => {
            vec!["text".into(), take(&mut listing.text).into()]
        }
        Response::Plan(PlanResult { json_text: Some(text), .. }) => vec!["jsonText".into(), take(text).into()],
        Response::Apply(applied) => vec!["state".into(), take(&mut applied.state).into()],
        _ => Vec::new(),
    };
    let json = serde_json::to_string(&response).map_err(JsError::from)?;
    Ok([vec![json.into()], long_text].concat())
}

/// An array names the packs to add, and a string says what was misused. Anything else that is thrown is a crash.
fn refusal(error: Error) -> JsValue {
    match error {
        Error::NeedsPacks(names) => names.into(),
        Error::Misuse(message) => message.into(),
    }
}
