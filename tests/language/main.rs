//! What no recording of Terraform can show about values and the evaluator: stand-ins, origins, messages and limits.
#![cfg(test)]

mod limits;
mod messages;
mod origins;
mod scope;
mod stand_ins;
mod values;
