//! The layout of a stored state. Each value in it is left as its text, to be read when its turn comes.

use std::borrow::Cow;

use crate::value::json::{JsonError, Scanned, Scanner, Wanted};

/// The text of a value, or `None` if it is absent or null.
pub type Raw<'a> = Option<&'a str>;

#[derive(Default)]
pub struct StoredState<'a> {
    pub version: Option<u64>,
    pub serial: u64,
    pub lineage: Cow<'a, str>,
    pub outputs: Raw<'a>,
    pub resources: Vec<StoredResource<'a>>,
    pub knownafter: Raw<'a>,
    // Members that show the file to be something else.
    pub encrypted_data: Raw<'a>,
    pub format_version: Raw<'a>,
    pub planned_values: Raw<'a>,
    pub backend: Raw<'a>,
}

#[derive(Default)]
pub struct StoredResource<'a> {
    pub module: Cow<'a, str>,
    pub mode: Cow<'a, str>,
    pub type_name: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub provider: Cow<'a, str>,
    pub instances: Vec<StoredInstance<'a>>,
}

#[derive(Default)]
pub struct StoredInstance<'a> {
    pub index_key: Raw<'a>,
    pub status: Raw<'a>,
    pub deposed: Raw<'a>,
    pub provider: Option<Cow<'a, str>>,
    pub attributes: Raw<'a>,
    pub attributes_flat: Raw<'a>,
    pub sensitive_attributes: Raw<'a>,
    pub dependencies: Raw<'a>,
    pub create_before_destroy: bool,
    pub knownafter: Raw<'a>,
}

pub fn read(text: &str) -> Result<StoredState<'_>, JsonError> {
    let (mut scanner, mut state) = (Scanner::new(text), StoredState::default());
    let read = scanner.members(&mut |name, scanner| {
        let member = match name {
            "version" if scanner.peek() != Some(b'n') => return parsed(scanner).map(|it| state.version = Some(it)),
            "serial" => return parsed(scanner).map(|serial| state.serial = serial),
            "lineage" => return string(scanner, &mut state.lineage),
            "resources" => return scanner.items(&mut |scanner| resource(scanner).map(|it| state.resources.push(it))),
            "outputs" => &mut state.outputs,
            "knownafter" => &mut state.knownafter,
            "encrypted_data" => &mut state.encrypted_data,
            "format_version" => &mut state.format_version,
            "planned_values" => &mut state.planned_values,
            "backend" => &mut state.backend,
            _ => &mut None,
        };
        raw(scanner, member)
    });
    scanner.finish(read).map(|()| state)
}

fn resource<'a>(scanner: &mut Scanner<'a>) -> Scanned<StoredResource<'a>> {
    let mut resource = StoredResource::default();
    scanner.members(&mut |name, scanner| {
        let member = match name {
            "module" => &mut resource.module,
            "mode" => &mut resource.mode,
            "type" => &mut resource.type_name,
            "name" => &mut resource.name,
            "provider" => &mut resource.provider,
            "instances" => {
                return scanner.items(&mut |scanner| instance(scanner).map(|it| resource.instances.push(it)));
            }
            _ => return raw(scanner, &mut None),
        };
        string(scanner, member)
    })?;
    if resource.mode.is_empty() || resource.type_name.is_empty() || resource.name.is_empty() {
        scanner.at -= 1;
        return Err(Wanted::OtherShape.into());
    }
    Ok(resource)
}

fn instance<'a>(scanner: &mut Scanner<'a>) -> Scanned<StoredInstance<'a>> {
    let mut instance = StoredInstance::default();
    scanner.members(&mut |name, scanner| {
        let member = match name {
            "provider" if scanner.peek() != Some(b'n') => return string(scanner, instance.provider.insert("".into())),
            "create_before_destroy" => return parsed(scanner).map(|flag| instance.create_before_destroy = flag),
            "index_key" => &mut instance.index_key,
            "status" => &mut instance.status,
            "deposed" => &mut instance.deposed,
            "attributes" => &mut instance.attributes,
            "attributes_flat" => &mut instance.attributes_flat,
            "sensitive_attributes" => &mut instance.sensitive_attributes,
            "dependencies" => &mut instance.dependencies,
            "knownafter" => &mut instance.knownafter,
            _ => &mut None,
        };
        raw(scanner, member)
    })?;
    Ok(instance)
}

fn raw<'a>(scanner: &mut Scanner<'a>, member: &mut Raw<'a>) -> Scanned<()> {
    *member = Some(scanner.skip()?).filter(|text| *text != "null");
    Ok(())
}

fn string<'a>(scanner: &mut Scanner<'a>, member: &mut Cow<'a, str>) -> Scanned<()> {
    scanner.expect(b'"')?;
    *member = scanner.string()?;
    Ok(())
}

/// A whole number or a bool.
fn parsed<T: std::str::FromStr>(scanner: &mut Scanner) -> Scanned<T> {
    let text = scanner.skip()?;
    text.parse().map_err(|_| {
        scanner.at -= text.len();
        Wanted::OtherShape.into()
    })
}
