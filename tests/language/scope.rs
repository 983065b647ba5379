//! A scope of plain names for evaluating expressions without a planner.

use knownafter::diag::{Diagnostic, FileId, Span};
use knownafter::eval::{Context, Evaluator, Scope};
use knownafter::release::Release;
use knownafter::source::Sources;
use knownafter::syntax::{Reference, parse_expression};
use knownafter::value::{Marks, Origin, Trace, Type, Value};

#[derive(Default)]
pub struct Names(pub Vec<(String, Value)>);

impl Scope for Names {
    fn resolve(&self, reference: &Reference, _: Span) -> Result<(Value, usize), Diagnostic> {
        let found = self.0.iter().rfind(|(name, _)| **name == *reference.root.text);
        found.map(|(_, value)| (value.clone(), 0)).ok_or_else(|| Diagnostic::error("Undeclared", &*reference.root.text))
    }

    fn declares_provider(&self, local_name: &str) -> bool {
        local_name == "declared"
    }
}

impl Names {
    pub fn evaluate(&self, context: &Context, text: &str) -> Result<Value, Vec<Diagnostic>> {
        let expr = parse_expression(text, FileId(0)).map_err(|_| vec![Diagnostic::error("Invalid syntax", text)])?;
        let mut evaluator = Evaluator::new(context, self);
        let value = evaluator.evaluate(&expr);
        if evaluator.diagnostics.is_empty() { Ok(value) } else { Err(evaluator.diagnostics) }
    }
}

const NOWHERE: Span = Span { file: FileId(0), start: 0, end: 0 };

/// Names whose origin is their own name. Those that start with `made` are stand-ins.
fn samples(context: &Context) -> Names {
    let mut names = Names::default();
    let known = |text| Names::default().evaluate(context, text).unwrap();
    let made = |text| known(text).marked(Marks::STAND_IN);
    let unknown = |ty| Value::unknown(ty, Origin::NONE);
    for (name, value) in [
        ("a", known("\"a\"")),
        ("b", known("\"b\"")),
        ("yes", known("true")),
        ("pair", known("{ a = 1, b = 2 }")),
        ("secret", known("\"hunter2\"").marked(Marks::SENSITIVE)),
        ("secrets", known("{ hunter2 = \"hunter2\" }").marked(Marks::SENSITIVE)),
        ("copy", known("\"hunter2\"").marked(Marks::CONCEALED)),
        ("u", unknown(Type::String)),
        ("u2", unknown(Type::String)),
        ("u_bool", unknown(Type::Bool)),
        ("u_map", unknown(Type::map(Type::String))),
        ("made", made("\"x\"")),
        ("made_bool", made("true")),
        ("made_null", made("null")),
        ("made_number", made("0")),
        ("made_list", made("[\"x\", \"x\"]")),
        ("made_map", Value::map(Type::String, Vec::new()).marked(Marks::STAND_IN)),
        ("made_any", Value::stand_in(&Type::Dynamic)),
    ] {
        let origin = context.provenance.add(Trace::Assumed { what: name.into(), span: NOWHERE });
        names.0.push((name.into(), value.with_origin(origin)));
    }
    names
}

pub fn with_samples<T>(release: &str, inner: impl FnOnce(&Context, Names) -> T) -> T {
    let sources = Sources::default();
    let context = Context::new(Release::parse(release).unwrap(), &sources);
    inner(&context, samples(&context))
}

pub fn evaluate(text: &str) -> Result<Value, Vec<Diagnostic>> {
    with_samples("1.15", |context, names| names.evaluate(context, text))
}

/// The value on one line, or the first error's summary.
pub fn outcome(release: &str, text: &str) -> String {
    let result = with_samples(release, |context, names| names.evaluate(context, text));
    result.map_or_else(|errors| errors[0].summary.to_string(), |value| value.brief())
}
