//! Variables, locals, outputs and provider blocks: the nodes that have one value in each module instance.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::conditions::{self, Purpose, Truth};
use super::diagnostics::Fallible;
use super::scope::{Bindings, assumed};
use super::store::{ModuleInstanceId, Store};
use super::walk::{Run, Walk};
use super::{ConditionSubject, Options, Plan, UnknownProvider, expand};
use crate::Str;
use crate::addr::Key;
use crate::config::{ModuleId, Output, ProviderBlock, Variable};
use crate::decode::Arguments;
use crate::diag::{Diagnostic, Span};
use crate::eval::as_written_for_variable;
use crate::graph::Graph;
use crate::provider::plausible;
use crate::release::Rule;
use crate::state::ProviderAddr;
use crate::syntax::{Attribute, ExprKind};
use crate::value::{Marks, NamedKind, NamedValue, Trace, Type, Value, convert_within};

/// A variable in one module instance.
pub(super) struct VariableInstance<'a> {
    pub module: ModuleInstanceId,
    pub variable: &'a Variable,
    /// In the module's call.
    pub argument: Option<&'a Attribute>,
}

impl VariableInstance<'_> {
    /// The value in the variable's type, and where it is written.
    pub fn evaluate(&self, walk: &mut Walk) -> Fallible<(Value, Span)> {
        let (variable, name) = (self.variable, &self.variable.name);
        let (given, span) = self.given(walk)?;
        let span = span.or(variable.default_span.filter(|_| given.is_none())).unwrap_or(variable.header);
        let is_written = self.argument.is_none_or(|argument| matches!(argument.value.kind, ExprKind::Literal(_)));
        let given = given.map(|it| if is_written { as_written_for_variable(it, walk.graph.release) } else { it });
        let value = match (given, &variable.default) {
            (Some(value), _) if variable.nullable || !value.is_null() => {
                convert_within(&value, &variable.ty, &walk.context.budget).map_err(|error| {
                    // The reason may quote a key of the value.
                    let reason = if variable.sensitive { "it is of another type" } else { &error.0 };
                    Diagnostic::error(
                        "Invalid value for input variable",
                        format!("This does not fit var.{name}: {reason}."),
                    )
                })
            }
            (_, Some(default)) => Ok(default.clone()),
            (_, None) => {
                let detail = format!("var.{name} may not be null, and has no default.");
                Err(Diagnostic::error("Required variable not set", detail))
            }
        };
        Ok((walk.diagnostics.at(span, value)?, span))
    }

    fn given(&self, walk: &mut Walk) -> Fallible<(Option<Value>, Option<Span>)> {
        let variable = self.variable;
        if self.module == ModuleInstanceId::ROOT {
            return Ok(match walk.options.variables.get(&variable.name) {
                Some((value, span)) if walk.options.provenance.is_empty() => (Some(value.clone()), *span),
                // A collection remembers origins, which hold only in the walk that made them.
                Some((value, span)) => (Some(value.unshared()), *span),
                None if variable.default.as_ref().is_some_and(|default| !self.is_placeholder(walk, default)) => {
                    (None, None)
                }
                None => {
                    let origin = assumed(walk.context, format!("var.{}", variable.name), variable.header);
                    let ty = variable.ty.without_optional();
                    let value = plausible(walk.context, walk.graph.variable_shapes(), &variable.name, &ty);
                    (Some(value.with_origin(origin)), None)
                }
            });
        }
        let Some(argument) = self.argument else { return Ok((None, None)) };
        let instance = &walk.store.modules[self.module];
        let (parent, each) = (instance.parent, instance.each.clone());
        let value = walk.evaluate(Bindings::instance(parent, &each), &argument.value)?;
        if !variable.ephemeral {
            forbid_ephemeral(walk, &value, "Variable", &variable.name, argument.value.span)?;
        }
        Ok((Some(value), Some(argument.span)))
    }

    /// Whether a root variable's default is not what it gets. One that fails its validation shows that it never is.
    fn is_placeholder(&self, walk: &mut Walk, default: &Value) -> bool {
        if walk.options.ignores_defaults {
            return true;
        } else if !walk.options.assume_missing_variables || self.variable.validations.is_empty() {
            return false;
        }
        walk.store.set(self.module, walk.node, default.clone());
        let reported = std::mem::take(&mut walk.diagnostics);
        let (bindings, purpose) = (Bindings::module(self.module), Purpose::Validation(self.variable.header));
        let fails = |condition| {
            matches!(conditions::evaluate(walk, bindings, condition, purpose), Err(_) | Ok(Truth::False { .. }))
        };
        let is_placeholder = self.variable.validations.iter().any(fails);
        walk.diagnostics = reported;
        is_placeholder
    }

    /// Marks the value as the variable is declared, and checks its validations.
    pub fn accept(&self, walk: &mut Walk, mut value: Value, span: Span) -> Fallible<Value> {
        let (module, variable) = (self.module, self.variable);
        value.marks |= declared_marks(variable.sensitive, variable.ephemeral);
        if module == ModuleInstanceId::ROOT {
            walk.diagnostics.at(span, walk.context.budget.print(|left| value.printed_bytes(left)))?;
            let given = walk.options.variables.get(&variable.name).map_or(&value, |(given, _)| given);
            walk.plan.variables.push((variable.name.clone(), given.clone().marked(value.marks)));
        }
        let value = traced(walk, value, NamedKind::Variable, module, &variable.name, span);
        // The validations refer to it.
        walk.store.set(module, walk.node, value.clone());
        let subject = || ConditionSubject::Variable(variable.name.clone());
        conditions::require(walk, Bindings::module(module), &variable.validations, Purpose::Validation(span), subject)?;
        Ok(value)
    }
}

