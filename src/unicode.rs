//! What takes Unicode's large tables. In wasm the host answers: every JavaScript engine has the tables already, and
//! they would be a tenth of the compressed module. Common text needs neither.

use crate::Str;

/// Text in Unicode normal form C, as every string and key must be.
pub fn normalized(text: &str) -> Str {
    // Nothing below U+0300 combines, and UTF-8 spells all of that in bytes below 0xCC.
    if text.bytes().all(|byte| byte < 0xcc) {
        return text.into();
    }
    crate::limits::count_steps(16 + text.len() / 8);
    tables::composed(text).into()
}

/// Whether a character is of the general category M.
pub fn is_mark(c: char) -> bool {
    !stands_alone(c) && tables::is_mark(c)
}

/// A grapheme cluster always ends between two such characters: most of Latin, Greek, Cyrillic, Chinese, Japanese and
/// Korean, and common punctuation.
fn stands_alone(c: char) -> bool {
    c != '\r'
        && matches!(u32::from(c), ..0x300 | 0x370..0x483 | 0x48a..0x591 | 0x1e00..0x200c | 0x2010..0x20d0
        | 0x2100..0x2cef | 0x3000..0x302a | 0x3041..0x3099 | 0x309b..0xa66f | 0xac00..0xd7a4)
}

/// The steps of evaluation that splitting a text into grapheme clusters costs, beyond reading it.
pub fn splitting_steps(text: &str) -> usize {
    if text.is_ascii() { 0 } else { 16 * text.chars().filter(|&c| !stands_alone(c)).count() }
}

/// The grapheme clusters of a text, which are what Terraform counts as characters.
pub fn graphemes(text: &str) -> Graphemes<'_> {
    Graphemes { rest: text, lengths: Vec::new().into_iter() }
}

pub fn grapheme_count(text: &str) -> usize {
    if text.is_ascii() { text.len() - text.matches("\r\n").count() } else { graphemes(text).count() }
}

/// The first `count` grapheme clusters of a text, and the rest.
pub fn split_graphemes(text: &str, count: usize) -> (&str, &str) {
    let is_plain = count == 0 || text.bytes().take(count.saturating_add(1)).all(|byte| matches!(byte, b' '..=b'~'));
    let length = if is_plain { count } else { graphemes(text).take(count).map(str::len).sum() };
    text.split_at_checked(length).unwrap_or((text, ""))
}

pub fn last_grapheme(text: &str) -> &str {
    let mut chars = text.chars();
    let length = match (chars.next_back(), chars.next_back()) {
        (Some(last), Some(before)) if !stands_alone(last) || !stands_alone(before) => tables::last_cluster_length(text),
        (last, _) => last.map_or(0, char::len_utf8),
    };
    text.get(text.len().saturating_sub(length)..).unwrap_or(text)
}

pub struct Graphemes<'a> {
    rest: &'a str,
    /// Of the next clusters, as far as the tables have been asked.
    lengths: std::vec::IntoIter<usize>,
}

impl<'a> Iterator for Graphemes<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let length = match (self.lengths.next(), self.rest.as_bytes()) {
            (Some(length), _) => length,
            (None, [b'\r', b'\n', ..]) => 2,
            (None, _) => {
                let mut chars = self.rest.chars();
                let first = chars.next()?;
                if first == '\r'
                    || chars.next().is_none_or(|next| stands_alone(first) && (stands_alone(next) || next == '\r'))
                {
                    first.len_utf8()
                } else {
                    self.lengths = first_lengths(self.rest).into_iter();
                    self.lengths.next()?
                }
            }
        };
        let cluster;
        (cluster, self.rest) = self.rest.split_at_checked(length)?;
        Some(cluster)
    }
}

