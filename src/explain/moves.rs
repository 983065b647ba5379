//! Objects that a plan destroys at one address and creates again at another.

use std::cell::Cell;
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::causes::Explainer;
use super::likeness::{Comparison, Likeness};
use super::search::Source;
use crate::addr::{InstanceAddr, InstanceId, Key, Mode};
use crate::graph::Repeatable;
use crate::plan::{Action, Instance, Plan};
use crate::syntax::Reference;
use crate::value::Value;

/// How many objects are tried for each clue, which keeps the search linear.
const MOST_TRIED: usize = 16;

pub struct MissingMove {
    pub from: InstanceId,
    pub to: InstanceId,
    /// Otherwise the two only look alike, or another object would fit as well.
    pub is_certain: bool,
    /// The instances that must keep their objects for this one to keep its own.
    pub needs: Vec<InstanceId>,
}

#[derive(Default)]
pub struct MissingMoves {
    /// In dependency order.
    pub all: Vec<MissingMove>,
    by_from: FxHashMap<InstanceId, usize>,
    by_to: FxHashMap<InstanceId, usize>,
}

impl MissingMoves {
    pub fn leaving(&self, id: InstanceId) -> Option<&MissingMove> {
        self.all.get(*self.by_from.get(&id)?)
    }

    pub fn arriving(&self, id: InstanceId) -> Option<&MissingMove> {
        self.all.get(*self.by_to.get(&id)?)
    }
}

impl Explainer<'_> {
    pub fn missing_moves(&self) -> &MissingMoves {
        self.missing_moves.get_or_init(|| Matcher::new(self).map(Matcher::run).unwrap_or_default())
    }

    /// What to add to the sentence about an instance at either end of a missing move.
    pub(super) fn move_sentence(&self, id: InstanceId) -> Option<String> {
        let moves = self.missing_moves();
        let (found, other, what) = match moves.arriving(id) {
            Some(found) => (found, found.from, "destroyed"),
            None => moves.leaving(id).map(|found| (found, found.to, "created"))?,
        };
        let object = if found.is_certain { "The same object" } else { "An object just like it" };
        let cure = match self.plan.instance(found.from).action {
            Action::Delete if self.plan.instance(found.to).action == Action::Create => "a `moved` block",
            _ => "keys that do not shift, with `moved` blocks,",
        };
        Some(format!(" {object} is {what} at {}: {cure} would keep it.", self.address(other)))
    }
}

fn is_replaced_for_its_arguments(instance: &Instance) -> bool {
    instance.action.is_replace() && !instance.replace_paths.is_empty()
}

fn loses_object(instance: &Instance) -> bool {
    (instance.action == Action::Delete || is_replaced_for_its_arguments(instance))
        && instance.deposed.is_none()
        && instance.address.resource.mode == Mode::Managed
}

fn keys_of(address: &InstanceAddr) -> Vec<&Key> {
    let keys = address.module.steps().into_iter().map(|step| &step.key).chain([&address.key]);
    keys.filter(|key| !key.is_none()).collect()
}

fn clue(instance: &Instance, about: impl Hash) -> u64 {
    FxBuildHasher.hash_one((&instance.address.resource.type_name, about))
}

/// What the addresses of an object's two places may have in common, the most first.
fn address_clues(instance: &Instance) -> [u64; 4] {
    let (name, keys) = (&instance.address.resource.name, keys_of(&instance.address));
    [clue(instance, (0, name, &keys)), clue(instance, (1, &keys)), clue(instance, (2, name)), clue(instance, 3)]
}

fn visit_leaves(value: &Value, visit: &mut dyn FnMut(&Value)) {
    visit(value);
    value.children().for_each(|part| visit_leaves(part, visit));
}

/// The objects that share a clue, and how many at the start are taken.
type Candidates = (Vec<InstanceId>, Cell<usize>);

struct Matcher<'a> {
    explainer: &'a Explainer<'a>,
    plan: &'a Plan,
    by_clue: FxHashMap<u64, Candidates>,
    /// For each instance that makes an object, the one whose object it asks for. That may be itself.
    kept: FxHashMap<InstanceId, InstanceId>,
    taken: FxHashSet<InstanceId>,
    /// Each with whether its name is the same.
    found: Vec<(MissingMove, bool)>,
}

