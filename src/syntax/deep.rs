//! Expressions past the limits of hcl-rs, which are 64 levels and 128 operators. Terraform has no such limits.

use std::ops::Range;

use super::lower::Parser;
use super::tokens::Group;
use super::tokens::TokenKind::*;
use super::{BinaryOp, Expr, Parsed};
use crate::limits::SYNTAX_DEPTH;

/// Twice this and the deepest block stay within what hcl-rs takes, and it counts a unary operator as two levels.
const MOST_WEIGHT: usize = 8;

/// The expression that is being read in one group. Its weight is its operators and the heaviest group in it.
#[derive(Default)]
struct OpenExpression {
    start: usize,
    operators: usize,
    /// The conditionals that still lack their colon.
    questions: usize,
    inner_weight: usize,
    /// Of all the group's expressions so far.
    heaviest: usize,
}

/// Has the heavy expressions among some tokens parsed on their own, the innermost first.
pub(super) fn set_aside_parts(parser: &mut Parser, range: Range<usize>, outer: Group) -> Parsed<()> {
    let tokens = parser.tokens;
    let (mut group, mut level, mut around) =
        (outer, OpenExpression { start: range.start, ..OpenExpression::default() }, Vec::new());
    for index in range.start..=range.end {
        let kind = if index < range.end { tokens.kind(index) } else { End };
        match kind {
            Open(inner) => {
                let level =
                    std::mem::replace(&mut level, OpenExpression { start: index + 1, ..OpenExpression::default() });
                around.push((std::mem::replace(&mut group, inner), level));
            }
            Unary(_) | Binary(_) => level.operators += 1,
            Question => (level.operators, level.questions) = (level.operators + 1, level.questions + 1),
            Colon if level.questions > 0 => level.questions -= 1,
            Newline if !group.has_lines() => {}
            Newline | Comma | Assign | Colon | Arrow | Ellipsis | Keyword | Close(_) | End => {
                let mut weight = level.operators + level.inner_weight + 1;
                let start = tokens.skip_blanks(level.start);
                // Splitting would find a long chain too deep as well, but only after a pass for each level.
                SYNTAX_DEPTH.check(level.operators / 16).map_err(|error| error.at(tokens.span(start)))?;
                if weight > MOST_WEIGHT && !group.is_template() && start < index {
                    parser.set_aside(start..index, split_at_operators)?;
                    weight = 1;
                }
                level = OpenExpression {
                    start: index + 1,
                    heaviest: level.heaviest.max(weight),
                    ..OpenExpression::default()
                };
            }
            _ => {}
        }
        if let (Close(closed), weight) = (kind, level.heaviest) {
            (group, level) = around.pop().unwrap_or((outer, OpenExpression::default()));
            level.inner_weight = level.inner_weight.max(if closed == Group::Block { 0 } else { weight });
        }
    }
    Ok(())
}

/// Splits an expression at its loosest operator, until hcl-rs can take each part.
fn split_at_operators(parser: &mut Parser, range: Range<usize>) -> Parsed<Expr> {
    let tokens = parser.tokens;
    let is_operator = |&at: &usize| matches!(tokens.kind(at), Unary(_) | Binary(_) | Question | Colon);
    let operators = || tokens.outermost(range.clone()).filter(is_operator);
    if operators().nth(MOST_WEIGHT).is_none() {
        return parser.masked_expression(range);
    }
    let mut questions = 0;
    let colon = operators().find(|&at| {
        questions += i32::from(tokens.kind(at) == Question) - i32::from(tokens.kind(at) == Colon);
        tokens.kind(at) == Colon && questions == 0
    });
    let conditional = operators().find(|&at| tokens.kind(at) == Question).zip(colon);
    let binary = operators().filter_map(|at| if let Binary(op) = tokens.kind(at) { Some((at, op)) } else { None });
    let (first, loosest) = (tokens.skip_blanks(range.start), binary.max_by_key(|&(_, op)| looseness(op)));
    parser.deeper(1, tokens.span(first), |parser| {
        let mut part = |range| split_at_operators(parser, range);
        Ok(match (conditional, loosest, tokens.kind(first)) {
            (Some((question, colon)), ..) if question < colon => {
                Expr::conditional(part(first..question)?, part(question + 1..colon)?, part(colon + 1..range.end)?)
            }
            (_, Some((at, op)), _) => Expr::binary(part(first..at)?, op, part(at + 1..range.end)?),
            (.., Unary(op)) => Expr::unary(op, tokens.span(first), part(first + 1..range.end)?),
            _ => parser.masked_expression(range.clone())?,
        })
    })
}

fn looseness(operator: BinaryOp) -> u8 {
    use BinaryOp::*;
    match operator {
        Multiply | Divide | Modulo => 0,
        Add | Subtract => 1,
        Less | LessOrEqual | Greater | GreaterOrEqual => 2,
        Equal | NotEqual => 3,
        And => 4,
        Or => 5,
    }
}
