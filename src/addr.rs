//! Addresses of modules, resources and their instances, written and ordered as Terraform does.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use arcstr::literal;

use crate::Str;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(untagged)]
pub enum Key {
    #[default]
    None,
    Index(u32),
    Name(Str),
}

impl Key {
    pub fn is_none(&self) -> bool {
        *self == Key::None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Data,
    Ephemeral,
    Managed,
}

/// One instance of a module, such as `module.a["x"].module.b`. The default is the root module.
#[derive(Clone, Debug, Default)]
pub struct ModuleAddr(Option<Rc<ModuleStep>>);

#[derive(Debug)]
pub struct ModuleStep {
    pub parent: ModuleAddr,
    pub name: Str,
    pub key: Key,
    depth: usize,
    text: String,
}

/// A resource block within its module, such as `data.aws_vpc.main`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ResourceName {
    pub mode: Mode,
    pub type_name: Str,
    pub name: Str,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceAddr {
    pub module: ModuleAddr,
    pub resource: ResourceName,
    pub key: Key,
}

/// The position of an instance in its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u32);

/// An address as users write it in `-target`, `moved` or `removed`. A missing key may mean every instance.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub modules: Vec<(Str, Key)>,
    /// `None` when the address ends at a module.
    pub resource: Option<(ResourceName, Key)>,
}

/// A provider's source address. The registry host is left out when it is the product's default.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderSource {
    pub host: Option<Str>,
    pub namespace: Str,
    pub name: Str,
}

impl ModuleAddr {
    pub fn child(&self, name: Str, key: Key) -> ModuleAddr {
        let text = format!("{}module.{name}{key}", self.prefix());
        ModuleAddr(Some(Rc::new(ModuleStep { parent: self.clone(), name, key, depth: self.depth() + 1, text })))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    pub fn last(&self) -> Option<&ModuleStep> {
        self.0.as_deref()
    }

    pub fn depth(&self) -> usize {
        self.last().map_or(0, |step| step.depth)
    }

    /// The steps from the root down.
    pub fn steps(&self) -> Vec<&ModuleStep> {
        let mut steps: Vec<_> = std::iter::successors(self.last(), |step| step.parent.last()).collect();
        steps.reverse();
        steps
    }

    /// Empty for the root module.
    pub fn as_str(&self) -> &str {
        self.last().map_or("", |step| &step.text)
    }

    /// The address, or words for the root module.
    pub fn describe(&self) -> &str {
        self.last().map_or("the root module", |step| &step.text)
    }

    /// What stands before the name of something in this module: the address and a dot, or nothing.
    pub fn prefix(&self) -> impl fmt::Display {
        struct Prefix<'a>(&'a str);
        impl fmt::Display for Prefix<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                if self.0.is_empty() { Ok(()) } else { write!(f, "{}.", self.0) }
            }
        }
        Prefix(self.as_str())
    }
}

impl InstanceAddr {
    /// As `to_string`, but several times faster, which tells, since a plan writes each address many times.
    pub fn text(&self) -> String {
        let ResourceName { type_name, name, .. } = &self.resource;
        let mut text = String::with_capacity(self.module.as_str().len() + type_name.len() + name.len() + 24);
        self.write(&mut text);
        text
    }

    pub fn write(&self, out: &mut String) {
        if let Some(module) = self.module.last() {
            out.push_str(&module.text);
            out.push('.');
        }
        self.resource.write(out);
        self.key.write(out);
    }

    /// As a state's `dependencies` hold it.
    pub fn without_keys(&self) -> String {
        let modules: String = self.module.steps().iter().map(|step| format!("module.{}.", step.name)).collect();
        format!("{modules}{}", self.resource)
    }

    /// About how many bytes it takes in a plan, which repeats it several times.
    pub fn printed_bytes(&self) -> usize {
        let key = if let Key::Name(name) = &self.key { name.len() } else { 0 };
        4 * (self.module.as_str().len() + self.resource.type_name.len() + self.resource.name.len() + key)
    }
}

impl ResourceName {
    fn write(&self, out: &mut String) {
        if self.mode != Mode::Managed {
            out.push_str(self.mode.as_str());
            out.push('.');
        }
        out.push_str(&self.type_name);
        out.push('.');
        out.push_str(&self.name);
    }
}

impl Key {
    fn write(&self, out: &mut String) {
        match self {
            Key::None => return,
            Key::Index(index) => {
                out.push('[');
                out.push_str(itoa::Buffer::new().format(*index));
            }
            Key::Name(name) => drop(write!(out, "[{}", Quoted(name))),
        }
        out.push(']');
    }
}

/// The text of an address without its keys, which is the same for all instances of a block.
pub fn block_address(address: &str) -> String {
    let (mut block, mut characters) = (String::with_capacity(address.len()), address.chars());
    let (mut in_key, mut in_quotes) = (false, false);
    while let Some(character) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '"' => in_quotes = !in_quotes,
            '[' | ']' if !in_quotes => in_key = character == '[',
            _ if !in_key => block.push(character),
            _ => {}
        }
    }
    block
}

