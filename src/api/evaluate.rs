//! `evaluate`: the value of an expression in a module instance.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Engine, Error, Input, Outcome};
use crate::explain::{Explainer, Link};
use crate::plan::{Plan, Probe, ProbeScope};
use crate::syntax::parse_expression;
use crate::value::{Marks, Value};

/// The name that diagnostics give the expression, as if it were a file.
const EXPRESSION_FILE: &str = "<expression>";

/// The value of an expression.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EvaluateResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(flatten)]
    pub evaluated: Evaluated,
}

/// A value, as it may be shown.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evaluated {
    /// As `terraform console` prints it, with sensitive values hidden. Absent after an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// With `null` for the unknown and the sensitive parts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// As a type constraint, such as `list(string)`.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub ty: Option<String>,
    /// Of the value or any part of it.
    pub unknown: bool,
    pub sensitive: bool,
    pub stand_in: bool,
    /// Where the unknown part came from.
    pub chain: Vec<Link>,
}

impl Engine {
    /// `module` is the address of a module instance or the path of a file in one, and is empty for the root.
    pub fn evaluate(&mut self, input: &Input, text: &str, module: &str) -> Result<EvaluateResult, Error> {
        let mut opened = self.open_to_plan(input)?;
        let sources = Rc::new(opened.project.sources.edited(&[(EXPRESSION_FILE.into(), text.into())].into()));
        sources.keep_missing_of(&opened.project.sources);
        match sources.get(EXPRESSION_FILE).map(|file| parse_expression(text, file.id)) {
            Some(Ok(expression)) => {
                opened.project.options.probe =
                    Some(Probe { expression: Rc::new(expression), scope: ProbeScope::Module(sources.placed(module)) })
            }
            failure => opened.problems.extend(failure.and_then(Result::err)),
        }
        opened.project.options.destroy = false;
        opened.project.sources = sources.clone();
        let plan = opened.plan();
        let value = plan.probed.values.first().map(|(_, value)| value);
        let evaluated = Evaluated::new(value, &plan, &Explainer::new(&plan, &sources));
        Ok(EvaluateResult { evaluated, outcome: Outcome::new(&plan.graph, &sources, &plan.diagnostics) })
    }
}

impl Evaluated {
    pub(super) fn new(value: Option<&Value>, plan: &Plan, explainer: &Explainer) -> Evaluated {
        let value = value.filter(|value| !(plan.failed() && value.has_failed_part()));
        let has = |marks| value.is_some_and(|value| value.deep_marks().intersects(marks));
        Evaluated {
            text: value.map(Value::to_string),
            value: value.map(Value::without_secrets),
            // The type of a sensitive object would show its keys.
            ty: value.map(|value| {
                if value.marks.intersects(Marks::HIDDEN) {
                    value.ty().kind_name().to_string()
                } else {
                    value.without_secrets().ty().to_string()
                }
            }),
            unknown: value.is_some_and(|value| !value.is_wholly_known()),
            sensitive: has(Marks::HIDDEN),
            stand_in: has(Marks::STAND_IN),
            chain: value
                .filter(|value| !value.is_wholly_known())
                .map(|value| explainer.explain_value(value))
                .unwrap_or_default(),
        }
    }
}
