//! Which changes force replacement, which may, and which results they make unknown.

use super::Planner;
use crate::Str;
use crate::provider::Doubt;
use crate::provider::member::{Member, is_zero, objects};
use crate::provider::schema::{Blame, Block, Condition, Nesting, Replacement, ResourceType};
use crate::value::{Path, PathStep, Type, Value};

#[derive(Default)]
pub(super) struct ReplaceDecision {
    pub replace_paths: Vec<Path>,
    pub doubts: Vec<Doubt>,
    pub resets: Vec<Str>,
}

impl ResourceType {
    /// Whether changing the member that some names lead to forces replacement, without regard to the values.
    pub fn replacement_of(&self, names: &[&str]) -> Replacement {
        let member = names.split_last().and_then(|(last, outer)| {
            outer.iter().try_fold(&*self.block, |block, name| Some(block.member(name)?.nested()?.1))?.member(last)
        });
        match (self.overlay.rule(&names.join("."), "replaces"), member.map(Member::replacement)) {
            (Some("always"), _) => Replacement::Always,
            (Some("never"), _) => Replacement::Never,
            (Some(_), _) => Replacement::Conditional,
            (_, Some(Replacement::Undecided)) if self.overlay.has_trait("undecided-updates") => Replacement::Never,
            (_, replacement) => replacement.unwrap_or(Replacement::Undecided),
        }
    }
}

pub(super) fn judge(planner: &Planner, prior: &Value, config: &Value) -> ReplaceDecision {
    let mut judge = ReplaceCheck {
        planner,
        config,
        path: Vec::new(),
        set: None,
        is_guess: false,
        verdict: ReplaceDecision::default(),
    };
    judge.object(&planner.schema.block, Some(prior), Some(config));
    let mut verdict = judge.verdict;
    verdict.replace_paths.sort();
    verdict.replace_paths.dedup();
    verdict.doubts.dedup_by(|a, b| a.path == b.path);
    if !verdict.replace_paths.is_empty() {
        verdict.doubts.clear();
    }
    verdict
}

struct ReplaceCheck<'a> {
    planner: &'a Planner<'a>,
    config: &'a Value,
    path: Vec<PathStep>,
    /// The length of the path to the outermost set around this place.
    set: Option<usize>,
    /// Inside a block that the cloud filled in and we did not see.
    is_guess: bool,
    verdict: ReplaceDecision,
}

impl<'a> ReplaceCheck<'a> {
    /// A block that comes has no `old`, and one that goes has no `new`.
    fn object(&mut self, block: &Block, old: Option<&Value>, new: Option<&Value>) {
        let null = Value::null(Type::Dynamic);
        for (at, member) in block.members().enumerate() {
            let before = old.and_then(|old| member.of(old, at)).unwrap_or(&null);
            let configured = new.and_then(|new| member.of(new, at)).unwrap_or(&null);
            let is_unchanged = match new {
                Some(_) => self.planner.is_unchanged(member, before, configured),
                None => is_zero(before) || member.is_computed(),
            };
            if !is_unchanged {
                self.path.push(PathStep::Attribute(member.name().clone()));
                self.member(member, before, configured);
                self.path.pop();
            }
        }
    }

    fn member(&mut self, member: Member, old: &Value, configured: &Value) {
        self.verdict.resets.extend_from_slice(&member.facts().resets);
        for name in self.rule("resets").unwrap_or_default().split_terminator(',') {
            self.verdict.resets.push(name.into());
        }
        let Some((nesting, block)) = member.nested() else {
            let wanted = member.attribute().and_then(|attribute| self.planner.wanted(attribute, configured));
            return self.change(member, old, wanted.unwrap_or(configured));
        };
        let outside = (self.set, self.is_guess);
        self.is_guess |= member.is_computed() && old.is_stand_in() && old.is_empty();
        let count = |value| objects(nesting, value).count();
        if configured.is_unknown() || count(old) != count(configured) {
            self.change(member, old, configured);
        }
        if nesting == Nesting::Set {
            self.set.get_or_insert(self.path.len());
        }
        for (step, old, new) in self.pairs(nesting, block, old, configured) {
            // The framework asks nothing of the attributes of a block that goes.
            if new.is_some() || self.planner.is_legacy {
                let length = self.path.len();
                self.path.extend(step);
                self.object(block, old, new);
                self.path.truncate(length);
            }
        }
        (self.set, self.is_guess) = outside;
    }

