//! The one path of every call: arity, conversion, nulls, unknowns, marks, stand-ins, provenance and limits.

use super::CallError;
use super::call::{Blame, Call, Failure, Outcome, Shape, converted, invalid, pending};
use super::signature::{Function, Kind, Needs, Param};
use crate::diag::{Diagnostic, Span};
use crate::eval::Context;
use crate::limits;
use crate::release::Rule;
use crate::value::{Data, Marks, Type, Unknown, Value};

impl Function {
    pub fn call(&self, context: &Context, arguments: &[Value], span: Span) -> Result<Value, CallError> {
        self.check_arity(arguments.len())?;
        self.run(context, arguments, span).or_else(|failure| {
            if failure.diagnostic.summary == Diagnostic::LIMIT_EXCEEDED {
                return Err(CallError { diagnostic: failure.diagnostic, argument: None });
            }
            self.excuse(context, arguments, span, failure.blame).ok_or_else(|| self.report(failure, arguments))
        })
    }

    /// Terraform checks each argument as it is evaluated, so it finds this even when another argument fails.
    pub fn check_type(&self, at: usize, argument: &Value) -> Result<(), CallError> {
        let kind = self.params.get(at).copied().or(self.variadic).map_or(Kind::Any, |param| param.kind);
        if kind == Kind::Any {
            return Ok(());
        }
        match converted(argument, &kind.ty(), Blame::Argument(at)) {
            Ok(_) => Ok(()),
            Err(failure) => Err(self.report(failure, std::slice::from_ref(argument))),
        }
    }

    pub fn check_arity(&self, given: usize) -> Result<(), CallError> {
        let wanted = self.params.len();
        let (summary, argument) = match self.variadic {
            _ if given < wanted => ("Not enough function arguments", None),
            None if given > wanted => ("Too many function arguments", Some(wanted)),
            _ => return Ok(()),
        };
        let least = if self.variadic.is_some() { "at least " } else { "" };
        let plural = if wanted == 1 { "" } else { "s" };
        let detail = format!("{}() takes {least}{wanted} argument{plural}, but was given {given}.", self.name);
        Err(CallError { diagnostic: Diagnostic::error(summary, detail), argument })
    }

    fn run(&self, context: &Context, given: &[Value], span: Span) -> Outcome {
        let mut arguments = Vec::with_capacity(given.len());
        let (theirs, mut lifted) = (Marks::ALL.without(Marks::OURS), Marks::NONE);
        for (at, (argument, param)) in given.iter().zip(self.each_param()).enumerate() {
            let is_typed = param.kind != Kind::Any;
            let lifts = !param.keeps_marks && argument.deep_marks().intersects(theirs);
            context.budget.spend(if is_typed || lifts || !param.is_sifted { argument.size() } else { 1 })?;
            let mut argument =
                if is_typed { converted(argument, &param.kind.ty(), Blame::Argument(at))? } else { argument.clone() };
            if argument.is_unknown() && !argument.ty().conforms_to(&param.kind.ty()) {
                return Err(invalid(at, "Terraform cannot convert the elements of a set whose length is unknown"));
            }
            if lifts {
                lifted |= argument.deep_marks().only(theirs);
                argument = argument.without_marks(theirs);
            }
            arguments.push(argument);
        }

        let paired = || arguments.iter().zip(self.each_param());
        let waits = paired().any(|(argument, param)| is_lacking(argument, param));
        let mut call = Call::new(context, self.name, span, &arguments, waits);
        call.hides = any_hidden(given);
        for (argument, param) in paired() {
            if !param.is_sifted || is_lacking(argument, param) {
                call.read(argument);
            }
        }
        let result = self.answer(&call)?;
        limits::VALUE_SIZE.check(result.size())?;
        limits::VALUE_DEPTH.check(result.depth())?;
        if let (Some(text), Some(Kind::String)) = (result.as_str(), self.returns) {
            limits::STRING_BYTES.check(text.len())?;
            call.spend(result.size())?;
        }
        let was_cut_short = result.is_unknown() && (waits || self.returns.is_some());
        if !was_cut_short || call.has(Rule::MarkedUnknowns) || !arguments.iter().any(Value::is_unknown) {
            call.mark(lifted);
        }
        Ok(call.finish(self.promise_not_null(&call, result)))
    }

