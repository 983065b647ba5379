//! Proves the drafts of many findings at once. A check costs the same however many edits it tries, so drafts that
//! have no block in common go in one batch, and only those under suspicion are tried again.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit::{Draft, Edit};
use super::reach::{Judgement, NodeIndex, verdicts};
use super::trial::{Baseline, Trial};
use super::{Allowance, FixContext};
use crate::addr::block_address;
use crate::check::{CheckReport, Finding, FindingRule, FindingSeverity};
use crate::diag::FileId;
use crate::graph::{NodeId, cycles};
use crate::project::Project;
use crate::source::Files;
use crate::state::State;

/// A draft that has been proven to cure a finding.
#[derive(Clone, Copy)]
pub struct Fix<'s> {
    pub kind: &'static str,
    pub title: &'s str,
    /// The orderings that it gives up and whatever else the user must agree to, a sentence each.
    pub gives_up: &'s [String],
    candidate: usize,
}

/// Why a finding has no fix.
#[derive(Clone, Copy, PartialEq)]
pub enum NoFix {
    NoDraft,
    Downloaded,
    NotNativeSyntax,
    Generated,
    NotAskedFor,
    OutOfAllowance,
    AllFailed,
}

struct Candidate {
    draft: Draft,
    /// The findings that it is meant for, by position in the report.
    findings: Vec<usize>,
    /// The blocks that it edits, and those that suffer from its findings.
    nodes: Vec<NodeId>,
    is_tried: bool,
    cured: FxHashSet<usize>,
    gives_up: Vec<String>,
}

pub struct FixSearch<'a, 's> {
    baseline: Baseline<'a, 's>,
    context: FixContext<'s>,
    index: OnceCell<NodeIndex>,
    candidates: Vec<Candidate>,
    by_edits: FxHashMap<Vec<Edit>, usize>,
    /// For each finding: its candidates, the least intrusive first, and what to say if it has none.
    offers: Vec<(Vec<usize>, NoFix)>,
}

impl<'a, 's> FixSearch<'a, 's> {
    /// Writes the drafts of the findings that are wanted.
    pub fn new(
        project: &'s Project<'a>,
        state: &'s State,
        report: &'s CheckReport,
        is_wanted: &dyn Fn(&Finding) -> bool,
        edits_generated: bool,
    ) -> Self {
        let (index, candidates, by_edits, offers) = Default::default();
        let (baseline, context) = (Baseline::new(project, state, report), FixContext::of(project, report));
        let mut search = FixSearch { baseline, context, index, candidates, by_edits, offers };
        let mut protections = FxHashMap::<FileId, Option<NoFix>>::default();
        for (at, finding) in report.findings.iter().enumerate() {
            let is_unwanted = !finding.faults.is_empty() && !is_wanted(finding);
            search.offers.push((Vec::new(), if is_unwanted { NoFix::NotAskedFor } else { NoFix::NoDraft }));
            for draft in if is_unwanted { Vec::new() } else { search.context.drafts_for(finding) } {
                let mut files = draft.edits.iter().filter_map(|(span, _)| project.sources.file(span.file));
                let protection = files.find_map(|file| {
                    *protections.entry(file.id).or_insert_with(|| search.context.protection(file, edits_generated))
                });
                match protection {
                    Some(reason) => search.offers[at].1 = reason,
                    None => search.offer(draft, &[at], false),
                }
            }
        }
        search.offer_joint_drafts();
        search
    }

    fn index(&self) -> &NodeIndex {
        self.index.get_or_init(|| NodeIndex::new(self.context.graph))
    }

