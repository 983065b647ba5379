//! What no recording of Terraform can show about values and the evaluator: stand-ins, origins, messages and limits.
#![cfg(test)]

mod function_keys;
mod function_table;
mod functions;
mod limits;
mod messages;
mod origins;
mod scope;
mod stand_in_sweep;
mod stand_ins;
mod values;
