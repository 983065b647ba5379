//! `compare`: one configuration on several releases.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Engine, Error, Input, Listing, Outcome};
use crate::compare::Comparison;
use crate::config::allowed_releases;
use crate::diag::Diagnostic;
use crate::plan::Plan;
use crate::release::{Product, Release};
use crate::source::{Files, Sources};

/// One release from each stretch in which read timing stayed the same.
const DEFAULT_VERSIONS: &[&str] = &["0.11", "0.12", "0.13", "1.0", "1.1", "1.5", "1.15", "opentofu"];

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CompareOptions {
    /// Default: of the releases that `required_version` allows, the oldest, the newest, and those between which read
    /// timing changed.
    pub versions: Vec<String>,
    /// Earlier revisions of the files, which each release deploys in order before it plans `files`.
    pub deployed: Vec<Files>,
    /// Deploy each as `deploy` does, rather than by one `apply`.
    #[serde(rename = "inRounds")]
    pub in_rounds: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct CompareResult {
    pub releases: Vec<ReleasePlan>,
    pub differences: Vec<ReleaseDifference>,
}

/// The plan that one release makes.
#[derive(Serialize, JsonSchema)]
pub struct ReleasePlan {
    #[serde(flatten)]
    pub outcome: Outcome,
    #[serde(flatten)]
    pub listing: Listing,
}

#[derive(Serialize, JsonSchema)]
pub struct ReleaseDifference {
    /// An instance, or empty when the releases differ in whether or why the plan fails.
    pub address: String,
    /// What happens to it, in the order of `releases`.
    pub outcomes: Vec<String>,
    /// The rules behind the difference, one sentence each, with the releases that have them. For an error that
    /// no rule causes, such as a version constraint, what the error says.
    pub rules: Vec<String>,
}

impl Engine {
    pub fn compare(&mut self, input: &Input, options: &CompareOptions) -> Result<CompareResult, Error> {
        let asked = options.versions.iter().map(|version| Release::parse(version));
        let asked: Vec<_> = asked.collect::<Result<_, _>>().map_err(|problem| Error::Misuse(problem.detail.clone()))?;
        // Every revision is planned with the same variables, so a unit's earlier ones must have the same inputs.
        let units = options
            .deployed
            .iter()
            .filter_map(|files| self.read_unit(&Input { files: files.clone(), ..input.clone() }, false));
        let units: Vec<_> = units.collect();
        let mut opened = self.open(input)?;
        if opened.unit.as_ref().is_some_and(|unit| units.iter().any(|earlier| earlier.inputs != unit.inputs)) {
            let detail = "compare cannot deploy an earlier revision of a Terragrunt unit whose inputs differ.";
            opened.problems.push(Diagnostic::error("Not modelled", detail));
        }
        let sources = &opened.project.sources;
        let releases = if asked.is_empty() { default_releases(sources) } else { asked };
        let deployed = match opened.unit {
            Some(_) => units.into_iter().map(|unit| unit.sources).collect(),
            None => options.deployed.iter().map(|files| Rc::new(sources.replaced_by(files))).collect(),
        };
        let comparison =
            Comparison { project: &opened.project, deployed, state: opened.state, in_rounds: options.in_rounds };
        let plans = match opened.problems {
            problems if problems.is_empty() => comparison.plans_on(&releases),
            problems => Err((problems, sources.clone())),
        };
        let plans = match plans {
            Ok(plans) => plans,
            Err((problems, sources)) => {
                let refusal = |release: &Release| {
                    let plan = Plan::refused(&opened.project.graph, problems.clone());
                    let outcome = Outcome {
                        version: release.to_string(),
                        unconfirmed: release.is_unconfirmed(),
                        ..Outcome::new(&plan.graph, &sources, &problems)
                    };
                    ReleasePlan { outcome, listing: Listing::new(&plan, &sources) }
                };
                return Ok(CompareResult { releases: releases.iter().map(refusal).collect(), differences: Vec::new() });
            }
        };
        let differences = comparison.differences(&plans.iter().map(|(plan, _)| plan).collect::<Vec<_>>());
        let result = CompareResult {
            releases: (plans.iter())
                .map(|(plan, sources)| ReleasePlan {
                    outcome: Outcome::new(&plan.graph, sources, &plan.diagnostics),
                    listing: Listing::new(plan, sources),
                })
                .collect(),
            differences: (differences.into_iter())
                .map(|difference| ReleaseDifference {
                    address: difference.address.map(|address| address.to_string()).unwrap_or_default(),
                    outcomes: difference.outcomes,
                    rules: difference.causes,
                })
                .collect(),
        };
        self.require_packs()?;
        Ok(result)
    }
}

fn default_releases(sources: &Sources) -> Vec<Release> {
    let usual: Vec<_> = DEFAULT_VERSIONS.iter().filter_map(|version| Release::parse(version).ok()).collect();
    let mut releases = Vec::new();
    for product in [Product::Terraform, Product::OpenTofu] {
        let mut allowed = allowed_releases(sources, product);
        if allowed.iter().any(|release| !release.is_unconfirmed()) {
            allowed.retain(|release| !release.is_unconfirmed());
        } else if !releases.is_empty() {
            continue;
        }
        // The last patch of each minor version stands for it.
        let minors = allowed.chunk_by(|a, b| (a.version.0, a.version.1) == (b.version.0, b.version.1));
        let minors: Vec<_> = minors.filter_map(<[_]>::last).copied().collect();
        let oldest = minors.first().filter(|_| product == Product::Terraform);
        releases.extend(minors.iter().filter(|&it| usual.contains(it) || [oldest, minors.last()].contains(&Some(it))));
    }
    if releases.is_empty() { usual } else { releases }
}
