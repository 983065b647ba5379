//! How much input and work the engine accepts. Past a limit the answer is a diagnostic that names it.

use std::cell::Cell;

use crate::diag::Diagnostic;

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
pub const PROVIDERS: Limit = Limit { what: "providers in one module or module call", most: 1000 };
pub const MODULE_CALLS: Limit = Limit { what: "module calls in the whole tree", most: 20_000 };
pub const INSTANCES: Limit = Limit { what: "resource and module instances", most: 500_000 };
pub const EXPRESSION_DEPTH: Limit = Limit { what: "levels of expressions and templates", most: 600 };
pub const VALUE_DEPTH: Limit = Limit { what: "levels of nesting in one value", most: 256 };
pub const VALUE_SIZE: Limit = Limit { what: "elements in one value", most: 8_000_000 };
pub const STRING_BYTES: Limit = Limit { what: "bytes in one string", most: 32 << 20 };
pub const NUMBER_DIGITS: Limit = Limit { what: "digits in one number, written out in full", most: 10_000 };
pub const PATTERN_SIZE: Limit = Limit { what: "parts in one regular expression", most: 50_000 };
pub const TEMPLATE_DEPTH: Limit = Limit { what: "templates inside one another", most: 32 };
pub const RANDOM_LENGTH: Limit = Limit { what: "characters, bytes or elements in one random result", most: 65_536 };
pub const WORK: Limit = Limit { what: "steps of evaluation", most: 30_000_000 };

impl Limit {
    pub fn check(&self, amount: usize) -> Result<(), Diagnostic> {
        if amount <= self.most { Ok(()) } else { Err(self.exceeded()) }
    }

    #[cold]
    pub fn exceeded(&self) -> Diagnostic {
        Diagnostic::error(
            Diagnostic::LIMIT_EXCEEDED,
            format!("knownafter handles at most {} {}. Terraform itself may accept more.", self.most, self.what),
        )
    }
}

/// Counts the work of one plan. A step is about one expression, one element visited or 32 bytes of text.
#[derive(Default)]
pub struct Budget {
    spent: Cell<usize>,
}

impl Budget {
    pub fn spend(&self, steps: usize) -> Result<(), Diagnostic> {
        self.spent.set(self.spent.get().saturating_add(steps));
        WORK.check(self.spent.get())
    }

    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent.get() > WORK.most
    }
}
