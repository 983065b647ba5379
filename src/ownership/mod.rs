//! Which instances of a plan manage one and the same thing, by the overlays' facts. Knows no wording.

mod identity;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::addr::{InstanceId, Mode};
use crate::graph::NodeKind;
use crate::plan::{Instance, Plan};
use crate::provider::clause::{text_of, values_at};
use crate::provider::overlay::{Fact, TRAIT};
use crate::value::{Trace, Value, json};

/// That an instance manages all of something, adds one part to it, or adjusts it as an autoscaler does.
pub struct Claim<'a> {
    pub id: InstanceId,
    pub instance: &'a Instance,
    pub is_owner: bool,
    fact: &'a Fact,
    /// Such as `security-group/ingress-rules`.
    thing: &'a str,
    /// The attributes that say whose thing it is.
    keys: &'a str,
    /// Which element of the first key counts, if that lists several parents.
    element: usize,
    /// The attribute by which an owner would list this part.
    listed_as: Option<&'a str>,
    /// The texts in what an owner sets, if they can be told.
    listing: OnceCell<Option<FxHashSet<String>>>,
}

pub fn facts_of(instance: &Instance) -> impl Iterator<Item = &Fact> {
    ["owns", "adds-to", "adjusts"].into_iter().flat_map(|rule| instance.facts(rule))
}

/// The claims on each thing that has more than one, in the plan's order.
pub fn contests(plan: &Plan) -> Vec<Vec<Claim<'_>>> {
    let mut claims = Vec::new();
    for (id, instance) in (0..).map(InstanceId).zip(&plan.instances) {
        if instance.address.resource.mode == Mode::Managed && !instance.goes_away() {
            for claim in facts_of(instance).filter_map(|fact| Claim::new(plan, id, fact)) {
                let parents = instance.object().each(claim.keys.split(',').next().unwrap_or_default()).len();
                claims.extend((1..parents).map(|element| Claim { element, listing: OnceCell::new(), ..claim }));
                claims.push(claim);
            }
        }
    }
    let things = |is_wanted: fn(&&Claim) -> bool| -> FxHashSet<_> {
        claims.iter().filter(is_wanted).map(|it| it.thing).collect()
    };
    // Most things are claimed only by the objects that they belong to.
    let (owned, reached) = (things(|claim| claim.is_owner), things(|claim| !claim.is_key("id")));
    claims.retain(|claim| owned.contains(claim.thing) && reached.contains(claim.thing));

    // Claims that share a name are joined, and each leads to the first of its contest.
    let (mut leads_to, mut first_with) = (Vec::from_iter(0..claims.len()), FxHashMap::default());
    for (at, claim) in claims.iter().enumerate() {
        for name in identity::names(plan, claim) {
            let [a, b] = [at, *first_with.entry(name).or_insert(at)].map(|from| first_of(&mut leads_to, from));
            leads_to[a.max(b)] = a.min(b);
        }
    }
    let mut contests: Vec<Vec<Claim>> = claims.iter().map(|_| Vec::new()).collect();
    for (at, claim) in claims.into_iter().enumerate() {
        contests[first_of(&mut leads_to, at)].push(claim);
    }
    contests.retain(|claims| claims.len() > 1);
    contests
}

fn first_of(leads_to: &mut [usize], mut at: usize) -> usize {
    while leads_to[at] != at {
        leads_to[at] = leads_to[leads_to[at]];
        at = leads_to[at];
    }
    at
}

impl<'a> Claim<'a> {
    fn new(plan: &'a Plan, id: InstanceId, fact: &'a Fact) -> Option<Self> {
        let (instance, clause) = (plan.instance(id), fact.clause());
        let mut words = clause.words.split_whitespace();
        let (thing, keys) = (words.next()?, words.next().filter(|keys| *keys != "-").unwrap_or_default());
        let (is_owner, listed_as) = (&*fact.rule == "owns", words.nth(1));
        let claim =
            Claim { id, instance, is_owner, fact, thing, keys, element: 0, listed_as, listing: OnceCell::new() };
        // A real plan's configuration is evaluated only where something changes.
        let arguments = if plan.is_real { &instance.after } else { &instance.config };
        let is_made = clause.holds(arguments, &fact.attribute) && !is_turned_off(plan, instance, thing);
        (is_made && (!is_owner || plan.is_real || claim.is_enforced())).then_some(claim)
    }

