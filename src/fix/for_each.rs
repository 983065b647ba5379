//! Turns `count` over a list into `for_each`, and rewrites every reference so that it gives what it did.

use super::FixContext;
use super::edit::{Edit, end_of, start_of};
use crate::check::Conversion;
use crate::diag::Span;
use crate::graph::ListCount;
use crate::source::Sources;
use crate::syntax::{Attribute, Block, Expr, ExprKind, Step, StepKind};

/// The arguments that only describe an object.
const LABELS: [&str; 3] = ["tags", "labels", "description"];

/// A block that gets `for_each`.
struct Converted {
    name: String,
    span: Span,
    /// The list, or an empty one where the count was 0.
    elements: String,
}

struct Rewriter<'a> {
    sources: &'a Sources,
    list: &'a str,
    /// Such as `.name`, after an element. Empty if the elements are the keys.
    key_step: String,
    blocks: Vec<Converted>,
    /// Within one of `blocks`, where `count.index` must go.
    is_inside: bool,
    /// Whether a `count.index` is left that does more than pick the block's own element.
    needs_position: bool,
    /// Within a label, or the index of another list, where a position does little harm.
    is_position_mild: bool,
    has_mild_position: bool,
    edits: Vec<Edit>,
}

impl FixContext<'_> {
    /// A `count.index` that has no counterpart is worked out from the list. Without `may_use_positions`, that is done
    /// only in a label or the index of another list, and with a caveat.
    pub(super) fn count_to_for_each(
        &self,
        conversion: &Conversion,
        may_use_positions: bool,
        caveats: &mut Vec<String>,
    ) -> Option<Vec<Edit>> {
        let (graph, sources) = (self.graph, self.sources);
        let (mut blocks, mut list) = (Vec::new(), "");
        for &block in &conversion.blocks {
            let written = graph.written(block)?;
            let ListCount { list: expr, conditions } = graph.list_count(written.module, written.repetition)?;
            let is_short = matches!(expr.kind, ExprKind::Reference(_) | ExprKind::Call(_));
            list = Some(sources.text(expr.span)).filter(|text| is_short && !text.contains('\n'))?;
            let elements = conditions.iter().rev().fold(list.to_owned(), |inner, (condition, wanted)| {
                let (then, otherwise) = if *wanted { (&*inner, "[]") } else { ("[]", &*inner) };
                format!("({} ? {then} : {otherwise})", sources.text(condition.span))
            });
            blocks.push(Converted { name: written.name, span: written.span, elements });
        }
        let key_step = conversion.key_attribute.as_ref().map(|name| format!(".{name}")).unwrap_or_default();
        let mut rewriter = Rewriter {
            sources,
            list,
            key_step,
            blocks,
            is_inside: false,
            needs_position: false,
            is_position_mild: false,
            has_mild_position: false,
            edits: Vec::new(),
        };
        let folder = &graph.module(conversion.module).folder;
        for file in sources.files().filter(|file| file.is_module_file() && file.folder() == &**folder) {
            let mut names = rewriter.blocks.iter().filter_map(|block| block.name.rsplit('.').next());
            if names.any(|name| file.text.contains(name)) {
                (!file.is_json()).then_some(())?;
                file.body().ok()?.blocks.iter().for_each(|block| rewriter.top_level(block));
            }
        }
        if rewriter.has_mild_position && !may_use_positions {
            caveats.push(format!(
                "What takes index({list}, each.value) still changes when an earlier element goes, unless the list that it picks from loses one too."
            ));
        }
        (may_use_positions || !rewriter.needs_position).then_some(rewriter.edits)
    }
}

