//! The verbs, on plain data. Knows nothing of WebAssembly.

mod check;
mod compare;
mod editing;
mod evaluate;
mod explain;
mod folder;
mod hints;
mod input;
mod outcome;
mod plan;
mod redact;
mod request;
mod schema;
mod terragrunt;
mod variables;
mod why;

use std::rc::Rc;

pub use check::{CheckOptions, CheckResult, Finding, Fix, FixOptions, FixResult};
pub use compare::{CompareOptions, CompareResult};
pub use editing::{CompleteResult, InstanceValue, SymbolsResult, ValueAtResult};
pub use evaluate::{EvaluateResult, Evaluated};
pub use explain::{ExplainInput, ExplainResult};
pub use folder::{Edits, LoadResult, RepositorySettings};
pub use hints::{HintsResult, SilenceResult};
pub use input::{Input, MissingVariables, VariableArgument};
pub use outcome::{LocatedDiagnostic, Outcome};
pub use plan::{ApplyResult, Change, DataSource, Listing, ObjectsResult, PlanPart, PlanResult};
pub use redact::RedactResult;
pub use request::{Request, Response, api_schema};
pub use schema::{About, SchemaOptions, SchemaResult, TypesResult};
pub use terragrunt::{UnitOutputsResult, UnitResult};
pub use variables::{SetVariableResult, VariablesResult};
pub use why::WhyResult;

use crate::plan::Plan;
use crate::provider::Catalog;
use crate::source::Sources;
use crate::terragrunt::Upstream;

/// Why a call gave no result. A bad configuration is not among these: it is a result with diagnostics.
#[derive(Debug)]
pub enum Error {
    /// Add these files of `providers/` with [`Engine::add_pack`] and call again.
    NeedsPacks(Vec<String>),
    /// The caller asked for something that makes no sense.
    Misuse(String),
}

/// Keeps parsed files and packs between calls. No answer depends on an earlier call.
///
/// ```
/// use knownafter::api::{Engine, Input};
///
/// let source = r#"
///     resource "terraform_data" "server" {}
///     data "template_file" "motd" {
///       template   = "hello"
///       depends_on = [terraform_data.server]
///     }
/// "#;
/// let input = Input { files: [("main.tf".into(), source.into())].into(), ..Input::default() };
/// let listing = Engine::default().plan(input).unwrap().listing.unwrap();
/// assert!(!listing.data_sources[0].read_during_plan);
/// assert!(listing.text.contains("data.template_file.motd will be read during apply"));
/// ```
#[derive(Default)]
pub struct Engine {
    catalog: Catalog,
    sources: Rc<Sources>,
    /// Of the last Terragrunt unit.
    working_folder: Rc<Sources>,
    /// Kept so that the parts of one plan can be asked for one after another.
    last_plan: Option<(Input, Rc<Sources>, Rc<Plan>)>,
    /// Belongs to `last_plan`.
    upstream: Upstream,
}

impl Engine {
    pub fn add_pack(&mut self, text: String) -> Result<(), Error> {
        self.catalog.add_file(text).map_err(Error::Misuse)
    }

    /// Fails if anything so far has looked for a pack that is still to be added.
    fn require_packs(&self) -> Result<(), Error> {
        let wanted = self.catalog.take_wanted();
        if wanted.is_empty() { Ok(()) } else { Err(Error::NeedsPacks(wanted)) }
    }
}
