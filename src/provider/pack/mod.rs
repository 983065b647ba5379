//! Reads provider packs. Opening one only finds its lines; a type is parsed when it is first used.
//! `docs/provider-packs.md` describes the format.

mod facts;
mod parse;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

use super::catalog::{index, parse_version};
use super::overlay::{Overlay, OverlayFile};
use super::schema::{Block, ResourceType};
use crate::Str;
use crate::addr::{Mode, ProviderSource};

/// What a pack's first line says.
pub struct Header {
    pub source: ProviderSource,
    pub version: Str,
}

pub struct Pack {
    pub header: Header,
    overlays: Vec<Rc<OverlayFile>>,
    text: Rc<str>,
    /// Sorted by key.
    lines: Vec<PackLine>,
}

struct PackLine {
    /// Its first two words, such as `data local_file`.
    key: Range<usize>,
    end: usize,
    /// `None` inside means that the line is damaged.
    resource_type: OnceCell<Option<Rc<ResourceType>>>,
    shared_block: OnceCell<Rc<Block>>,
}

fn keyword(mode: Mode) -> &'static str {
    match mode {
        Mode::Data => "data",
        Mode::Ephemeral => "ephemeral",
        Mode::Managed => "resource",
    }
}

impl Header {
    /// Also checks that the pack is whole.
    pub fn read(text: &str) -> Result<Header, String> {
        let first = text.trim_start_matches('\u{feff}').lines().next().unwrap_or_default();
        let header = match first.split_whitespace().take(5).collect::<Vec<_>>()[..] {
            ["pack", "2", source, version] => {
                ProviderSource::parse(source).zip(parse_version(version).and(Some(version)))
            }
            _ => None,
        };
        let Some((source, version)) = header else {
            return Err(
                "This is not a provider pack: its first line should be \"pack 2 NAMESPACE/NAME VERSION\".".into()
            );
        };
        if text.trim_end().lines().next_back() != Some("end") {
            return Err(format!("The pack for {} is cut short: its last line should be \"end\".", source.name));
        }
        Ok(Header { source, version: version.into() })
    }
}

impl Pack {
    pub fn open(text: Rc<str>, overlays: Vec<Rc<OverlayFile>>) -> Result<Pack, String> {
        let header = Header::read(&text)?;
        let (mut lines, mut start) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            let words = line.trim_end();
            let key_length = words.match_indices(' ').nth(1).map_or(words.len(), |(at, _)| at);
            let (key, end) = (start..start + key_length, start + words.len());
            lines.push(PackLine { key, end, resource_type: OnceCell::new(), shared_block: OnceCell::new() });
            start += line.len();
        }
        lines.sort_by_key(|line| &text[line.key.clone()]);
        Ok(Pack { header, overlays, text, lines })
    }

    /// Parsed on first use and kept. A type whose line is damaged counts as absent.
    pub fn resource_type(&self, mode: Mode, name: &str) -> Option<Rc<ResourceType>> {
        self.typed_line(keyword(mode), name, mode)
    }

    pub fn provider_block(&self) -> Option<Rc<Block>> {
        Some(self.typed_line("config", "provider", Mode::Managed)?.block.clone())
    }

    /// Sorted.
    pub fn type_names(&self, mode: Mode) -> impl Iterator<Item = &str> {
        self.names(keyword(mode))
    }

    /// The names of the provider's functions, sorted.
    pub fn functions(&self) -> Vec<&str> {
        self.names("function").collect()
    }

    /// What [`ResourceType::provider`] is for its types.
    fn provider(&self) -> Str {
        let source = &self.header.source;
        if index::is_official(source) {
            source.name.clone()
        } else {
            format!("{}/{}", source.namespace, source.name).into()
        }
    }

    fn overlay(&self, mode: Mode, type_name: &str) -> Overlay {
        Overlay::of(&self.overlays, parse_version(&self.header.version).unwrap_or_default(), mode, type_name)
    }

    fn names(&self, kind: &'static str) -> impl Iterator<Item = &str> {
        self.lines.iter().filter_map(move |line| self.key(line).strip_prefix(kind)?.strip_prefix(' '))
    }

    fn typed_line(&self, kind: &str, name: &str, mode: Mode) -> Option<Rc<ResourceType>> {
        let (line, rest) = self.find(kind, name)?;
        line.resource_type.get_or_init(|| parse::resource_type(self, mode, name, rest).map(Rc::new)).clone()
    }

    /// `depth` counts the blocks around it, so that one which holds itself fails instead of looping.
    fn shared_block(&self, name: &str, depth: usize) -> Option<Rc<Block>> {
        let (line, rest) = self.find("block", name)?;
        if let Some(block) = line.shared_block.get() {
            return Some(block.clone());
        }
        let block = parse::block(self, &mut rest.split_ascii_whitespace(), None, depth)?;
        Some(line.shared_block.get_or_init(|| block).clone())
    }

    /// A line, and what follows its key.
    fn find(&self, kind: &str, name: &str) -> Option<(&PackLine, &str)> {
        let key = [kind, name].join(" ");
        let line = &self.lines[self.lines.binary_search_by(|line| self.key(line).cmp(&key)).ok()?];
        Some((line, &self.text[line.key.end..line.end]))
    }

    fn key(&self, line: &PackLine) -> &str {
        &self.text[line.key.clone()]
    }
}
