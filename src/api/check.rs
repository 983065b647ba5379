//! `check` and `fix`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::input::Opened;
use super::{Engine, Error, Input, Outcome};
use crate::check::{self, CheckReport, FindingRule, FindingSeverity};
use crate::explain::Link;
use crate::fix::{Allowance, ProvenFixes, unified_diff};
use crate::project::Project;
use crate::source::{Files, Location};
use crate::state::State;

/// How many blocks and instances may be simulated to prove fixes. `check` has to keep up with typing; `fix` need not.
const CHECK_EFFORT: usize = 1_000;
const FIX_EFFORT: usize = 300_000;

/// The traps in a configuration.
#[derive(Serialize, JsonSchema)]
pub struct CheckResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The most harmful first.
    pub findings: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub rule: FindingRule,
    pub severity: FindingSeverity,
    pub message: String,
    /// What to do about it, whether or not there is a fix.
    pub advice: String,
    /// The line to look at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// When it happens, such as "when aws_s3_bucket.logs changes".
    pub trigger: String,
    /// The instances that suffer.
    pub affected: Vec<String>,
    pub chain: Vec<Link>,
    /// The best first. Each was simulated: the finding goes, and no new one comes.
    pub fixes: Vec<Fix>,
    /// The configuration is too large for `check` to try every edit. `fix` tries many more.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub untried_fixes: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Fix {
    pub kind: &'static str,
    pub title: String,
    /// The new text of the files that it edits.
    pub files: Files,
    /// The orderings between resources that it gives up, one sentence each. Such a fix is never applied by default.
    pub gives_up: Vec<String>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct FixOptions {
    /// Also apply the fixes that give up an ordering.
    pub give_up_ordering: bool,
}

/// The edits that remove findings.
#[derive(Serialize, JsonSchema)]
pub struct FixResult {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The new text of the edited files, with every applied fix in it.
    pub files: Files,
    /// A unified diff of those files.
    pub diff: String,
    pub applied: Vec<AppliedFix>,
    /// What is still found after the edits.
    pub remaining: Vec<Finding>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AppliedFix {
    pub rule: FindingRule,
    pub title: String,
    pub gives_up: Vec<String>,
}

impl Engine {
    pub fn check(&mut self, input: &Input) -> Result<CheckResult, Error> {
        let opened = self.open(input)?;
        let (report, outcome) = opened.report();
        let allowance = Allowance::new(CHECK_EFFORT, &opened.project, &report);
        Ok(CheckResult { outcome, findings: with_fixes(&opened.project, &opened.state, &report, &allowance) })
    }

    /// Applies proven fixes one after another, each to the result of the last.
    pub fn fix(&mut self, input: &Input, options: &FixOptions) -> Result<FixResult, Error> {
        let opened = self.open(input)?;
        let (mut report, outcome) = opened.report();
        let allowance = Allowance::new(FIX_EFFORT, &opened.project, &report);
        let (mut project, mut files, mut applied) = (opened.project.clone(), Files::default(), Vec::new());
        // The findings up to here have no fix to apply. Each fix removes at least the one that it was for.
        let mut position = 0;
        while let Some(finding) = report.findings.get(position) {
            let mut fixes: Vec<_> = Vec::new();
            for fix in ProvenFixes::new(&project, &opened.state, &report, finding, &allowance) {
                fixes.push(fix);
                if fixes.last().is_some_and(|fix| fix.gives_up.is_empty()) {
                    break;
                }
            }
            let best = fixes
                .into_iter()
                .min_by_key(|fix| fix.gives_up.len())
                .filter(|fix| fix.gives_up.is_empty() || options.give_up_ordering);
            let Some(best) = best else {
                position += 1;
                continue;
            };
            applied.push(AppliedFix { rule: finding.rule, title: best.title, gives_up: best.gives_up });
            files.extend(best.files.clone());
            (project, report) = (best.project, best.report);
        }
        let diff = files
            .iter()
            .map(|(path, text)| unified_diff(path, input.files.get(path).map(String::as_str), text))
            .collect();
        Ok(FixResult {
            outcome,
            files,
            diff,
            applied,
            remaining: with_fixes(&project, &opened.state, &report, &allowance),
        })
    }
}

impl Opened<'_> {
    fn report(&self) -> (CheckReport, Outcome) {
        let report = match &self.problems[..] {
            [] => check::check(&self.project, &self.state),
            problems => CheckReport { findings: Vec::new(), diagnostics: problems.to_vec(), deployment: None },
        };
        let outcome = Outcome::new(&self.project.graph, &self.project.sources, &report.diagnostics);
        (report, outcome)
    }
}

fn with_fixes(project: &Project, state: &State, report: &CheckReport, allowance: &Allowance) -> Vec<Finding> {
    let describe = |finding: &check::Finding| {
        let proven = ProvenFixes::new(project, state, report, finding, allowance);
        let mut fixes: Vec<_> = proven
            .map(|fix| Fix { kind: fix.kind, title: fix.title, files: fix.files, gives_up: fix.gives_up })
            .collect();
        fixes.sort_by_key(|fix| fix.gives_up.len());
        Finding {
            rule: finding.rule,
            severity: finding.severity,
            message: finding.message.clone(),
            advice: finding.advice.clone(),
            location: project.sources.locate(finding.span),
            trigger: finding.trigger.clone(),
            affected: finding.affected.clone(),
            chain: finding.chain.clone(),
            untried_fixes: fixes.is_empty() && !finding.faults.is_empty() && allowance.is_spent(),
            fixes,
        }
    };
    report.findings.iter().map(describe).collect()
}