pub(super) fn require_value(variable: &Variable, options: &Options) -> Result<(), Diagnostic> {
    let name = &variable.name;
    if variable.default.is_some() || options.variables.contains_key(name) || options.assume_missing_variables {
        return Ok(());
    }
    let detail = format!("The variable \"{name}\" has no default. Give it a value with -var or in a .tfvars file.");
    Err(Diagnostic::error("No value for required variable", detail).at(variable.header))
}

/// A plan holds the value of every root variable, even one that its walk did not reach.
pub(super) fn list_unused_variables(run: &Run, plan: &mut Plan) {
    let listed: FxHashSet<_> = plan.variables.iter().map(|(name, _)| name.clone()).collect();
    let declared = run.graph.config.nodes.first().into_iter().flat_map(|root| &root.module.variables);
    for variable in declared.filter(|variable| !variable.ephemeral && !listed.contains(&variable.name)) {
        let given = run.options.variables.get(&variable.name).map(|(value, _)| value);
        let value = given.or(variable.default.as_ref()).cloned();
        let marks = declared_marks(variable.sensitive, false);
        plan.variables.extend(value.map(|value| (variable.name.clone(), value.marked(marks))));
    }
    plan.variables.sort_by(|a, b| a.0.cmp(&b.0));
}

pub(super) fn local(walk: &mut Walk, module: ModuleInstanceId, local: &Attribute) -> Fallible<Value> {
    let value = walk.evaluate(Bindings::module(module), &local.value)?;
    Ok(traced(walk, value, NamedKind::Local, module, &local.name.text, local.span))
}

/// A called module's output as its caller sees it, or the root's as a state holds it.
pub(super) fn output(walk: &mut Walk, module: ModuleInstanceId, output: &Output) -> Fallible<Value> {
    let subject = || ConditionSubject::Output(output.name.clone());
    conditions::require(walk, Bindings::module(module), &output.preconditions, Purpose::OutputPrecondition, subject)?;
    let mut value = output_value(walk, module, output)?;
    if module != ModuleInstanceId::ROOT {
        let spreads = walk.has(Rule::SensitiveOutputsSpread);
        value.marks |= declared_marks(output.sensitive && spreads, output.ephemeral);
        if output.sensitive && !spreads {
            value.marks |= Marks::CONCEALED;
        }
        return Ok(traced(walk, value, NamedKind::Output, module, &output.name, output.value.span));
    }
    if !output.sensitive
        && value.deep_marks().intersects(Marks::SENSITIVE)
        && walk.has(Rule::SensitiveOutputsAreChecked)
        && !walk.graph.config.as_module
    {
        let detail = format!(
            "The value of \"{}\" holds something sensitive. Add sensitive = true to confirm that it is meant to be stored.",
            output.name
        );
        return Err(walk.diagnostics.error("Output refers to sensitive values", detail, output.header));
    }
    walk.diagnostics.at(output.header, walk.context.print_with_type(&value))?;
    Ok(if output.sensitive { value.without_marks(Marks::SENSITIVE).marked(Marks::SENSITIVE) } else { value })
}

