//! `check` and `fix`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::input::Opened;
use super::{Engine, Error, Input, Outcome};
use crate::check::{self, CheckReport, FindingRule, FindingSeverity};
use crate::explain::Link;
use crate::fix::{Allowance, FixSearch, NoFix, unified_diff};
use crate::project::Project;
use crate::source::{Files, Location, clean_path};

/// Each fix holds whole files, so thousands of findings in one large file would fill the memory.
const MOST_BYTES_OF_FIXES: usize = 48 << 20;

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CheckOptions {
    /// With `false` no fix is tried, which is several times quicker where there are findings. Default: `true`.
    pub fixes: Option<bool>,
    /// With `false` none is tried for notes. Default: `true`.
    pub fix_notes: Option<bool>,
}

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
    /// If it has no fix, the reason, as a sentence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why_no_fix: Option<&'static str>,
    /// It has no fix, but there are edits that were not tried.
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
    /// Also fix notes.
    pub notes: bool,
    /// Also edit the files whose first comment says that they are generated.
    pub generated: bool,
    /// Only the findings of these rules. Default: of all.
    pub rules: Option<Vec<FindingRule>>,
    /// Only the finding that points at this line, even if it is a note.
    pub finding: Option<FindingLine>,
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct FindingLine {
    pub file: String,
    pub line: u32,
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
    pub fn check(&mut self, input: &Input, options: &CheckOptions) -> Result<CheckResult, Error> {
        let opened = self.open(input)?;
        let (report, outcome) = opened.report();
        let is_wanted = |finding: &check::Finding| {
            options.fixes != Some(false)
                && (options.fix_notes != Some(false) || finding.severity != FindingSeverity::Note)
        };
        let mut search = FixSearch::new(&opened.project, &opened.state, &report, &is_wanted, false);
        search.prove(&Allowance::for_check(&opened.project, &report));
        Ok(CheckResult { outcome, findings: with_fixes(&opened.project, &report, &search) })
    }

    /// Applies independent fixes together, and then looks again at the findings that are left.
    pub fn fix(&mut self, input: &Input, options: &FixOptions) -> Result<FixResult, Error> {
        let opened = self.open(input)?;
        let (mut report, outcome) = opened.report();
        let allowance = Allowance::for_fix(&opened.project, &report);
        let (mut project, mut files, mut applied) = (opened.project.clone(), Files::default(), Vec::new());
        let remaining = loop {
            // After an edit, another finding may stand on the line that was named.
            let is_done = options.finding.is_some() && !applied.is_empty();
            let is_wanted = |finding: &check::Finding| !is_done && options.selects(finding, &project);
            let mut search = FixSearch::new(&project, &opened.state, &report, &is_wanted, options.generated);
            search.prove(&allowance);
            let best = (0..report.findings.len()).filter_map(|at| Some((at, *search.fixes(at).first()?)));
            let (safe, others): (Vec<_>, Vec<_>) = best.partition(|(_, fix)| fix.gives_up.is_empty());
            let made =
                search.apply(&safe).or_else(|| search.apply(if options.give_up_ordering { &others } else { &[] }));
            let Some(made) = made else { break with_fixes(&project, &report, &search) };
            applied.extend(made.fixes.iter().map(|(at, fix)| AppliedFix {
                rule: report.findings[*at].rule,
                title: fix.title.into(),
                gives_up: fix.gives_up.into(),
            }));
            files.extend(made.files);
            let edited = (made.project, made.report);
            drop(search);
            (project, report) = edited;
        };
        let files = opened.project.sources.with_given_paths(files);
        let diff = files
            .iter()
            .map(|(path, text)| unified_diff(path, input.files.get(path).map(String::as_str), text))
            .collect();
        Ok(FixResult { outcome, files, diff, applied, remaining })
    }
}

impl FixOptions {
    fn selects(&self, finding: &check::Finding, project: &Project) -> bool {
        let is_at = |wanted: &FindingLine| {
            let location = project.sources.locate(finding.span);
            location.is_some_and(|it| *it.file == *clean_path(&wanted.file) && it.start.line == wanted.line)
        };
        self.rules.as_ref().is_none_or(|rules| rules.contains(&finding.rule))
            && self.finding.as_ref().map_or(self.notes || finding.severity != FindingSeverity::Note, is_at)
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

fn with_fixes(project: &Project, report: &CheckReport, search: &FixSearch) -> Vec<Finding> {
    let mut bytes = 0;
    let describe = |(at, finding): (usize, &check::Finding)| {
        let (proven, mut fixes) = (search.fixes(at), Vec::new());
        for &fix in proven.iter().take(if bytes < MOST_BYTES_OF_FIXES { usize::MAX } else { 0 }) {
            let files = project.sources.with_given_paths(search.files(fix));
            bytes += files.values().map(String::len).sum::<usize>();
            fixes.push(Fix { kind: fix.kind, title: fix.title.into(), files, gives_up: fix.gives_up.into() });
        }
        let no_fix =
            fixes.is_empty().then(|| if proven.is_empty() { search.why_no_fix(at) } else { NoFix::OutOfAllowance });
        Finding {
            rule: finding.rule,
            severity: finding.severity,
            message: finding.message.clone(),
            advice: finding.advice.clone(),
            location: project.sources.locate(finding.span),
            trigger: finding.trigger.clone(),
            affected: finding.affected.clone(),
            chain: finding.chain.clone(),
            fixes,
            why_no_fix: no_fix.map(in_words),
            untried_fixes: matches!(no_fix, Some(NoFix::OutOfAllowance | NoFix::NotAskedFor)),
        }
    };
    report.findings.iter().enumerate().map(describe).collect()
}

fn in_words(reason: NoFix) -> &'static str {
    match reason {
        NoFix::NoDraft => "knownafter has no edit for this.",
        NoFix::Downloaded => "The edit would be in a downloaded module, so it was not tried.",
        NoFix::NotNativeSyntax => "The edit would be in a file that is JSON or not UTF-8, so it was not tried.",
        NoFix::Generated => "The edit would be in a generated file, so it was not tried. Change what generates it.",
        NoFix::NotAskedFor => "No fix was asked for, so none was tried.",
        NoFix::OutOfAllowance => "There was too much to try every edit. `knownafter fix` goes further.",
        NoFix::AllFailed => "No safe fix was found: each edit that was tried leaves this, or does other harm.",
    }
}
