//! What every result has: the release, the diagnostics, and what the caller should know about the files.

use std::rc::Rc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::addr::ProviderSource;
use crate::diag::{Diagnostic, Severity, Span};
use crate::graph::Graph;
use crate::provider::catalog::Choice;
use crate::provider::pack::Header;
use crate::secrets::SecretLiterals;
use crate::source::{Location, Sources};

/// What every result has.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    /// The release that was simulated, spelled as `Input.version` takes it.
    pub version: String,
    /// The release is newer than any whose binary the planner was checked against, and known only from its changelog.
    pub unconfirmed: bool,
    /// A bad configuration is reported here, not thrown.
    pub diagnostics: Vec<LocatedDiagnostic>,
    /// What the configuration asked for and `files` lacks: `a/b.tpl` is a file, `a/` a module's folder, `a/*` the files
    /// in one, `a/**` all below one.
    pub missing_files: Vec<String>,
    /// What to blank before quoting source to anyone else: the literals that reach something sensitive, all in text that
    /// did not parse, and all in a variables file that a diagnostic points into. In order, and none inside another.
    pub secrets: Vec<Location>,
    /// The providers that were planned with the pack of another version.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_versions: Vec<OtherVersion>,
}

/// A provider whose version has no pack, so that arguments, defaults and replacements may differ from a real plan's.
#[derive(Serialize, JsonSchema)]
pub struct OtherVersion {
    /// Such as `hashicorp/aws`.
    pub provider: String,
    /// The lock file's version, or else the constraints. Absent if neither is given, which asks for the newest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked: Option<String>,
    /// The version that was used, after the provider if that differs too: `5.100.0` or `hashicorp/google 7.33.0`.
    pub used: String,
}

impl OtherVersion {
    fn new((source, choice): (ProviderSource, Rc<Choice>)) -> OtherVersion {
        let Header { source: packed, version } = &choice.pack.header;
        OtherVersion {
            provider: format!("{}/{}", source.namespace, source.name),
            asked: choice.asked.text().map(ToString::to_string),
            used: match choice.is_lookalike {
                true => format!("{}/{} {version}", packed.namespace, packed.name),
                false => version.to_string(),
            },
        }
    }
}

/// An error or a warning, with its place in lines and columns.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Diagnostic")]
pub struct LocatedDiagnostic {
    pub severity: Severity,
    /// Terraform's own summary line where it has one.
    pub summary: String,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
    /// The instance that was being planned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The values involved, such as `var.size is "large"`.
    pub values: Vec<String>,
    /// How it came about, such as each edge of a cycle, or the way that a sensitive mark took.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub causes: Vec<DiagnosticCause>,
    /// What to do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct DiagnosticCause {
    /// One plain sentence.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Location>,
}

impl LocatedDiagnostic {
    pub(super) fn new(problem: &Diagnostic, sources: &Sources) -> LocatedDiagnostic {
        let cause = |(message, span): &(String, Option<Span>)| DiagnosticCause {
            message: message.clone(),
            location: span.and_then(|span| sources.locate(span)),
        };
        LocatedDiagnostic {
            severity: problem.severity,
            summary: problem.summary.to_string(),
            detail: problem.detail.clone(),
            location: problem.span.and_then(|span| sources.locate(span)),
            address: problem.address.clone(),
            values: problem.values.clone(),
            causes: problem.causes.iter().map(cause).collect(),
            advice: problem.advice.clone(),
        }
    }
}

impl Outcome {
    pub(super) fn new(graph: &Graph, sources: &Sources, diagnostics: &[Diagnostic]) -> Outcome {
        Outcome::hiding(&graph.secret_literals, graph, sources, diagnostics)
    }

    pub(super) fn hiding(
        literals: &SecretLiterals,
        graph: &Graph,
        sources: &Sources,
        diagnostics: &[Diagnostic],
    ) -> Outcome {
        let (secrets, texts) = (literals.hidden(sources, diagnostics), literals.texts(sources));
        let report = |problem: &Diagnostic| LocatedDiagnostic {
            detail: texts.removed_from(&problem.detail),
            values: problem.values.iter().map(|sentence| texts.removed_from(sentence)).collect(),
            ..LocatedDiagnostic::new(problem, sources)
        };
        let mut diagnostics: Vec<_> = diagnostics.iter().map(report).collect();
        diagnostics.sort_by_cached_key(|report| {
            // Within a line they stay in the order of evaluation, as in Terraform.
            let place = report.location.as_ref().map(|at| (at.file.clone(), at.start.line));
            (report.severity == Severity::Warning, place)
        });
        let secrets = secrets.into_iter().filter_map(|span| sources.locate(span)).collect();
        let other_versions = graph.catalog.inexact_choices().into_iter().map(OtherVersion::new).collect();
        Outcome {
            version: graph.release.to_string(),
            unconfirmed: graph.release.is_unconfirmed(),
            diagnostics,
            missing_files: sources.missing(),
            secrets,
            other_versions,
        }
    }
}
