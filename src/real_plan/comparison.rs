//! Whether a module's files are the ones that a plan was made from, as far as the plan's `configuration` can tell.
//! Releases differ in what they leave out of it, so only a plain contradiction counts.

use itertools::Itertools;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::resource_name;
use super::modules::references;
use super::outline::is_expression;
use crate::config::{DependsOn, Module, Repetition};
use crate::diag::Span;
use crate::syntax::{Attribute, Body, Expr, ExprKind, Reference};
use crate::value::Value;

/// The first difference, in words, and its place in the files.
type Mismatch = (String, Option<Span>);

pub(super) fn mismatch(module: &Module, planned: &Value) -> Option<Mismatch> {
    let only_planned = |what: &dyn std::fmt::Display| Some((format!("the plan has {what} and the files do not"), None));
    let only_written =
        |what: &dyn std::fmt::Display, span| Some((format!("the files have {what} and the plan does not"), Some(span)));
    let differs = |what: &dyn std::fmt::Display, span| Some((format!("{what} is not as it was planned"), Some(span)));

    let mut resources: FxHashMap<_, _> =
        planned.each("resources").iter().filter_map(|it| Some((resource_name(it)?, it))).collect();
    for resource in &module.resources {
        let name = &resource.name;
        let Some(planned) = resources.remove(name) else {
            if resource.check.is_some() || name.mode == crate::addr::Mode::Ephemeral {
                continue;
            }
            return only_written(name, resource.header);
        };
        let span = in_body(&resource.body, &planned.or_null("expressions"), resource.header)
            .or_else(|| in_meta_arguments(&resource.repetition, &resource.depends_on, planned, resource.header));
        if let Some(span) = span {
            return differs(name, span);
        }
    }
    if let Some(name) = resources.keys().min() {
        return only_planned(name);
    }

    for call in &module.calls {
        let name = format!("module.{}", call.name);
        let Some(planned) = planned.get("module_calls").and_then(|calls| calls.get(&call.name)) else {
            return only_written(&name, call.header);
        };
        let expressions = planned.or_null("expressions");
        let span = in_attributes(&call.arguments, &expressions)
            .or((expressions.len() > call.arguments.len()).then_some(call.header))
            .or_else(|| in_meta_arguments(&call.repetition, &call.depends_on, planned, call.header));
        if let Some(span) = span {
            return differs(&name, span);
        }
    }
    let called: FxHashSet<_> = module.calls.iter().map(|call| &call.name).collect();
    if let Some((name, _)) = planned.named("module_calls").iter().find(|(name, _)| !called.contains(name)) {
        return only_planned(&format_args!("module.{name}"));
    }

    let edited = module.outputs.iter().find(|output| {
        let expression = planned.get("outputs").and_then(|outputs| outputs.get(&output.name)?.get("expression"));
        expression.is_some_and(|expression| !matches_plan(&output.value.value, expression))
    })?;
    differs(&format_args!("the output {}", edited.name), edited.value.span)
}

fn in_meta_arguments(repetition: &Repetition, depends_on: &DependsOn, planned: &Value, header: Span) -> Option<Span> {
    let is_same = match (repetition, planned.get("count_expression"), planned.get("for_each_expression")) {
        (Repetition::Count(expr), Some(planned), _) | (Repetition::ForEach(expr), _, Some(planned)) => {
            matches_plan(expr, planned)
        }
        (_, count, each) => count.or(each).is_none(),
    };
    let written = depends_on.entries.iter().map(|(reference, _)| subject_of(reference));
    let listed = planned.each("depends_on").iter().filter_map(|entry| Some(subject(entry.as_str()?)));
    // Early releases leave out the `depends_on` of a module call.
    let is_left_out = planned.get("depends_on").is_none() && planned.get("module").is_some();
    let waits_alike = is_left_out || written.sorted().dedup().eq(listed.sorted().dedup());
    (!is_same).then_some(header).or((!waits_alike).then(|| depends_on.span.unwrap_or(header)))
}

fn in_body(body: &Body, planned: &Value, header: Span) -> Option<Span> {
    // Without a schema, the blocks of a JSON body cannot be told from its arguments.
    if body.is_json {
        return None;
    }
    let is_written = |name: &str| {
        body.attributes.iter().any(|attribute| &*attribute.name.text == name)
            || body.blocks.iter().any(|block| [name, "dynamic"].contains(&&*block.kind.text))
    };
    if planned.entries().unwrap_or_default().iter().any(|(name, _)| !is_written(name)) {
        return Some(header);
    }
    let mut seen: FxHashMap<&str, usize> = FxHashMap::default();
    in_attributes(&body.attributes, planned).or_else(|| {
        body.blocks.iter().filter(|block| block.labels.is_empty()).find_map(|block| {
            let blocks = planned.get(&block.kind.text).filter(|member| !is_expression(member))?;
            let position = *seen.entry(&block.kind.text).and_modify(|count| *count += 1).or_default();
            match blocks.items().unwrap_or(std::slice::from_ref(blocks)).get(position) {
                Some(planned) => in_body(&block.body, planned, block.header),
                None => Some(block.header),
            }
        })
    })
}

fn in_attributes(attributes: &[Attribute], planned: &Value) -> Option<Span> {
    let is_edited = |attribute: &&Attribute| match planned.get(&attribute.name.text) {
        Some(expression) => is_expression(expression) && !matches_plan(&attribute.value, expression),
        None => !subjects(&attribute.value).is_empty() || literal(&attribute.value).is_some(),
    };
    attributes.iter().find(is_edited).map(|attribute| attribute.span)
}

fn matches_plan(expr: &Expr, planned: &Value) -> bool {
    let constants = literal(expr).zip(planned.get("constant_value"));
    // A plan holds numbers with fewer digits than a file may.
    constants.is_none_or(|(written, planned)| written == planned || is_fraction(written))
        && subjects(expr) == references(planned).map(subject).sorted().dedup().collect_vec()
}

fn is_fraction(value: &Value) -> bool {
    value.as_number().is_some_and(|number| number.to_i64().is_none())
}

fn literal(expr: &Expr) -> Option<&Value> {
    if let ExprKind::Literal(value) = &expr.kind { Some(value).filter(|value| !value.is_null()) } else { None }
}

/// The names that say which block a reference is to: all releases list at least these.
type BlockName<'a> = [&'a str; 3];

fn subjects(expr: &Expr) -> Vec<BlockName<'_>> {
    let mut all = Vec::new();
    expr.visit_references(&mut |reference, _| all.push(subject_of(reference)));
    all.into_iter().sorted().dedup().collect()
}

fn subject_of(reference: &Reference) -> BlockName<'_> {
    let steps = reference.steps.iter().map_while(|step| Some(&**step.attribute()?));
    subject_from(&mut std::iter::once(&*reference.root.text).chain(steps))
}

fn subject(text: &str) -> BlockName<'_> {
    subject_from(&mut text.split(['.', '[']))
}

fn subject_from<'a>(names: &mut dyn Iterator<Item = &'a str>) -> BlockName<'a> {
    let mut next = || names.next().unwrap_or_default();
    match next() {
        "self" => ["self", "", ""],
        "resource" => [next(), next(), ""],
        mode @ ("data" | "ephemeral") => [mode, next(), next()],
        root => [root, next(), ""],
    }
}
