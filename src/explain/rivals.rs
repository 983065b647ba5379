//! Changes that no edit is behind: they undo what a rival did, or what the cloud made of an argument.

use rustc_hash::{FxHashMap, FxHashSet};

use super::causes::{Cause, Explainer, Stop};
use super::{Link, LinkKind};
use crate::addr::InstanceId;
use crate::ownership::{Claim, contests, facts_of, texts};
use crate::plan::{Action, Plan};
use crate::value::Value;

/// How many of the other claims on a thing are looked at for each change.
const MOST_TRIED: usize = 200;

pub(super) struct Rival {
    instance: InstanceId,
    /// The top-level argument that the change is to, if the claim names one.
    argument: Option<String>,
    message: String,
}

/// By the instance whose change the rival brings about.
pub(super) type Rivals = FxHashMap<InstanceId, Rival>;

/// Only a real state shows what a rival did.
fn find(plan: &Plan) -> Rivals {
    let mut rivals = FxHashMap::default();
    if plan.prior_state.simulated {
        return rivals;
    }
    for claims in contests(plan) {
        for claim in &claims {
            let lost = lost_by(claim);
            let was_removed = claim.instance.action == Action::Create && claim.instance.last_applied.is_some();
            let existing = claims.iter().take(MOST_TRIED).filter(|other| !other.instance.before.is_null());
            let mut others = existing.filter(|other| other.id != claim.id);
            let rival = match claim.is_owner {
                true if !lost.is_empty() => {
                    others.find(|other| other.only_adjusts() || !wanted_by(other).is_disjoint(&lost))
                }
                false if was_removed => others.find(|other| other.is_owner),
                _ => None,
            };
            rivals.extend(rival.map(|rival| (claim.id, Rival::new(claim, rival))));
        }
    }
    rivals
}

/// The texts that an owner's change takes out of what it owns.
fn lost_by(claim: &Claim) -> FxHashSet<String> {
    let instance = claim.instance;
    let is_blamed = |argument| {
        instance
            .replace_paths
            .iter()
            .any(|path| path.0.first().and_then(|it| it.name()).is_some_and(|name| name == argument))
    };
    let is_due = instance.action == Action::Update
        || (instance.action.is_replace() && argument_of(claim).is_some_and(is_blamed));
    if !claim.is_owner || !is_due {
        return FxHashSet::default();
    }
    let [old, new] = [&instance.before, &instance.after].map(|object: &Value| texts(claim.parts_of(object)));
    old.difference(&new).cloned().collect()
}

/// Two owners both read back whatever was written last, so only its plan shows what an owner wants.
fn wanted_by(claim: &Claim) -> FxHashSet<String> {
    texts(if claim.is_owner { claim.parts_of(&claim.instance.after) } else { vec![&claim.instance.before] })
}

fn argument_of<'a>(claim: &Claim<'a>) -> Option<&'a str> {
    claim.attribute()?.split('.').next()
}

impl Rival {
    fn new(claim: &Claim, rival: &Claim) -> Rival {
        let (own, other, (part, parent)) = (&claim.instance.address, &rival.instance.address, claim.described());
        let what = match (claim.is_owner, rival.is_owner) {
            (true, true) => format!("{other} also sets the {part} of this {parent}, and {own} puts its own back"),
            _ if rival.only_adjusts() => format!("{other} adjusts the {part} of this {parent}, and {own} sets it back"),
            (true, false) => {
                format!("{other} adds to the {part} of this {parent}, and {own} removes what it does not list")
            }
            (false, _) => format!("{other} sets the {part} of this {parent}, and removes what it does not list"),
        };
        let argument = argument_of(claim).filter(|_| claim.is_owner).map(String::from);
        Rival { instance: rival.id, argument, message: format!("{what}. The two undo each other in every run.") }
    }
}

impl Explainer<'_> {
    /// What the overlay says of the argument that changes at a chain's last stop, if it never settles.
    pub(super) fn drift_note(&self, stop: &Stop) -> Option<String> {
        let instance = self.plan.instance(stop.instance);
        let Some(Cause::Argument(difference, None)) = self.cause_at(stop) else { return None };
        let argument =
            difference.argument().filter(|_| !instance.before.is_null() && !self.plan.prior_state.simulated)?;
        let mut facts = instance.facts("drifts").filter(|fact| fact.attribute.split('.').next() == Some(argument));
        let fact = facts.find(|fact| !fact.places(&instance.config).is_empty())?;
        Some(format!(
            " `{}` {}, so this comes back in every plan. {}",
            fact.attribute,
            fact.clause().words,
            fact.clause().advice
        ))
    }

    /// The link that follows a chain's last stop, if what changes there is a rival's doing.
    pub(super) fn rival_link(&self, stop: &Stop) -> Option<Link> {
        let instance = self.plan.instance(stop.instance);
        let may_have_one = !instance.before.is_null() || instance.last_applied.is_some();
        facts_of(instance).next().filter(|_| may_have_one)?;
        let rival = self.rivals.get_or_init(|| find(self.plan)).get(&stop.instance)?;
        if let (Some(Cause::Argument(difference, _)), Some(argument)) = (self.cause_at(stop), &rival.argument)
            && difference.argument().is_some_and(|changed| changed != argument)
        {
            return None;
        }
        let other = self.plan.instance(rival.instance);
        Some(Link {
            address: other.address.text(),
            kind: LinkKind::Resource,
            message: rival.message.clone(),
            location: self.span_of(other, None).and_then(|span| self.sources.locate(span)),
            made_from: None,
        })
    }
}
