//! A block's attributes and nested blocks as one sequence, in the order of the entries of its values.

use itertools::Either;

use super::schema::{Attribute, Block, Facts, NestedBlock, Nesting, Replacement};
use crate::Str;
use crate::value::{Data, Type, Value};

#[derive(Clone, Copy)]
pub enum Member<'a> {
    Attribute(&'a Attribute),
    Block(&'a NestedBlock),
}

struct Members<'a> {
    attributes: &'a [Attribute],
    blocks: &'a [NestedBlock],
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    fn next(&mut self) -> Option<Member<'a>> {
        match (self.attributes.first(), self.blocks.first()) {
            (Some(attribute), block) if block.is_none_or(|block| attribute.name <= block.name) => {
                self.attributes.split_off_first().map(Member::Attribute)
            }
            _ => self.blocks.split_off_first().map(Member::Block),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.attributes.len() + self.blocks.len(), None)
    }
}

impl Block {
    pub fn members(&self) -> impl Iterator<Item = Member<'_>> {
        Members { attributes: &self.attributes, blocks: &self.blocks }
    }

    pub fn member(&self, name: &str) -> Option<Member<'_>> {
        self.attribute(name).map(Member::Attribute).or_else(|| self.nested_block(name).map(Member::Block))
    }

    /// By names from the top, joined by dots.
    pub fn member_at(&self, path: &str) -> Option<Member<'_>> {
        let mut names = path.split('.');
        let last = names.next_back()?;
        names.try_fold(self, |block, name| Some(block.member(name)?.nested()?.1))?.member(last)
    }

    /// The value of an empty body.
    pub fn unset(&self) -> Value {
        let unset = || Value::object(self.members().map(|member| (member.name().clone(), member.unset())).collect());
        self.unset.get_or_init(unset).clone()
    }
}

impl<'a> Member<'a> {
    pub fn name(self) -> &'a Str {
        match self {
            Member::Attribute(attribute) => &attribute.name,
            Member::Block(block) => &block.name,
        }
    }

    pub fn attribute(self) -> Option<&'a Attribute> {
        if let Member::Attribute(attribute) = self { Some(attribute) } else { None }
    }

    pub fn nested(self) -> Option<(Nesting, &'a Block)> {
        match self {
            Member::Attribute(attribute) => attribute.nested.as_ref().map(|(nesting, block)| (*nesting, &**block)),
            Member::Block(block) => Some((block.nesting, &block.block)),
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Member::Attribute(attribute) => attribute.ty.clone(),
            Member::Block(block) => block.nesting.wrap(block.block.ty.clone()),
        }
    }

    pub fn is_computed(self) -> bool {
        match self {
            Member::Attribute(attribute) => attribute.computed,
            Member::Block(block) => block.computed,
        }
    }

    pub fn replacement(self) -> Replacement {
        match self {
            Member::Attribute(attribute) => attribute.replacement,
            Member::Block(block) => block.replacement,
        }
    }

    pub fn facts(self) -> &'a Facts {
        match self {
            Member::Attribute(attribute) => &attribute.facts,
            Member::Block(block) => &block.facts,
        }
    }

    /// Its value in a body that does not write it.
    pub fn unset(self) -> Value {
        match self {
            Member::Block(NestedBlock { nesting: Nesting::Group, block, .. }) => block.unset(),
            Member::Block(NestedBlock { nesting: Nesting::List | Nesting::Set | Nesting::Map, .. }) => {
                empty(&self.ty())
            }
            _ => Value::null(self.ty()),
        }
    }

    /// Whether a configuration that gives it this value leaves it unset.
    pub fn is_unset(self, configured: &Value) -> bool {
        configured.is_null() || (matches!(self, Member::Block(_)) && is_empty_collection(configured))
    }

    /// Its value in an object of the block's type, where it is expected to be the entry at `position`.
    pub fn of(self, object: &Value, position: usize) -> Option<&Value> {
        match object.entries()?.get(position) {
            Some((name, value)) if name == self.name() => Some(value),
            _ => object.get(self.name()),
        }
    }
}

/// The empty collection of a type, or else its null.
pub fn empty(ty: &Type) -> Value {
    match ty {
        Type::List(element) => Value::list((**element).clone(), Vec::new()),
        Type::Set(element) => Value::set((**element).clone(), Vec::new()),
        Type::Map(element) => Value::map((**element).clone(), Vec::new()),
        _ => Value::null(ty.clone()),
    }
}

/// Whether the legacy SDK cannot tell this value from null.
pub(super) fn is_zero(value: &Value) -> bool {
    match &value.data {
        Data::Null(_) => true,
        Data::Unknown(_) => false,
        Data::Bool(flag) => !flag,
        Data::Number(number) => number.is_zero(),
        Data::String(text) => text.is_empty(),
        Data::Object(_) => value.children().all(is_zero),
        Data::Map(_) => value.children().all(Value::is_null),
        _ => value.is_empty(),
    }
}

pub fn is_empty_collection(value: &Value) -> bool {
    value.items().is_some_and(<[_]>::is_empty) || value.entries().is_some_and(<[_]>::is_empty)
}

/// The objects that a nested block's value holds.
pub fn objects(nesting: Nesting, value: &Value) -> impl Iterator<Item = &Value> + Clone {
    match nesting {
        Nesting::Single | Nesting::Group => Either::Left(value.entries().map(|_| value).into_iter()),
        _ => Either::Right(value.children()),
    }
}

pub fn map_objects(nesting: Nesting, value: &Value, rewrite: &mut dyn FnMut(&Value) -> Value) -> Value {
    let mut known = |one: &Value| if one.entries().is_some() { rewrite(one) } else { one.clone() };
    match nesting {
        Nesting::Single | Nesting::Group => known(value),
        _ if value.is_empty() => value.clone(),
        _ => value.map_children(&mut |_, one| known(one)),
    }
}
