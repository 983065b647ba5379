//! Which literals in the source reach something sensitive. It works from syntax alone and errs towards hiding,
//! because a configuration that does not load is quoted and shared like any other.

mod declarations;
mod flow;
mod made_up;
mod sinks;
mod unparsed;
mod wanted;

pub use declarations::{Declarations, PINS_FILE};
pub use flow::{Demand, Literal};
pub use made_up::MadeUp;

use flow::LiteralForm;
use rustc_hash::FxHashSet;

use crate::diag::{Diagnostic, FileId, Span};
use crate::provider::Catalog;
use crate::source::Sources;
use crate::state::Secrets;

/// What must be hidden when the source is shown to anyone else.
#[derive(Default)]
pub struct SecretLiterals {
    /// Those that reach something sensitive, in source order.
    pub reaching: Vec<Literal>,
    /// Whatever may be a literal in text that did not parse.
    unparsed: Vec<Span>,
    variables_files: Vec<FileId>,
}

impl SecretLiterals {
    /// What to hide in lines that are quoted. In the files that `problems` point into, that is more than elsewhere.
    pub fn hidden(&self, sources: &Sources, problems: &[Diagnostic]) -> Vec<Span> {
        let mut spans: Vec<Span> =
            self.reaching.iter().map(|literal| literal.span).chain(self.unparsed.iter().copied()).collect();
        let quoted: FxHashSet<FileId> = problems.iter().filter_map(|problem| Some(problem.span?.file)).collect();
        for file in quoted.into_iter().filter_map(|id| sources.file(id)) {
            if self.variables_files.contains(&file.id) || file.path.ends_with(".tfmock.hcl") {
                spans.extend(unparsed::variables_file_literals(file));
            } else if file.has_failed_as_template() {
                spans.extend(unparsed::template_literals(file));
            }
        }
        spans.sort_by_key(|span| (span.file.0, span.start, std::cmp::Reverse(span.end)));
        spans.dedup_by(|later, earlier| earlier.contains(*later));
        spans
    }

    /// Whether any literal within a span reaches something sensitive.
    pub fn are_in(&self, span: Span) -> bool {
        let next = self.reaching.partition_point(|it| (it.span.file.0, it.span.start) < (span.file.0, span.start));
        self.reaching.get(next).is_some_and(|literal| span.contains(literal.span))
    }

    /// The strings among them, which have no mark yet on their way to what is sensitive.
    pub fn texts(&self, sources: &Sources) -> Secrets {
        let texts = self.reaching.iter().filter_map(|literal| match &literal.form {
            LiteralForm::Whole(value) => value.as_str().cloned(),
            LiteralForm::File => Some(sources.text(literal.span).trim().into()),
            LiteralForm::Text => None,
        });
        Secrets::new(texts.filter(|text| text.len() >= crate::state::SHORTEST_EQUAL).collect())
    }
}

impl Declarations {
    /// Everything sensitive that is declared here, and whatever else had better not be passed on.
    pub fn sinks_for_sharing(&self, sources: &Sources, catalog: &Catalog) -> Vec<Demand> {
        [sinks::all(self, sources, catalog), sinks::undeclared(self)].concat()
    }

    /// An error for each piece of text in which secrets cannot be told from the rest.
    pub fn syntax_errors(&self, sources: &Sources) -> Vec<Diagnostic> {
        let error = |&(_, span): &(_, Span)| {
            let errors = sources.file(span.file).map_or(&[][..], |file| &file.parsed().errors);
            let own = errors.iter().find(|error| error.span.is_none_or(|at| span.contains(at))).cloned();
            own.unwrap_or_else(|| Diagnostic::error("Invalid block", "This is not written as blocks are.").at(span))
        };
        self.broken.iter().map(error).collect()
    }

    /// The literals that reach `sinks`, and each named value that lies on their way.
    pub fn trace(&self, sources: &Sources, sinks: Vec<Demand>) -> (SecretLiterals, Vec<Demand>) {
        let (mut reaching, passed) = flow::follow(self, sources, sinks);
        reaching.sort_by_key(|literal| (literal.span.file.0, literal.span.start, std::cmp::Reverse(literal.span.end)));
        reaching.dedup_by(|later, earlier| earlier.span.contains(later.span));
        let broken = self.broken.iter().filter_map(|(_, span)| Some((sources.file(span.file)?, *span)));
        let unparsed = broken.flat_map(|(file, span)| unparsed::literals(file, file.tokens(), span)).collect();
        (SecretLiterals { reaching, unparsed, variables_files: self.variables_files.clone() }, passed)
    }

    pub fn secret_literals(&self, sources: &Sources, catalog: &Catalog) -> SecretLiterals {
        self.trace(sources, sinks::all(self, sources, catalog)).0
    }
}
