//! Places in the source and the problems found there. Knows nothing of lines, columns or how they are printed.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub u32);

impl FileId {
    /// For what is written in no file.
    pub const NONE: FileId = FileId(u32::MAX);
}

/// A range of UTF-8 bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const NOWHERE: Span = Span { file: FileId::NONE, start: 0, end: 0 };

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// Names a kind of problem that other code treats in a way of its own. Summaries are only for people to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    /// Our refusal rather than the user's error, so `try` and `can` must not swallow it.
    LimitExceeded,
    /// An ephemeral value where the plan or the state would have to store it.
    EphemeralUse,
    /// An error in an instance that exists only if a stand-in is right, and so only a warning.
    RestsOnStandIn,
    /// A resource or data block that refers to itself.
    SelfReferentialBlock,
    /// A reference to a resource or a module that is not declared.
    UndeclaredBlock,
    /// A reference to a variable or a local that is not declared.
    UndeclaredValue,
    /// A warning of what becomes an error once a `dynamic` block has an element.
    InDynamicContent,
}

/// Boxed, so that a `Result` on the evaluator's hot path stays small.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Problem>);

#[derive(Clone, Debug)]
pub struct Problem {
    pub severity: Severity,
    pub code: Option<Code>,
    /// Terraform's own summary line where it has one, so that people can search for it.
    pub summary: Cow<'static, str>,
    pub detail: String,
    pub span: Option<Span>,
    /// The instance that was being planned.
    pub address: Option<String>,
    /// The values involved, as sentences such as `var.size is "large"`. Never sensitive ones.
    pub values: Vec<String>,
    /// How it came about: a sentence and a place for each step, such as each edge of a cycle.
    pub causes: Vec<(String, Option<Span>)>,
    pub advice: Option<String>,
}

impl Diagnostic {
    pub fn error(summary: impl Into<Cow<'static, str>>, detail: impl Into<String>) -> Self {
        Self::new(Severity::Error, summary.into(), detail.into())
    }

    pub fn warning(summary: impl Into<Cow<'static, str>>, detail: impl Into<String>) -> Self {
        Self::new(Severity::Warning, summary.into(), detail.into())
    }

    fn new(severity: Severity, summary: Cow<'static, str>, detail: String) -> Self {
        let (code, span, address, values, causes, advice) = Default::default();
        Self(Box::new(Problem { severity, code, summary, detail, span, address, values, causes, advice }))
    }

    /// Locates the problem, unless it already has a tighter place.
    #[must_use]
    pub fn at(mut self, span: Span) -> Self {
        self.0.span.get_or_insert(span);
        self
    }

    #[must_use]
    pub fn with_code(mut self, code: Code) -> Self {
        self.0.code = Some(code);
        self
    }

    pub fn is_limit(&self) -> bool {
        self.code == Some(Code::LimitExceeded)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Problem;

    fn deref(&self) -> &Problem {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Problem {
        &mut self.0
    }
}

pub fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}