    /// The dotted path of the argument that makes the claim, unless the whole resource does.
    pub fn attribute(&self) -> Option<&'a str> {
        Some(&*self.fact.attribute).filter(|attribute| *attribute != TRAIT)
    }

    /// What is managed, and what it belongs to: `("ingress rules", "security group")`.
    pub fn described(&self) -> (String, String) {
        let (parent, part) = self.thing.split_once('/').unwrap_or(("object", self.thing));
        (part.replace('-', " "), parent.replace(['-', '_'], " "))
    }

    pub fn only_adjusts(&self) -> bool {
        self.fact.rule == "adjusts"
    }

    pub fn advice(&self) -> Option<&'a str> {
        Some(self.fact.clause().advice).filter(|advice| !advice.is_empty())
    }

    /// Whether the owner's configuration writes the argument out.
    pub fn is_written(&self) -> bool {
        let Some(attribute) = self.attribute() else { return true };
        let is_emptied = || {
            let member = self.instance.schema.as_ref().and_then(|schema| schema.block.member(attribute));
            member.zip(self.instance.config.get(attribute)).is_some_and(|(member, value)| !member.is_unset(value))
        };
        !values_at(&self.instance.config, attribute).is_empty() || is_emptied()
    }

    /// Whether the owner puts back what something else changes. An argument that is left out means "none",
    /// unless the provider fills it in.
    fn is_enforced(&self) -> bool {
        let Some(attribute) = self.attribute() else {
            return self.settings().any(|(name, _)| !self.instance.ignores(name));
        };
        let member = self.instance.schema.as_ref().and_then(|schema| schema.block.member_at(attribute));
        let means_none = member.is_some_and(|member| !member.is_computed() && member.facts().kept.is_none());
        !self.instance.ignores(attribute) && (means_none || self.is_written())
    }

    /// The arguments that do not just say whose thing it is.
    fn settings(&self) -> impl Iterator<Item = &'a (crate::Str, Value)> {
        let is_setting = |(name, value): &&(crate::Str, Value)| {
            !value.is_null() && value.items().is_none_or(|items| !items.is_empty()) && !self.is_key(name)
        };
        self.instance.config.entries().unwrap_or_default().iter().filter(is_setting)
    }

    fn is_key(&self, name: &str) -> bool {
        let (names, is_listed) = self.keys.strip_prefix('!').map_or((self.keys, true), |names| (names, false));
        names.split(',').any(|key| key == name) == is_listed
    }

    /// The claimed parts of one of the instance's values.
    pub fn parts_of<'v>(&self, object: &'v Value) -> Vec<&'v Value> {
        self.attribute().map_or(vec![object], |attribute| values_at(object, attribute))
    }

    /// Whether this owner undoes what the other claim does.
    pub fn undoes(&self, plan: &Plan, other: &Claim) -> bool {
        let (config, other_config) = (&self.instance.config, &other.instance.config);
        if self.id == other.id || (self.is_key("id") && other.is_key("id")) {
            false
        } else if other.is_owner && self.attribute().is_none() && other.attribute().is_none() {
            self.instance.address.resource.type_name != other.instance.address.resource.type_name
                || !self.settings().eq(other.settings())
        } else if other.is_owner {
            let (own, others) = (self.parts_of(config), other.parts_of(other_config));
            // Two types may say one thing in blocks of different shapes.
            let is_reworded = || {
                let said = texts(own.clone());
                self.attribute() != other.attribute() && !said.is_empty() && said == texts(others.clone())
            };
            own != others && !is_reworded()
        } else {
            other.listed_as.is_none_or(|attribute| !self.lists(plan, &values_at(other.instance.object(), attribute)))
        }
    }

    fn lists(&self, plan: &Plan, parts: &[&Value]) -> bool {
        let config = &self.instance.config;
        let listing = self.listing.get_or_init(|| {
            let list = self.attribute().and_then(|name| config.get(name));
            (!list.is_some_and(|list| may_hold_anything(plan, list))).then(|| texts(self.parts_of(config)))
        });
        listing.as_ref().is_none_or(|listing| !parts.is_empty() && texts(parts.to_vec()).is_subset(listing))
    }
}

/// Whether a list is made up. One that only names objects of this configuration is not, although their ids are.
fn may_hold_anything(plan: &Plan, list: &Value) -> bool {
    let is_own = |source: &Trace| matches!(source, Trace::Attribute { instance, .. } if plan.instance(*instance).timing.is_none());
    list.is_stand_in() && !plan.stand_in_sources(list).iter().all(is_own)
}

/// A provider block that lists tags to ignore most likely does so for those that are managed apart.
fn is_turned_off(plan: &Plan, instance: &Instance, thing: &str) -> bool {
    let graph = &plan.graph;
    let node = instance.declaration.as_ref().and_then(|it| graph.resources[it.id].provider).map(|it| &graph.nodes[it]);
    thing.ends_with("/tags")
        && node.is_some_and(|node| {
            let NodeKind::Provider(at, _) = node.kind else { return false };
            graph.module(node.module).providers[at].body.blocks.iter().any(|block| block.kind.text == "ignore_tags")
        })
}

/// Every string and number in these values, and in the JSON documents that they hold.
pub fn texts(mut values: Vec<&Value>) -> FxHashSet<String> {
    let mut found = FxHashSet::default();
    while let Some(value) = values.pop() {
        match value.as_str().filter(|text| text.starts_with('{')).and_then(|text| json::parse(text)) {
            Some(document) => found.extend(texts(document.children().collect())),
            None => found.extend(text_of(value).filter(|text| !text.is_empty() && value.as_bool().is_none())),
        }
        values.extend(value.children());
    }
    found
}
