//! Terraform's types.

use std::rc::Rc;

use super::Value;
use crate::Str;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `any` in a constraint; not yet known in a value.
    Dynamic,
    Bool,
    Number,
    String,
    List(Rc<Type>),
    Set(Rc<Type>),
    Map(Rc<Type>),
    Tuple(Rc<[Type]>),
    /// Sorted by name.
    Object(Rc<[AttributeType]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct AttributeType {
    pub name: Str,
    pub ty: Type,
    /// Only in a constraint: `optional(T, default)`. Without a default it holds a null.
    pub optional: Option<Value>,
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(Rc::new(element))
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Rc::new(element))
    }

    pub fn map(element: Type) -> Type {
        Type::Map(Rc::new(element))
    }

    /// The attributes must come sorted by name.
    pub fn object(attributes: impl IntoIterator<Item = (Str, Type)>) -> Type {
        Type::Object(attributes.into_iter().map(|(name, ty)| AttributeType { name, ty, optional: None }).collect())
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => Some(element),
            _ => None,
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&Type> {
        let Type::Object(attributes) = self else { return None };
        attributes.binary_search_by(|attribute| (*attribute.name).cmp(name)).ok().map(|at| &attributes[at].ty)
    }
}
