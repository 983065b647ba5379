//! The indentation and the alignment that `terraform fmt` gives. The rest of its style is up to each draft.

use crate::syntax::{Group, Token, TokenKind, tokens_of};
use crate::unicode::grapheme_count;

/// A line in the parts that are aligned with those of its neighbours.
struct AlignedLine<'a> {
    /// What the output has so far: the indentation, and the code up to the first `=`.
    text: String,
    /// From the first `=` on.
    value: &'a str,
    /// A value that goes on in the next lines is not aligned.
    is_value_whole: bool,
    comment: &'a str,
    line_end: &'a str,
}

/// `text` is whole top-level blocks. It comes back as it is if its brackets do not pair up.
pub(super) fn formatted(text: &str) -> String {
    let tokens = tokens_of(text);
    if tokens.iter().any(|token| token.kind == TokenKind::Invalid || token.is_unclosed()) {
        return text.into();
    }
    let (mut lines, mut code, mut open) = (Vec::new(), Vec::new(), Vec::new());
    let mut at = 0;
    while let Some(&token) = tokens.get(at) {
        at += 1;
        match (token.kind, token.closer()) {
            (TokenKind::Newline | TokenKind::End, _) => {
                lines.push(AlignedLine::new(text, &code, token, indentation(&mut open, opened_by(&code))));
                code.clear();
            }
            (TokenKind::Open(Group::Heredoc), Some(closer)) => {
                code.extend([token, tokens[closer]]);
                at = closer + 1;
            }
            _ => code.push(token),
        }
    }
    align(&mut lines, |line| line.is_value_whole);
    lines.iter_mut().for_each(|line| line.append(line.value));
    align(&mut lines, |line| !line.comment.is_empty());
    lines.iter_mut().for_each(|line| line.append(line.comment));
    lines.iter().flat_map(|line| [&line.text, line.line_end]).collect()
}

/// How many more brackets the tokens open than they close.
fn opened_by(tokens: &[Token]) -> isize {
    let step = |token: &Token| match token.kind {
        TokenKind::Open(group) if !group.is_template() => 1,
        TokenKind::Close(group) if !group.is_template() => -1,
        _ => 0,
    };
    tokens.iter().map(step).sum()
}

/// The level of a line. `open` has, for each level, how many brackets of the line that began it are still open.
fn indentation(open: &mut Vec<isize>, opened: isize) -> usize {
    if opened > 0 {
        open.push(opened);
        return open.len() - 1;
    }
    let mut left = opened;
    while left < 0
        && let Some(innermost) = open.pop()
    {
        left += innermost;
    }
    open.extend((left > 0).then_some(left));
    open.len()
}

/// Pads each run of neighbouring lines that have a part to the widest of them.
fn align(lines: &mut [AlignedLine], has_part: fn(&AlignedLine) -> bool) {
    for run in lines.chunk_by_mut(|above, below| has_part(above) && has_part(below)) {
        let width = run.iter().map(|line| grapheme_count(&line.text)).max().unwrap_or(0);
        run.iter_mut().for_each(|line| line.text += &" ".repeat(width - grapheme_count(&line.text)));
    }
}

impl<'a> AlignedLine<'a> {
    fn new(text: &'a str, tokens: &[Token], end: Token, level: usize) -> Self {
        let covered = |tokens: &[Token]| match (tokens.first(), tokens.last()) {
            (Some(first), Some(last)) => text[first.start as usize..last.end as usize].trim_end_matches('\r'),
            _ => "",
        };
        let is_line_comment =
            |token: &Token| token.kind == TokenKind::Comment && !text[token.range()].starts_with("/*");
        let has_comment = tokens.len() > 1 && tokens.last().is_some_and(is_line_comment);
        let (code, comment) = tokens.split_at(tokens.len() - usize::from(has_comment));
        let (name, value) =
            code.split_at(code.iter().position(|token| token.kind == TokenKind::Assign).unwrap_or(code.len()));
        let line_end = match end.kind {
            TokenKind::End => "",
            _ if text[..end.end as usize].ends_with("\r\n") => "\r\n",
            _ => "\n",
        };
        AlignedLine {
            text: "  ".repeat(if code.is_empty() { 0 } else { level }) + covered(name),
            value: covered(value),
            is_value_whole: !value.is_empty() && opened_by(value) == 0,
            comment: covered(comment),
            line_end,
        }
    }

    fn append(&mut self, part: &str) {
        if !part.is_empty() {
            self.text.push(' ');
            self.text.push_str(part);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::formatted;

    /// As Terraform 1.15 leaves it.
    const TIDY: &str = r#"resource "a" "b" {
  name       = "é"  # one
  depends_on = [ab] # two
  policy = jsonencode({
    a   = 1
    bcd = [{ x = 1 }]
  })
  text  = <<-EOT
   kept   = as it is
  EOT
  other = 1
  # A comment ends a run.
  x = 2

  nested { y = 1 }
}
"#;

    #[test]
    fn indentation_and_alignment_are_restored() {
        let squeeze = |line: &str| match line.contains("kept") || line.trim() == "EOT" {
            true => format!("{line}\n"),
            false => line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n",
        };
        let squeezed: String = TIDY.lines().map(squeeze).collect();
        assert_eq!(formatted(&squeezed), TIDY);
        assert_eq!(formatted(&squeezed.replace('\n', "\r\n")), TIDY.replace('\n', "\r\n"));
    }
}
