//! One finding for each line, at the severity of the worst thing that the line does.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{ADDED_BLOCK, ADDED_OBJECT, FIRST_APPLY, Fault, Finding, FindingRule, FindingSeverity, listed};
use crate::addr::block_address;
use crate::diag::Span;
use crate::source::Sources;
use crate::state::State;

/// What goes wrong only while something is new is got round once, and then it is history.
pub(super) fn lower_first_failures(findings: &mut [Finding], state: &State) {
    let deployed = std::cell::LazyCell::new(|| {
        FxHashSet::from_iter(state.objects.iter().map(|object| object.address.without_keys()))
    });
    for finding in findings.iter_mut().filter(|it| [FIRST_APPLY, ADDED_BLOCK, ADDED_OBJECT].contains(&&*it.trigger)) {
        // These rules look at the next plan too, and would have a finding there if anything were still to fail.
        let is_past = match finding.rule {
            FindingRule::UnknownExpansion | FindingRule::EarlyRead | FindingRule::UnknownProvider => {
                !deployed.is_empty()
            }
            _ => finding.affected.iter().any(|address| deployed.contains(&block_address(address))),
        };
        finding.severity = finding.severity.max(if is_past { FindingSeverity::Note } else { FindingSeverity::Warning });
    }
}

/// Of the findings of one rule at one place the gravest stays, and takes over the others' instances and faults.
pub(super) fn merged(findings: Vec<Finding>, sources: &Sources) -> Vec<Finding> {
    let (mut groups, mut by_place) = (Vec::<Vec<Finding>>::new(), FxHashMap::default());
    for finding in findings {
        let at = *by_place.entry((finding.rule, place(&finding, sources))).or_insert(groups.len());
        if at == groups.len() {
            groups.push(Vec::new());
        }
        groups[at].push(finding);
    }
    groups.into_iter().filter_map(|group| one_of(group, sources)).collect()
}

/// The entries of one `depends_on`, or the references of one data block, are one trap with one cure.
fn place(finding: &Finding, sources: &Sources) -> Span {
    let Some(file) = sources.file(finding.span.file).filter(|file| !file.is_json()) else { return finding.span };
    let blocks = &file.parsed().body.blocks;
    let block = blocks[..blocks.partition_point(|block| block.span.start <= finding.span.start)].last();
    block.filter(|_| finding.rule == FindingRule::NeedlessChange).map_or(file.line(finding.span.start), |it| it.span)
}

fn one_of(mut group: Vec<Finding>, sources: &Sources) -> Option<Finding> {
    let gravest = (0..group.len()).min_by_key(|&at| group[at].severity)?;
    let mut kept = group.remove(gravest);
    if group.is_empty() {
        return Some(kept);
    }
    let mut affected = FxHashSet::from_iter(kept.affected.clone());
    let (mut spans, mut others) = (FxHashSet::from_iter([kept.span]), Vec::new());
    for other in group {
        kept.affected.extend(other.affected.into_iter().filter(|address| affected.insert(address.clone())));
        if spans.insert(other.span) {
            let is_entry =
                kept.rule == FindingRule::NeedlessChange && matches!(other.faults[..], [Fault::Held { .. }, ..]);
            others.extend(is_entry.then(|| named(sources.text(other.span))));
            kept.faults.extend(other.faults);
        } else if kept.faults.is_empty() {
            kept.faults = other.faults;
        }
    }
    if !others.is_empty() {
        kept.message += &format!(" The same goes for {}.", listed(&others));
    }
    Some(kept)
}

/// A reference up to its first key, which might be a secret.
fn named(reference: &str) -> String {
    reference.trim_matches('"').split('[').next().unwrap_or_default().into()
}
