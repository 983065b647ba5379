//! Writes `providers/NAME.pack` by asking a real provider binary, offline, how it plans.

mod facts;
mod pack;
mod plugin;
mod report;
mod samples;
mod sandbox;
mod schema;
mod start;
mod sweep;
mod value;

use anyhow::{Context, Result, bail};
use plugin::Plugin;
use sandbox::Sandbox;
use start::Starts;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

const USAGE: &str = "usage: probe [--resume | --only TYPE,...] path/to/terraform-provider-NAME_vVERSION...
  --resume  keep what an earlier run found, and probe the other types
  --only    probe these types again, and keep what an earlier run found for the others";

enum Selection {
    All,
    Unrecorded,
    Only(Vec<String>),
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (selection, binaries) = match &arguments[..] {
        [flag, rest @ ..] if flag == "--resume" => (Selection::Unrecorded, rest),
        [flag, types, rest @ ..] if flag == "--only" => {
            (Selection::Only(types.split(',').map(str::to_owned).collect()), rest)
        }
        all => (Selection::All, all),
    };
    if binaries.is_empty() || binaries.iter().any(|binary| binary.starts_with('-')) {
        bail!(USAGE);
    }
    let sandbox = Sandbox::enter()?;
    for binary in binaries {
        probe(Path::new(binary), &selection, &sandbox).with_context(|| format!("cannot probe {binary}"))?;
    }
    Ok(())
}

fn name_and_version(binary: &Path) -> Option<(&str, &str)> {
    let (name, rest) = binary.file_name()?.to_str()?.strip_prefix("terraform-provider-")?.split_once("_v")?;
    Some((name, rest.split('_').next()?))
}

fn probe(binary: &Path, selection: &Selection, sandbox: &Sandbox) -> Result<()> {
    let (name, version) = name_and_version(binary).context("its name is not terraform-provider-NAME_vVERSION")?;
    let home = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let starts = Starts::read(&home.join(format!("starts/{name}.json")), &sandbox.mock)?;
    let (mut plugin, provider) = Plugin::start(binary.canonicalize()?, sandbox, &starts.settings())?;
    let asked = if let Selection::Only(types) = selection { types.as_slice() } else { &[] };
    let exists =
        |wanted: &&String| wanted.is_empty() || provider.resources.iter().any(|schema| schema.name == **wanted);
    if let Some(missing) = starts.types.keys().chain(asked).find(|wanted| !exists(wanted)) {
        bail!("it has no resource type {missing}");
    }
    let folder = home.join(format!("target/records/{name}-{version}"));
    fs::create_dir_all(&folder)?;
    let mut records = BTreeMap::new();
    for schema in &provider.resources {
        let file = folder.join(format!("{}.json", schema.name));
        let is_wanted = match selection {
            Selection::All => true,
            Selection::Unrecorded => !file.exists(),
            Selection::Only(types) => types.contains(&schema.name),
        };
        if is_wanted {
            let started = std::time::Instant::now();
            let record = sweep::sweep(&mut plugin, schema, &starts)?;
            eprintln!("{}: {} calls, {} ms", schema.name, record.calls, started.elapsed().as_millis());
            fs::write(&file, serde_json::to_vec(&record)?)?;
        }
        if file.exists() {
            let record = serde_json::from_slice(&fs::read(&file)?).with_context(|| format!("in {}", file.display()))?;
            records.insert(schema.name.clone(), record);
        }
    }
    report::print(name, &provider.resources, &records);
    Ok(fs::write(home.join(format!("../../providers/{name}.pack")), pack::write(name, version, &provider, &records))?)
}
