//! `aws_iam_policy_document`, character for character.

use std::collections::BTreeMap;

use crate::diag::Diagnostic;
use crate::funcs::encoding::crc32;
use crate::provider::behaviour::Results;
use crate::provider::{Fields, marks};
use crate::sort::Order;
use crate::value::{Marks, Type, Value, convert, json};

/// JSON whose keys keep the order in which they were put.
enum Json {
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

/// The keys of a statement in the provider's order, and the arguments that give them.
const LISTS: [(&str, &str); 4] =
    [("Action", "actions"), ("NotAction", "not_actions"), ("Resource", "resources"), ("NotResource", "not_resources")];
const PRINCIPALS: [(&str, &str); 2] = [("Principal", "principals"), ("NotPrincipal", "not_principals")];

#[derive(Default)]
struct Document {
    version: String,
    id: String,
    /// Each with its `Sid`, which may be empty.
    statements: Vec<(String, Json)>,
}

pub(super) fn results(config: &Value) -> Result<Results, Diagnostic> {
    let version = config.text("version").unwrap_or("2012-10-17");
    let texts = |name| config.each(name).iter().filter_map(Value::as_str).filter(|text| !text.is_empty());
    let mut merged = Document::default();
    for (index, text) in texts("source_policy_documents").enumerate() {
        let source = Document::parse(text, "source", index)?;
        if let Some(at) = source.statements.iter().position(|(sid, _)| merged.position(sid).is_some()) {
            let sid = &source.statements[at].0;
            return Err(failure(
                config,
                &format!(
                    "merging source document {index}: duplicate Sid ({sid}) in source_policy_documents (statement {at}). Remove the Sid or ensure Sids are unique."
                ),
            ));
        }
        merged.merge(source);
    }
    let mut own = Document {
        version: version.into(),
        id: config.text("policy_id").unwrap_or_default().into(),
        ..Document::default()
    };
    for block in config.each("statement") {
        let sid = block.text("sid").unwrap_or_default();
        if own.position(sid).is_some() {
            return Err(failure(
                config,
                &format!("duplicate Sid ({sid}). Remove the Sid or ensure the Sid is unique."),
            ));
        }
        own.statements.push((sid.into(), configured_statement(block)));
    }
    merged.merge(own);
    for (index, text) in texts("override_policy_documents").enumerate() {
        merged.merge(Document::parse(text, "override", index)?);
    }
    let document = merged.into_json();
    let [spaced, minified] = [Some(0), None].map(|depth| {
        let mut text = String::new();
        document.write(depth, &mut text);
        text
    });
    let marks = marks::derived_from(config);
    Ok(vec![
        ("id", Value::string(&crc32(spaced.as_bytes()).to_string()).marked(marks.only(Marks::STAND_IN))),
        ("json", Value::string(&spaced).marked(marks)),
        ("minified_json", Value::string(&minified).marked(marks)),
        ("version", Value::string(version)),
    ])
}

fn failure(config: &Value, cause: &str) -> Diagnostic {
    let cause = if config.deep_marks().intersects(Marks::HIDDEN) { "duplicate Sid" } else { cause };
    Diagnostic::error(format!("writing IAM Policy Document: {cause}"), "No two statements may have the same sid.")
}

impl Document {
    fn parse(text: &str, role: &str, index: usize) -> Result<Document, Diagnostic> {
        let invalid = || {
            let summary = format!("writing IAM Policy Document: merging {role} document {index}: invalid JSON");
            Diagnostic::error(summary, "It must be a JSON object whose Statement is a list.")
        };
        let policy = json::parse(text).map_err(|_| invalid())?;
        if policy.entries().is_none() || policy.given("Statement").is_some_and(|all| all.items().is_none()) {
            return Err(invalid());
        }
        let text = |object: &Value, key| object.text(key).unwrap_or_default().to_owned();
        let statements = policy.each("Statement").iter().map(|one| (text(one, "Sid"), parsed_statement(one))).collect();
        Ok(Document { version: text(&policy, "Version"), id: text(&policy, "Id"), statements })
    }