/// The lengths of some clusters at the start of a text. A host may take time in proportion to the whole text for each
/// cluster, so it is shown only a window.
fn first_lengths(text: &str) -> Vec<usize> {
    const NARROWEST: usize = 64;
    let mut width = NARROWEST;
    loop {
        let window = text.get(..width).or(text.get(..width + 1)).or(text.get(..width + 2)).or(text.get(..width + 3));
        let window = window.unwrap_or(text);
        let mut lengths = tables::cluster_lengths(window, NARROWEST);
        // The last cluster may go on past the window.
        if window.len() == text.len() || (lengths.pop().is_some() && !lengths.is_empty()) {
            return lengths;
        }
        width *= 2;
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod tables {
    use unicode_normalization::UnicodeNormalization;
    pub use unicode_normalization::char::is_combining_mark as is_mark;
    use unicode_segmentation::UnicodeSegmentation;

    pub fn composed(text: &str) -> String {
        String::from_iter(text.nfc())
    }

    pub fn cluster_lengths(text: &str, most: usize) -> Vec<usize> {
        Vec::from_iter(text.graphemes(true).take(most).map(str::len))
    }

    pub fn last_cluster_length(text: &str) -> usize {
        text.graphemes(true).next_back().map_or(0, str::len)
    }
}

#[cfg(target_arch = "wasm32")]
mod tables {
    use js_sys::{JsString, RegExp};
    use wasm_bindgen::prelude::wasm_bindgen;

    #[wasm_bindgen]
    extern "C" {
        #[wasm_bindgen(js_namespace = Intl)]
        type Segmenter;
        type Segments;
        type Segment;

        #[wasm_bindgen(constructor, js_namespace = Intl)]
        fn new() -> Segmenter;
        #[wasm_bindgen(method)]
        fn segment(this: &Segmenter, text: &str) -> Segments;
        #[wasm_bindgen(method)]
        fn containing(this: &Segments, index: u32) -> Segment;
        #[wasm_bindgen(method, getter = segment)]
        fn text(this: &Segment) -> JsString;
    }

    thread_local! {
        static SEGMENTER: Segmenter = Segmenter::new();
        static MARK: RegExp = RegExp::new(r"\p{M}", "u");
    }

    pub fn composed(text: &str) -> String {
        JsString::from(text).normalize("NFC").into()
    }

    pub fn is_mark(c: char) -> bool {
        MARK.with(|mark| mark.test(c.encode_utf8(&mut [0; 4])))
    }

    pub fn cluster_lengths(text: &str, most: usize) -> Vec<usize> {
        let segments = SEGMENTER.with(|segmenter| segmenter.segment(text));
        let (mut lengths, mut chars, mut units) = (Vec::new(), text.chars(), 0);
        while lengths.len() < most && !chars.as_str().is_empty() {
            let (before, end) = (chars.as_str().len(), units + segments.containing(units).text().length());
            while units < end
                && let Some(c) = chars.next()
            {
                units += c.len_utf16() as u32;
            }
            lengths.push(before - chars.as_str().len());
        }
        lengths
    }

    pub fn last_cluster_length(text: &str) -> usize {
        let last_unit = (text.encode_utf16().count() as u32).saturating_sub(1);
        String::from(SEGMENTER.with(|segmenter| segmenter.segment(text)).containing(last_unit).text()).len()
    }
}

#[cfg(test)]
mod tests {
    use unicode_segmentation::UnicodeSegmentation;

    use super::*;

    #[test]
    fn what_stands_alone_joins_none_of_its_kind() {
        for c in ('\0'..=char::MAX).filter(|&c| stands_alone(c)) {
            let text = String::from_iter([c, c, 'a', c, '\n', c, '한', c]);
            assert_eq!((text.graphemes(true).count(), tables::is_mark(c)), (8, false), "{c:?}");
        }
    }

    #[test]
    fn windows_split_as_the_whole_text_does() {
        let long = format!("e{}", "\u{301}".repeat(100));
        let parts =
            ["a", "\r", "\n", "\u{301}", "🇩🇪🇫", "👩\u{200d}", "👧", "한", "\u{11ab}", "\u{600}", "क्", "©", &long];
        for code in 0..parts.len().pow(3) {
            let text = [0, 1, 2].map(|at| parts[code / parts.len().pow(at) % parts.len()]).concat().repeat(9);
            let expected: Vec<_> = text.graphemes(true).collect();
            assert_eq!(graphemes(&text).collect::<Vec<_>>(), expected);
            assert_eq!((grapheme_count(&text), Some(&last_grapheme(&text))), (expected.len(), expected.last()));
        }
    }
}