    fn answer(&self, call: &Call) -> Outcome {
        if call.has(Rule::CallsNeedEverything) && !call.arguments.iter().all(Value::is_wholly_known) {
            call.arguments.iter().for_each(|argument| call.read(argument));
            return Ok(pending(self.returns.map_or(Type::Dynamic, Kind::ty)));
        }
        for (at, (argument, param)) in call.arguments.iter().zip(self.each_param()).enumerate() {
            if argument.is_null() && !param.allows_null {
                return Err(invalid(at, "it must not be null"));
            }
            // Terraform checks nothing further once it meets a value of unknown type.
            if is_lacking(argument, param) && !param.allows_untyped && Shape::of(argument) == Shape::Dynamic {
                return Ok(pending(Type::Dynamic));
            }
        }
        match self.returns {
            Some(kind) if call.waits => Ok(pending(kind.ty())),
            None if call.waits => Ok(pending((self.body)(call)?.ty())),
            _ => (self.body)(call),
        }
    }

    fn promise_not_null(&self, call: &Call, result: Value) -> Value {
        match &result.data {
            Data::Unknown(unknown) if !self.may_be_null && !unknown.not_null && unknown.ty != Type::Dynamic => {
                let promised = call.refined(Unknown { not_null: true, ..Unknown::clone(unknown) });
                promised.marked(result.marks).with_origin(result.origin)
            }
            _ => result,
        }
    }

    /// Another stand-in in place of an error, if the call could succeed with other values for its stand-ins.
    fn excuse(&self, context: &Context, arguments: &[Value], span: Span, blame: Blame) -> Option<Value> {
        let suspects = if let Blame::Argument(at) = blame { arguments.get(at..=at)? } else { arguments };
        if !suspects.iter().any(|argument| argument.deep_marks().intersects(Marks::STAND_IN)) {
            return None;
        }
        let blurred: Vec<_> =
            arguments.iter().zip(self.each_param()).map(|(argument, param)| blur_stand_ins(argument, param)).collect();
        let open = self.run(context, &blurred, span).ok()?;
        if !arguments.iter().all(Value::is_wholly_known) {
            return Some(open);
        }
        let marks = arguments.iter().fold(Marks::STAND_IN, |all, argument| all | argument.deep_marks());
        Some(Value::stand_in(&open.ty()).with_origin(open.origin).marked(marks))
    }

    fn report(&self, Failure { blame, mut diagnostic }: Failure, arguments: &[Value]) -> CallError {
        let argument = match blame {
            Blame::Call => None,
            Blame::Argument(at) | Blame::Mismatch(at) => Some(at),
        };

        // A message may quote any argument.
        let problem = match diagnostic.detail.trim_end_matches('.') {
            quoting if any_hidden(arguments) && quoting.contains(['"', '\'', '`']) => {
                "the reason would show a sensitive value"
            }
            problem => problem,
        };
        diagnostic.detail = match argument {
            Some(at) => format!("Argument {} of {}() is not valid: {problem}.", at + 1, self.name),
            None => format!("{}() failed: {problem}.", self.name),
        };
        CallError { diagnostic, argument }
    }
}

fn any_hidden(arguments: &[Value]) -> bool {
    arguments.iter().any(|argument| argument.deep_marks().intersects(Marks::HIDDEN))
}

fn is_lacking(argument: &Value, param: Param) -> bool {
    match param.needs {
        Needs::Everything => !argument.is_wholly_known(),
        Needs::Shape => argument.is_unknown(),
        Needs::Nothing => false,
    }
}

/// `value` with each stand-in replaced by an unknown of its type.
fn blur_stand_ins(value: &Value, param: Param) -> Value {
    if value.is_stand_in() {
        // Which attributes and elements a made-up object or tuple has is made up too.
        let is_open = param.kind == Kind::Any && matches!(Shape::of(value), Shape::Object | Shape::Tuple);
        let ty = if is_open || value.holds_shapeless() { Type::Dynamic } else { value.ty() };
        Value::unknown(ty, value.origin).marked(value.marks.without(Marks::STAND_IN))
    } else if value.deep_marks().intersects(Marks::STAND_IN) {
        value.map_children(&mut |_, child| blur_stand_ins(child, param))
    } else {
        value.clone()
    }
}
