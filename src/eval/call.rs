//! Function calls: finding the function and gathering its arguments.

use super::failure::{Site, our_marks};
use super::splat::has_splat;
use super::{Evaluator, type_constraint};
use crate::funcs::{self, CallError, Function};
use crate::hint::did_you_mean;
use crate::release::Rule;
use crate::syntax::{Call, Expr, ExprKind};
use crate::value::{Data, Marks, Origin, Trace, Type, Value};

const INVALID_ARGUMENT: &str = "Invalid function argument";

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, whole: &Expr) -> Value {
        let (name, release) = (&*call.name.text, self.context.release);
        if !self.allows_calls {
            return self.fail(
                whole.into(),
                &[],
                "Function calls not allowed",
                "Only constant values may be used here.",
            );
        }
        if self.scope.has_function(name) {
            return self.call_of_scope(call, whole);
        }
        if let Some(function) = funcs::find_plain(name, &self.context.release).filter(|_| name != "templatestring") {
            return self.call_found(function, call, whole);
        }
        let namespaced = self.has(Rule::NamespacedFunctions);
        let provider = name.strip_prefix("provider::").and_then(|rest| rest.split_once("::")).map(|parts| parts.0);
        if provider.is_some_and(|provider| !namespaced || !self.scope.declares_provider(provider)) {
            return self.unknown_function(call, whole);
        }
        let bare = name.strip_prefix("core::").filter(|_| namespaced).unwrap_or(name);
        match bare {
            "try" | "can" | "convert" if !release.has_function(bare) => self.unknown_function(call, whole),
            "try" => self.first_that_works(call, whole),
            "can" if self.has_arity(call, 1, whole) => self.works(&call.arguments[0]),
            "convert" if self.has_arity(call, 2, whole) => self.convert_call(&call.arguments[0], &call.arguments[1]),
            "can" | "convert" => Value::failed(),
            "templatestring" if self.is_template_written_in(call) => {
                let detail = "The template must be a reference to a string that is defined elsewhere.";
                self.fail((&call.arguments[0]).into(), &[], INVALID_ARGUMENT, detail)
            }
            _ => match funcs::find(name, release) {
                Some(function) => self.call_found(function, call, whole),
                None if provider.is_some_and(|provider| provider != "terraform") => self.call_provider(call, whole),
                None => self.unknown_function(call, whole),
            },
        }
    }

    fn call_found(&mut self, function: &Function, call: &Call, whole: &Expr) -> Value {
        if call.expand_last {
            self.call_spreading(function, call, whole)
        } else {
            self.call_builtin(function, call, None, whole)
        }
    }

    #[cold]
    fn unknown_function(&mut self, call: &Call, whole: &Expr) -> Value {
        let (name, release) = (&*call.name.text, self.context.release);
        let (product, number) = (release.product_name(), release.number());
        let hint = if self.quiet { String::new() } else { did_you_mean(name, funcs::names(release)) };
        let detail = match name.split("::").collect::<Vec<_>>()[..] {
            ["provider", provider, _]
                if self.has(Rule::NamespacedFunctions) && !self.scope.declares_provider(provider) =>
            {
                format!("No provider named \"{provider}\" is declared in this module's required_providers.")
            }
            _ => format!("{product} {number} has no function named \"{name}\".{hint}"),
        };
        let namespace = name.split_once("::").filter(|_| self.has(Rule::NamespacedFunctions)).map(|parts| parts.0);
        let summary = match (namespace, self.has(Rule::FunctionNamespaceErrors)) {
            (None, _) | (Some("core"), true) => "Call to unknown function",
            (Some(_), false) => "Unknown provider function",
            (Some("provider"), true) => "Unknown function provider",
            (Some(_), true) => "Unknown function namespace",
        };
        self.fail(Site { span: call.name.span, about: whole }, &[], summary, &detail)
    }

    pub(super) fn has_arity(&mut self, call: &Call, wanted: usize, whole: &Expr) -> bool {
        let given = call.arguments.len();
        if given != wanted {
            let summary = if given < wanted { "Not enough function arguments" } else { "Too many function arguments" };
            let site = call.arguments.get(wanted).unwrap_or(whole).into();
            self.fail(site, &[], summary, &format!("{} takes {wanted}, but was given {given}.", call.name.text));
        }
        given == wanted
    }

    fn is_template_written_in(&self, call: &Call) -> bool {
        self.has(Rule::TemplateStringNeedsReference)
            && call.arguments.len() == 2
            && !matches!(&call.arguments[0].kind, ExprKind::Reference(reference) if !has_splat(&reference.steps))
    }

    /// The values of the arguments, with `last` spread out in place of the last; or else the result of the call.
    fn arguments(
        &mut self,
        function: Option<&Function>,
        call: &Call,
        last: Option<&Value>,
        whole: &Expr,
    ) -> Result<Vec<Value>, Value> {
        let (plain, spread) = match call.arguments.split_last().zip(last) {
            Some(((expr, plain), last)) => (plain, self.spread(last, expr)?),
            None => (&call.arguments[..], Vec::new()),
        };
        if let Some(Err(error)) = function.map(|function| function.check_arity(plain.len() + spread.len())) {
            return Err(self.call_failed(error, &[], call, whole));
        }
        let before = self.failures.len();
        let mut values = Vec::with_capacity(plain.len() + spread.len());
        for at in 0..plain.len() + spread.len() {
            let value = plain.get(at).map_or_else(|| spread[at - plain.len()].clone(), |expr| self.value_of(expr));
            if let Some(Err(error)) = function.map(|function| function.check_type(self.context, at, &value)) {
                self.call_failed(error, std::slice::from_ref(&value), call, whole);
            }
            values.push(value);
        }
        if self.failures.len() > before || self.halted { Err(Value::failed()) } else { Ok(values) }
    }

    /// The value before `...`, if the call ends in that; or else the result of the call.
    fn spread_value(&mut self, call: &Call) -> Result<Option<Value>, Value> {
        let last = call.arguments.last().filter(|_| call.expand_last);
        last.map(|last| self.checked(last).ok_or_else(Value::failed)).transpose()
    }

    pub(super) fn spread(&mut self, value: &Value, expr: &Expr) -> Result<Vec<Value>, Value> {
        match (value.items(), value.as_unknown().map(|unknown| &unknown.ty)) {
            (Some(items), _) if self.spend(items.len(), expr.span) => {
                Ok(items.iter().map(|item| self.context.provenance.extract(value, item)).collect())
            }
            (_, Some(Type::Dynamic | Type::List(_) | Type::Set(_) | Type::Tuple(_))) => {
                Err(Value::unknown(Type::Dynamic, value.origin).marked(our_marks(&[value])))
            }
            _ if value.is_shapeless() || (value.is_null() && value.is_stand_in()) => {
                Err(self.stand_in_for_error(&Type::Dynamic, &[value]))
            }
            _ => {
                let detail = "Only a list, set or tuple that is not null can be spread with \"...\".";
                Err(self.fail(expr.into(), &[value], "Invalid expanding argument value", detail))
            }
        }
    }

    /// How many arguments there are rests on the value that is spread, even when it is empty.
    fn call_spreading(&mut self, function: &Function, call: &Call, whole: &Expr) -> Value {
        let last = match self.spread_value(call) {
            Ok(Some(last)) => last,
            other => return other.err().unwrap_or_else(Value::failed),
        };
        let (result, mut failures) = self.attempt(false, |this| this.call_builtin(function, call, Some(&last), whole));
        if !failures.is_empty() && last.is_stand_in() && last.items().is_some() {
            return self.stand_in_for_error(&Type::Dynamic, &[&last]);
        }
        self.failures.append(&mut failures);
        let origin = if last.is_empty() { last.origin } else { Origin::NONE };
        self.resting_on(result, origin).marked(last.marks.only(Marks::OURS))
    }

    fn call_builtin(&mut self, function: &Function, call: &Call, last: Option<&Value>, whole: &Expr) -> Value {
        let arguments = match self.arguments(Some(function), call, last, whole) {
            Ok(arguments) => arguments,
            Err(result) => return result,
        };
        match function.call(self.context, &arguments, whole.span) {
            Ok(result) => match &result.data {
                Data::Unknown(unknown) if !self.has(Rule::RefinedUnknowns) => {
                    Value::unknown(unknown.ty.clone(), result.origin).marked(result.marks)
                }
                _ => result,
            },
            Err(error) => self.call_failed(error, &arguments, call, whole),
        }
    }

    #[cold]
    fn call_failed(&mut self, error: CallError, arguments: &[Value], call: &Call, whole: &Expr) -> Value {
        let CallError { mut diagnostic, argument } = error;
        let at = argument.and_then(|at| call.arguments.get(at).or(call.arguments.last())).unwrap_or(whole);
        if diagnostic.is_limit() {
            return self.halt(diagnostic.at(at.span));
        }
        if self.hides_values {
            diagnostic.detail = format!("{} failed on an element of a sensitive value.", call.name.text);
            diagnostic.values.clear();
        }
        self.fail_with(at.into(), &arguments.iter().collect::<Vec<_>>(), Some(diagnostic))
    }

    fn call_of_scope(&mut self, call: &Call, whole: &Expr) -> Value {
        let arguments = match self.spread_value(call).and_then(|last| self.arguments(None, call, last.as_ref(), whole))
        {
            Ok(arguments) => arguments,
            Err(result) => return result,
        };
        self.scope.call(&call.name.text, &arguments, whole.span).unwrap_or_else(|diagnostic| {
            self.call_failed(CallError { diagnostic, argument: None }, &arguments, call, whole)
        })
    }

    /// We cannot run a provider's function, but Terraform would have its result during plan.
    fn call_provider(&mut self, call: &Call, whole: &Expr) -> Value {
        let arguments = match self.spread_value(call).and_then(|last| self.arguments(None, call, last.as_ref(), whole))
        {
            Ok(arguments) => Value::tuple(arguments),
            Err(result) => return result,
        };
        let provenance = &self.context.provenance;
        let origin = provenance.gather(&arguments);
        if !arguments.is_wholly_known() {
            return Value::unknown(Type::Dynamic, origin).marked(arguments.deep_marks());
        }
        let assumed = provenance.add(Trace::Assumed { what: call.name.text.clone(), span: whole.span });
        Value::stand_in(&Type::Dynamic).marked(arguments.deep_marks()).with_origin(provenance.join(assumed, origin))
    }

    fn convert_call(&mut self, value: &Expr, constraint: &Expr) -> Value {
        let given = self.checked(value);
        let ty = match type_constraint(constraint, self.context.release) {
            Ok(ty) => ty,
            Err(diagnostic) => return self.fail_with(constraint.into(), &[], Some(diagnostic)),
        };
        let Some(given) = given.filter(|given| self.spend(given.size(), value.span)) else { return Value::failed() };
        if given.is_unknown() {
            return Value::unknown(ty.without_optional(), given.origin).marked(given.marks);
        }
        let marks = given.deep_marks().without(Marks::OURS);
        match self.converted(given.clone(), &ty, value.into(), (INVALID_ARGUMENT, "The value")) {
            Some(list) if list.is_unknown() && !list.ty().conforms_to(&ty) => {
                let detail = "Terraform cannot both make a list of a partly unknown set and convert its elements.";
                self.fail(value.into(), &[&given], "Error in function call", detail)
            }
            Some(converted) => converted.without_marks(marks).marked(marks),
            None => Value::failed(),
        }
    }
}