    /// Each old block beside the one that takes its place.
    fn pairs<'v>(&self, nesting: Nesting, block: &Block, old: &'v Value, new: &'v Value) -> Vec<Pair<'v>> {
        match nesting {
            Nesting::Single | Nesting::Group => {
                vec![(None, objects(nesting, old).next(), objects(nesting, new).next())]
            }
            Nesting::Set => pair_by_likeness(old, new, &self.planner.matches(block, old, new)),
            Nesting::List | Nesting::Map => {
                let mut pairs: Vec<_> =
                    new.steps().map(|(step, new)| (Some(step.clone()), old.child(&step), Some(new))).collect();
                for (step, gone) in old.steps().filter(|(step, _)| new.child(step).is_none()) {
                    pairs.push((Some(step), Some(gone), None));
                }
                pairs
            }
        }
    }

    fn change(&mut self, member: Member, old: &Value, new: &Value) {
        let outcome = match (self.rule("replaces"), member.replacement(), &member.facts().condition) {
            (Some(rule), ..) => match rule.strip_prefix("if ").map(|switch| self.config.given(switch)) {
                Some(None) => Replacement::Never,
                Some(Some(switch)) => switch.as_bool().map_or(Replacement::Conditional, replaces_if),
                None => by_rule(rule, old, new),
            },
            (_, Replacement::Conditional, Some(condition)) => self.by_condition(member, condition, old, new),
            (_, Replacement::Undecided, _) if self.planner.overlay().has_trait("undecided-updates") => {
                Replacement::Never
            }
            (_, replacement, _) => replacement,
        };
        let why = match outcome {
            Replacement::Never => return,
            Replacement::Always if self.is_guess => "forces replacement if it changes, and its old value is not known",
            Replacement::Always => return self.verdict.replace_paths.push(self.blamed(&member.facts().blames)),
            Replacement::Conditional => "forces replacement for some changes and not for others",
            Replacement::Undecided => "changes, and it is not known whether the provider can do that in place",
        };
        let path = self.blamed(&Blame::Own);
        self.verdict.doubts.push(Doubt { why: format!("{path} {why}."), path });
    }

    fn by_condition(&self, member: Member, condition: &Condition, old: &Value, new: &Value) -> Replacement {
        match condition.switch.as_ref().and_then(|switch| self.config.given(switch)).map(Value::as_bool) {
            Some(Some(true)) => return Replacement::Always,
            Some(None) => return Replacement::Conditional,
            _ => {}
        }
        let is_unset =
            |value: &Value| value.is_null() || (is_zero(value) && (value.depth() > 0 || value.as_str().is_some()));
        let by_order = |is_forward| if is_forward { condition.forward } else { condition.backward };
        let sampled = match (old.as_number().zip(new.as_number()), new.as_bool(), old.as_str().zip(new.as_str())) {
            _ if new.is_unknown() => condition.to_unknown,
            _ if matches!(member, Member::Block(_)) && new.len() > old.len() => condition.set,
            _ if matches!(member, Member::Block(_)) || is_unset(new) => condition.unset,
            _ if is_unset(old) => condition.set,
            (Some((old, new)), ..) => by_order(new > old),
            (_, Some(flag), _) => by_order(flag),
            (.., Some((old, new))) if !condition.pairs.is_empty() => {
                replaces_if(condition.pairs.iter().any(|(from, to)| from == old && to == new))
            }
            _ if condition.forward != condition.backward => Replacement::Conditional,
            // If an unknown value does not replace, the provider looks at the values, and two samples prove little,
            // unless setting and unsetting replace as well.
            _ if condition.forward == Replacement::Never
                || condition.to_unknown == Replacement::Always
                || [condition.set, condition.unset] == [Replacement::Always; 2] =>
            {
                condition.forward
            }
            _ => Replacement::Conditional,
        };
        if sampled == Replacement::Undecided { Replacement::Conditional } else { sampled }
    }