impl<'a> Matcher<'a> {
    /// `None` if nothing can have lost its place.
    fn new(explainer: &'a Explainer<'a>) -> Option<Self> {
        let plan = explainer.plan;
        let may_move =
            |it: &Instance| loses_object(it) && (it.action == Action::Delete || !keys_of(&it.address).is_empty());
        if plan.destroy || !plan.instances.iter().any(may_move) {
            return None;
        }
        let mut by_clue: FxHashMap<u64, Candidates> = FxHashMap::default();
        for &id in plan.sorted_ids().iter().filter(|&&id| may_move(plan.instance(id))) {
            let instance = plan.instance(id);
            let mut add = |clue| {
                let (ids, _) = by_clue.entry(clue).or_default();
                ids.extend((ids.last() != Some(&id)).then_some(id));
            };
            address_clues(instance).into_iter().for_each(&mut add);
            visit_leaves(&instance.before, &mut |leaf| {
                leaf.as_key().into_iter().for_each(|it| add(clue(instance, it)))
            });
        }
        let (kept, taken, found) = Default::default();
        Some(Matcher { explainer, plan, by_clue, kept, taken, found })
    }

    fn run(mut self) -> MissingMoves {
        let plan = self.plan;
        let makes_object = |it: &Instance| it.action == Action::Create || is_replaced_for_its_arguments(it);
        let new = Vec::from_iter(
            (0..plan.instances.len() as u32).map(InstanceId).filter(|&id| makes_object(plan.instance(id))),
        );
        // Within a block, a rough match must not take the object that a later instance matches exactly.
        for block in new.chunk_by(|&a, &b| plan.node_of(plan.instance(a)) == plan.node_of(plan.instance(b))) {
            for is_rough in [false, true] {
                block.iter().for_each(|&id| self.find_object(id, is_rough));
            }
        }
        // One instance of a module that is swapped for another has parts that are alike, such as its passwords.
        let unmatched = new.iter().filter(|id| !self.kept.contains_key(id));
        let differing: FxHashSet<_> = unmatched.map(|&id| &plan.instance(id).address.module).collect();
        let mut moves = MissingMoves::default();
        for (found, has_same_name) in self.found {
            let [from, to] = [found.from, found.to].map(|id| &plan.instance(id).address);
            let is_swap = from.module != to.module && is_key_change(from, to) && differing.contains(&to.module);
            if has_same_name || !is_swap {
                moves.by_from.insert(found.from, moves.all.len());
                moves.by_to.insert(found.to, moves.all.len());
                moves.all.push(found);
            }
        }
        moves
    }

    fn find_object(&mut self, id: InstanceId, is_rough: bool) {
        if self.kept.contains_key(&id) {
            return;
        }
        let (plan, new) = (self.plan, self.plan.instance(id));
        let comparison = Comparison { explainer: self.explainer, kept: &self.kept };
        let mut fitting = self.candidates(id).into_iter().filter_map(|old| {
            let likeness = comparison.of(plan.instance(old), new)?;
            (old == id || self.is_same(plan.instance(old), new, &likeness, is_rough)).then_some((old, likeness))
        });
        let Some((from, likeness)) = fitting.next() else { return };
        let old = plan.instance(from);
        let has_rival = from != id && keys_of(&old.address) != keys_of(&new.address) && fitting.next().is_some();
        let is_plain = old.address.resource == new.address.resource || likeness.has_same_text;
        let is_certain = !has_rival && (likeness.has_same_name || (!is_rough && is_plain && !likeness.is_assumed));
        drop(fitting);
        self.kept.insert(id, from);
        self.taken.insert(from);
        if from != id {
            self.found.push((MissingMove { from, to: id, is_certain, needs: likeness.needs }, likeness.has_same_name));
        }
    }

