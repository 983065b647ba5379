//! A schema for each type in a real plan, so that it prints with blocks, maps and "forces replacement" in place.
//! A built-in pack is used where it has every attribute. Otherwise the schema is guessed from the values.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::Str;
use crate::addr::Mode;
use crate::plan::Instance;
use crate::provider::schema::{Attribute, Block, Facts, NestedBlock, Nesting, Replacement, ResourceType};
use crate::provider::{Catalog, Lookup};
use crate::value::{Entry, Path, PathStep, Type, Value};

pub(super) fn assign_schemas(instances: &mut [Instance], overlays: &Catalog) {
    // It is never given the packs that are loaded on demand, so no answer depends on an earlier call.
    let catalog = Catalog::default();
    let mut by_type: FxHashMap<(Mode, Str), Vec<&mut Instance>> = FxHashMap::default();
    for instance in instances {
        let resource = &instance.address.resource;
        by_type.entry((resource.mode, resource.type_name.clone())).or_default().push(instance);
    }
    for ((mode, name), instances) in by_type {
        let provider = &instances[0].provider.source;
        let mut samples = Vec::new();
        for instance in instances.iter().filter(|instance| instance.has_effect()) {
            samples.extend_from_slice(&[&instance.before, &instance.after]);
        }
        let has_all = |schema: &ResourceType| {
            let is_known = |(name, _): &Entry| schema.block.member(name).is_some();
            samples.iter().all(|sample| sample.entries().unwrap_or_default().iter().all(is_known))
        };
        let schema = match catalog.resource_type(provider, mode, &name) {
            Lookup::Found(schema) if has_all(&schema) => schema,
            _ => Rc::new(ResourceType {
                provider: provider.name.clone(),
                overlay: overlays.overlay(provider, mode, &name),
                mode,
                name,
                schema_version: 0,
                legacy_sdk: false,
                deprecated: false,
                block: block(&samples),
            }),
        };
        for instance in instances {
            if instance.action.is_replace() && instance.reason.is_none() && instance.replace_paths.is_empty() {
                instance.replace_paths = forcing(&schema.block, instance);
            }
            instance.schema = Some(schema.clone());
        }
    }
}

/// Old releases do not say what forces a replacement, but a pack may know.
fn forcing(block: &Block, instance: &Instance) -> Vec<Path> {
    let forces = |attribute: &&Attribute| {
        let after = instance.after.get(&attribute.name);
        attribute.replacement == Replacement::Always
            && instance.before.get(&attribute.name) != after
            && !(attribute.computed && after.is_some_and(Value::is_unknown))
    };
    block.attributes.iter().filter(forces).map(|it| Path(vec![PathStep::Attribute(it.name.clone())])).collect()
}

fn shows_its_type(value: &&Value) -> bool {
    !value.is_null() && !value.is_unknown()
}

fn block(objects: &[&Value]) -> Rc<Block> {
    let mut members: FxHashMap<&Str, Vec<&Value>> = FxHashMap::default();
    for (name, value) in objects.iter().filter_map(|object| object.entries()).flatten() {
        members.entry(name).or_default().extend(Some(value).filter(shows_its_type));
    }
    let mut names: Vec<Str> = members.keys().map(|&name| name.clone()).collect();
    names.sort();
    let (mut attributes, mut blocks) = (Vec::new(), Vec::new());
    for name in names {
        let (samples, replacement) = (&members[&name], Replacement::Undecided);
        let elements = children(samples);
        // A list that is always empty is taken for blocks, which then print as nothing.
        let are_blocks = samples.iter().all(|sample| sample.items().is_some())
            && !samples.is_empty()
            && samples.iter().all(|sample| sample.children().all(|element| element.entries().is_some()));
        if are_blocks {
            // Several are matched by content, since a set's order means nothing.
            let nesting = if samples.iter().any(|sample| sample.len() > 1) { Nesting::Set } else { Nesting::List };
            let (block, facts) = (block(&elements), Facts::default());
            blocks.push(NestedBlock {
                name,
                nesting,
                min_items: 0,
                max_items: 0,
                replacement,
                computed: false,
                block,
                facts,
            });
        } else {
            attributes.push(Attribute {
                ty: ty(samples),
                name,
                nested: None,
                required: false,
                optional: true,
                computed: false,
                sensitive: false,
                write_only: false,
                replacement,
                when_unset: None,
                facts: Facts::default(),
            });
        }
    }
    Rc::new(Block::new(attributes, blocks))
}

fn children<'a>(samples: &[&'a Value]) -> Vec<&'a Value> {
    samples.iter().flat_map(|sample| sample.children()).filter(shows_its_type).collect()
}

fn ty(samples: &[&Value]) -> Type {
    let Some(first) = samples.first() else { return Type::String };
    if samples.iter().any(|other| std::mem::discriminant(&other.data) != std::mem::discriminant(&first.data)) {
        Type::Dynamic
    } else if first.items().is_some() {
        Type::list(ty(&children(samples)))
    } else if first.entries().is_some() {
        Type::map(ty(&children(samples)))
    } else {
        first.ty()
    }
}
