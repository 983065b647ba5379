//! A reference read as the address of a module, a resource or an instance.

use super::ast::*;
use crate::Str;
use crate::addr::{Key, Mode, Pattern, ResourceName};
use crate::diag::{Diagnostic, Span};
use crate::limits::MODULE_DEPTH;
use crate::value::Value;

/// An address whose keys are still expressions: one entry for each module, then one for the resource.
pub struct OpenAddress<'a> {
    /// Without keys.
    pub pattern: Pattern,
    pub keys: Vec<Option<&'a Expr>>,
}

fn invalid(detail: &str, span: Span) -> Diagnostic {
    Diagnostic::error("Invalid address", detail).at(span)
}

struct Steps<'a> {
    root: Option<&'a Str>,
    rest: &'a [Step],
}

impl<'a> Steps<'a> {
    fn name(&mut self) -> Option<&'a Str> {
        self.root.take().or_else(|| {
            let name = self.rest.first()?.attribute()?;
            self.rest = &self.rest[1..];
            Some(name)
        })
    }

    fn key(&mut self) -> Option<&'a Expr> {
        let [Step { kind: StepKind::Index(key), .. }, rest @ ..] = self.rest else { return None };
        self.rest = rest;
        Some(key)
    }
}

impl Reference {
    pub fn span(&self) -> Span {
        self.steps.last().map_or(self.root.span, |last| self.root.span.to(last.span))
    }

    /// Whether there is no splat, and every key is written out.
    pub fn is_static(&self) -> bool {
        self.steps.iter().all(Step::is_written_out)
    }

    pub fn open_address(&self) -> Result<OpenAddress<'_>, Diagnostic> {
        let span = self.span();
        let mut steps = Steps { root: Some(&self.root.text), rest: &self.steps };
        let (mut pattern, mut keys) = (Pattern { modules: Vec::new(), resource: None }, Vec::new());
        while let Some(first) = steps.name() {
            if &**first == "module" {
                let name = steps.name().ok_or_else(|| {
                    Diagnostic::error("Invalid address operator", "Write a module as module.NAME.").at(span)
                })?;
                pattern.modules.push((name.clone(), Key::None));
                MODULE_DEPTH.check(pattern.modules.len()).map_err(|error| error.at(span))?;
                keys.push(steps.key());
                continue;
            }
            let (mode, type_name) = match &**first {
                "data" => (Mode::Data, steps.name()),
                "ephemeral" => (Mode::Ephemeral, steps.name()),
                "resource" => (Mode::Managed, steps.name()),
                "var" | "local" | "count" | "each" | "path" | "self" | "terraform" => (Mode::Managed, None),
                _ => (Mode::Managed, Some(first)),
            };
            let (Some(type_name), Some(name)) = (type_name, steps.name()) else {
                return Err(invalid("Write a resource as TYPE.NAME.", span));
            };
            pattern.resource =
                Some((ResourceName { mode, type_name: type_name.clone(), name: name.clone() }, Key::None));
            keys.push(steps.key());
            break;
        }
        match steps.rest.first() {
            Some(extra) if pattern.resource.is_none() => {
                Err(Diagnostic::error("Invalid address operator", "A module takes one key.").at(extra.span))
            }
            Some(extra) => Err(invalid("An address ends at a resource or at its key.", extra.span)),
            None => Ok(OpenAddress { pattern, keys }),
        }
    }

    /// The address, whose keys must be written out.
    pub fn address(&self) -> Result<Pattern, Diagnostic> {
        let OpenAddress { mut pattern, keys } = self.open_address()?;
        let module_count = pattern.modules.len();
        let slots =
            pattern.modules.iter_mut().map(|(_, key)| key).chain(pattern.resource.iter_mut().map(|(_, key)| key));
        for (position, (slot, written)) in slots.zip(keys).enumerate() {
            let Some(written) = written else { continue };
            *slot = written.as_literal().and_then(Value::as_key).ok_or_else(|| {
                let summary = if position < module_count { "Invalid address operator" } else { "Invalid address" };
                Diagnostic::error(summary, "An instance key is a string or a whole number.").at(written.span)
            })?;
        }
        Ok(pattern)
    }
}