    fn offer(&mut self, draft: Draft, findings: &[usize], is_best: bool) {
        if draft.overlaps_itself() {
            return;
        }
        let id = *self.by_edits.entry(draft.edits.clone()).or_insert(self.candidates.len());
        if id == self.candidates.len() {
            let nodes = draft.edits.iter().flat_map(|(span, _)| self.index().at(*span)).collect();
            let (findings, is_tried, cured, gives_up) = Default::default();
            self.candidates.push(Candidate { draft, findings, nodes, is_tried, cured, gives_up });
        }
        for &at in findings {
            if !self.offers[at].0.contains(&id) {
                let affected = &self.baseline.report.findings[at].affected;
                let nodes: Vec<_> = affected.iter().filter_map(|address| self.index().named(address)).collect();
                self.candidates[id].nodes.extend(nodes);
                self.candidates[id].findings.push(at);
                let offered = &mut self.offers[at].0;
                offered.insert(if is_best { 0 } else { offered.len() }, id);
            }
        }
    }

    /// A block that several lines disturb is cured only when all of them are edited.
    fn offer_joint_drafts(&mut self) {
        let findings = &self.baseline.report.findings;
        let (mut sharing, mut first_with) = (vec![Vec::new(); findings.len()], FxHashMap::default());
        for at in (0..findings.len()).filter(|&at| !self.offers[at].0.is_empty()) {
            let Finding { rule, severity, affected, .. } = &findings[at];
            for address in affected {
                let key = (*rule, *severity == FindingSeverity::Note, block_address(address));
                let first = *first_with.entry(key).or_insert(at);
                sharing[first].push(at);
                sharing[at].push(first);
            }
        }
        for mut group in cycles(&sharing) {
            group.sort_unstable();
            let mut seen = FxHashSet::default();
            let firsts = group.iter().map(|&at| self.offers[at].0[0]).filter(|&id| seen.insert(id));
            if let Some(joint) = Draft::joint(&Vec::from_iter(firsts.map(|id| &self.candidates[id].draft))) {
                self.offer(joint, &group, true);
            }
        }
    }

    /// Tries drafts until every finding has what it can get, or the allowance is spent.
    pub fn prove(&mut self, allowance: &Allowance) {
        let mut retries: Vec<Vec<usize>> = Vec::new();
        loop {
            let batch = retries.pop().unwrap_or_else(|| self.next_batch(allowance.allows_alternatives()));
            if batch.is_empty() || !allowance.take() {
                return;
            }
            let mut suspects = self.try_batch(&batch);
            if suspects.len() == batch.len() {
                retries.push(suspects.split_off(batch.len() / 2));
            }
            retries.extend((!suspects.is_empty()).then_some(suspects));
        }
    }

    fn next_batch(&self, with_alternatives: bool) -> Vec<usize> {
        let is_served = |at: usize| self.fixes(at).first().is_some_and(|fix| fix.gives_up.is_empty());
        let in_need = (0..self.offers.len()).filter(|&at| with_alternatives || !is_served(at));
        let untried = |at: usize| self.offers[at].0.iter().copied().find(|&id| !self.candidates[id].is_tried);
        self.independent(&mut in_need.filter_map(untried))
    }

    /// As many of the candidates as have no block in common, so that what holds for all holds for each.
    fn independent(&self, ids: &mut dyn Iterator<Item = usize>) -> Vec<usize> {
        let (mut batch, mut seen) = (Vec::new(), FxHashSet::default());
        let mut is_taken = self.context.graph.for_each_node(false);
        for id in ids.filter(|&id| seen.insert(id)) {
            let nodes = &self.candidates[id].nodes;
            let is_alike = batch.first().is_none_or(|&first| self.moves_state(first) == self.moves_state(id));
            if is_alike && nodes.iter().all(|&node| !is_taken[node]) {
                nodes.iter().for_each(|&node| is_taken[node] = true);
                batch.push(id);
            }
        }
        batch
    }

    fn moves_state(&self, id: usize) -> bool {
        self.baseline.report.findings[self.candidates[id].findings[0]].rule == FindingRule::MissingMove
    }

    fn trial(&self, batch: &[usize]) -> Option<(Files, Trial<'a>)> {
        let files = self.context.files(&Vec::from_iter(batch.iter().map(|&id| &self.candidates[id].draft)))?;
        let trial = self.baseline.trial(&files, self.moves_state(*batch.first()?));
        Some((files, trial))
    }