fn display(f: &mut fmt::Formatter<'_>, write: &dyn Fn(&mut String)) -> fmt::Result {
    let mut text = String::with_capacity(64);
    write(&mut text);
    f.write_str(&text)
}

impl PartialEq for ModuleAddr {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for ModuleAddr {}

impl Hash for ModuleAddr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

/// Shallower modules come first, as in Terraform's plans.
impl Ord for ModuleAddr {
    fn cmp(&self, other: &Self) -> Ordering {
        match (&self.0, &other.0) {
            (Some(a), Some(b)) if Rc::ptr_eq(a, b) => Ordering::Equal,
            (Some(a), Some(b)) => (a.depth, &a.parent, &a.name, &a.key).cmp(&(b.depth, &b.parent, &b.name, &b.key)),
            _ => self.depth().cmp(&other.depth()),
        }
    }
}

impl PartialOrd for ModuleAddr {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Mode {
    /// As `mode` is spelled in a state or a JSON plan.
    pub fn as_str(self) -> &'static str {
        match self {
            Mode::Data => "data",
            Mode::Ephemeral => "ephemeral",
            Mode::Managed => "managed",
        }
    }
}

impl ProviderSource {
    /// The provider that a local name means when `required_providers` does not say.
    pub fn implied(local_name: impl Into<Str>) -> Self {
        let name: Str = local_name.into();
        let (host, namespace) = match &*name {
            "terraform" => (Some(literal!("terraform.io")), literal!("builtin")),
            _ => (None, literal!("hashicorp")),
        };
        Self { host, namespace, name }
    }

    /// Reads `name`, `namespace/name` or `host/namespace/name`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_lowercase();
        let (host, namespace, name) = match text.split('/').collect::<Vec<_>>()[..] {
            [name] | [_, "-", name] => return (!name.is_empty()).then(|| Self::implied(name)),
            [namespace, name] | ["registry.terraform.io" | "registry.opentofu.org", namespace, name] => {
                (None, namespace, name)
            }
            [host, namespace, name] => (Some(host.into()), namespace, name),
            _ => return None,
        };
        (!namespace.is_empty() && !name.is_empty()).then(|| Self {
            host,
            namespace: namespace.into(),
            name: name.into(),
        })
    }

    /// The address with its host, as states and JSON plans hold it.
    pub fn qualified(&self, release: crate::release::Release) -> String {
        let registry = match release.product {
            crate::release::Product::Terraform => "registry.terraform.io",
            crate::release::Product::OpenTofu => "registry.opentofu.org",
        };
        format!("{}/{}/{}", self.host.as_deref().unwrap_or(registry), self.namespace, self.name)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, &|out| self.write(out))
    }
}

/// Text as an HCL string literal.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        if self.0.bytes().all(|byte| matches!(byte, b'&'..=b'[' | b']'..=b'~')) {
            return f.write_str(self.0).and(f.write_char('"'));
        }
        let mut chars = self.0.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '\n' => f.write_str("\\n")?,
                '\r' => f.write_str("\\r")?,
                '\t' => f.write_str("\\t")?,
                '"' | '\\' => write!(f, "\\{c}")?,
                '$' | '%' if chars.peek() == Some(&'{') => write!(f, "{c}{c}")?,
                _ if c.is_control() => write!(f, "\\u{:04x}", c as u32)?,
                _ => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}

impl fmt::Display for ModuleAddr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Display for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        display(f, &|out| self.write(out))
    }
}

impl fmt::Display for InstanceAddr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let modules = self.modules.iter().map(|(name, key)| format!("module.{name}{key}"));
        let resource = self.resource.iter().map(|(resource, key)| format!("{resource}{key}"));
        f.write_str(&modules.chain(resource).collect::<Vec<_>>().join("."))
    }
}

impl Pattern {
    /// The module that the pattern's steps name, taking a missing key to mean no key.
    pub fn module_below(&self, base: &ModuleAddr) -> ModuleAddr {
        self.modules.iter().fold(base.clone(), |module, (name, key)| module.child(name.clone(), key.clone()))
    }

    /// The one instance that the pattern names, relative to `base`.
    pub fn instance_below(&self, base: &ModuleAddr) -> Option<InstanceAddr> {
        let (resource, key) = self.resource.clone()?;
        Some(InstanceAddr { module: self.module_below(base), resource, key })
    }

    /// Whether the instance is the one named or lies inside it.
    pub fn contains(&self, address: &InstanceAddr) -> bool {
        let steps = address.module.steps();
        let fits = |wanted: &Key, key: &Key| *wanted == Key::None || wanted == key;
        let in_module = steps.len() >= self.modules.len()
            && self.modules.iter().zip(&steps).all(|((name, key), step)| *name == step.name && fits(key, &step.key));
        in_module
            && self.resource.as_ref().is_none_or(|(resource, key)| {
                steps.len() == self.modules.len() && *resource == address.resource && fits(key, &address.key)
            })
    }
}
