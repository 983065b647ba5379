//! Chains of links, from an effect to the instance whose own change started it.

use rustc_hash::FxHashMap;

use super::causes::{Cause, Explainer, Stop};
use super::search::{SearchGoal, Source};
use super::{Explanation, Link, LinkKind};
use crate::Str;
use crate::addr::InstanceId;
use crate::plan::{Effect, UnknownExpansion};
use crate::value::{NamedKind, NamedValue, Origin, Value};

/// About how many links the chains of one answer hold together.
const LINKS_IN_ALL: usize = 100_000;
/// Among more chains than this, nobody reads further along one than that.
const MANY_CHAINS: usize = 100;
const LINKS_AMONG_MANY: usize = 24;

/// Makes chains. Each shows at most `most` links before it skips to its root, which keeps the whole of a plan's
/// chains linear in its size.
pub(super) struct Chains<'a> {
    explainer: &'a Explainer<'a>,
    most: usize,
    ends: FxHashMap<Stop, End>,
}

#[derive(Clone)]
struct End {
    root: Stop,
    /// The first step on the way there that may be wrong, in words.
    guess: Option<Str>,
}

impl<'a> Chains<'a> {
    /// For `count` chains.
    pub fn sharing(explainer: &'a Explainer<'a>, count: usize) -> Self {
        let share = (LINKS_IN_ALL / count.max(1)).max(2);
        let most = if count > MANY_CHAINS { share.min(LINKS_AMONG_MANY) } else { share };
        Chains { explainer, most, ends: FxHashMap::default() }
    }

    fn next(&self, stop: &Stop) -> Option<Stop> {
        self.explainer.cause_at(stop)?.next()
    }

    pub fn root(&mut self, start: Stop) -> Stop {
        self.end(start).root
    }

    fn end(&mut self, start: Stop) -> End {
        let mut trail = Vec::new();
        let mut stop = start;
        let mut end = loop {
            match (self.ends.get(&stop), self.next(&stop)) {
                (Some(known), _) => break known.clone(),
                (None, Some(next)) => trail.push(std::mem::replace(&mut stop, next)),
                (None, None) => break End { root: stop, guess: None },
            }
        };
        for passed in trail.into_iter().rev() {
            end.guess = self.explainer.guess(&passed).map(Str::from).or(end.guess);
            self.ends.insert(passed, end.clone());
        }
        end
    }

    fn extend(&mut self, chain: &mut Vec<Link>, start: Option<Stop>) {
        let mut next = start;
        while let Some(mut stop) = next {
            if chain.len() >= self.most && self.next(&stop).is_some() {
                let message = format!(
                    "The chain goes on through {} and others; `why` lists them all.",
                    self.explainer.address(stop.instance)
                );
                chain.push(Link { message, ..self.explainer.link(&stop) });
                stop = self.root(stop);
            }
            chain.push(self.explainer.link(&stop));
            if let Some(Cause::Argument(difference, Some(source))) = self.explainer.cause_at(&stop)
                && source.stop().is_some()
            {
                self.add_route(chain, difference.goal(), difference.after.origin);
            }
            next = self.next(&stop);
        }
    }

    fn add_route(&self, chain: &mut Vec<Link>, goal: SearchGoal, origin: Origin) {
        let explainer = self.explainer;
        let search = &explainer.searches[goal as usize];
        let route = search.borrow().route(&explainer.plan.provenance, origin, self.most.saturating_sub(chain.len()));
        chain.extend(route.iter().map(|name| explainer.named_link(name)));
    }

    pub fn of_instance(&mut self, instance: InstanceId, attribute: Option<Str>) -> Explanation {
        let explainer = self.explainer;
        let stop = Stop { instance, attribute };
        let mut chain = Vec::new();
        self.extend(&mut chain, Some(stop.clone()));
        let End { root, guess } = self.end(stop);
        let rival = explainer.rival_link(&root);
        let dead_end = explainer.dead_end(&root).filter(|_| rival.is_none());
        if let Some((last, note)) = chain.last_mut().zip(explainer.drift_note(&root)) {
            last.message += &note;
        }
        chain.extend(rival);
        let incomplete = match (guess, dead_end) {
            (Some(guess), Some(dead_end)) => Some(format!("{guess} {dead_end}")),
            (guess, dead_end) => guess.map(|guess| guess.to_string()).or(dead_end),
        };
        let is_read = explainer.plan.instance(instance).timing.is_some();
        Explanation {
            address: explainer.address(instance).text(),
            effect: explainer.effect(instance),
            chain,
            only_because_deferred: !is_read && explainer.only_because_deferred(instance),
            incomplete,
        }
    }

