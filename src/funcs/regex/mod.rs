//! `regex`, `regexall` and `replace`, and the cache of compiled patterns.

mod translate;

use std::cell::RefCell;
use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};
use rustc_hash::FxHashMap;

use super::call::{AtFault, Call, CallFailure, CallResult, failed, invalid, pending, room_for, string};
use super::signature::{DeclaredType, Function, STRING};
use super::strings::replace_all;
use crate::Str;
use crate::limits;
use crate::value::{Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::generic("regex", &[STRING, STRING], regex),
    Function::generic("regexall", &[STRING, STRING], regexall),
    Function::new("replace", &[STRING, STRING, STRING], DeclaredType::String, replace),
];

pub(super) struct CompiledRegex {
    pub regex: Regex,
    /// The name of each capture group, if it has one.
    groups: Vec<Option<Str>>,
    cost: Cost,
}

#[derive(Default)]
struct Cost {
    /// About how many states the matcher steps through for each byte, at worst.
    weight: usize,
    /// As `weight`, but a large class counts for more, since it takes time and memory to compile.
    size: usize,
    /// The largest product of nested repetition counts.
    most_copies: usize,
    has_choice: bool,
    /// The parts that repeat without end, inner ones first.
    endless: Vec<Hir>,
}

impl Cost {
    /// Adds a part of which the repetitions around it make this many copies.
    fn add(&mut self, part: &Hir, copies: usize) {
        let (weight, ranges) = match part.kind() {
            HirKind::Literal(text) => (text.0.len(), 0),
            HirKind::Class(Class::Unicode(class)) => (1, class.ranges().len()),
            HirKind::Repetition(repetition) => {
                let inner = copies.saturating_mul(repetition.max.unwrap_or(repetition.min).max(1) as usize);
                self.most_copies = self.most_copies.max(inner);
                self.has_choice |= !matches!(repetition.sub.kind(), HirKind::Class(_));
                self.add(&repetition.sub, inner);
                if repetition.max.is_none() && self.endless.len() < MOST_MEASURED {
                    self.endless.push((*repetition.sub).clone());
                }
                return;
            }
            other => {
                self.has_choice |= matches!(other, HirKind::Alternation(_));
                other.subs().iter().for_each(|inner| self.add(inner, copies));
                (usize::from(!matches!(other, HirKind::Concat(_))), 0)
            }
        };
        self.weight = self.weight.saturating_add(copies.saturating_mul(weight));
        self.size = self.size.saturating_add(copies.saturating_mul(weight + ranges / 16));
    }
}

/// A pattern in Terraform's syntax (RE2), ready to search `subject`, with the search paid for.
pub(super) fn compile(call: &Call, source: &str, subject: &str, at_fault: AtFault) -> CallResult<Rc<CompiledRegex>> {
    /// In the units of [`Cost::size`], of which each pattern counts as having a few hundred more.
    const CACHE_SIZE: usize = 200_000;
    // It outlives a plan, since an editor plans the same patterns again with each keystroke.
    thread_local!(static CACHE: RefCell<FxHashMap<String, Rc<CompiledRegex>>> = RefCell::default());

    let pattern = match CACHE.with_borrow(|cache| cache.get(source).cloned()) {
        Some(cached) => cached,
        None => {
            call.spend(source.len().saturating_mul(64))?;
            let built = Rc::new(build(source, at_fault)?);
            call.spend(built.cost.size.saturating_mul(64))?;
            CACHE.with_borrow_mut(|cache| {
                if cache.values().map(|pattern| 256 + pattern.cost.size).sum::<usize>() > CACHE_SIZE {
                    cache.clear();
                }
                cache.insert(source.into(), built.clone());
            });
            built
        }
    };
    call.spend(pattern.cost.weight.saturating_mul(subject.len() + 4) / 32)?;
    Ok(pattern)
}

fn build(source: &str, at_fault: AtFault) -> CallResult<CompiledRegex> {
    const DEEPEST: u32 = 200;
    const MOST_BYTES: usize = 64 << 20;
    let unreadable = |problem: &str| CallFailure::new(at_fault, format!("the pattern is not valid: {problem}"));
    limits::PATTERN_SIZE.check(source.len())?;
    let translate::Translation { text, groups } = translate::translate(source).map_err(unreadable)?;
    let tree = ParserBuilder::new().octal(true).nest_limit(DEEPEST).build().parse(&text).map_err(|error| {
        // Only the kind, since the whole message quotes the pattern, which may be a secret.
        unreadable(&match error {
            regex_syntax::Error::Parse(error) => error.kind().to_string(),
            _ => r"\p must name a general category or a script".into(),
        })
    })?;
    let mut cost = Cost::default();
    cost.add(&tree, 1);
    if cost.most_copies > 1000 {
        return Err(unreadable("repetitions multiply to more than 1000"));
    }
    // The matcher keeps every group's position for every state.
    limits::PATTERN_SIZE.check(cost.size.saturating_mul(1 + groups.len() / 32))?;
    let regex = RegexBuilder::new(&text).octal(true).size_limit(MOST_BYTES).build();
    Ok(CompiledRegex { regex: regex.map_err(|_| limits::PATTERN_SIZE.exceeded())?, groups, cost })
}

