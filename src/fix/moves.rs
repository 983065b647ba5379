//! Fixes that write `moved` blocks.

use rustc_hash::{FxHashMap, FxHashSet};

use super::FixContext;
use super::edit::{Draft, Edit, end_of};
use crate::addr::{InstanceAddr, Key, Pattern};
use crate::check::Moves;
use crate::config::ModuleId;
use crate::diag::Span;
use crate::graph::AddressInConfig;
use crate::release::Rule;

/// One `moved` block.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Statement {
    /// The module that it is written in. Its addresses are relative to that.
    home: ModuleId,
    from: Pattern,
    to: Pattern,
}

fn pattern_of(address: &InstanceAddr) -> Pattern {
    let modules = address.module.steps().into_iter().map(|step| (step.name.clone(), step.key.clone())).collect();
    Pattern { modules, resource: Some((address.resource.clone(), address.key.clone())) }
}

fn has_keys(pattern: &Pattern) -> bool {
    pattern
        .modules
        .iter()
        .map(|(_, key)| key)
        .chain(pattern.resource.iter().map(|(_, key)| key))
        .any(|it| !it.is_none())
}

impl FixContext<'_> {
    /// With `is_short`, one block moves a whole resource or module where it can, and stands beside it. Otherwise each
    /// object has a block in the root module, which also serves where modules are merged or split.
    pub(super) fn add_moves(&self, moves: &Moves, is_short: bool) -> Option<Draft> {
        self.graph.release.has(Rule::MovedBlocks).then_some(())?;
        let (mut edits, mut caveats) = (Vec::new(), moves.caveats.clone());
        for conversion in &moves.conversions {
            edits.extend(self.count_to_for_each(conversion, moves.may_use_positions, &mut caveats)?);
        }
        let are_keys_fixed = !moves.conversions.is_empty() && moves.conversions.iter().all(|it| it.is_fixed);
        let mut statements = moves.objects.iter().map(|(from, to)| {
            let whole = Statement { home: ModuleId::ROOT, from: pattern_of(from), to: pattern_of(to) };
            if is_short { self.nearest(self.widest(whole), are_keys_fixed) } else { whole }
        });
        edits.extend(self.moved_blocks(&mut statements)?);
        let (kind, title) = match moves.conversions.first() {
            Some(conversion) => {
                let names = conversion.blocks.iter().filter_map(|&block| Some(self.graph.written(block)?.name));
                let name = names.min_by_key(|name| name.starts_with("data."))?;
                let others = if conversion.blocks.len() > 1 { " and what is counted with it" } else { "" };
                ("count-to-for-each", format!("Use for_each for {name}{others}, with moved blocks"))
            }
            None => {
                let ((from, to), others) = (moves.objects.first()?, moves.objects.len() - 1);
                let others = if others > 0 { format!(", and {others} more") } else { String::new() };
                ("add-moved", format!("Move {from} to {to}{others}"))
            }
        };
        Some(Draft { caveats, ..Draft::new(kind, title, edits)? })
    }

    fn module_at(&self, home: ModuleId, steps: &[(crate::Str, Key)]) -> Option<ModuleId> {
        match self.graph.find_module(home, steps.iter().map(|(name, _)| name)) {
            AddressInConfig::Module(module) => Some(module),
            _ => None,
        }
    }

    /// Moves the whole module or resource, if nothing of it is left at the old address.
    fn widest(&self, mut statement: Statement) -> Statement {
        let Statement { home, from, to } = &mut statement;
        let old_module = self.module_at(*home, &from.modules);
        let is_same_call = old_module == self.module_at(*home, &to.modules);
        if from.resource == to.resource && (old_module.is_none() || is_same_call) {
            let (mut old, mut new) = (from.modules.clone(), to.modules.clone());
            while old.last().is_some() && old.last() == new.last() {
                old.pop();
                new.pop();
            }
            // A module cannot move into itself, or out of itself.
            if !old.starts_with(&new) && !new.starts_with(&old) {
                if let (Some((_, old_key)), Some((_, new_key))) = (old.last_mut(), new.last_mut())
                    && old_key == new_key
                    && !is_same_call
                {
                    (*old_key, *new_key) = (Key::None, Key::None);
                }
                (*from, *to) = (Pattern { modules: old, resource: None }, Pattern { modules: new, resource: None });
            }
        }
        if let (Some((name, old_key)), Some((_, new_key))) = (&mut from.resource, &mut to.resource)
            && old_key == new_key
            && old_module.and_then(|module| self.graph.find_resource(module, name)).is_none()
        {
            (*old_key, *new_key) = (Key::None, Key::None);
        }
        statement
    }

    /// In the innermost module that holds both ends, unless its callers may give it other keys.
    fn nearest(&self, statement: Statement, are_keys_fixed: bool) -> Statement {
        let Statement { home, from, to } = &statement;
        let shared = from.modules.iter().zip(&to.modules).take_while(|(old, new)| old == new).count();
        let below = |pattern: &Pattern| Pattern { modules: pattern.modules[shared..].to_vec(), ..pattern.clone() };
        let (from, to, inner) = (below(from), below(to), self.module_at(*home, &to.modules[..shared]));
        match inner.filter(|&inner| !self.graph.module(inner).downloaded) {
            Some(home) if are_keys_fixed || !(has_keys(&from) || has_keys(&to)) => Statement { home, from, to },
            _ => statement,
        }
    }

    /// Each goes below the block that it moves something to.
    fn moved_blocks(&self, statements: &mut dyn Iterator<Item = Statement>) -> Option<Vec<Edit>> {
        let (mut edits, mut by_block, mut seen) = (Vec::<Edit>::new(), FxHashMap::default(), FxHashSet::default());
        for Statement { home, from, to } in statements {
            let block: Span = match to.modules.first() {
                Some((name, _)) => self.graph.module(home).calls[self.graph.modules[home].call(name)?].span,
                None => self.declared(self.graph.find_resource(home, &to.resource.as_ref()?.0)?).block.span,
            };
            let text = format!("\n\nmoved {{\n  from = {from}\n  to   = {to}\n}}");
            if seen.insert((block, text.clone())) {
                let line = self.sources.file(block.file)?.line(block.end);
                let end = line.start + self.sources.text(line).trim_end().len() as u32;
                let at = *by_block.entry(block).or_insert(edits.len());
                match edits.get_mut(at) {
                    Some((_, earlier)) => earlier.push_str(&text),
                    None => edits.push((end_of(Span { end, ..block }), text)),
                }
            }
        }
        Some(edits)
    }
}
