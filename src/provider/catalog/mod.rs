//! Finds the schema of a type: in the pack nearest to the provider's version, or among those that the user supplied.

mod choice;
pub mod index;
mod own_packs;

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use choice::Candidate;
pub use choice::{Asked, parse_version};
use index::Listed;
use own_packs::OwnPacks;

use super::overlay::{Overlay, OverlayFile};
use super::pack::{Header, Pack};
use super::schema::{Block, ResourceType};
use super::user_schemas::UserSchemas;
use crate::addr::{Mode, ProviderSource};
use crate::config::Config;
use crate::diag::Diagnostic;
use crate::hint::did_you_mean;
use crate::source::Sources;

/// The packs to use for one configuration. By default, the newest of each provider.
/// It keeps its answers, so one that wanted files is of no more use.
#[derive(Default)]
pub struct Catalog {
    store: Rc<PackCache>,
    user_schemas: Rc<UserSchemas>,
    config: Option<Rc<Config>>,
    /// Of every provider, when there is no configuration to ask.
    asked: Asked,
    own: Rc<Own>,
    choices: RefCell<FxHashMap<ProviderSource, Option<Rc<Choice>>>>,
    is_blank: bool,
}

/// What outlives a plan, so that each type is parsed once per process.
#[derive(Default)]
struct PackCache {
    /// By file name, as are the next two.
    packs: RefCell<FxHashMap<String, Rc<str>>>,
    overlays: RefCell<FxHashMap<String, Rc<OverlayFile>>>,
    wanted: RefCell<BTreeSet<String>>,
    last_own: RefCell<Rc<Own>>,
}

