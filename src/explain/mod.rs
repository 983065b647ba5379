//! Puts a plan's recorded reasons into words. Decides nothing again.

use serde::Serialize;

use crate::addr::InstanceId;
use crate::plan::Plan;
use crate::source::Sources;
use crate::value::Value;

#[derive(Serialize)]
pub struct Link {}

#[derive(Serialize)]
pub struct Assumption {}

#[derive(Default, Serialize)]
pub struct Explained {
    pub explanations: Vec<Link>,
}

pub fn everything(_plan: &Plan, _sources: &Sources) -> Explained {
    Explained::default()
}

pub fn timing(_plan: &Plan, _sources: &Sources, _id: InstanceId) -> String {
    String::new()
}

pub fn assumptions(_plan: &Plan, _sources: &Sources) -> Vec<Assumption> {
    Vec::new()
}

pub fn unknown_value(_plan: &Plan, _sources: &Sources, _value: &Value) -> Vec<Link> {
    Vec::new()
}
