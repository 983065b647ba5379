//! How much input and work the engine accepts. Past a limit the answer is a diagnostic that names it.

use std::cell::Cell;

use crate::diag::{Code, Diagnostic};

pub struct Limit {
    pub what: &'static str,
    pub most: usize,
}

pub const FILE_BYTES: Limit = Limit { what: "bytes in one configuration file", most: 32 << 20 };
pub const STATE_BYTES: Limit = Limit { what: "bytes in a state or a JSON plan", most: 256 << 20 };
pub const BLOCK_DEPTH: Limit = Limit { what: "levels of nested blocks", most: 32 };
pub const SYNTAX_DEPTH: Limit = Limit { what: "levels of brackets and operators in one expression", most: 256 };
pub const MODULE_DEPTH: Limit = Limit { what: "levels of module calls", most: 64 };
pub const EARLY_DEPTH: Limit = Limit { what: "variables and locals in a row behind a module's source", most: 32 };
pub const CONFIG_READS: Limit = Limit { what: "Terragrunt files that read one another in a row", most: 16 };
pub const PROVIDERS: Limit = Limit { what: "providers in one module or module call", most: 1000 };
pub const MODULE_CALLS: Limit = Limit { what: "module calls in the whole tree", most: 20_000 };
pub const TREE_BLOCKS: Limit = Limit { what: "blocks and named values in the whole tree", most: 1_000_000 };
pub const TREE_BYTES: Limit = Limit { what: "bytes of configuration in the whole tree", most: 128 << 20 };
pub const INSTANCES: Limit = Limit { what: "resource and module instances", most: 250_000 };
pub const MODULE_VALUES: Limit = Limit { what: "blocks and named values in all module instances", most: 3_000_000 };
pub const PRINTED_BYTES: Limit = Limit { what: "bytes in one plan or state, written out in full", most: 200 << 20 };
pub const EXPRESSION_DEPTH: Limit = Limit { what: "levels of expressions and templates", most: 600 };
pub const VALUE_DEPTH: Limit = Limit { what: "levels of nesting in one value", most: 256 };
pub const VALUE_SIZE: Limit = Limit { what: "elements in one value", most: 8_000_000 };
pub const STRING_BYTES: Limit = Limit { what: "bytes in one string", most: 32 << 20 };
pub const NUMBER_DIGITS: Limit = Limit { what: "digits in one number, written out in full", most: 10_000 };
pub const PATTERN_SIZE: Limit = Limit { what: "parts in one regular expression", most: 50_000 };
pub const TEMPLATE_DEPTH: Limit = Limit { what: "templates inside one another", most: 32 };
pub const RANDOM_LENGTH: Limit = Limit { what: "characters, bytes or elements in one random result", most: 65_536 };
pub const WORK_AT_ONCE: Limit = Limit { what: "steps of evaluation in one named value or instance", most: 10_000_000 };
pub const WORK: Limit = Limit { what: "steps of evaluation in one plan", most: 50_000_000 };

impl Limit {
    pub fn check(&self, amount: usize) -> Result<(), Diagnostic> {
        if amount <= self.most { Ok(()) } else { Err(self.exceeded()) }
    }

    #[cold]
    pub fn exceeded(&self) -> Diagnostic {
        let detail =
            format!("knownafter handles at most {} {}. Terraform itself may accept more.", self.most, self.what);
        Diagnostic::error("Limit exceeded", detail).with_code(Code::LimitExceeded)
    }
}

/// Counts what one plan costs. A step is about one expression, one element visited or 32 bytes of text.
/// Once it is past any of its limits, it refuses everything.
pub struct Budget {
    spent: Cell<usize>,
    /// Where the current evaluation must stop.
    allowed: Cell<usize>,
    printed: Cell<usize>,
    exceeded: Cell<Option<&'static Limit>>,
}

impl Default for Budget {
    fn default() -> Self {
        Budget { spent: 0.into(), allowed: WORK.most.into(), printed: 0.into(), exceeded: None.into() }
    }
}

impl Budget {
    /// Starts on one named value or instance.
    pub fn begin(&self) {
        if !self.is_exhausted() {
            self.allowed.set(WORK.most.min(self.spent.get() + WORK_AT_ONCE.most));
        }
    }

    /// Counts the steps since `spent` only towards [`WORK`], because their results are gone.
    /// [`WORK_AT_ONCE`] is there to bound memory.
    pub fn discard_since(&self, spent: usize) {
        if !self.is_exhausted() {
            self.allowed.set(WORK.most.min(self.allowed.get() + (self.spent.get() - spent)));
        }
    }

    /// For work that cannot stop half-way, such as a conversion. The next [`Budget::spend`] refuses if it was too much.
    pub fn count(&self, steps: usize) {
        self.spent.set(self.spent.get().saturating_add(steps));
    }

    pub fn spend(&self, steps: usize) -> Result<(), Diagnostic> {
        self.count(steps);
        if self.spent.get() < self.allowed.get() { Ok(()) } else { Err(self.overspent()) }
    }

    #[cold]
    fn overspent(&self) -> Diagnostic {
        self.refuse(if self.allowed.get() < WORK.most { &WORK_AT_ONCE } else { &WORK })
    }

    /// Counts bytes that the plan will show. `measure` is told how many are left, and may stop once it is past that.
    pub fn print(&self, measure: impl FnOnce(usize) -> usize) -> Result<(), Diagnostic> {
        let bytes = measure(PRINTED_BYTES.most.saturating_sub(self.printed.get()));
        self.printed.set(self.printed.get().saturating_add(bytes));
        if self.printed.get() <= PRINTED_BYTES.most { Ok(()) } else { Err(self.refuse(&PRINTED_BYTES)) }
    }

    #[cold]
    pub fn refuse(&self, limit: &'static Limit) -> Diagnostic {
        let first = self.exceeded.get().unwrap_or(limit);
        self.exceeded.set(Some(first));
        self.allowed.set(0);
        first.exceeded()
    }

    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    pub fn is_exhausted(&self) -> bool {
        self.exceeded.get().is_some()
    }
}

/// Whether any of these is the refusal of a limit.
pub fn any_exceeded(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_limit)
}
