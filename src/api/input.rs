//! What callers pass in.

use std::collections::BTreeMap;

use serde::Deserialize;

/// The arguments of every verb. Each verb reads the fields that it needs.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Input {
    pub files: BTreeMap<String, String>,
    pub state: Option<String>,
    pub version: Option<String>,
    /// A JSON object, as text, which keeps numbers exact.
    pub variables: Option<String>,
    pub variable_arguments: Vec<VariableArgument>,
    /// `"error"` or `"stand-in"`.
    pub missing_variables: Option<String>,
    /// A JSON object, as text.
    pub data_results: Option<String>,
    pub provider_schemas: Option<String>,
    pub workspace: Option<String>,
    pub targets: Vec<String>,
    pub replace: Vec<String>,
    pub destroy: bool,
    pub refresh: Option<bool>,

    /// For `plan`: the costly parts to render. Absent means all. Asking again with equal input reuses the last plan.
    pub include: Option<Vec<Part>>,
    /// For `why`, the address; for `evaluate`, the module; for `schema`, the type; for `types`, the provider.
    pub address: Option<String>,
    /// For `evaluate`.
    pub expression: Option<String>,
    /// For `explain`: the real plan's JSON.
    pub plan: Option<String>,
    /// For `fix`.
    pub give_up_ordering: bool,
    /// For `compare`.
    pub versions: Vec<String>,
    pub deployed: Vec<BTreeMap<String, String>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    /// `text`, `changes`, `dataSources` and `assumptions`.
    Text,
    Json,
    /// `explanations`, `rootCauses` and `graph`.
    Explanations,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct VariableArgument {
    /// `"var"`, `"var-file"` or `"env"`.
    pub kind: String,
    pub name: String,
    pub text: String,
    pub path: String,
}
