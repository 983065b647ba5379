//! Functions whose result differs from run to run: unknown during plan, and made up during a simulated apply.

use super::call::{AtFault, Call, CallResult, failed, string};
use super::hashes::{Hash, format_uuid};
use super::signature::{DeclaredType, Function, NUMBER, STRING};
use super::time::Timestamp;
use crate::eval::Context;
use crate::value::{Marks, Trace, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::new("bcrypt", &[STRING], DeclaredType::String, |call| at_apply(call, bcrypt)).variadic(NUMBER),
    Function::new("plantimestamp", &[], DeclaredType::String, |call| {
        call.assume("the time that plantimestamp() gives");
        // An apply has the next serial, and still gives the time of its plan.
        let serial = call.context.serial.saturating_sub(call.context.applying.into());
        string(&Timestamp::utc(Context::time_at(serial)).to_string())
    }),
    Function::new("timestamp", &[], DeclaredType::String, |call| at_apply(call, now)),
    Function::new("uuid", &[], DeclaredType::String, |call| {
        at_apply(call, |call| string(&format_uuid(&random_bytes(call))))
    }),
];

fn at_apply(call: &Call, make_up: fn(&Call) -> CallResult) -> CallResult {
    let origin = call.context.provenance.add(Trace::Impure { function: call.name.into(), span: call.span });
    if call.context.applying || call.context.release.has(crate::release::Rule::ImpureFunctionsRunEarly) {
        Ok(make_up(call)?.marked(Marks::STAND_IN | Marks::RANDOM).with_origin(origin))
    } else {
        Ok(Value::unknown(Type::String, origin))
    }
}

fn now(call: &Call) -> CallResult {
    string(&Timestamp::utc(call.context.now()).to_string())
}

fn random_bytes(call: &Call) -> Vec<u8> {
    Hash::Sha512.digest(call.context.next_seed().as_bytes())
}

/// Only the shape of a hash: its salt is random, so no real one could be predicted.
fn bcrypt(call: &Call) -> CallResult {
    let cost = match call.arguments.len() {
        1 => 10,
        2 => call.integer(1, AtFault::Call)?,
        _ => return Err(failed("it takes at most 2 arguments")),
    };
    if cost > 31 {
        return Err(failed("the cost must be at most 31"));
    }
    let salt_and_hash = Hash::Sha512.base64(&random_bytes(call)).replace('+', ".");
    string(&format!("$2a${:02}${salt_and_hash:.53}", if cost < 4 { 10 } else { cost }))
}
