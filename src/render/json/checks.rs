//! `checks`: the outcome of each block's conditions, instance by instance.

use std::collections::BTreeMap;

use super::writer::Writer;
use crate::addr::Key;
use crate::config::Module;
use crate::plan::{ConditionResult, ConditionSubject, Plan};
use crate::sort::Order;
use crate::state::write_key;

/// Ordered so that the greatest of several is their combined status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Pass,
    Unknown,
    Fail,
}

fn write_status(results: &[&ConditionResult], out: &mut Writer) {
    let status = results.iter().map(|result| match result.passed {
        Some(true) => Status::Pass,
        None => Status::Unknown,
        Some(false) => Status::Fail,
    });
    out.string("status", ["pass", "unknown", "fail"][status.max().unwrap_or(Status::Pass) as usize]);
}

/// The subject's kind, its name, its address within its module, and its key.
fn describe(subject: &ConditionSubject) -> (&'static str, &str, String, &Key) {
    match subject {
        ConditionSubject::Resource(resource, key) => ("resource", &resource.name, resource.to_string(), key),
        ConditionSubject::Output(name) => ("output_value", name, format!("output.{name}"), &Key::None),
        ConditionSubject::Variable(name) => ("var", name, format!("var.{name}"), &Key::None),
        ConditionSubject::Check(name) => ("check", name, format!("check.{name}"), &Key::None),
    }
}

/// The blocks of a module that have conditions.
fn subjects(module: &Module) -> impl Iterator<Item = ConditionSubject> {
    let resources = module.resources.iter();
    let resources =
        resources.filter(|it| !it.lifecycle.preconditions.is_empty() || !it.lifecycle.postconditions.is_empty());
    let outputs = module.outputs.iter().filter(|output| !output.preconditions.is_empty());
    let variables = module.variables.iter().filter(|variable| !variable.validations.is_empty());
    (resources.map(|resource| ConditionSubject::Resource(resource.name.clone(), Key::None)))
        .chain(outputs.map(|output| ConditionSubject::Output(output.name.clone())))
        .chain(variables.map(|variable| ConditionSubject::Variable(variable.name.clone())))
        .chain(module.checks.iter().map(|check| ConditionSubject::Check(check.name.clone())))
}

pub fn write(plan: &Plan, out: &mut Writer) {
    let mut blocks: BTreeMap<String, (ConditionSubject, Vec<&ConditionResult>)> = BTreeMap::new();
    for (node, names) in plan.graph.config.nodes.iter().zip(&plan.graph.modules) {
        for subject in subjects(&node.module) {
            blocks.insert(format!("{}{}", names.path.prefix(), describe(&subject).2), (subject, Vec::new()));
        }
    }
    for result in &plan.conditions {
        let modules: String = result.module.steps().iter().map(|step| format!("module.{}.", step.name)).collect();
        blocks.entry(modules + &describe(&result.subject).2).and_modify(|(_, results)| results.push(result));
    }
    let is_partial = plan.destroy || plan.failed() || !plan.targets.is_empty();
    for (address, (subject, results)) in &mut blocks {
        let instance = |result: &ConditionResult| (result.module.clone(), describe(&result.subject).3.clone());
        results.order_by_key(|result| instance(result));
        let (kind, name, local, _) = describe(subject);
        out.object(&mut |out| {
            out.key("address").object(&mut |out| {
                out.string("kind", kind);
                if let ConditionSubject::Resource(resource, _) = &subject {
                    out.string("mode", resource.mode.as_str());
                    out.string("type", &resource.type_name);
                }
                out.optional("module", address.strip_suffix(&local).and_then(|prefix| prefix.strip_suffix('.')));
                out.string("name", name);
                out.string("to_display", address);
            });
            if results.is_empty() && is_partial {
                return out.string("status", "unknown");
            }
            write_status(results, out);
            out.list_unless_empty("instances", &mut |out| {
                for results in results.chunk_by(|a, b| instance(a) == instance(b)) {
                    out.object(&mut |out| write_instance(results, out));
                }
            });
        });
    }
}

fn write_instance(results: &[&ConditionResult], out: &mut Writer) {
    let Some(ConditionResult { module, subject, .. }) = results.first() else { return };
    let (_, _, local, key) = describe(subject);
    out.key("address").object(&mut |out| {
        out.string("to_display", &format!("{}{local}{key}", module.prefix()));
        out.optional("module", module.last().map(|_| module.as_str()));
        write_key(",\"instance_key\":", key, &mut out.text);
    });
    write_status(results, out);
    out.list_unless_empty("problems", &mut |out| {
        for message in results.iter().flat_map(|result| &result.messages) {
            out.object(&mut |out| out.string("message", message));
        }
    });
}
