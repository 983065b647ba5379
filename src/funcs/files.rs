//! Functions on paths and on the supplied files. What lies outside the project cannot be known, so it is a stand-in.

use std::rc::Rc;

use super::call::{AtFault, Call, CallFailure, CallResult, failed, string};
use super::encoding::base64_encode;
use super::glob::fileset;
use super::hashes::Hash;
use super::signature::{DeclaredType, Function, STRING};
use super::templates::check_files_allowed;
use crate::addr::Quoted;
use crate::eval::{Context, File};
use crate::source::{SourceFile, clean_path, is_absolute};
use crate::value::{Marks, Type, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    Function::on_text("abspath", |call| string(&joined(Context::WORKING_DIRECTORY, call.text(0)))),
    Function::on_text("basename", |call| string(basename(call.text(0)))),
    Function::on_text("dirname", |call| string(&clean_path(call.text(0).trim_end_matches(|c| c != '/')))),
    Function::on_text("file", file),
    Function::on_text("filebase64", |call| from_bytes(call, AtFault::Argument(0), base64_encode)),
    Function::on_text("filebase64sha256", |call| from_bytes(call, AtFault::Call, |bytes| Hash::Sha256.base64(bytes))),
    Function::on_text("filebase64sha512", |call| from_bytes(call, AtFault::Call, |bytes| Hash::Sha512.base64(bytes))),
    Function::new("fileexists", &[STRING], DeclaredType::Bool, fileexists),
    Function::on_text("filemd5", |call| from_bytes(call, AtFault::Call, |bytes| Hash::Md5.hex(bytes))),
    Function::new("fileset", &[STRING, STRING], DeclaredType::Set(&DeclaredType::String), fileset).costing(32),
    Function::on_text("filesha1", |call| from_bytes(call, AtFault::Call, |bytes| Hash::Sha1.hex(bytes))),
    Function::on_text("filesha256", |call| from_bytes(call, AtFault::Call, |bytes| Hash::Sha256.hex(bytes))),
    Function::on_text("filesha512", |call| from_bytes(call, AtFault::Call, |bytes| Hash::Sha512.hex(bytes))),
    Function::on_text("pathexpand", pathexpand),
];

fn joined(folder: &str, path: &str) -> String {
    if path.starts_with('/') { clean_path(path) } else { clean_path(&format!("{folder}/{path}")) }
}

fn basename(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit('/').next() {
        _ if path.is_empty() => ".",
        Some("") | None => "/",
        Some(name) => name,
    }
}

fn pathexpand(call: &Call) -> CallResult {
    match call.text(0).strip_prefix('~') {
        None => string(call.text(0)),
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => {
            call.assume("the home directory");
            string(&clean_path(&format!("/home/user/{rest}")))
        }
        Some(_) => Err(failed("another user's home directory cannot be expanded")),
    }
}

/// A path as the supplied files spell it, or `None` if it leads outside the project.
pub(crate) fn project_path(path: &str) -> Option<String> {
    match path.strip_prefix(Context::WORKING_DIRECTORY) {
        Some(inside) if inside.is_empty() || inside.starts_with('/') => Some(clean_path(&format!(".{inside}"))),
        _ => (!path.starts_with(['/', '~'])).then(|| clean_path(path)),
    }
}

/// As [`project_path`] for the first argument, noting that the result is made up if it leads outside.
pub(super) fn locate(call: &Call) -> CallResult<Option<String>> {
    check_files_allowed(call)?;
    let layout = call.context.sources.layout().filter(|it| is_absolute(call.text(0)) && it.holds(call.text(0)));
    let path = layout.map(|layout| layout.place(call.text(0))).or_else(|| project_path(call.text(0)));
    let path = path.map(|path| call.context.sources.without_detour(path));
    if path.is_none() {
        call.assume(&format!("what {}() finds outside the project", call.name));
    } else if let Some(path) = path.as_ref().filter(|path| call.context.sources.is_stand_in(path)) {
        call.assume(&format!("what {}() finds at {path}, which is not in this checkout", call.name));
        return Ok(None);
    }
    Ok(path)
}

fn made_up() -> Value {
    Value::stand_in(&Type::String)
}

/// What a provider wrote to the file that the first argument names. Unless a simulated apply has written it since,
/// a copy among the user's files is what is really there.
fn written(call: &Call) -> Option<File> {
    let (context, path) = (call.context, project_path(call.text(0))?);
    let file = context.written.borrow().get(&path)?.clone();
    (check_files_allowed(call).is_ok() && (context.simulated || context.sources.content(&path).is_none()))
        .then_some(file)
}

fn written_bytes(call: &Call) -> CallResult<Option<Rc<[u8]>>> {
    let Some(file) = written(call) else { return Ok(None) };
    call.spend(file.bytes.len() / 32)?;
    call.mark(file.marks);
    if file.marks.intersects(Marks::STAND_IN) {
        call.assume(&format!("the file that {}() reads", call.name));
    }
    Ok(Some(file.bytes))
}

pub(super) fn written_text(call: &Call) -> CallResult<Option<String>> {
    Ok(written_bytes(call)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}

fn file(call: &Call) -> CallResult {
    match written_text(call)? {
        Some(text) => string(&text),
        None => open_text(call)?.map_or(Ok(made_up()), |file| string(&file.text)),
    }
}

/// The file that the first argument names, or `None` for one outside the project.
fn open<'a>(call: &Call<'a>, at_fault: AtFault) -> CallResult<Option<&'a SourceFile>> {
    let Some(path) = locate(call)? else { return Ok(None) };
    let missing = || match call.context.sources.get(&path) {
        Some(file) if file.is_unread() => format!("the file at {} is too large for knownafter to read", Quoted(&path)),
        _ => format!("there is no file at {}, and only one that exists before the plan can be read", Quoted(&path)),
    };
    let file = call.context.sources.content(&path).ok_or_else(|| CallFailure::new(at_fault, missing()))?;
    call.spend(file.text.len() / 32)?;
    Ok(Some(file))
}

pub(super) fn open_text<'a>(call: &Call<'a>) -> CallResult<Option<&'a SourceFile>> {
    match open(call, AtFault::Argument(0))? {
        Some(file) if file.is_binary() => Err(failed("the file is not UTF-8 text; filebase64() reads any file")),
        file => Ok(file),
    }
}

fn from_bytes(call: &Call, at_fault: AtFault, digest: fn(&[u8]) -> String) -> CallResult {
    if let Some(bytes) = written_bytes(call)? {
        return string(&digest(&bytes));
    }
    string(&digest(&open(call, at_fault)?.map_or(call.text(0).as_bytes().into(), SourceFile::bytes)))
}

fn fileexists(call: &Call) -> CallResult {
    let Some(path) = locate(call)? else { return Ok(Value::bool(written(call).is_some())) };
    if !call.context.sources.below(&path).is_empty() {
        return Err(failed("the path names a directory, not a file"));
    }
    Ok(Value::bool(call.context.sources.get(&path).is_some() || written(call).is_some()))
}
