//! The blocks that are counted over each list, and the keys that they would have with `for_each`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::experiments::Experiments;
use super::fault::{Conversion, Moves};
use crate::Str;
use crate::addr::{InstanceAddr, Key, Mode, ModuleAddr};
use crate::config::ModuleId;
use crate::eval::reference_text;
use crate::graph::{Level, NodeKind, Repeatable, Target};
use crate::plan::{Instance, Plan};
use crate::state::Secrets;
use crate::syntax::Expr;
use crate::value::{Marks, Value};

/// One list in one module.
pub(super) struct List<'a> {
    pub module: ModuleId,
    pub expr: &'a Expr,
    /// Resources, data sources and calls.
    pub blocks: Vec<Repeatable>,
    /// In each instance of the module where a block has instances.
    pub values: FxHashMap<&'a ModuleAddr, &'a Value>,
    /// The managed instances that the blocks make, directly or in their modules.
    instances: Vec<&'a Instance>,
}

pub(super) struct Lists<'a> {
    plan: &'a Plan,
    pub all: Vec<List<'a>>,
    by_block: FxHashMap<Repeatable, usize>,
    /// A literal has no mark yet on its way to a sensitive argument, and must not become a key either.
    secrets: Secrets,
}

impl<'a> Lists<'a> {
    pub fn new(experiments: &Experiments, plan: &'a Plan) -> Self {
        let graph = &*plan.graph;
        let mut lists =
            Lists { plan, all: Vec::new(), by_block: FxHashMap::default(), secrets: experiments.secret_texts() };
        let (mut by_text, mut by_count) = (FxHashMap::default(), FxHashMap::default());
        let blocks = graph.resources.keys().map(Repeatable::Resource).chain(graph.modules.keys().map(Repeatable::Call));
        for block in blocks.filter(|_| !plan.counted_lists.is_empty()) {
            let Some(written) = graph.written(block) else { continue };
            let Some(count) = graph.list_count(written.module, written.repetition) else { continue };
            let (module, expr) = (written.module, count.list);
            let at = *by_text.entry((module, experiments.text(expr.span))).or_insert(lists.all.len());
            if at == lists.all.len() {
                let (blocks, values, instances) = Default::default();
                lists.all.push(List { module, expr, blocks, values, instances });
            }
            lists.all[at].blocks.push(block);
            lists.by_block.insert(block, at);
            by_count.insert((module, expr.span), at);
        }
        for counted in &plan.counted_lists {
            if let Some(&at) = by_count.get(&(counted.module, counted.list)) {
                lists.all[at].values.insert(&counted.holder, &counted.value);
            }
        }
        let is_managed =
            |instance: &&Instance| instance.address.resource.mode == Mode::Managed && !instance.goes_away();
        for instance in plan.instances.iter().filter(|_| !by_count.is_empty()).filter(is_managed) {
            for (at, _) in lists.around(instance) {
                lists.all[at].instances.push(instance);
            }
        }
        lists
    }

    /// The lists that number an instance, the innermost first, each by its position in `all`.
    pub fn around<'i>(&self, instance: &'i Instance) -> Vec<(usize, Level<'i>)> {
        let levels = instance.declaration.iter().flat_map(|it| self.plan.graph.levels(it.id, &instance.address));
        levels.filter_map(|level| Some((*self.by_block.get(&level.block)?, level))).collect()
    }

    /// The moves for converting these lists' blocks to `for_each`. `origin` says where an instance's object is now.
    pub fn converted(&self, positions: &[usize], origin: &dyn Fn(&Instance) -> Option<InstanceAddr>) -> Option<Moves> {
        let (mut moves, mut attributes) = (Moves::default(), FxHashMap::default());
        for &at in positions {
            let list = &self.all[at];
            let key_attribute = list.key_attribute(&self.secrets)?;
            attributes.insert(at, key_attribute.clone());
            let variable = self.variable_behind(list);
            moves.conversions.push(Conversion {
                module: list.module,
                blocks: list.blocks.clone(),
                key_attribute,
                is_fixed: variable.is_none(),
            });
            moves.caveats.extend(variable.map(|name| {
                format!(
                    "The moves fit the value that {name} has here. Where it has another, they must be written anew."
                )
            }));
        }
        let mut seen = FxHashSet::default();
        for instance in positions.iter().flat_map(|&at| &self.all[at].instances).filter(|it| seen.insert(&it.address)) {
            let mut to = instance.address.clone();
            for (at, Level { holder, key, .. }) in self.around(instance) {
                let (Some(attribute), Key::Index(index)) = (attributes.get(&at), key) else { continue };
                let element = self.all[at].values.get(holder)?.items()?.get(*index as usize)?;
                to = to.with_key_at(holder.depth(), Key::Name(key_of(element, attribute.as_deref())?.clone()));
            }
            moves.objects.extend(origin(instance).map(|from| (from, to)));
        }
        Some(moves)
    }

    /// A reference that may give a list another value in another environment, or for another caller.
    fn variable_behind(&self, list: &List) -> Option<String> {
        let graph = &self.plan.graph;
        let (mut stack, mut seen, mut found) = (vec![list.expr], FxHashSet::default(), None);
        while let Some(expr) = stack.pop().filter(|_| found.is_none()) {
            expr.visit_references(&mut |reference, span| match graph.lookup(list.module, reference, span) {
                Ok((Target::ModulePath, _)) => {}
                Ok((Target::Value(node), _)) if reference.root.text == "local" => {
                    if let (NodeKind::Local(at), true) = (&graph.nodes[node].kind, seen.insert(node)) {
                        stack.push(&graph.module(list.module).locals[*at].value);
                    }
                }
                other => found = Some(reference_text(reference, other.map_or(1, |(_, used)| used))),
            });
        }
        found
    }
}

fn key_of<'v>(element: &'v Value, attribute: Option<&str>) -> Option<&'v Str> {
    let key = attribute.map_or(Some(element), |name| element.get(name))?;
    key.as_str().filter(|_| (key.marks | element.marks) == Marks::NONE)
}

impl List<'_> {
    /// What tells the elements apart: nothing more if they are strings, or else an attribute. Its values must be
    /// written in the configuration, and no secret.
    fn key_attribute(&self, secrets: &Secrets) -> Option<Option<Str>> {
        let first = self.values.values().find_map(|value| value.items()?.first())?;
        let names = first.entries().unwrap_or_default().iter().map(|(name, _)| name);
        let is_likely = |name: &&Str| matches!(&***name, "name" | "key" | "id");
        let names =
            names.clone().filter(is_likely).chain(names.clone().filter(|name| name.ends_with("name"))).chain(names);
        let tells_apart = |attribute: &Option<&Str>| {
            self.values.values().all(|value| {
                let mut seen = FxHashSet::default();
                let mut keys = value.children().map(|element| key_of(element, attribute.map(|name| &**name)));
                value.items().is_some()
                    && value.marks == Marks::NONE
                    && keys
                        .all(|key| key.is_some_and(|key| seen.insert(&**key) && !secrets.occur_in(&Value::string(key))))
            })
        };
        std::iter::once(None).chain(names.map(Some)).find(tells_apart).map(Option::<&Str>::cloned)
    }
}
