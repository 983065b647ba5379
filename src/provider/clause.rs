//! The argument of a fact that `check` asks for: `WORDS [if CONDITIONS] [-- ADVICE]`.

use std::cell::RefCell;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::member::is_empty_collection;
use super::overlay::Fact;
use crate::value::{Data, Path, PathStep, Value};

#[derive(Clone, Copy)]
pub struct Clause<'a> {
    pub words: &'a str,
    conditions: &'a str,
    pub advice: &'a str,
}

impl Fact {
    pub fn clause(&self) -> Clause<'_> {
        let (rest, advice) = self.argument.split_once("-- ").unwrap_or((&self.argument, ""));
        let split = rest.strip_prefix("if ").map(|conditions| ("", conditions)).or(rest.split_once(" if "));
        let (words, conditions) = split.unwrap_or((rest, ""));
        Clause { words: words.trim(), conditions, advice }
    }

    /// The attribute's own name, without the blocks around it.
    pub fn name(&self) -> &str {
        self.attribute.rsplit('.').next().unwrap_or_default()
    }

    /// The path of each place in `object` where the attribute belongs and the conditions hold.
    pub fn places(&self, object: &Value) -> Vec<Path> {
        let mut holders = vec![(Vec::new(), object)];
        for block in self.attribute.rsplit_once('.').into_iter().flat_map(|(blocks, _)| blocks.split('.')) {
            let mut inner = Vec::new();
            for (mut path, holder) in holders {
                path.push(PathStep::Attribute(block.into()));
                match holder.given(block) {
                    Some(all) if all.items().is_some() => {
                        inner.extend(all.steps().map(|(step, one)| ([&path[..], &[step]].concat(), one)));
                    }
                    one => inner.extend(one.map(|one| (path, one))),
                }
            }
            holders = inner;
        }
        let (clause, last) = (self.clause(), [PathStep::Attribute(self.name().into())]);
        let met = holders.into_iter().filter(|(_, holder)| clause.holds(holder, self.name()));
        met.map(|(path, _)| Path([&path[..], &last].concat())).collect()
    }
}

impl<'a> Clause<'a> {
    /// Whether every condition holds in an object or a block. One that names no attribute is about `own`.
    pub fn holds(self, holder: &Value, own: &str) -> bool {
        self.tests().all(|Test { is_negated, path, operator, operand }| {
            let values = values_at(holder, if path.is_empty() { own } else { path });
            let mut texts = values.iter().filter_map(|value| text_of(value));
            let holds = match operator {
                "=" => texts.any(|text| text == operand),
                "~" => texts.any(|text| is_match(operand, &text)),
                "<" => operand.parse().is_ok_and(|most| (1..most).contains(&values.len())),
                _ => values.iter().any(|value| is_set(value)),
            };
            holds != is_negated
        })
    }

    /// The attributes that the conditions name.
    pub fn tested(self) -> impl Iterator<Item = &'a str> {
        self.tests().map(|test| test.path).filter(|path| !path.is_empty())
    }

    /// A regular expression among the conditions that is not valid.
    pub fn bad_pattern(self) -> Option<&'a str> {
        self.tests().filter(|test| test.operator == "~").map(|test| test.operand).find(|it| Regex::new(it).is_err())
    }

    fn tests(self) -> impl Iterator<Item = Test<'a>> {
        self.conditions.split_whitespace().map(|text| {
            let (is_negated, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
            let (path, rest) = text.split_at(text.find(['=', '~', '<']).unwrap_or(text.len()));
            let (operator, operand) = rest.split_at(rest.len().min(1));
            Test { is_negated, path, operator, operand }
        })
    }
}

struct Test<'a> {
    is_negated: bool,
    path: &'a str,
    operator: &'a str,
    operand: &'a str,
}

/// What a dotted path leads to, through every element of the lists on the way and at its end.
pub fn values_at<'v>(object: &'v Value, path: &str) -> Vec<&'v Value> {
    path.split('.').fold(vec![object], |holders, name| {
        let values = holders.into_iter().filter_map(|holder| holder.given(name));
        values.flat_map(|value| value.items().unwrap_or(std::slice::from_ref(value))).collect()
    })
}

/// A string, a number or a bool, as text.
pub fn text_of(value: &Value) -> Option<String> {
    match &value.data {
        Data::String(text) => Some(text.to_string()),
        Data::Number(number) => Some(number.to_string()),
        Data::Bool(flag) => Some(flag.to_string()),
        _ => None,
    }
}

fn is_set(value: &Value) -> bool {
    value.as_bool() != Some(false) && value.as_str().is_none_or(|text| !text.is_empty()) && !is_empty_collection(value)
}

fn is_match(pattern: &str, text: &str) -> bool {
    thread_local!(static COMPILED: RefCell<FxHashMap<String, Option<Regex>>> = RefCell::default());
    COMPILED.with_borrow_mut(|compiled| {
        let regex = compiled.entry(pattern.into()).or_insert_with(|| Regex::new(pattern).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(text))
    })
}
