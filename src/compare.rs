//! One configuration on several releases: where the plans differ, and which rows of the release table cause that.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::addr::InstanceAddr;
use crate::diag::Diagnostic;
use crate::limits::{Budget, any_exceeded};
use crate::plan::{Action, Instance, Plan, count_listed};
use crate::project::Project;
use crate::release::{Release, Rule};
use crate::source::Sources;
use crate::state::State;

pub struct Comparison<'a> {
    pub project: &'a Project<'a>,
    /// Earlier revisions, each deployed in turn before the project is planned.
    pub deployed: Vec<Rc<Sources>>,
    pub state: State,
}

pub struct Difference {
    /// `None` when the releases differ in whether the plan fails.
    pub address: Option<InstanceAddr>,
    /// One for each release.
    pub outcomes: Vec<&'static str>,
    pub rules: Vec<Rule>,
}

/// With the files that its spans are in.
type InSources<T> = (T, Rc<Sources>);

type Outcomes = BTreeMap<Option<InstanceAddr>, &'static str>;

const FAILS: &str = "the plan fails";

impl Comparison<'_> {
    /// The plan on each release, or the refusal of a limit. That ends the comparison, so that it costs one plan.
    pub fn plans_on(&self, releases: &[Release]) -> Result<Vec<InSources<Plan>>, InSources<Vec<Diagnostic>>> {
        let budget = Budget::default();
        let plan_on = |&release: &Release| {
            let (plan, sources) = self.plan_on(release);
            match count_listed(&budget, &plan.instances, &plan.outputs) {
                _ if any_exceeded(&plan.diagnostics) => Err((plan.diagnostics, sources)),
                Err(refusal) => Err((vec![refusal], sources)),
                Ok(()) => Ok((plan, sources)),
            }
        };
        releases.iter().map(plan_on).collect()
    }

    /// The plan of the first revision that fails, or else of the project.
    fn plan_on(&self, release: Release) -> InSources<Plan> {
        let mut state = self.state.clone();
        for sources in &self.deployed {
            let mut earlier = self.project.reopened(sources.clone(), release);
            (earlier.options.targets, earlier.options.replace, earlier.options.destroy) = Default::default();
            let plan = earlier.plan(state);
            if plan.failed() {
                return (plan, sources.clone());
            }
            state = earlier.apply(&plan).state;
        }
        (self.project.reopened(self.project.sources.clone(), release).plan(state), self.project.sources.clone())
    }

    pub fn differences(&self, plans: &[&Plan]) -> Vec<Difference> {
        let all: Vec<Outcomes> = plans.iter().map(|plan| outcomes(plan)).collect();
        let mut blamed = BTreeMap::new();
        for (pair, outcomes) in plans.windows(2).zip(all.windows(2)) {
            let (from, to) = (pair[0].release, pair[1].release);
            let rules: Vec<_> = Rule::ALL.iter().copied().filter(|&rule| from.has(rule) != to.has(rule)).collect();
            let mut found = Vec::new();
            self.blame(from, &rules, [&outcomes[0], &outcomes[1]], &mut found);
            for (address, rule) in found.into_iter().filter(|(address, _)| differs(&outcomes[0], &outcomes[1], address))
            {
                let rules: &mut Vec<Rule> = blamed.entry(address).or_default();
                rules.extend((!rules.contains(&rule)).then_some(rule));
            }
        }
        let addresses: std::collections::BTreeSet<_> = all.iter().flat_map(|outcomes| outcomes.keys()).collect();
        let differing = addresses
            .into_iter()
            .filter(|address| all.iter().any(|one| all.iter().any(|other| differs(one, other, address))));
        let difference = |address: &Option<InstanceAddr>| Difference {
            address: address.clone(),
            outcomes: all.iter().map(|outcomes| outcome(outcomes, address)).collect(),
            rules: blamed.remove(address).unwrap_or_default(),
        };
        differing.map(difference).collect()
    }

    /// Turns one release into the next a rule at a time, and finds by halving the rules at which an outcome changes.
    fn blame(
        &self,
        release: Release,
        rules: &[Rule],
        [before, after]: [&Outcomes; 2],
        found: &mut Vec<(Option<InstanceAddr>, Rule)>,
    ) {
        match rules {
            _ if before == after => {}
            [] => {}
            [rule] => {
                let addresses = before.keys().chain(after.keys());
                found.extend(
                    addresses
                        .filter(|address| outcome(before, address) != outcome(after, address))
                        .map(|address| (address.clone(), *rule)),
                );
            }
            _ => {
                let (first, second) = rules.split_at(rules.len() / 2);
                let halfway = release.with_flipped(first);
                let between = outcomes(&self.plan_on(halfway).0);
                self.blame(release, first, [before, &between], found);
                self.blame(halfway, second, [&between, after], found);
            }
        }
    }
}

fn outcomes(plan: &Plan) -> Outcomes {
    if plan.failed() {
        return Outcomes::from([(None, FAILS)]);
    }
    let instances = plan.instances.iter().filter(|instance| instance.deposed.is_none());
    instances
        .map(|instance| (Some(instance.address.clone()), describe(instance)))
        .chain([(None, "the plan succeeds")])
        .collect()
}

fn outcome(outcomes: &Outcomes, address: &Option<InstanceAddr>) -> &'static str {
    let otherwise = if outcomes.get(&None) == Some(&FAILS) { FAILS } else { "not in the plan" };
    outcomes.get(address).copied().unwrap_or(otherwise)
}

/// A plan that fails differs as a whole, not in each of its instances.
fn differs(one: &Outcomes, other: &Outcomes, address: &Option<InstanceAddr>) -> bool {
    let (one, other) = (outcome(one, address), outcome(other, address));
    one != other && (address.is_none() || (one != FAILS && other != FAILS))
}

fn describe(instance: &Instance) -> &'static str {
    match (&instance.timing, instance.action) {
        (Some(timing), _) if timing.deferred && timing.read_during_plan => "read during plan, and again during apply",
        (Some(timing), _) if timing.deferred => "read during apply",
        (Some(timing), _) if timing.stale => "read during plan, with stale arguments",
        (Some(_), Action::Read) => "read during plan, and listed as <=",
        (Some(timing), _) if timing.read_during_plan => "read during plan",
        (Some(_), _) => "not read again",
        (None, Action::Create) => "created",
        (None, Action::Update) => "updated",
        (None, Action::DeleteThenCreate | Action::CreateThenDelete) => "replaced",
        (None, Action::Delete) => "destroyed",
        (None, Action::Forget) => "forgotten",
        (None, Action::NoOp | Action::Read | Action::Open) => "unchanged",
    }
}
