//! The MIME document of `cloudinit_config`, and of `template_cloudinit_config` before it.

use std::fmt::Write;

use super::checks::{self, Checked};
use crate::diag::Diagnostic;
use crate::funcs::encoding::{base64_encode, crc32, gzip};
use crate::provider::behaviour::{Behaviour, Request, Results};
use crate::provider::member::is_empty_collection;
use crate::provider::{Subject, World, marks};
use crate::value::{Marks, Value};

pub(super) struct CloudInit;

impl Behaviour for CloudInit {
    fn validate(&self, _: &Subject, config: &Value) -> Checked {
        let has_none = config.get("part").is_some_and(|parts| is_empty_collection(parts) && !parts.is_stand_in());
        checks::require(!has_none, "Invalid Block", || "At least one \"part\" block must be given.".into())?;
        let is_zipped = config.given("gzip").is_none_or(|gzip| gzip.as_bool() == Some(true));
        let holds = !is_zipped || config.flag("base64_encode") != Some(false);
        checks::require(holds, "Invalid Attribute Configuration", || "With gzip, base64_encode must be true.".into())
    }

    fn results(&self, request: &Request, _: &mut World) -> Result<Results, Diagnostic> {
        Ok(results(request.object, false))
    }
}

pub(super) fn results(object: &Value, is_legacy: bool) -> Results {
    let boundary = object.text("boundary").unwrap_or("MIMEBOUNDARY");
    let [is_zipped, is_encoded] = ["gzip", "base64_encode"].map(|name| object.flag(name).unwrap_or(true));
    let document = document(object.each("part"), boundary);
    let rendered = match (is_zipped, is_encoded) {
        (true, _) => base64_encode(&gzip(document.as_bytes())),
        (false, true) => base64_encode(document.as_bytes()),
        (false, false) => document,
    };
    // Each compressor chooses its own bytes.
    let marks = marks::derived_from(object) | if is_zipped { Marks::STAND_IN } else { Marks::NONE };
    let mut results = vec![
        ("id", Value::string(&crc32(rendered.as_bytes()).to_string()).marked(marks.only(Marks::STAND_IN))),
        ("rendered", Value::string(&rendered).marked(marks)),
        ("boundary", Value::string(boundary)),
        ("gzip", Value::bool(is_zipped)),
        ("base64_encode", Value::bool(is_encoded)),
    ];
    let unset = |name: &str| if is_legacy { Some("") } else { (name == "content_type").then_some("text/plain") };
    let with_defaults = |part: &Value| {
        part.map_children(&mut |step, value| match step.name().and_then(|name| unset(name)) {
            Some(default) if value.is_null() => Value::string(default),
            _ => value.clone(),
        })
    };
    results.extend(object.get("part").map(|parts| ("part", parts.map_children(&mut |_, part| with_defaults(part)))));
    results
}

fn document(parts: &[Value], boundary: &str) -> String {
    let mut text = format!("Content-Type: multipart/mixed; boundary=\"{boundary}\"\nMIME-Version: 1.0\r\n\r\n");
    for part in parts {
        let given = |name| part.text(name).filter(|text| !text.is_empty());
        let disposition = given("filename").map(|name| format!("attachment; filename=\"{name}\""));
        let headers = [
            ("Content-Disposition", disposition.as_deref()),
            ("Content-Transfer-Encoding", Some("7bit")),
            ("Content-Type", given("content_type").or(Some("text/plain"))),
            ("Mime-Version", Some("1.0")),
            ("X-Merge-Type", given("merge_type")),
        ];
        let _ = write!(text, "--{boundary}\r\n");
        for (name, value) in headers.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            let _ = write!(text, "{name}: {value}\r\n");
        }
        let _ = write!(text, "\r\n{}\r\n", part.text("content").unwrap_or_default());
    }
    format!("{text}--{boundary}--\r\n")
}
