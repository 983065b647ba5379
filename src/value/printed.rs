//! About how long a value is once printed. Values are shared in memory, but a plan or a state writes out every copy.

use super::{Data, Marks, Value};
use crate::limits::VALUE_DEPTH;

/// The punctuation and the line break around each element, and the indentation of one level.
const LINE: usize = 8;
const INDENT: usize = 4;
/// What a state wraps around each key of a sensitive path.
const PATH_STEP: usize = 56;

impl Value {
    /// An estimate in bytes, on the high side. Counting stops soon after `most`, so it is quick on any value.
    pub fn printed_bytes(&self, most: usize) -> usize {
        self.printed_at(1, 0, most)
    }

    /// `path` is the length of the keys that lead here.
    fn printed_at(&self, level: usize, path: usize, most: usize) -> usize {
        let mut total = LINE + INDENT * level;
        // A state lists the path to each marked part.
        if self.marks != Marks::NONE {
            total = total.saturating_add(path);
            total = total.saturating_add(if self.marks.intersects(Marks::SENSITIVE) { PATH_STEP * level } else { 0 });
        }
        match &self.data {
            Data::String(text) => return total.saturating_add(printed_text(text, level)),
            Data::Number(number) => return total.saturating_add(16 * (number.weight() as usize - 1)),
            _ => {}
        }
        let mut add = |key: usize, child: &Value| {
            let inside = child.printed_at(level + 1, path.saturating_add(key), most.saturating_sub(total));
            total = total.saturating_add(key).saturating_add(inside);
            total <= most
        };
        let _ = self.items().unwrap_or_default().iter().all(|child| add(0, child))
            && self.entries().unwrap_or_default().iter().all(|(key, child)| add(key.len(), child));
        total
    }
}

/// Text counts twice, since a JSON plan holds it in two places. Its lines are indented, and so is JSON within it.
fn printed_text(text: &str, level: usize) -> usize {
    const ESCAPE: usize = 12;
    let (is_json, mut depth) = (matches!(text.as_bytes(), [b'[' | b'{', ..]), 0);
    let is_plain = |byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'<' | b'>' | b'&');
    if !is_json && text.bytes().all(is_plain) {
        return 2 * text.len();
    }
    text.bytes().fold(0, |total: usize, byte| {
        match byte {
            b'[' | b'{' if is_json => depth += 1,
            b']' | b'}' if depth > 0 => depth -= 1,
            _ => {}
        }
        total.saturating_add(match byte {
            b'\n' => LINE + INDENT * level,
            b'[' | b'{' | b',' if is_json => LINE + INDENT * (level + VALUE_DEPTH.most.min(depth)),
            b'"' | b'\\' => 4,
            ..b' ' | b'<' | b'>' | b'&' => ESCAPE,
            _ => 2,
        })
    })
}
