//! The decisions that rest on stand-ins, each with the values to pin.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Str;
use crate::addr::Mode;
use crate::plan::{Decision, Plan};
use crate::source::{Location, Sources};
use crate::syntax::parse_address;
use crate::value::{Marks, Origin, Trace, Value};

/// How many origins are looked at, and how many stand-ins are named, for one decision.
const MOST_VISITED: usize = 2000;
const MOST_NAMED: usize = 8;

/// A decision that rests on a value which only a real run could tell.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Assumption {
    /// What the decision is about.
    pub address: String,
    pub decision: Decision,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    pub stand_ins: Rc<[StandIn]>,
}

#[derive(Serialize, JsonSchema)]
pub struct StandIn {
    /// The instance that holds it, which `dataResults` can pin if it is a data source; or what else was assumed.
    pub address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub attribute: Option<Str>,
    /// The made-up value. Absent if it is sensitive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// Where it is written, if no instance holds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

pub fn assumptions(plan: &Plan, sources: &Sources) -> Vec<Assumption> {
    let mut known: FxHashMap<Origin, Rc<[StandIn]>> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let mut all = Vec::new();
    for assumption in plan.assumptions.iter().filter(|assumption| seen.insert((&assumption.address, assumption.span))) {
        let origin = plan.provenance.gather(&assumption.value);
        let stand_ins = known.entry(origin).or_insert_with(|| stand_ins(plan, sources, origin)).clone();
        let names: Vec<_> = stand_ins
            .iter()
            .map(|one| one.attribute.as_ref().map_or(one.address.clone(), |name| format!("{}.{name}", one.address)))
            .collect();
        let names = if names.is_empty() { "a value that only a real run could tell".into() } else { names.join(", ") };
        let address = &assumption.address;
        let what = match assumption.decision {
            Decision::Instances => format!("Which instances {address} has"),
            Decision::Action => format!("Whether {address} changes"),
            Decision::Timing => match parse_address(address).and_then(|pattern| pattern.resource) {
                Some((name, _)) if name.mode == Mode::Data => format!("When {address} is read"),
                _ => format!("Whether a value in {address} is known during plan"),
            },
            Decision::Configuration => format!("What is taken for {address}"),
            Decision::Condition => format!("Whether the condition on {address} holds"),
        };
        let message = format!("{what} rests on a stand-in for {names}.");
        all.push(Assumption {
            address: address.clone(),
            decision: assumption.decision,
            message,
            location: sources.locate(assumption.span),
            stand_ins,
        });
    }
    all.sort_by(|a, b| a.address.cmp(&b.address));
    all
}

fn stand_ins(plan: &Plan, sources: &Sources, origin: Origin) -> Rc<[StandIn]> {
    let is_made_up = |value: &&Value| value.deep_marks().intersects(Marks::STAND_IN);
    let mut found = Vec::<StandIn>::new();
    plan.provenance.visit_sources(vec![origin], MOST_VISITED, |source| {
        let one = match source {
            Trace::Assumed { what, span } => {
                StandIn { address: what.to_string(), attribute: None, value: None, location: sources.locate(span) }
            }
            Trace::Attribute { instance, name } => {
                let instance = plan.instance(instance);
                let value = instance.after.get(&name);
                if value.is_some_and(|value| !is_made_up(&value)) {
                    return None;
                }
                // An argument only passes a stand-in on.
                if let Some(argument) = instance.config.get(&name).filter(is_made_up) {
                    return Some(plan.provenance.gather(argument));
                }
                let value = value.filter(|value| {
                    !value.deep_marks().intersects(Marks::HIDDEN) && instance.address.resource.mode != Mode::Ephemeral
                });
                StandIn {
                    address: instance.address.text(),
                    value: value.cloned(),
                    attribute: Some(name),
                    location: None,
                }
            }
            _ => return None,
        };
        let is_new = !found.iter().any(|other| (&other.address, &other.attribute) == (&one.address, &one.attribute));
        found.extend((is_new && found.len() < MOST_NAMED).then_some(one));
        None
    });
    found.into()
}
