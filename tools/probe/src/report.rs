//! Sums up a sweep: how much was decided, and why the rest was not.

use crate::facts::{Record, Verdict};
use crate::schema::{Schema, Type};
use crate::sweep::is_probed;
use crate::value::child;
use std::collections::BTreeMap;

/// Prints a line for each type with an undecided top-level attribute, then the totals.
pub fn print(name: &str, resources: &[Schema], records: &BTreeMap<String, Record>) {
    let (mut complete, mut calls, mut top, mut nested) = (0, 0, Vec::new(), Vec::new());
    for (schema, record) in resources.iter().filter_map(|schema| Some((schema, records.get(&schema.name)?))) {
        let mut undecided = Vec::new();
        visit(&[], &schema.ty, &mut |path, is_block| {
            let facts = record.fields.get(&path.join("."));
            let verdict = facts.map_or(Verdict::Undecided, |facts| facts.verdict());
            let [name] = path else { return nested.push(verdict) };
            if !is_block {
                top.push(verdict);
            }
            if verdict == Verdict::Undecided && !is_block {
                undecided
                    .push(format!("{name} ({})", facts.and_then(|facts| facts.error.as_deref()).unwrap_or("ignored")));
            }
        });
        match &record.failure {
            Some(failure) => println!("{}: cannot be planned: {failure}", schema.name),
            None if undecided.is_empty() => complete += 1,
            None => println!("{}: undecided: {}", schema.name, undecided.join(", ")),
        }
        calls += record.calls;
    }
    println!("{name}: {complete} of {} types have every top-level attribute decided; {calls} calls", resources.len());
    for (level, verdicts) in [("top-level", top), ("nested", nested)] {
        let count = |wanted| verdicts.iter().filter(|verdict| **verdict == wanted).count();
        let [always, never, conditional, undecided] =
            [Verdict::Always, Verdict::Never, Verdict::Conditional, Verdict::Undecided].map(count);
        println!("  {level}: {always} always, {never} never, {conditional} conditional, {undecided} undecided");
    }
}

fn visit(path: &[String], object: &Type, each: &mut impl FnMut(&[String], bool)) {
    for field in object.fields() {
        let path = child(path, &field.name);
        if is_probed(&path, field) {
            each(&path, field.is_block);
            if field.is_nested {
                visit(&path, field.ty.element(), each);
            }
        }
    }
}