    /// From a value to the root of what makes it unknown, or of the change that it holds.
    pub fn of_value(&mut self, chain: &mut Vec<Link>, value: &Value) {
        let explainer = self.explainer;
        let Some(source) = explainer.source_of_whole(value) else { return };
        self.add_route(chain, SearchGoal::for_value(value), explainer.plan.provenance.gather(value));
        chain.extend(explainer.impure_link(&source));
        self.extend(chain, source.stop());
    }

    pub fn of_expansion(&mut self, expansion: &UnknownExpansion) -> Explanation {
        let UnknownExpansion { address, argument, span, value } = expansion;
        let message = match *argument {
            "map key" => "The plan fails because Terraform 0.11 cannot take a key with a dot from a map that is not known until apply.".into(),
            _ => format!("The plan fails because the `{argument}` of {address} is not known until apply."),
        };
        let last = crate::syntax::parse_address(address).and_then(|pattern| pattern.resource);
        let kind = last.map_or(LinkKind::Module, |(resource, _)| resource.mode.into());
        let mut chain = vec![Link {
            address: address.clone(),
            kind,
            message,
            location: self.explainer.sources.locate(*span),
            made_from: None,
        }];
        self.of_value(&mut chain, value);
        // A function is a detail of the block that calls it, not a root of its own.
        if let Some(function) = chain.pop_if(|last| last.kind == LinkKind::Function) {
            chain.truncate(1);
            chain.iter_mut().for_each(|first| first.message = format!("{} {}", first.message, function.message));
        }
        let only_because_deferred = self.explainer.rests_only_on_deferral(value);
        Explanation {
            address: address.clone(),
            effect: Effect::UnknownExpansion,
            chain,
            only_because_deferred,
            incomplete: None,
        }
    }
}

impl Explainer<'_> {
    /// The chain for each instance's action, or for one attribute of each.
    pub fn explain(&self, instances: &[InstanceId], attribute: Option<Str>) -> Vec<Explanation> {
        let mut chains = Chains::sharing(self, instances.len());
        let explain = |&instance: &InstanceId| {
            let mut explanation = chains.of_instance(instance, attribute.clone());
            self.add_ineffective_edits(&mut explanation.chain[0], instance, attribute.as_deref());
            explanation
        };
        instances.iter().map(explain).collect()
    }

    pub fn chain(&self, instance: InstanceId) -> Vec<Link> {
        Chains::sharing(self, 1).of_instance(instance, None).chain
    }

    pub fn explain_expansion(&self, expansion: &UnknownExpansion) -> Explanation {
        Chains::sharing(self, 1).of_expansion(expansion)
    }

    pub fn explain_value(&self, value: &Value) -> Vec<Link> {
        let mut chain = Vec::new();
        Chains::sharing(self, 1).of_value(&mut chain, value);
        chain
    }

    /// Whether a value would be known if no read had been held back.
    fn rests_only_on_deferral(&self, value: &Value) -> bool {
        matches!(self.source_of_whole(value), Some(Source::Attribute { instance, .. }) if self.only_because_deferred(instance))
    }

    pub(super) fn address(&self, id: InstanceId) -> &crate::addr::InstanceAddr {
        &self.plan.instance(id).address
    }

    pub(super) fn effect(&self, id: InstanceId) -> Effect {
        self.plan.instance(id).effect()
    }

    fn named_link(&self, name: &NamedValue) -> Link {
        let (kind, message) = match (name.kind, name.module.is_root()) {
            (NamedKind::Local, _) => (LinkKind::Local, format!("The value comes through the local `{}`.", name.name)),
            (NamedKind::Outside, _) => (LinkKind::Local, format!("The value comes through `{}`.", name.name)),
            (NamedKind::Variable, true) => {
                (LinkKind::Variable, format!("The value comes from the variable `{}`.", name.name))
            }
            (NamedKind::Variable, false) => {
                (LinkKind::Variable, format!("The value is passed into {} as `{}`.", name.module, name.name))
            }
            (NamedKind::Output, _) => {
                (LinkKind::Output, format!("The value comes out of {} as `{}`.", name.module, name.name))
            }
        };
        Link { address: name.to_string(), kind, message, location: self.sources.locate(name.span), made_from: None }
    }
}
