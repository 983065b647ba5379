//! What an editor asks about the text of a configuration: its symbols, what may be typed, and what a position means.

mod argument;
mod broken;
mod completion;
mod cursor;
mod mend;
mod subject;
mod symbols;

pub use argument::{ArgumentFacts, argument_at};
pub use broken::without_broken_nodes;
pub use completion::{Completion, CompletionKind, complete};
pub use mend::{without_blocks_at, without_syntax_errors};
pub use subject::{Subject, subject_at};
pub use symbols::{Symbol, symbols};