    fn position(&self, sid: &str) -> Option<usize> {
        if sid.is_empty() { None } else { self.statements.iter().position(|(other, _)| other == sid) }
    }

    /// A later statement takes the place of an earlier one with its `Sid`.
    fn merge(&mut self, later: Document) {
        if !later.id.is_empty() {
            self.id = later.id;
        }
        self.version = later.version.max(std::mem::take(&mut self.version));
        for statement in later.statements {
            match self.position(&statement.0) {
                Some(at) => self.statements[at] = statement,
                None => self.statements.push(statement),
            }
        }
    }

    fn into_json(self) -> Json {
        let statements = self.statements.into_iter().map(|(_, statement)| statement).collect();
        let entries =
            [("Version", Json::Text(self.version)), ("Id", Json::Text(self.id)), ("Statement", Json::List(statements))];
        Json::without_blanks(entries.into())
    }
}

fn configured_statement(block: &Value) -> Json {
    let strings = |holder: &Value, name| -> Vec<String> {
        // `&{name}` spares a policy variable from Terraform's own interpolation.
        holder.each(name).iter().filter_map(Value::as_str).map(|text| text.replace("&{", "${")).collect()
    };
    let mut entries = vec![
        ("Sid", Json::Text(block.text("sid").unwrap_or_default().into())),
        ("Effect", Json::Text(block.text("effect").unwrap_or("Allow").into())),
    ];
    entries.extend(LISTS.map(|(key, name)| (key, Json::one_or_all(descending(strings(block, name))))));
    for (key, name) in PRINCIPALS {
        let kinds = block
            .each(name)
            .iter()
            .map(|one| (one.text("type").unwrap_or_default(), descending(strings(one, "identifiers"))));
        entries.push((key, principals(in_set_order(block.each(name), kinds.collect()))));
    }
    let tests = block.each("condition").iter().map(|one| {
        (one.text("test").unwrap_or_default(), one.text("variable").unwrap_or_default(), strings(one, "values"))
    });
    entries.push(("Condition", conditions(in_set_order(block.each("condition"), tests.collect()))));
    Json::without_blanks(entries)
}

/// The provider meets the blocks of a set in the order of their checksums, which shows where it joins two lists.
fn in_set_order<T>(blocks: &[Value], items: Vec<T>) -> Vec<T> {
    let ordered: BTreeMap<_, _> =
        blocks.iter().map(|block| crc32(hashed_text(block).as_bytes()).to_string()).zip(0..).zip(items).collect();
    ordered.into_values().collect()
}

fn hashed_text(value: &Value) -> String {
    let fields =
        value.entries().unwrap_or_default().iter().map(|(name, field)| format!("{name}:{}", hashed_text(field)));
    let items = value.items().unwrap_or_default();
    let texts: Vec<_> = items.iter().map(hashed_text).collect();
    match (value.as_str(), value.ty()) {
        (Some(text), _) => format!("{text};"),
        (_, Type::List(_)) => format!("({});", texts.concat()),
        (_, Type::Set(_)) => format!("{{{}}};", in_set_order(items, texts).concat()),
        _ => fields.collect(),
    }
}

fn parsed_statement(statement: &Value) -> Json {
    let strings = |value: &Value| -> Vec<String> {
        let items = value.items().unwrap_or(std::slice::from_ref(value)).iter();
        items.filter_map(|item| Some(convert(item, &Type::String).ok()?.as_str()?.to_string())).collect()
    };
    let mut entries: Vec<_> =
        ["Sid", "Effect"].map(|key| (key, Json::Text(statement.text(key).unwrap_or_default().into()))).into();
    for (key, value) in LISTS.iter().filter_map(|(key, _)| Some((*key, statement.given(key)?))) {
        let list = || Json::List(strings(value).into_iter().map(Json::Text).collect());
        entries.push((key, value.as_str().map_or_else(list, |text| Json::Text(text.to_string()))));
    }
    for (key, value) in PRINCIPALS.iter().filter_map(|(key, _)| Some((*key, statement.given(key)?))) {
        let kinds =
            value.entries().map(|kinds| kinds.iter().map(|(kind, all)| (&**kind, descending(strings(all)))).collect());
        entries.push((key, principals(kinds.unwrap_or_else(|| vec![("*", vec!["*".into()])]))));
    }
    let tests =
        statement.get("Condition").and_then(Value::entries).unwrap_or_default().iter().flat_map(|(test, variables)| {
            variables
                .entries()
                .unwrap_or_default()
                .iter()
                .map(|(variable, values)| (&**test, &**variable, strings(values)))
        });
    entries.push(("Condition", conditions(tests.collect())));
    Json::without_blanks(entries)
}

fn descending(mut texts: Vec<String>) -> Vec<String> {
    texts.order_by(|a, b| b.cmp(a));
    texts
}

fn principals(kinds: Vec<(&str, Vec<String>)>) -> Json {
    if matches!(&kinds[..], [("*", all)] if all == &["*"]) {
        return Json::Text("*".into());
    }
    let mut by_kind: BTreeMap<_, Vec<_>> = BTreeMap::new();
    kinds.into_iter().for_each(|(kind, identifiers)| by_kind.entry(kind).or_default().extend(identifiers));
    Json::Object(by_kind.into_iter().map(|(kind, identifiers)| (kind.into(), Json::one_or_all(identifiers))).collect())
}

fn conditions(tests: Vec<(&str, &str, Vec<String>)>) -> Json {
    let mut by_test: BTreeMap<_, BTreeMap<_, Vec<_>>> = BTreeMap::new();
    for (test, variable, values) in tests {
        by_test.entry(test).or_default().entry(variable).or_default().extend(values);
    }
    let variables = |all: BTreeMap<&str, _>| {
        all.into_iter().map(|(name, values)| (name.into(), Json::one_or_all(values))).collect()
    };
    Json::Object(by_test.into_iter().map(|(test, all)| (test.into(), Json::Object(variables(all)))).collect())
}

impl Json {
    fn one_or_all(mut texts: Vec<String>) -> Json {
        if texts.len() == 1 {
            Json::Text(texts.remove(0))
        } else {
            Json::List(texts.into_iter().map(Json::Text).collect())
        }
    }

