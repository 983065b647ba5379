//! The few messages of plugin protocols 5 and 6 that the probe uses, with only the fields that it reads.

use bytes::Bytes;
use prost::Message;
use std::collections::BTreeMap;

#[derive(Message)]
pub struct Schemas {
    #[prost(message, optional, tag = "1")]
    pub provider: Option<Schema>,
    #[prost(btree_map = "string, message", tag = "2")]
    pub resources: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, message", tag = "3")]
    pub data_sources: BTreeMap<String, Schema>,
    #[prost(btree_map = "string, bytes", tag = "7")]
    pub functions: BTreeMap<String, Vec<u8>>,
    #[prost(btree_map = "string, message", tag = "8")]
    pub ephemerals: BTreeMap<String, Schema>,
}

#[derive(Message, PartialEq)]
pub struct Schema {
    #[prost(int64, tag = "1")]
    pub version: i64,
    #[prost(message, required, tag = "2")]
    pub block: Block,
}

#[derive(Message, PartialEq)]
pub struct Block {
    /// Left encoded, because the two protocols give field 10 of an attribute different meanings.
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub attributes: Vec<Bytes>,
    #[prost(message, repeated, tag = "3")]
    pub blocks: Vec<NestedBlock>,
    #[prost(bool, tag = "6")]
    pub deprecated: bool,
}

#[derive(Message, PartialEq)]
pub struct NestedBlock {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub block: Block,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
    #[prost(uint64, tag = "4")]
    pub min_items: u64,
    #[prost(uint64, tag = "5")]
    pub max_items: u64,
}

#[derive(Message)]
pub struct Attribute {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(bytes, tag = "2")]
    pub type_json: Vec<u8>,
    #[prost(bool, tag = "4")]
    pub required: bool,
    #[prost(bool, tag = "5")]
    pub optional: bool,
    #[prost(bool, tag = "6")]
    pub computed: bool,
    #[prost(bool, tag = "7")]
    pub sensitive: bool,
    #[prost(bool, tag = "9")]
    pub deprecated: bool,
}

#[derive(Message)]
pub struct AttributeTail5 {
    #[prost(bool, tag = "10")]
    pub write_only: bool,
}

#[derive(Message)]
pub struct AttributeTail6 {
    #[prost(message, optional, tag = "10")]
    pub nested: Option<NestedAttributes>,
    #[prost(bool, tag = "11")]
    pub write_only: bool,
}

#[derive(Message)]
pub struct NestedAttributes {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    pub attributes: Vec<Bytes>,
    #[prost(int32, tag = "3")]
    pub nesting: i32,
}

#[derive(Message)]
pub struct Packed {
    #[prost(bytes, tag = "1")]
    pub msgpack: Vec<u8>,
}

#[derive(Message)]
pub struct Path {
    #[prost(message, repeated, tag = "1")]
    pub steps: Vec<Step>,
}

#[derive(Message)]
pub struct Step {
    #[prost(string, optional, tag = "1")]
    pub attribute: Option<String>,
}

#[derive(Message)]
pub struct Diagnostic {
    #[prost(int32, tag = "1")]
    pub severity: i32,
    #[prost(bytes, tag = "2")]
    pub summary: Vec<u8>,
    #[prost(bytes, tag = "3")]
    pub detail: Vec<u8>,
    #[prost(message, optional, tag = "4")]
    pub path: Option<Path>,
}

#[derive(Message)]
pub struct Diagnostics {
    #[prost(message, repeated, tag = "1")]
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Message)]
pub struct PrepareRequest {
    #[prost(message, required, tag = "1")]
    pub config: Packed,
}

/// Serves for configuring, where the name is Terraform's version, and for validating, where it is a type.
#[derive(Message)]
pub struct ConfigRequest {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, required, tag = "2")]
    pub config: Packed,
}

#[derive(Message)]
pub struct PlanRequest {
    #[prost(string, tag = "1")]
    pub type_name: String,
    #[prost(message, required, tag = "2")]
    pub prior: Packed,
    #[prost(message, required, tag = "3")]
    pub proposed: Packed,
    #[prost(message, required, tag = "4")]
    pub config: Packed,
}

#[derive(Message)]
pub struct PlanResponse {
    #[prost(message, required, tag = "1")]
    pub planned: Packed,
    #[prost(message, repeated, tag = "2")]
    pub requires_replace: Vec<Path>,
    #[prost(message, repeated, tag = "4")]
    pub diagnostics: Vec<Diagnostic>,
    #[prost(bool, tag = "5")]
    pub legacy_type_system: bool,
}