impl CompiledRegex {
    /// What each match costs when all are wanted. Before the matcher settles on a short match it may follow a longer
    /// one as far as a repetition reaches, and then do so again for the next: `a*b|a` is quadratic in `aaa...`.
    fn steps_per_match(&self, call: &Call, subject: &str) -> CallResult<usize> {
        let mut reach: usize = 0;
        let steps = |reach: usize| MATCH_STEPS + reach.saturating_mul(self.cost.weight + 8) / 8;
        let measured = self.cost.endless.iter().filter(|_| self.cost.has_choice && subject.len() > SHORT_SUBJECT);
        for run in measured.filter_map(|part| Regex::new(&format!("(?:{part})+")).ok()) {
            call.spend(self.cost.weight.saturating_mul(16 + subject.len() / 32))?;
            let inner = steps(reach);
            for found in run.find_iter(subject) {
                call.spend(inner)?;
                reach = reach.max(found.len());
            }
        }
        Ok(steps(reach))
    }

    /// One match: the matched text, a tuple of the groups, or an object of the named groups.
    fn describe(&self, group: impl Fn(usize) -> Value) -> CallResult {
        let names: Vec<_> = self.groups.iter().flatten().cloned().collect();
        let captured = (1..=self.groups.len()).map(&group);
        match (self.groups.len(), names.len()) {
            (0, _) => Ok(group(0)),
            (_, 0) => Ok(Value::tuple(captured.collect())),
            (all, named) if all == named => Ok(Value::object(names.into_iter().zip(captured).collect())),
            _ => Err(invalid(0, "the pattern has both named and unnamed groups")),
        }
    }

    fn match_type(&self) -> CallResult<Type> {
        Ok(self.describe(|_| Value::null(Type::String))?.ty())
    }

    fn match_value(&self, found: &Captures) -> CallResult {
        self.describe(|at| found.get(at).map_or(Value::null(Type::String), |group| Value::string(group.as_str())))
    }

    /// Appends `template` with `$1`, `$name` and `${name}` filled in.
    fn expand(&self, found: &Captures, mut template: &str, text: &mut String) -> CallResult<()> {
        while let Some((before, after)) = template.split_once('$') {
            text.push_str(before);
            template = match group_reference(after) {
                Some((name, rest)) => {
                    let number = name.parse().ok().filter(|_| name == "0" || !name.starts_with('0'));
                    let named = (1..).zip(&self.groups).filter(|(_, own)| own.as_deref() == Some(name));
                    let group = number.into_iter().chain(named.map(|(at, _)| at)).find_map(|at| found.get(at));
                    text.push_str(group.map_or("", |group| group.as_str()));
                    room_for(text.len())?;
                    rest
                }
                None => {
                    text.push('$');
                    after.strip_prefix('$').unwrap_or(after)
                }
            };
        }
        text.push_str(template);
        room_for(text.len())
    }
}

/// The name after a `$`, which is as long as it can be unless it is in braces, and the text after it.
fn group_reference(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('{').unwrap_or(text);
    let (name, rest) = inner.split_at(inner.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(inner.len()));
    let rest = if inner.len() < text.len() { rest.strip_prefix('}')? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}

fn regex(call: &Call) -> CallResult {
    if call[0].is_unknown() {
        return Ok(pending(Type::Dynamic));
    }
    let pattern = compile(call, call.text(0), call.text(1), AtFault::Argument(0))?;
    let ty = pattern.match_type()?;
    match pattern.regex.captures(call.text(1)) {
        _ if call.wants_only_type => Ok(pending(ty)),
        Some(found) => pattern.match_value(&found),
        None => Err(failed("the pattern matches no part of the string")),
    }
}

fn regexall(call: &Call) -> CallResult {
    if call[0].is_unknown() {
        return Ok(pending(Type::list(Type::Dynamic)));
    }
    let pattern = compile(call, call.text(0), call.text(1), AtFault::Argument(0))?;
    let (ty, mut matches) = (pattern.match_type()?, Vec::new());
    let steps = pattern.steps_per_match(call, call.text(1))?;
    for found in pattern.regex.captures_iter(call.text(1)) {
        let value = pattern.match_value(&found)?;
        call.spend(steps + value.size())?;
        matches.push(value);
    }
    Ok(Value::list(ty, matches))
}

/// What finding one more match costs.
const MATCH_STEPS: usize = 4;
/// Up to this length, even a quadratic search is quick.
const SHORT_SUBJECT: usize = 512;
const MOST_MEASURED: usize = 64;

fn replace(call: &Call) -> CallResult {
    let (subject, old, new) = (call.text(0), call.text(1), call.text(2));
    let Some(source) = old.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        return replace_all(subject, old, new);
    };
    let pattern = compile(call, source, subject, AtFault::Call)?;
    let (mut text, mut copied) = (String::with_capacity(subject.len() + new.len()), 0);
    let steps = pattern.steps_per_match(call, subject)?;
    for found in pattern.regex.captures_iter(subject) {
        let whole = found.get(0).map_or(copied..copied, |whole| whole.range());
        call.spend(steps + new.len() / 8)?;
        text.push_str(&subject[copied..whole.start]);
        pattern.expand(&found, new, &mut text)?;
        copied = whole.end;
    }
    string(&(text + &subject[copied..]))
}
