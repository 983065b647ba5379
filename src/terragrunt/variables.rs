//! `inputs` and `extra_arguments` as values for the root module's variables.

use super::files::Found;
use super::merge::is_open;
use super::{Evaluation, text_of, texts};
use crate::config::Assignment;
use crate::diag::Diagnostic;
use crate::source::{Layout, is_absolute};
use crate::value::{Marks, Trace, Value, json};

/// A value as it is after being written as JSON and read again. What was sensitive is no longer, but stays hidden.
pub(super) fn as_exported(value: &Value) -> Value {
    let plain = match (value.items(), value.entries()) {
        (Some(items), _) => Value::tuple(items.iter().map(as_exported).collect()),
        (_, Some(entries)) => Value::object(entries.iter().map(|(key, it)| (key.clone(), as_exported(it))).collect()),
        _ if value.is_null() => Value::null(crate::value::Type::Dynamic),
        _ => value.data.clone().into(),
    };
    let concealed = if value.marks.intersects(Marks::HIDDEN) { Marks::CONCEALED } else { Marks::NONE };
    plain.opened(value.lacking()).marked(value.marks.only(Marks::OURS) | concealed).with_origin(value.origin)
}

/// The words of a command line, in which quotes may hold spaces.
fn words_in(line: &Value) -> Vec<Value> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut letters = text_of(line).chars().chain([' ']);
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', None | Some('"')) => word.extend(letters.next()),
            ('"' | '\'', None) => quote = Some(letter),
            _ if quote == Some(letter) => quote = None,
            (_, None) if letter.is_ascii_whitespace() => {
                words.push(Value::string(&std::mem::take(&mut word)).marked(line.marks).with_origin(line.origin));
            }
            _ => word.push(letter),
        }
    }
    words.retain(|word| !text_of(word).is_empty());
    words
}

impl Evaluation<'_> {
    pub(super) fn export_inputs(&self, inputs: Option<&Value>) {
        let Some(inputs) = inputs else { return };
        if is_open(inputs) {
            self.unit.borrow_mut().has_unseen_inputs = true;
            self.assume("inputs", self.span_of(inputs), &Value::bool(true));
        }
        inputs.entries().unwrap_or_default().iter().for_each(|(name, value)| self.export(name, value));
    }

    fn export(&self, name: &str, value: &Value) {
        let (provenance, span) = (&self.context.provenance, self.span_of(value));
        if let Err(limit) = self.context.budget.print(|left| value.printed_bytes(left)) {
            return self.report(limit.at(span));
        }
        let mut value = as_exported(value);
        // The variable takes this place, so the input's own name would only repeat it.
        if let Some(Trace::Named { from, .. }) = provenance.get(value.origin) {
            value.origin = from;
        }
        let text = match value.as_str().is_some() || value.is_null() {
            true => value.clone(),
            false => Value::string(&json::to_string(&value))
                .marked(value.deep_marks())
                .with_origin(provenance.gather(&value)),
        };
        self.unit.borrow_mut().assignments.push(Assignment::Exported { name: name.into(), value, text, span });
    }

    pub(super) fn add_extra_arguments(&self, terraform: &Value, layout: &Layout) {
        if let Some(patterns) = terraform.get("exclude_from_copy")
            && texts(Some(patterns)).any(|pattern| pattern.contains(".tf") || pattern.contains(".tofu"))
        {
            let detail = "knownafter does not follow exclude_from_copy, so it plans with these files too.";
            self.report(Diagnostic::warning("Not modelled", detail).at(self.span_of(patterns)));
        }
        let blocks = terraform.get("extra_arguments").and_then(Value::items).unwrap_or_default();
        for block in blocks.iter().filter(|block| texts(block.get("commands")).any(|command| command == "plan")) {
            let items = |name| match block.get(name) {
                Some(list) => list.children().map(|item| self.context.provenance.extract(list, item)).collect(),
                None => Vec::new(),
            };
            for (name, value) in self.entries_of(&block.or_null("env_vars")) {
                match name.strip_prefix("TF_VAR_") {
                    Some(name) => self.export(name, &value),
                    None if name == "TF_WORKSPACE" => self.unit.borrow_mut().workspace = value.as_str().cloned(),
                    None if name == "TF_CLI_ARGS" || name == "TF_CLI_ARGS_plan" => {
                        self.add_flags(words_in(&value), layout)
                    }
                    None => self.note_setting(&format!("env_vars.{name}"), &value),
                }
            }
            self.add_flags(items("arguments"), layout);
            items("required_var_files").iter().for_each(|path| self.add_file(path, layout, true));
            items("optional_var_files").iter().for_each(|path| self.add_file(path, layout, false));
        }
    }

    fn add_flags(&self, words: Vec<Value>, layout: &Layout) {
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let text = text_of(&word).trim_start_matches('-');
            let (flag, operand) = match text.split_once('=') {
                Some((flag, rest)) => (flag, Some(Value::string(rest).marked(word.marks).with_origin(word.origin))),
                None if text == "var" || text == "var-file" => (text, words.next()),
                None => continue,
            };
            match (flag, operand) {
                ("var-file", Some(path)) => self.add_file(&path, layout, true),
                ("var", Some(pair)) => {
                    let Some((name, text)) = text_of(&pair).split_once('=') else { continue };
                    let (name, value) = (name.into(), Value::string(text).marked(pair.marks).with_origin(pair.origin));
                    self.unit.borrow_mut().assignments.push(match pair.marks.is_empty() {
                        true => Assignment::Flag { name, text: text.into() },
                        false => Assignment::Value { name, value: as_exported(&value) },
                    });
                }
                _ => {}
            }
        }
    }

    fn add_file(&self, path: &Value, layout: &Layout, is_required: bool) {
        let span = self.span_of(path);
        let found = match self.find(&self.folder, path, span) {
            // Terraform runs in a copy of the module that has the unit's files too.
            Found::File(file) if is_absolute(text_of(path)) || !file.path.starts_with("../") => Found::File(file),
            in_unit => match self.find(&layout.module, path, span) {
                Found::File(file) => Found::File(file),
                _ => in_unit,
            },
        };
        match found {
            Found::File(file) => self.unit.borrow_mut().assignments.push(Assignment::File(layout.place(&file.path))),
            _ if !is_required => {}
            Found::MadeUp => {
                self.assume("inputs", span, path);
                self.unit.borrow_mut().has_unseen_inputs = true;
            }
            Found::Absent(detail) => self.report(Diagnostic::warning("Variables file not found", detail).at(span)),
        }
    }
}