    /// The likeliest first. An instance that is replaced only because something upstream moves keeps its own object.
    fn candidates(&self, id: InstanceId) -> Vec<InstanceId> {
        let new = self.plan.instance(id);
        let (mut rarest, mut follows_a_move): (Option<&Candidates>, _) = (None, false);
        let mut look_at = |leaf: &Value| {
            let old = self.old_value(leaf);
            follows_a_move |= old.is_some();
            let sharing = old.unwrap_or(leaf).as_key().and_then(|it| self.by_clue.get(&clue(new, it)));
            rarest = rarest.into_iter().chain(sharing).min_by_key(|(ids, _)| ids.len());
        };
        // Most replacements are no move, and that shows in the arguments that force them.
        match new.action {
            Action::Create => visit_leaves(&new.config, &mut look_at),
            _ => {
                let forcing = new.replace_paths.iter().filter_map(|path| new.config.child(path.0.first()?));
                forcing.for_each(|argument| visit_leaves(argument, &mut look_at));
            }
        }
        let by_address = |clue| self.by_clue.get(&clue).filter(|_| new.action == Action::Create || follows_a_move);
        let [same_address, same_keys, same_name, same_type] = address_clues(new).map(by_address);
        let mut found = Vec::from_iter((new.action != Action::Create && !self.taken.contains(&id)).then_some(id));
        for (ids, skipped) in [same_address, same_keys, rarest, same_name, same_type].into_iter().flatten() {
            skipped.set(skipped.get() + ids[skipped.get()..].iter().take_while(|old| self.taken.contains(old)).count());
            for old in ids[skipped.get()..].iter().take(MOST_TRIED) {
                found.extend((!self.taken.contains(old) && !found.contains(old)).then_some(*old));
            }
        }
        found
    }

    /// For an unknown result of an instance that asks for an old object, what that object has.
    fn old_value(&self, value: &Value) -> Option<&Value> {
        match self.explainer.source_of(Some(value).filter(|it| it.is_unknown())?)? {
            Source::Attribute { instance, name } => self.plan.instance(*self.kept.get(&instance)?).before.get(&name),
            Source::Impure { .. } => None,
        }
    }

    fn is_same(&self, old: &Instance, new: &Instance, likeness: &Likeness, is_rough: bool) -> bool {
        let (from, to) = (&old.address, &new.address);
        let is_whole = old.action == Action::Delete && new.action == Action::Create;
        let is_same_provider =
            (&old.provider.source, &old.provider.alias) == (&new.provider.source, &new.provider.alias);
        if from.resource.type_name != to.resource.type_name || !is_same_provider {
            return false;
        }
        if !is_whole && from.without_keys() != to.without_keys() {
            return false;
        }
        if is_key_change(from, to) {
            // One key for another is most often one object for another.
            return (likeness.has_same_name || likeness.updates == 0) && self.follows_its_key(from, new);
        }
        let has_provisioners = new.declaration.as_ref().is_some_and(|it| !it.block.provisioners.is_empty());
        let is_exact =
            likeness.updates == 0 && (likeness.has_same_text || from.resource == to.resource || !has_provisioners);
        likeness.has_same_name || is_exact || (is_rough && from.resource == to.resource && likeness.has_same_fixed_text)
    }

    /// Whether each block whose key differs gives its instances different arguments.
    fn follows_its_key(&self, from: &InstanceAddr, new: &Instance) -> bool {
        let (graph, Some(declaration)) = (&self.plan.graph, &new.declaration) else { return false };
        let levels = graph.levels(declaration.id, &new.address).into_iter().zip(graph.levels(declaration.id, from));
        levels.filter(|(new, old)| new.key != old.key).all(|(level, _)| {
            let mut uses_key = false;
            let mut visit = |reference: &Reference, _| uses_key |= matches!(&*reference.root.text, "each" | "count");
            match level.block {
                Repeatable::Resource(_) => declaration.arguments.visit_references(&mut visit),
                Repeatable::Call(child) => {
                    let arguments = graph.call_of(child).into_iter().flat_map(|(_, call)| &call.arguments);
                    arguments.for_each(|argument| argument.value.visit_references(&mut visit));
                }
            }
            uses_key
        })
    }
}

/// Whether two addresses differ only in keys, and no block changes between `count`, `for_each` and neither.
fn is_key_change(from: &InstanceAddr, to: &InstanceAddr) -> bool {
    let kinds = |address| keys_of(address).into_iter().map(std::mem::discriminant);
    from.without_keys() == to.without_keys() && kinds(from).eq(kinds(to))
}