    fn without_blanks(entries: Vec<(&str, Json)>) -> Json {
        let is_blank = |value: &Json| match value {
            Json::Text(text) => text.is_empty(),
            Json::List(items) => items.is_empty(),
            Json::Object(entries) => entries.is_empty(),
        };
        Json::Object(
            entries.into_iter().filter(|(_, value)| !is_blank(value)).map(|(key, value)| (key.into(), value)).collect(),
        )
    }

    /// Indents from `depth`, or writes one line without it.
    fn write(&self, depth: Option<usize>, out: &mut String) {
        let (brackets, children): (_, Vec<_>) = match self {
            Json::Text(text) => return json::write_string(text, out),
            Json::List(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Json::Object(entries) => (['{', '}'], entries.iter().map(|(key, value)| (Some(key), value)).collect()),
        };
        let new_line =
            |depth: Option<usize>| depth.map(|depth| format!("\n{}", "  ".repeat(depth))).unwrap_or_default();
        let inner = depth.map(|depth| depth + 1);
        out.push(brackets[0]);
        for (at, (key, value)) in children.iter().enumerate() {
            *out += if at > 0 { "," } else { "" };
            *out += &new_line(inner);
            if let Some(key) = key {
                json::write_string(key, out);
                *out += if depth.is_some() { ": " } else { ":" };
            }
            value.write(inner, out);
        }
        *out += &new_line(depth.filter(|_| !children.is_empty()));
        out.push(brackets[1]);
    }
}