pub(super) fn output_value(walk: &mut Walk, module: ModuleInstanceId, output: &Output) -> Fallible<Value> {
    let expr = &output.value.value;
    let mut value = walk.evaluate(Bindings::module(module), expr)?;
    if output.ty != Type::Dynamic {
        value = convert_within(&value, &output.ty, &walk.context.budget).map_err(|error| {
            let detail = format!("This does not fit the output's type: {}.", error.0);
            walk.diagnostics.error("Invalid output value", detail, expr.span)
        })?;
    }
    if !output.ephemeral {
        forbid_ephemeral(walk, &value, "Output", &output.name, expr.span)?;
    }
    Ok(value)
}

/// The root module's outputs that a walk has evaluated.
pub(super) fn root_outputs<'a>(graph: &'a Graph, store: &'a Store) -> impl Iterator<Item = (&'a Output, &'a Value)> {
    graph.module(ModuleId::ROOT).outputs.iter().filter_map(|output| {
        store.modules.first()?;
        Some((output, store.get(ModuleInstanceId::ROOT, graph.modules[ModuleId::ROOT].outputs[&output.name])?))
    })
}

/// With `for_each`, an object that holds the configuration of each instance.
pub(super) fn provider(
    walk: &mut Walk,
    module: ModuleInstanceId,
    block: &ProviderBlock,
    arguments: &Arguments,
) -> Fallible<Value> {
    let Some(expr) = &block.for_each else {
        return provider_instance(walk, Bindings::module(module), block, arguments);
    };
    let collection = walk.evaluate(Bindings::module(module), expr)?;
    let Ok(instances) = expand::entries(walk, &collection) else { return Ok(Value::failed()) };
    let mut configs = Vec::new();
    for (key, each) in instances {
        if let Key::Name(name) = key {
            configs.push((name, provider_instance(walk, Bindings::instance(module, &each), block, arguments)?));
        }
    }
    Ok(Value::object(configs).marked(collection.marks.only(Marks::STAND_IN)))
}

fn provider_instance(
    walk: &mut Walk,
    bindings: Bindings,
    block: &ProviderBlock,
    arguments: &Arguments,
) -> Fallible<Value> {
    let module = bindings.module;
    let config = walk.evaluate_with(bindings, |evaluator| arguments.evaluate(evaluator))?;
    if !config.is_wholly_known() {
        let module = walk.graph.modules[walk.store.modules[module].module].path.clone();
        let provider = Rc::new(ProviderAddr { module, source: block.source.clone(), alias: block.name.alias.clone() });
        walk.plan.unknown_providers.push(UnknownProvider { provider, header: block.header, config: config.clone() });
    }
    // Terraform forgets that a setting is secret when the provider copies it into an object.
    Ok(config.map_children(&mut |_, setting| {
        setting.clone().marked(if setting.marks.intersects(Marks::HIDDEN) { Marks::CONCEALED } else { Marks::NONE })
    }))
}

fn forbid_ephemeral(walk: &mut Walk, value: &Value, kind: &str, name: &str, span: Span) -> Fallible {
    if !value.deep_marks().intersects(Marks::EPHEMERAL) {
        return Ok(());
    }
    let summary = match walk.has(Rule::OpenTofuErrorWording) {
        true => format!("{kind} does not allow ephemeral value"),
        false => "Ephemeral value not allowed".into(),
    };
    let detail = format!("The {} \"{name}\" is not declared ephemeral.", kind.to_lowercase());
    Err(walk.diagnostics.report(Diagnostic::error(summary, detail).at(span)))
}

/// Adds the name to the value's provenance.
fn traced(walk: &Walk, value: Value, kind: NamedKind, module: ModuleInstanceId, name: &Str, span: Span) -> Value {
    let module = walk.store.modules[module].address.clone();
    let name = Rc::new(NamedValue { kind, module, name: name.clone(), span });
    let origin = walk.context.provenance.add(Trace::Named { name, from: value.origin });
    value.with_origin(origin)
}

fn declared_marks(sensitive: bool, ephemeral: bool) -> Marks {
    let only_if = |wanted, marks| if wanted { marks } else { Marks::NONE };
    only_if(sensitive, Marks::SENSITIVE) | only_if(ephemeral, Marks::EPHEMERAL)
}
