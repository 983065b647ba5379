//! An offline Terraform planner that explains itself.
//!
//! The engine is a pure function of files, state and options: it has no disk, clock, network or randomness.

pub mod addr;
pub mod api;
pub mod check;
pub mod compare;
pub mod config;
pub mod decode;
pub mod deployment;
pub mod diag;
pub mod eval;
pub mod explain;
pub mod fix;
pub mod funcs;
pub mod graph;
mod group;
mod hint;
mod index;
pub mod limits;
pub mod ownership;
pub mod plan;
pub mod project;
pub mod provider;
pub mod query;
pub mod real_plan;
pub mod release;
pub mod render;
pub mod secrets;
pub mod source;
pub mod state;
pub mod syntax;
pub mod targets;
pub mod terragrunt;
mod unicode;
pub mod value;
#[cfg(target_arch = "wasm32")]
mod wasm;

/// Shared text: names and string values are cloned far more often than they are made. It is one pointer wide.
pub type Str = arcstr::ArcStr;