/// A repository's own files, and the packs that were opened with its overlays.
#[derive(Default)]
struct Own {
    files: OwnPacks,
    opened: RefCell<FxHashMap<(ProviderSource, PackSource), Rc<Pack>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum PackSource {
    BuiltIn,
    /// By its version.
    Listed(&'static str),
    /// By its position among the repository's files.
    Own(usize),
}

/// The pack that stands for a provider.
pub struct Choice {
    pub pack: Rc<Pack>,
    pub asked: Asked,
    /// Whether it is of the very provider and version that Terraform would install. If not, what it lacks proves no mistake.
    pub is_exact: bool,
    /// Whether it is that of another provider, as `google` is for `google-beta`.
    pub is_lookalike: bool,
}

pub enum Lookup {
    Found(Rc<ResourceType>),
    /// The provider's pack has no such type. `hint` is a "did you mean".
    NoSuchType {
        hint: String,
    },
    /// Nothing is known about the provider, or its pack is still to be supplied.
    NoSchema,
}

impl Catalog {
    /// One that knows no provider, not even those whose packs are built in.
    pub fn blank() -> Catalog {
        Catalog { is_blank: true, ..Catalog::default() }
    }

    /// One that follows a configuration's lock file and constraints, and has the packs among its files.
    pub fn for_config(&self, config: &Rc<Config>, sources: &Sources, diagnostics: &mut Vec<Diagnostic>) -> Catalog {
        let files = own_packs::files(sources);
        let mut own = self.store.last_own.borrow_mut();
        if !own.files.were_read_from(&files) {
            *own = Rc::new(Own { files: OwnPacks::read(&files), ..Own::default() });
        }
        diagnostics.extend(own.files.diagnostics(&files));
        let (store, user_schemas) = (self.store.clone(), self.user_schemas.clone());
        Catalog { store, user_schemas, config: Some(config.clone()), own: own.clone(), ..Catalog::default() }
    }

    /// One with the packs nearest to a version or a constraint.
    pub fn for_version(&self, version: Option<&str>) -> Catalog {
        let asked = version.map(|version| Asked::Constrained(version.into())).unwrap_or_default();
        Catalog { store: self.store.clone(), own: self.own.clone(), asked, ..Catalog::default() }
    }

    /// Supplies a file that [`Catalog::take_wanted`] named.
    pub fn add_file(&self, text: String) -> Result<(), String> {
        let listed =
            |source| Listed::find(source).map(|(listed, _)| listed).ok_or("The index does not list its provider.");
        let name = if text.starts_with("overlay ") {
            let overlay = Rc::new(OverlayFile::parse(&text)?);
            let name = listed(&overlay.source)?.overlay_file();
            self.store.overlays.borrow_mut().insert(name.clone(), overlay.clone());
            name
        } else {
            let header = Header::read(&text)?;
            let name = listed(&header.source)?.pack_file(&header.version);
            self.store.packs.borrow_mut().insert(name.clone(), text.into());
            name
        };
        self.store.wanted.borrow_mut().remove(&name);
        Ok(())
    }

    /// The files of `providers/` that lookups have needed since the last call, and that have not been added.
    pub fn take_wanted(&self) -> Vec<String> {
        self.store.wanted.take().into_iter().collect()
    }

    /// Sets the output of `terraform providers schema -json` to use for providers that have no pack.
    pub fn set_user_schemas(&mut self, json: Option<&str>) -> Result<(), Diagnostic> {
        if !self.user_schemas.were_read_from(json) {
            self.user_schemas = Rc::default();
            self.user_schemas = Rc::new(json.map(UserSchemas::read).transpose()?.unwrap_or_default());
        }
        Ok(())
    }

    pub fn resource_type(&self, provider: &ProviderSource, mode: Mode, name: &str) -> Lookup {
        let choice = self.choice(provider);
        let from_user = || self.user_schemas.resource_type(provider, mode, name);
        if let Some(found) = choice.as_ref().and_then(|choice| choice.pack.resource_type(mode, name)).or_else(from_user)
        {
            return Lookup::Found(found);
        }
        let (other, keyword) = if mode == Mode::Managed { (Mode::Data, "data") } else { (Mode::Managed, "resource") };
        let (is_of_other_mode, hint) = match (choice.as_deref(), self.user_schemas.type_names(provider, mode)) {
            (Some(Choice { pack, is_lookalike: false, .. }), _) => {
                (pack.resource_type(other, name).is_some(), did_you_mean(name, pack.type_names(mode)))
            }
            (None, Some(names)) => {
                (self.user_schemas.resource_type(provider, other, name).is_some(), did_you_mean(name, names))
            }
            _ => return Lookup::NoSchema,
        };
        let hint = if is_of_other_mode { format!(" Did you mean a \"{keyword}\" block?") } else { hint };
        Lookup::NoSuchType { hint }
    }

    pub fn provider_block(&self, provider: &ProviderSource) -> Option<Rc<Block>> {
        let from_pack = self.choice(provider).and_then(|choice| choice.pack.provider_block());
        from_pack.or_else(|| self.user_schemas.provider_block(provider))
    }

    /// A type's facts in the provider's newest version. It needs no pack, and the type need be in none.
    pub fn overlay(&self, provider: &ProviderSource, mode: Mode, type_name: &str) -> Overlay {
        Overlay::of(&self.overlays(provider).unwrap_or_default(), (u32::MAX, 0, 0), mode, type_name)
    }

    /// The shapes for unset variables: those of the first of these providers that has any.
    pub fn overlay_for_variables<'a>(&self, providers: impl Iterator<Item = &'a ProviderSource>) -> Overlay {
        let fallback = ProviderSource::implied("terraform");
        let overlay = |provider| self.overlay(provider, Mode::Data, "variable");
        let mut own = providers.unique().filter(|provider| index::built_in_pack(provider).is_none()).map(overlay);
        own.find(|own| own.facts("like").next().is_some())
            .unwrap_or_else(|| self.overlay(&fallback, Mode::Data, "variable"))
    }

    pub fn choice(&self, provider: &ProviderSource) -> Option<Rc<Choice>> {
        if let Some(known) = self.choices.borrow().get(provider) {
            return known.clone();
        }
        let choice = if self.is_blank { None } else { self.choose(provider).map(Rc::new) };
        self.choices.borrow_mut().insert(provider.clone(), choice.clone());
        choice
    }

    /// The providers looked up so far whose pack is not of the version in use.
    pub fn inexact_choices(&self) -> Vec<(ProviderSource, Rc<Choice>)> {
        let choices = self.choices.borrow();
        let chosen = choices.iter().filter_map(|(source, choice)| Some((source.clone(), choice.clone()?)));
        let inexact = chosen.filter(|(_, choice)| !choice.is_exact);
        inexact.sorted_by_key(|(source, _)| (source.name.clone(), source.namespace.clone())).collect()
    }

    fn choose(&self, provider: &ProviderSource) -> Option<Choice> {
        let is_own = |header: &Header| is_same(&header.source, provider);
        let own: Vec<_> = self.own.files.packs.iter().filter(|(header, _)| is_own(header)).collect();
        let listed = Listed::find(provider).filter(|(_, is_lookalike)| !is_lookalike || own.is_empty());
        let built_in = index::built_in_pack(provider).and_then(|text| Header::read(text).ok());

        let candidate = |version: &str, has_later, pack| Candidate {
            version: parse_version(version).unwrap_or_default(),
            has_later,
            pack,
        };
        let mut candidates =
            Vec::from_iter(built_in.map(|header| candidate(&header.version, false, PackSource::BuiltIn)));
        let versions = listed.iter().flat_map(|(listed, _)| listed.versions());
        candidates
            .extend(versions.map(|(version, has_later)| candidate(version, has_later, PackSource::Listed(version))));
        candidates.extend(own.iter().map(|(header, at)| candidate(&header.version, true, PackSource::Own(*at))));

        let asked =
            self.config.as_ref().map(|config| Asked::by(config, provider)).unwrap_or_else(|| self.asked.clone());
        let (place, is_asked) = asked.choose(candidates)?;
        let is_lookalike = listed.is_some_and(|(_, is_lookalike)| is_lookalike);
        Some(Choice { pack: self.open(provider, place)?, asked, is_exact: is_asked && !is_lookalike, is_lookalike })
    }

    fn open(&self, provider: &ProviderSource, place: PackSource) -> Option<Rc<Pack>> {
        let key = (provider.clone(), place);
        if let Some(opened) = self.own.opened.borrow().get(&key) {
            return Some(opened.clone());
        }
        // Asked for first, so that both files are wanted at once.
        let overlays = self.overlays(provider);
        let text = match place {
            PackSource::BuiltIn => index::built_in_pack(provider)?.into(),
            PackSource::Listed(version) => {
                self.stored(&self.store.packs, Listed::find(provider)?.0.pack_file(version))?
            }
            PackSource::Own(at) => self.own.files.text(at).into(),
        };
        let pack = Rc::new(Pack::open(text, overlays?).ok()?);
        self.own.opened.borrow_mut().insert(key, pack.clone());
        Some(pack)
    }

    /// The repository's own come first, so that they win. Nothing if one is still to be supplied.
    fn overlays(&self, provider: &ProviderSource) -> Option<Vec<Rc<OverlayFile>>> {
        let own = self.own.files.overlays.iter().filter(|overlay| is_same(&overlay.source, provider));
        let mut overlays: Vec<_> = own.cloned().collect();
        if let Some((listed, _)) = Listed::find(provider) {
            overlays.push(self.stored(&self.store.overlays, listed.overlay_file())?);
        } else if index::built_in_pack(provider).is_some() {
            overlays.extend(OverlayFile::parse(index::BUILT_IN_OVERLAY).ok().map(Rc::new));
        }
        Some(overlays)
    }

    fn stored<T: Clone>(&self, files: &RefCell<FxHashMap<String, T>>, name: String) -> Option<T> {
        let found = files.borrow().get(&name).cloned();
        if found.is_none() {
            self.store.wanted.borrow_mut().insert(name);
        }
        found
    }
}

/// A pack names no registry, since a mirror serves the same provider.
fn is_same(a: &ProviderSource, b: &ProviderSource) -> bool {
    a.namespace == b.namespace && a.name == b.name
}