    /// The overlay's rule for the attribute at this place.
    fn rule(&self, rule: &str) -> Option<&'a str> {
        let names: Vec<&str> = self.path.iter().filter_map(PathStep::name).map(|name| &**name).collect();
        self.planner.overlay().rule(&names.join("."), rule)
    }

    fn blamed(&self, blame: &Blame) -> Path {
        let mut steps = self.path.clone();
        match blame {
            Blame::Own => {}
            Blame::Ancestor(levels) => {
                let names = steps.iter().enumerate().rev().filter(|(_, step)| matches!(step, PathStep::Attribute(_)));
                steps.truncate(names.map(|(at, _)| at + 1).nth(*levels).unwrap_or(1));
            }
            Blame::Other(names) => return self.first_at(names),
        }
        steps.truncate(self.set.unwrap_or(usize::MAX));
        Path(steps)
    }

    /// The path that dotted names spell, through the first of each list of blocks.
    fn first_at(&self, names: &str) -> Path {
        let (mut steps, mut holder) = (Vec::new(), Some((Nesting::Single, &*self.planner.schema.block)));
        for name in names.split('.') {
            match holder {
                Some((Nesting::List, _)) => steps.push(PathStep::Index(0)),
                Some((Nesting::Single | Nesting::Group, _)) => {}
                _ => break,
            }
            steps.push(PathStep::Attribute(name.into()));
            holder = holder.and_then(|(_, block)| block.member(name)?.nested());
        }
        Path(steps)
    }
}

type Pair<'v> = (Option<PathStep>, Option<&'v Value>, Option<&'v Value>);

/// Takes each changed element of a set for an edit of the old one most like it, as the facts were gathered that way.
fn pair_by_likeness<'v>(old: &'v Value, new: &'v Value, matches: &[Option<usize>]) -> Vec<Pair<'v>> {
    const MOST_COMPARED: usize = 64;
    let mut olds: Vec<_> = old.children().map(Some).collect();
    matches.iter().flatten().for_each(|at| olds[*at] = None);
    let mut olds: Vec<_> = olds.into_iter().flatten().collect();
    let mut pairs = Vec::new();
    for (new, _) in new.children().zip(matches).filter(|(_, matched)| matched.is_none()) {
        let likeness = |at: &usize| olds[*at].children().zip(new.children()).filter(|(a, b)| a == b).count();
        let closest = (0..olds.len().min(MOST_COMPARED)).max_by_key(likeness);
        pairs.push((None, closest.map(|at| olds.swap_remove(at)), Some(new)));
    }
    pairs.extend(olds.into_iter().map(|old| (None, Some(old), None)));
    pairs
}

fn replaces_if(condition: bool) -> Replacement {
    if condition { Replacement::Always } else { Replacement::Never }
}

/// The outcome under one of the overlay's `replaces` rules.
fn by_rule(rule: &str, old: &Value, new: &Value) -> Replacement {
    let decided = match rule {
        "if-set-and-known" => Some(!old.is_null() && !new.is_null() && !new.is_unknown()),
        "unless-to-default" => Some(new.as_str().is_none_or(|text| &**text != "default")),
        "always" => Some(true),
        "never" => Some(false),
        "if-smaller" => old.as_number().zip(new.as_number()).map(|(old, new)| new < old),
        "unless-widened" => ipv4_range(old).zip(ipv4_range(new)).map(|(old, new)| new.0 > old.0 || new.1 < old.1),
        _ => None,
    };
    decided.map_or(Replacement::Conditional, replaces_if)
}

/// The first and last address of a CIDR block.
fn ipv4_range(value: &Value) -> Option<(u32, u32)> {
    let (address, length) = value.as_str()?.split_once('/')?;
    let hosts = u32::MAX.checked_shr(length.parse().ok()?).unwrap_or(0);
    let address = u32::from(address.parse::<std::net::Ipv4Addr>().ok()?);
    Some((address & !hosts, address | hosts))
}
