//! A provider's schemas as one tree, in which blocks, nested attributes and object types are all fields.

use crate::plugin::wire;
use anyhow::{Context, Result, bail};
use bytes::Bytes;
use prost::Message;
use serde_json::Value as Json;

pub enum Type {
    String,
    Number,
    Bool,
    Dynamic,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    /// Sorted by name.
    Object(Vec<Field>),
}

pub struct Field {
    pub name: String,
    pub ty: Type,
    pub is_block: bool,
    /// Whether the fields inside have flags of their own: a block, or an attribute with nested attributes.
    pub is_nested: bool,
    pub required: bool,
    pub optional: bool,
    pub computed: bool,
    pub sensitive: bool,
    pub write_only: bool,
    pub deprecated: bool,
    pub min_items: u64,
    pub max_items: u64,
}

pub struct Schema {
    pub name: String,
    pub version: i64,
    pub deprecated: bool,
    pub ty: Type,
}

pub struct Provider {
    pub config: Schema,
    pub resources: Vec<Schema>,
    pub data_sources: Vec<Schema>,
    pub ephemerals: Vec<Schema>,
    pub functions: Vec<String>,
}

impl Type {
    /// A collection's element type; any other type stands for itself.
    pub fn element(&self) -> &Type {
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => element,
            _ => self,
        }
    }

    pub fn fields(&self) -> &[Field] {
        match self {
            Type::Object(fields) => fields,
            _ => &[],
        }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        let fields = self.fields();
        fields.get(fields.binary_search_by(|field| field.name.as_str().cmp(name)).ok()?)
    }

    /// The number of fields at every depth, which is roughly what a call costs the provider.
    pub fn size(&self) -> usize {
        self.element().fields().iter().map(|field| 1 + field.ty.size()).sum()
    }

    fn from_json(json: &Json) -> Result<Self> {
        let inner = || Self::from_json(&json[1]).map(Box::new);
        Ok(match json.as_str().or(json[0].as_str()) {
            Some("string") => Type::String,
            Some("number") => Type::Number,
            Some("bool") => Type::Bool,
            Some("dynamic") => Type::Dynamic,
            Some("list") => Type::List(inner()?),
            Some("set") => Type::Set(inner()?),
            Some("map") => Type::Map(inner()?),
            Some("object") => {
                let fields = json[1].as_object().into_iter().flatten();
                object(fields.map(|(name, ty)| Ok(Field::new(name.clone(), Self::from_json(ty)?))))?
            }
            _ => bail!("packs cannot hold the type {json}"),
        })
    }
}

impl Field {
    fn new(name: String, ty: Type) -> Self {
        Self {
            name,
            ty,
            is_block: false,
            is_nested: false,
            required: false,
            optional: false,
            computed: false,
            sensitive: false,
            write_only: false,
            deprecated: false,
            min_items: 0,
            max_items: 0,
        }
    }

    pub fn is_configurable(&self) -> bool {
        self.required || self.optional
    }
}

impl Provider {
    pub fn from_wire(schemas: wire::Schemas, protocol: u8) -> Result<Self> {
        let convert = |(name, schema): (String, wire::Schema)| {
            let ty = block_type(&schema.block, protocol).with_context(|| format!("in the schema of {name}"))?;
            Ok(Schema { name, version: schema.version, deprecated: schema.block.deprecated, ty })
        };
        Ok(Self {
            config: convert(("provider".to_owned(), schemas.provider.unwrap_or_default()))?,
            resources: schemas.resources.into_iter().map(convert).collect::<Result<_>>()?,
            data_sources: schemas.data_sources.into_iter().map(convert).collect::<Result<_>>()?,
            ephemerals: schemas.ephemerals.into_iter().map(convert).collect::<Result<_>>()?,
            functions: schemas.functions.into_keys().collect(),
        })
    }
}

fn object(fields: impl Iterator<Item = Result<Field>>) -> Result<Type> {
    let mut fields = fields.collect::<Result<Vec<_>>>()?;
    fields.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Type::Object(fields))
}

fn nest(nesting: i32, element: Type) -> Result<Type> {
    Ok(match nesting {
        1 => element,
        2 => Type::List(Box::new(element)),
        3 => Type::Set(Box::new(element)),
        4 => Type::Map(Box::new(element)),
        _ => bail!("packs cannot hold nesting mode {nesting}"),
    })
}

fn block_type(block: &wire::Block, protocol: u8) -> Result<Type> {
    let blocks = block.blocks.iter().map(|nested| {
        Ok(Field {
            is_block: true,
            is_nested: true,
            required: nested.min_items > 0,
            optional: nested.min_items == 0,
            deprecated: nested.block.deprecated,
            min_items: nested.min_items,
            max_items: nested.max_items,
            ..Field::new(nested.name.clone(), nest(nested.nesting, block_type(&nested.block, protocol)?)?)
        })
    });
    object(block.attributes.iter().map(|bytes| attribute(bytes, protocol)).chain(blocks))
}

fn attribute(bytes: &Bytes, protocol: u8) -> Result<Field> {
    let head = wire::Attribute::decode(bytes.clone())?;
    let tail = match protocol {
        5 => wire::AttributeTail6 { nested: None, write_only: wire::AttributeTail5::decode(bytes.clone())?.write_only },
        _ => wire::AttributeTail6::decode(bytes.clone())?,
    };
    let ty = match &tail.nested {
        Some(nested) => {
            nest(nested.nesting, object(nested.attributes.iter().map(|bytes| attribute(bytes, protocol)))?)?
        }
        None => Type::from_json(&serde_json::from_slice(&head.type_json)?)?,
    };
    Ok(Field {
        is_nested: tail.nested.is_some(),
        required: head.required,
        optional: head.optional,
        computed: head.computed,
        sensitive: head.sensitive,
        write_only: tail.write_only,
        deprecated: head.deprecated,
        ..Field::new(head.name, ty)
    })
}