    /// Settles the candidates whose part in the result is clear, and gives the others.
    fn try_batch(&mut self, batch: &[usize]) -> Vec<usize> {
        let Some((_, trial)) = self.trial(batch) else {
            self.candidates[batch[0]].is_tried = batch.len() == 1;
            return batch.iter().copied().filter(|_| batch.len() > 1).collect();
        };
        let starts: Vec<&[NodeId]> = batch.iter().map(|&id| &self.candidates[id].nodes[..]).collect();
        let mut suspects = Vec::new();
        for (&id, verdict) in batch.iter().zip(verdicts(self.context.graph, self.index(), &starts, &trial)) {
            let (candidate, baseline) = (&mut self.candidates[id], &self.baseline);
            match verdict {
                Judgement::Suspect => suspects.push(id),
                Judgement::Harmful => candidate.is_tried = true,
                Judgement::Harmless(given_up) => {
                    let is_cured = |at: &usize| baseline.is_cured(&baseline.report.findings[*at], &trial);
                    candidate.cured = candidate.findings.iter().copied().filter(is_cured).collect();
                    candidate.gives_up =
                        [candidate.draft.caveats.clone(), super::ordering::shortened(given_up)].concat();
                    candidate.is_tried = true;
                }
            }
        }
        suspects
    }

    /// The proven fixes of a finding, the best first.
    pub fn fixes(&self, finding: usize) -> Vec<Fix<'_>> {
        let mut fixes: Vec<Fix> = Vec::new();
        for &id in self.offers[finding].0.iter().filter(|&&id| self.candidates[id].cured.contains(&finding)) {
            let Candidate { draft, gives_up, .. } = &self.candidates[id];
            let at = fixes.partition_point(|better| better.gives_up.len() <= gives_up.len());
            fixes.insert(at, Fix { kind: draft.kind, title: &draft.title, gives_up, candidate: id });
        }
        fixes
    }

    /// For a finding that has no proven fix.
    pub fn why_no_fix(&self, finding: usize) -> NoFix {
        match &self.offers[finding] {
            (offered, _) if offered.iter().any(|&id| !self.candidates[id].is_tried) => NoFix::OutOfAllowance,
            (offered, NoFix::NoDraft) if !offered.is_empty() => NoFix::AllFailed,
            (_, reason) => *reason,
        }
    }

    /// The new text of the files that a fix edits.
    pub fn files(&self, fix: Fix) -> Files {
        self.context.files(&[&self.candidates[fix.candidate].draft]).unwrap_or_default()
    }

    /// Makes as many of the fixes as hold together. Each comes with the finding that it is for.
    pub fn apply<'f>(&self, fixes: &[(usize, Fix<'f>)]) -> Option<Applied<'a, 'f>> {
        let by_candidate: FxHashMap<_, _> = fixes.iter().rev().map(|it| (it.1.candidate, *it)).collect();
        let mut batch = self.independent(&mut fixes.iter().map(|(_, fix)| fix.candidate));
        while !batch.is_empty() {
            let fixes: Vec<_> = batch.iter().map(|id| by_candidate[id]).collect();
            if let Some((files, trial)) = self.trial(&batch)
                && trial.harms.is_empty()
                && (trial.given_up.is_empty() || fixes.iter().all(|(_, fix)| !fix.gives_up.is_empty()))
                && fixes.iter().all(|&(at, _)| self.baseline.is_cured(&self.baseline.report.findings[at], &trial))
            {
                return Some(Applied { fixes, files, project: trial.project, report: trial.report });
            }
            batch.truncate(batch.len() / 2);
        }
        None
    }
}

pub struct Applied<'a, 'f> {
    pub fixes: Vec<(usize, Fix<'f>)>,
    pub files: Files,
    /// The project with the edits made, and what a check finds there.
    pub project: Project<'a>,
    pub report: CheckReport,
}