impl Rewriter<'_> {
    fn top_level(&mut self, block: &Block) {
        if matches!(&*block.kind.text, "moved" | "removed") {
            return;
        }
        let own = self.blocks.iter().position(|converted| converted.span == block.span);
        self.is_inside = own.is_some();
        block.body.visit(&mut |body| {
            for attribute in &body.attributes {
                match own.filter(|_| attribute.name.text == "count" && std::ptr::eq(body, &*block.body)) {
                    Some(own) => self.edits.push((attribute.span, self.for_each(&self.blocks[own].elements))),
                    None => self.attribute(attribute),
                }
            }
        });
    }

    fn for_each(&self, elements: &str) -> String {
        match &*self.key_step {
            "" if elements == self.list => format!("for_each = toset({elements})"),
            "" => format!("for_each = toset{elements}"),
            step => format!("for_each = {{ for item in {elements} : item{step} => item }}"),
        }
    }

    fn attribute(&mut self, attribute: &Attribute) {
        let name = &*attribute.name.text;
        if !matches!(name, "depends_on" | "replace_triggered_by") {
            self.is_position_mild = LABELS.contains(&name);
            return self.expr(&attribute.value);
        }
        // These take addresses, in which a whole block needs no change. Waiting for all instances is always safe.
        for entry in attribute.value.children() {
            match self.converted(entry) {
                Some((_, [step, ..])) if name == "depends_on" => self.edits.push((step.span, String::new())),
                Some((_, [_, ..])) => self.expr(entry),
                _ => {}
            }
        }
    }

    /// The block that a reference names, by its position in `blocks`, and the steps after its name.
    fn converted<'e>(&self, expr: &'e Expr) -> Option<(usize, &'e [Step])> {
        let ExprKind::Reference(reference) = &expr.kind else { return None };
        let used = if reference.root.text == "data" { 2 } else { 1 };
        let name = self.sources.text(expr.span.to(reference.steps.get(used - 1)?.span));
        Some((self.blocks.iter().position(|block| block.name == name)?, &reference.steps[used..]))
    }

    fn is_own_index(&self, expr: &Expr) -> bool {
        self.is_inside && expr.is_count_index()
    }

    fn picks_own(&self, step: &Step) -> bool {
        matches!(&step.kind, StepKind::Index(index) if self.is_own_index(index))
    }

    fn text_of(&self, steps: &[Step]) -> &str {
        steps.first().zip(steps.last()).map_or("", |(first, last)| self.sources.text(first.span.to(end_of_step(last))))
    }

    fn expr(&mut self, expr: &Expr) {
        if let Some((block, steps)) = self.converted(expr) {
            return self.reference(expr, block, steps);
        }
        match &expr.kind {
            _ if self.is_own_index(expr) => return self.position(expr, self.is_position_mild),
            ExprKind::Call(call) => match (&*call.name.text, &call.arguments[..]) {
                ("length", [all]) if self.converted(all).is_some_and(|(_, steps)| steps.is_empty()) => return,
                ("element", [all, index]) if self.is_own_index(index) => {
                    if let Some(own) = self.own_element(all) {
                        return self.edits.push((expr.span, own));
                    }
                    self.expr(all);
                    return self.position(index, true);
                }
                _ => {}
            },
            ExprKind::Reference(crate::syntax::Reference { steps, .. }) | ExprKind::Access(_, steps) => {
                let is_of_list = |step: &Step| self.is_list(Span { end: step.span.start, ..expr.span });
                if let Some(at) = steps.iter().position(|step| self.picks_own(step) && is_of_list(step)) {
                    self.edits.push((expr.span.to(steps[at].span), "each.value".into()));
                    return self.within(expr, steps[at].span.end);
                }
            }
            _ => {}
        }
        self.within(expr, expr.span.start);
    }

    /// A set has to be made a list before an element can be picked.
    fn is_list(&self, span: Span) -> bool {
        let text = self.sources.text(span);
        text == self.list || text.strip_prefix("tolist(").and_then(|rest| rest.strip_suffix(')')) == Some(self.list)
    }

    fn position(&mut self, index: &Expr, is_mild: bool) {
        *(if is_mild { &mut self.has_mild_position } else { &mut self.needs_position }) = true;
        self.edits.push((index.span, format!("index({}, each.value)", self.list)));
    }

    /// Rewrites the parts of an expression from an offset on.
    fn within(&mut self, expr: &Expr, from: u32) {
        let is_indexed = matches!(expr.kind, ExprKind::Reference(_));
        for part in expr.children().into_iter().filter(|part| part.span.start >= from) {
            if is_indexed && self.is_own_index(part) { self.position(part, true) } else { self.expr(part) }
        }
    }

    /// What `element(all, count.index)` becomes, if `all` is the list or a converted block.
    fn own_element(&self, all: &Expr) -> Option<String> {
        match self.converted(all) {
            Some((block, [])) => Some(format!("{}[each.key]", self.blocks[block].name)),
            Some((block, [Step { kind: StepKind::Splat(each), .. }])) => {
                Some(format!("{}[each.key]{}", self.blocks[block].name, self.text_of(each)))
            }
            _ => self.is_list(all.span).then(|| "each.value".into()),
        }
    }

    fn reference(&mut self, expr: &Expr, block: usize, steps: &[Step]) {
        let (Converted { name, elements, .. }, list, key_step) = (&self.blocks[block], self.list, &self.key_step);
        // `values()` would sort the instances by key, and so change whatever rests on their order.
        let in_order = |each: &str| format!("[for item in {elements} : {name}[item{key_step}]{each}]");
        let (span, text) = match steps {
            [step, ..] if self.picks_own(step) => (step.span, "[each.key]".into()),
            [Step { kind: StepKind::Index(index), span }, ..] if index.as_literal().is_some() => {
                (*span, format!("[{list}[{}]{key_step}]", self.sources.text(index.span)))
            }
            [Step { kind: StepKind::Index(index), .. }, ..] => {
                self.edits
                    .extend([(start_of(index.span), format!("{list}[")), (end_of(index.span), format!("]{key_step}"))]);
                return self.within(expr, expr.span.start);
            }
            [Step { kind: StepKind::Splat(each), .. }, next, ..] if self.picks_own(next) => {
                (expr.span.to(next.span), format!("{name}[each.key]{}", self.text_of(each)))
            }
            [splat @ Step { kind: StepKind::Splat(each), .. }, ..] => {
                (expr.span.to(end_of_step(splat)), in_order(self.text_of(each)))
            }
            _ => (expr.span, in_order(self.text_of(steps))),
        };
        self.edits.push((span, text));
        self.within(expr, span.end);
    }
}

/// The last piece of a step, which for a splat is that of what it applies to each element.
fn end_of_step(step: &Step) -> Span {
    match &step.kind {
        StepKind::Splat(each) => each.last().map_or(step.span, end_of_step),
        _ => step.span,
    }
}
