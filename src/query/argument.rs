//! What changing the argument at a position does to its resource.

use schemars::JsonSchema;
use serde::Serialize;

use crate::addr::Mode;
use crate::diag::Span;
use crate::graph::Graph;
use crate::provider::schema::Replacement;
use crate::source::{Location, SourceFile};

/// An argument or a nested block of a resource.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ArgumentFacts {
    /// With the blocks around it, such as `root_block_device.volume_size`.
    pub name: String,
    /// Of its name.
    pub location: Location,
    /// For a block, it is about adding or removing one.
    pub forces_replacement: Replacement,
    pub is_block: bool,
    /// `ignore_changes` covers all of it.
    pub ignored: bool,
}

pub fn argument_at(file: &SourceFile, offset: u32, graph: &Graph) -> Option<ArgumentFacts> {
    let is_here = |span: Span| span.file == file.id && span.start <= offset && offset <= span.end;
    let mut declarations = graph.resources.iter().map(|resource| &resource.declaration);
    let declaration = declarations.find(|it| it.block.name.mode == Mode::Managed && is_here(it.block.span))?;
    let (mut body, mut names) = (&*declaration.block.body, Vec::new());
    let (span, is_block) = loop {
        if let Some(attribute) = body.attributes.iter().find(|it| is_here(it.span)) {
            names.push(&*attribute.name.text);
            break (attribute.name.span, false);
        }
        let block = body.blocks.iter().find(|it| is_here(it.span))?;
        names.push(block.generated_kind());
        if is_here(block.header) {
            break (block.header, true);
        }
        body = block.generated_body();
    };
    let lifecycle = &declaration.block.lifecycle;
    // A path with an index or a key in it covers only a part.
    let ignored = lifecycle.ignore_changes.iter().any(|(path, _)| {
        let steps = path.0.iter().map(|step| step.name().map(|name| &**name));
        steps.eq(names.iter().take(path.0.len()).map(|name| Some(*name)))
    });
    Some(ArgumentFacts {
        name: names.join("."),
        location: file.locate(span),
        forces_replacement: declaration.schema.as_ref().map_or(Replacement::Undecided, |it| it.replacement_of(&names)),
        is_block,
        ignored: ignored || lifecycle.ignore_all_changes,
    })
}
