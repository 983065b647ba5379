//! `competing-owners`: two resources that manage one thing, so that each apply undoes the last.

use super::experiments::Experiments;
use super::traces::{addresses, argument_span};
use super::{Finding, FindingRule, FindingSeverity, subject};
use crate::ownership::{Claim, contests};
use crate::plan::Plan;

pub(super) fn find(experiments: &Experiments, plan: &Plan, findings: &mut Vec<Finding>) {
    for claims in contests(plan) {
        let Some(owner) = claims.iter().find(|claim| claim.is_owner) else { continue };
        let rivals: Vec<_> = claims.iter().filter(|other| owner.undoes(plan, other)).collect();
        findings.extend(rivals.first().map(|first| finding(experiments, plan, owner, first, &rivals)));
    }
}

fn finding(experiments: &Experiments, plan: &Plan, owner: &Claim, first: &Claim, rivals: &[&Claim]) -> Finding {
    let (address, (part, parent)) = (&owner.instance.address, owner.described());
    let others = addresses(plan, &rivals.iter().map(|rival| rival.id).collect::<Vec<_>>());
    let is_replaced = owner.attribute().is_some_and(|attribute| owner.instance.is_replaced_for(attribute));
    let whole = match owner.attribute() {
        Some(name) if owner.is_written() => format!("`{name}` of {address} sets the {parent}'s {part} as a whole"),
        Some(name) => format!("{address} leaves out `{name}`, which clears the {parent}'s {part}"),
        None => format!("{address} sets the {parent}'s {part} as a whole"),
    };
    let (one, many, outcome) = match first.is_owner {
        true => ("sets that too", "set that too", "Each apply overwrites one with the other".into()),
        false if first.only_adjusts() => ("adjusts that", "adjust that", "Each apply undoes the scaling".into()),
        false if is_replaced => ("adds to that", "add to that", format!("Every plan replaces {address} to undo it")),
        false => ("adds to that", "add to that", "One apply removes what was added and the next puts it back".into()),
    };
    let advice = match (owner.advice(), owner.attribute()) {
        (Some(advice), _) => advice.into(),
        (_, Some(name)) if !owner.is_written() => format!("Add `{name}` to ignore_changes of {}.", address.resource),
        (_, Some(name)) if first.only_adjusts() => {
            format!("Add `{name}` to ignore_changes, so that it only sets the size to start with.")
        }
        _ if first.is_owner => "Keep one of them, and move the settings of the other into it.".into(),
        (_, Some(name)) => format!(
            "Write all of the {part} in one way: either in `{name}`, or as {} resources.",
            first.instance.address.resource.type_name
        ),
        (_, None) => format!("Move what {} adds into {}, or use only separate resources.", others[0], address.resource),
    };
    let destroys = is_replaced || !(first.is_owner || first.only_adjusts());
    let span = |claim: &Claim| argument_span(claim.instance, claim.attribute());
    Finding {
        rule: FindingRule::CompetingOwners,
        severity: if destroys { FindingSeverity::Error } else { FindingSeverity::Warning },
        message: format!("{whole}, but {}. {outcome}, so the plan never settles.", subject(&others, one, many)),
        advice,
        span: span(owner),
        trigger: "in every plan".into(),
        chain: vec![
            experiments.link(address, span(owner), format!("{whole}.")),
            experiments.link(
                &first.instance.address,
                span(first),
                format!("{} manages the same {parent}.", first.instance.address),
            ),
        ],
        affected: [vec![address.text()], others].concat(),
        faults: Vec::new(),
    }
}
