//! Files to a tree of modules whose blocks are checked and sorted by kind. Evaluates nothing but constants,
//! and knows nothing of provider schemas or of what references point at.

mod model;

pub use model::*;

use crate::Str;
use crate::diag::{Diagnostic, Span};
use crate::release::Release;
use crate::source::Sources;
use crate::value::Value;

/// Loads the root module in `.` and everything that it calls. With errors, the result must not be planned.
pub fn load(_sources: &Sources, _release: Release, _diagnostics: &mut Vec<Diagnostic>) -> Config {
    todo!()
}

/// A value given to a root variable from outside the configuration.
pub enum Assignment {
    /// `TF_VAR_name`: text, parsed as the variable's type demands. Loses to every file.
    Environment { name: String, text: String },
    /// `-var name=text`.
    Flag { name: String, text: String },
    /// `-var-file path`.
    File(String),
    /// A value from a program.
    Value { name: String, value: Value },
}

/// The values given to the root variables, not yet converted to their types, with Terraform's precedence:
/// the environment, `terraform.tfvars`, `*.auto.tfvars`, then the other assignments in order.
pub fn root_values(
    _config: &Config,
    _sources: &Sources,
    _release: Release,
    _assignments: &[Assignment],
    _diagnostics: &mut Vec<Diagnostic>,
) -> rustc_hash::FxHashMap<Str, (Value, Option<Span>)> {
    todo!()
}
