//! Every verb with its arguments and its result. The package's TypeScript types and argument checks are generated from
//! these, so the doc comments of all that they hold are written for the package's users.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, json_schema};
use serde::{Deserialize, Serialize};

use super::*;
use crate::check::FindingRule;
use crate::config::Outline;
use crate::source::{Files, Position};

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Request {
    Plan { input: Input, include: Option<Vec<PlanPart>> },
    Apply { input: Input },
    Deploy { input: Input },
    Why { input: Input, address: String },
    Evaluate { input: Input, expression: String, module_address: Option<String> },
    Explain { input: ExplainInput },
    Check { input: Input, options: Option<CheckOptions> },
    Fix { input: Input, options: Option<FixOptions> },
    Compare { input: Input, options: Option<CompareOptions> },
    Load { input: Input },
    Objects { input: Input },
    Variables { input: Input, folder: Option<String> },
    SetVariable { input: Input, name: String, text: Option<String> },
    Symbols { files: Files, file: String },
    Complete { input: Input, file: String, position: Position },
    ValueAt { input: Input, file: String, position: Position },
    Hints { input: Input },
    Silence { files: Files, file: String, position: Position, rule: FindingRule },
    Redact { steps: Vec<Input> },
    Outline { files: Files },
    Settings { text: String, paths: Vec<String> },
    Edits { before: Files, after: Files },
    RenderUnit { input: Input },
    UnitOutputs { input: Input, as_change: bool },
    Schema { resource_type: String, options: Option<SchemaOptions> },
    Types { provider: String, options: Option<SchemaOptions> },
    About {},
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "there is one for each call")]
pub enum Response {
    Plan(PlanResult),
    Apply(ApplyResult),
    Why(WhyResult),
    Evaluate(EvaluateResult),
    Explain(ExplainResult),
    Check(CheckResult),
    Fix(FixResult),
    Compare(CompareResult),
    Load(LoadResult),
    Objects(ObjectsResult),
    Variables(VariablesResult),
    SetVariable(SetVariableResult),
    Symbols(SymbolsResult),
    Complete(CompleteResult),
    ValueAt(ValueAtResult),
    Hints(HintsResult),
    Silence(SilenceResult),
    Redact(RedactResult),
    Outline(Outline),
    Settings(RepositorySettings),
    Edits(Edits),
    RenderUnit(UnitResult),
    UnitOutputs(UnitOutputsResult),
    Schema(SchemaResult),
    Types(TypesResult),
    About(About),
}

impl Engine {
    pub fn call(&mut self, request: Request) -> Result<Response, Error> {
        Ok(match request {
            Request::Plan { input, include } => {
                Response::Plan(self.plan_parts(input, include.as_deref().unwrap_or(PlanPart::ALL))?)
            }
            Request::Apply { input } => Response::Apply(self.apply(&input)?),
            Request::Deploy { input } => Response::Apply(self.deploy(&input)?),
            Request::Why { input, address } => Response::Why(self.why(input, &address)?),
            Request::Evaluate { input, expression, module_address } => {
                Response::Evaluate(self.evaluate(&input, &expression, &module_address.unwrap_or_default())?)
            }
            Request::Explain { input } => Response::Explain(self.explain(&input)?),
            Request::Check { input, options } => Response::Check(self.check(&input, &options.unwrap_or_default())?),
            Request::Fix { input, options } => Response::Fix(self.fix(&input, &options.unwrap_or_default())?),
            Request::Compare { input, options } => {
                Response::Compare(self.compare(&input, &options.unwrap_or_default())?)
            }
            Request::Objects { input } => Response::Objects(self.objects(&input)?),
            Request::Load { input } => Response::Load(self.load(&input)?),
            Request::Outline { files } => Response::Outline(self.outline(&files)),
            Request::Settings { text, paths } => Response::Settings(RepositorySettings::read(text, &paths)),
            Request::Edits { before, after } => Response::Edits(Edits::between(&before, &after)),
            Request::RenderUnit { input } => Response::RenderUnit(self.render_unit(&input)?),
            Request::UnitOutputs { input, as_change } => Response::UnitOutputs(self.unit_outputs(&input, as_change)?),
            Request::Variables { input, folder } => {
                Response::Variables(self.variables(&input, &folder.unwrap_or_default())?)
            }
            Request::SetVariable { input, name, text } => {
                Response::SetVariable(self.set_variable(&input, &name, text.as_deref())?)
            }
            Request::Symbols { files, file } => Response::Symbols(self.symbols(&files, &file)?),
            Request::Complete { input, file, position } => Response::Complete(self.complete(&input, &file, position)?),
            Request::ValueAt { input, file, position } => Response::ValueAt(self.value_at(&input, &file, position)?),
            Request::Hints { input } => Response::Hints(self.hints(&input)?),
            Request::Silence { files, file, position, rule } => {
                Response::Silence(self.silence(&files, &file, position, rule)?)
            }
            Request::Redact { steps } => Response::Redact(self.redact(&steps)?),
            Request::Schema { resource_type, options } => {
                Response::Schema(self.schema(&resource_type, &options.unwrap_or_default())?)
            }
            Request::Types { provider, options } => {
                Response::Types(self.types(&provider, &options.unwrap_or_default())?)
            }
            Request::About {} => Response::About(About::this_engine()),
        })
    }
}

/// The JSON Schema of all requests and responses, which `tools/build/api-types.ts` turns into TypeScript.
pub fn api_schema() -> String {
    let mut inputs = SchemaSettings::default().for_deserialize().into_generator();
    let mut results = SchemaSettings::default().for_serialize().into_generator();
    let request = Request::json_schema(&mut inputs);
    Response::json_schema(&mut results);
    // Results hold only its fields, but the package names the type too.
    results.subschema_for::<crate::explain::Explained>();
    let schema = json_schema!({ "request": request, "inputs": inputs.definitions(), "results": results.definitions() });
    schema.as_value().to_string()
}
