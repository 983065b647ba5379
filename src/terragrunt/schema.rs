//! The arguments and blocks that a Terragrunt file may have, and how another file sees them.

use rustc_hash::FxHashSet;

use super::Evaluation;
use crate::Str;
use crate::diag::Diagnostic;
use crate::hint::did_you_mean;
use crate::syntax::{Attribute, Block, Body};
use crate::value::{Entry, Type, Value};

/// The last four are those of releases before 1.0.
const ARGUMENTS: &[&str] = &[
    "inputs",
    "generate",
    "remote_state",
    "download_dir",
    "prevent_destroy",
    "iam_role",
    "iam_assume_role_duration",
    "iam_assume_role_session_name",
    "iam_web_identity_token",
    "terraform_binary",
    "terraform_version_constraint",
    "terragrunt_version_constraint",
    "skip",
    "retryable_errors",
    "retry_max_attempts",
    "retry_sleep_interval_sec",
];
pub(super) const LABELLED_BLOCKS: &[&str] = &["dependency", "generate", "feature"];
const SINGLE_BLOCKS: &[&str] = &["terraform", "remote_state", "dependencies", "exclude", "locals"];
/// They change no plan.
const IGNORED_BLOCKS: &[&str] = &["catalog", "engine", "errors"];
const STACK_BLOCKS: &[&str] = &["unit", "stack"];

/// Nothing, for a block whose arguments are not checked.
fn arguments_of(kind: &str) -> Option<std::str::Split<'static, char>> {
    let names = match kind {
        "include" => "path expose merge_strategy",
        "terraform" => {
            "source include_in_copy exclude_from_copy copy_terraform_lock_file update_source_with_cas mutable"
        }
        "extra_arguments" => "commands arguments env_vars required_var_files optional_var_files",
        "remote_state" => "backend config generate encryption disable_init disable_dependency_optimization",
        "generate" => "path contents if_exists if_disabled disable disable_signature comment_prefix",
        "dependencies" => "paths",
        "dependency" => {
            "config_path enabled skip_outputs mock_outputs mock_outputs_allowed_terraform_commands \
             mock_outputs_merge_with_state mock_outputs_merge_strategy_with_state"
        }
        _ => return None,
    };
    Some(names.split(' '))
}

pub(super) fn check_names(run: &Evaluation, body: &Body) {
    for Attribute { name, .. } in body.attributes.iter().filter(|it| !ARGUMENTS.contains(&&*it.name.text)) {
        let hint = did_you_mean(&name.text, ARGUMENTS.iter().copied());
        let detail = format!("Terragrunt has no argument \"{}\".{hint}", name.text);
        run.report(Diagnostic::error("Unsupported argument", detail).at(name.span));
    }
    let mut seen = FxHashSet::default();
    for block in &body.blocks {
        let (kind, labels) = (&*block.kind.text, block.labels.len());
        let (summary, detail) = if STACK_BLOCKS.contains(&kind) {
            ("Not modelled", format!("A \"{kind}\" block belongs to a stack file, and knownafter does not read those."))
        } else if IGNORED_BLOCKS.contains(&kind) {
            continue;
        } else if kind != "include" && !LABELLED_BLOCKS.contains(&kind) && !SINGLE_BLOCKS.contains(&kind) {
            let hint = did_you_mean(kind, [LABELLED_BLOCKS, SINGLE_BLOCKS, &["include"]].concat());
            ("Unsupported block type", format!("Terragrunt has no block \"{kind}\".{hint}"))
        } else if labels != usize::from(LABELLED_BLOCKS.contains(&kind)) && (kind, labels) != ("include", 1) {
            let wanted = if SINGLE_BLOCKS.contains(&kind) { "no label" } else { "one label" };
            ("Invalid block", format!("A \"{kind}\" block takes {wanted}."))
        } else if !seen.insert((kind, label_of(block))) && kind != "dependency" {
            ("Duplicate block", format!("This file already has such a \"{kind}\" block."))
        } else {
            check_arguments(run, block);
            continue;
        };
        run.report(Diagnostic::error(summary, detail).at(block.header));
    }
}

pub(super) fn label_of(block: &Block) -> Str {
    block.labels.first().map(|label| label.text.clone()).unwrap_or_default()
}

/// A name that is no slip may be one of a later release.
fn check_arguments(run: &Evaluation, block: &Block) {
    let kind = &block.kind.text;
    let Some(known) = arguments_of(kind) else { return };
    for Attribute { name, .. } in
        block.body.attributes.iter().filter(|it| !known.clone().any(|name| it.name.text == name))
    {
        let hint = did_you_mean(&name.text, known.clone());
        let detail = format!("In Terragrunt 1.0, a \"{kind}\" block has no argument \"{}\".{hint}", name.text);
        let diagnostic = match hint.is_empty() {
            true => Diagnostic::warning("Not modelled", detail),
            false => Diagnostic::error("Unsupported argument", detail),
        };
        run.report(diagnostic.at(name.span));
    }
    block.body.blocks.iter().filter(|_| kind == "terraform").for_each(|nested| check_arguments(run, nested));
}

/// A switch may be written as a string, which is all that `get_env` gives.
pub(super) fn with_type(name: &str, value: Value) -> Value {
    let is_switch = ["expose", "enabled", "skip_outputs", "disable", "disable_signature", "if"].contains(&name);
    match value.as_str().and_then(|text| text.parse().ok()).filter(|_| is_switch) {
        Some(switch) => Value::bool(switch).marked(value.marks).with_origin(value.origin),
        None => value,
    }
}

/// As `read_terragrunt_config` and an exposed include give a whole file.
pub(super) fn exposed_file(section: &dyn Fn(&str) -> Option<Value>) -> Value {
    let names = ARGUMENTS.iter().chain(LABELLED_BLOCKS).chain(SINGLE_BLOCKS);
    Value::object(names.filter_map(|&name| Some((name.into(), exposed(name, section(name))?))).collect())
}

/// A section as another file sees it. Most are there even if the file lacks them.
pub(super) fn exposed(name: &str, section: Option<Value>) -> Option<Value> {
    let null = || Value::null(Type::Dynamic);
    Some(match (name, section) {
        ("terraform", Some(block)) => {
            let mut entries: Vec<Entry> = arguments_of(name)?.map(|it| (it.into(), block.or_null(it))).collect();
            let extra = block.each("extra_arguments").iter();
            let by_name = extra.filter_map(|it| Some((it.shared_text("name")?.clone(), it.clone())));
            entries.push(("extra_arguments".into(), Value::object(by_name.collect())));
            Value::object(entries)
        }
        ("locals", Some(locals)) if locals.is_empty() => null(),
        (_, Some(section)) => section,
        ("inputs" | "dependencies", None) => null(),
        _ if LABELLED_BLOCKS.contains(&name) => Value::object(Vec::new()),
        ("download_dir" | "iam_role" | "terraform_binary" | "terraform_version_constraint", None) => Value::string(""),
        _ => return None,
    })
}
