//! Rewrites a pattern from RE2's syntax, which Terraform uses, into the part of regex-lite's that means the same.

use std::fmt::Write;
use std::ops::Range;

use super::classes::{self, Ranges};
use crate::Str;

type Parsed<T> = Result<T, &'static str>;

const MOST_REPEATS: usize = 1000;

#[derive(Default)]
pub(super) struct Translation {
    /// Has no named groups, since RE2 allows names that regex-lite does not.
    pub text: String,
    pub groups: Vec<Option<Str>>,
    /// How many parts the pattern has once its repetitions are written out.
    pub weight: usize,
    pub is_exact: bool,
    /// Where in `text` each part is that repeats without end. Inner ones come first.
    pub endless: Vec<Range<usize>>,
}

/// Applied here to each part, since regex-lite ignores case only in ASCII.
#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    anchors_lines: bool,
    dot_takes_newline: bool,
    is_lazy: bool,
}

struct Translator<'a> {
    rest: &'a str,
    alphabet: &'a [char],
    out: Translation,
    flags: Flags,
    /// For each open group: the flags, the weight, `most_copies` and the length of the text before it.
    open: Vec<(Flags, usize, usize, usize)>,
    /// The largest product of nested repetition counts in the current group, and in what was last read.
    most_copies: usize,
    last_copies: usize,
    /// The weight of what a repetition here would apply to. Zero if there is nothing that may be repeated.
    last_weight: usize,
    /// Where that starts in the text.
    last_start: usize,
}

pub(super) fn translate(source: &str, alphabet: &[char]) -> Parsed<Translation> {
    let out = Translation { is_exact: true, ..Translation::default() };
    let mut translator = Translator {
        rest: source,
        alphabet,
        out,
        flags: Flags::default(),
        open: Vec::new(),
        most_copies: 1,
        last_copies: 1,
        last_weight: 0,
        last_start: 0,
    };
    while let Some(first) = translator.next() {
        translator.item(first)?;
    }
    if translator.open.is_empty() { Ok(translator.out) } else { Err("a ( is not closed") }
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let first = self.rest.chars().next()?;
        self.rest = &self.rest[first.len_utf8()..];
        Some(first)
    }

    fn eat(&mut self, wanted: &str) -> bool {
        self.rest.strip_prefix(wanted).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_once(end)?;
        Some(taken)
    }

    fn atom(&mut self, text: &str) {
        self.last_start = self.out.text.len();
        self.out.text.push_str(text);
        self.out.weight = self.out.weight.saturating_add(1);
        (self.last_weight, self.last_copies) = (1, 1);
    }

    fn item(&mut self, first: char) -> Parsed<()> {
        match first {
            '(' => self.open_group()?,
            ')' => {
                let (flags, weight, most_copies, start) = self.open.pop().ok_or("a ) has no (")?;
                self.atom(")");
                self.last_start = start;
                (self.last_weight, self.last_copies) = ((self.out.weight - weight).max(1), self.most_copies);
                (self.flags, self.most_copies) = (flags, self.most_copies.max(most_copies));
            }
            '|' => {
                self.atom("|");
                self.last_weight = 0;
            }
            '.' if self.flags.dot_takes_newline => self.atom("(?s:.)"),
            '^' | '$' if self.flags.anchors_lines => self.atom(&format!("(?m:{first})")),
            '.' | '^' | '$' => self.atom(first.encode_utf8(&mut [0; 4])),
            '*' | '+' | '?' => self.repeat(first.encode_utf8(&mut [0; 4]), 1)?,
            '{' => match self.counts() {
                Some((least, Some(most))) if least > most => return Err("a repetition's counts are out of order"),
                Some((least, Some(most))) => self.repeat(&format!("{{{least},{most}}}"), most)?,
                Some((least, None)) => self.repeat(&format!("{{{least},}}"), least)?,
                None => self.literal('{'.into()),
            },
            '[' => self.bracket()?,
            '\\' => self.escape()?,
            _ => self.literal(first.into()),
        }
        Ok(())
    }

    fn open_group(&mut self) -> Parsed<()> {
        let (outer_flags, mut opening) = (self.flags, "(");
        if self.eat("?P<") || self.eat("?<") {
            let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let name = self.until(">").filter(is_name).ok_or("a group's name is not valid, or it looks behind")?;
            self.out.groups.push(Some(name.into()));
        } else if !self.eat("?") {
            self.out.groups.push(None);
        } else if self.set_flags()? == ':' {
            opening = "(?:";
        } else {
            return Ok(());
        }
        self.open.push((outer_flags, self.out.weight, self.most_copies, self.out.text.len()));
        (self.last_weight, self.most_copies) = (0, 1);
        self.out.text.push_str(opening);
        Ok(())
    }

    /// Reads flags up to a `:` or a `)`, and says which it was.
    fn set_flags(&mut self) -> Parsed<char> {
        let mut is_on = true;
        loop {
            match self.next() {
                Some('i') => self.flags.ignores_case = is_on,
                Some('m') => self.flags.anchors_lines = is_on,
                Some('s') => self.flags.dot_takes_newline = is_on,
                Some('U') => self.flags.is_lazy = is_on,
                Some('-') if is_on && !self.rest.starts_with([':', ')']) => is_on = false,
                Some(end @ (':' | ')')) => return Ok(end),
                _ => return Err("only the flags i, m, s and U may follow (?, and nothing can look ahead"),
            }
        }
    }

    /// What follows a `{`, if it is a repetition such as `{2,5}`.
    fn counts(&mut self) -> Option<(usize, Option<usize>)> {
        let (inner, rest) = self.rest.split_at(self.rest.find(|c: char| !c.is_ascii_digit() && c != ',')?);
        let count = |digits: &str| {
            let is_count = !digits.is_empty() && !digits.contains(',') && (digits == "0" || !digits.starts_with('0'));
            is_count.then(|| digits.parse().unwrap_or(usize::MAX))
        };
        let (least, most) = inner.split_once(',').unwrap_or((inner, inner));
        let counts = (count(least)?, if most.is_empty() { None } else { Some(count(most)?) });
        self.rest = rest.strip_prefix('}')?;
        Some(counts)
    }

    fn repeat(&mut self, operator: &str, copies: usize) -> Parsed<()> {
        self.most_copies = self.most_copies.max(self.last_copies.saturating_mul(copies));
        if self.last_weight == 0 {
            return Err("a repetition follows nothing that can be repeated");
        } else if self.most_copies > MOST_REPEATS {
            return Err("repetitions multiply to more than 1000");
        }
        let lazy = if self.eat("?") != self.flags.is_lazy { "?" } else { "" };
        if matches!(operator, "*" | "+") || operator.ends_with(",}") {
            self.out.endless.push(self.last_start..self.out.text.len());
        }
        self.out.text.extend([operator, lazy]);
        self.out.weight = self.out.weight.saturating_add(self.last_weight.saturating_mul(copies.saturating_sub(1)));
        self.last_weight = 0;
        Ok(())
    }

    fn literal(&mut self, code: u32) {
        self.class(vec![(code, code)], false);
    }

    /// Case is folded before a class is negated, so that `(?i)[^a]` excludes `A`.
    fn resolve(&self, mut ranges: Ranges, is_negated: bool) -> Ranges {
        if self.flags.ignores_case {
            classes::fold_case(&mut ranges, self.alphabet);
        }
        if is_negated { classes::complement(ranges) } else { ranges }
    }

    fn class(&mut self, ranges: Ranges, is_negated: bool) {
        const SURROGATES: (u32, u32) = (0xd800, 0xdfff);
        // Going through the complement merges the ranges, and leaves out the code points that are no characters.
        let mut outside = classes::complement(self.resolve(ranges, is_negated));
        outside.push(SURROGATES);
        let ranges = classes::complement(outside);
        if let [(low, high)] = ranges[..]
            && low == high
        {
            return self.atom(&format!(r"\x{{{low:x}}}"));
        }
        let mut text = String::from(if ranges.is_empty() { r"[^\x00-\x{10ffff}" } else { "[" });
        for (low, high) in ranges {
            let _ = write!(text, r"\x{{{low:x}}}-\x{{{high:x}}}");
        }
        self.atom(&(text + "]"));
    }

    fn escape(&mut self) -> Parsed<()> {
        if self.eat("Q") {
            let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            quoted.chars().for_each(|c| self.literal(c.into()));
        } else if let Some(assertion) = ["A", "z", "b", "B"].into_iter().find(|letter| self.eat(letter)) {
            self.atom(&format!(r"(?:\{assertion})"));
        } else if let Some(ranges) = self.escaped_class()? {
            self.class(ranges, false);
        } else {
            let code = self.escaped_character()?;
            self.literal(code);
        }
        Ok(())
    }

    /// What follows a backslash, if it names a class.
    fn escaped_class(&mut self) -> Parsed<Option<Ranges>> {
        let Some(letter) = ["d", "D", "s", "S", "w", "W", "p", "P"].into_iter().find(|letter| self.eat(letter)) else {
            return Ok(None);
        };
        let small = letter.to_ascii_lowercase();
        if let Some(ranges) = classes::ascii(&small) {
            return Ok(Some(self.resolve(ranges, small != letter)));
        }
        let name = if self.eat("{") { self.until("}").map(String::from) } else { self.next().map(String::from) };
        let name = name.unwrap_or_default();
        let found = classes::unicode(name.strip_prefix('^').unwrap_or(&name), self.alphabet);
        let (ranges, is_exact) = found.ok_or(r"\p must name a general category or a script that knownafter knows")?;
        self.out.is_exact &= is_exact;
        Ok(Some(self.resolve(ranges, (small != letter) != name.starts_with('^'))))
    }

    /// What follows a backslash, as one code point.
    fn escaped_character(&mut self) -> Parsed<u32> {
        const INVALID: &str = "an escape is not valid; there are no back references";
        let octal = self.rest.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
        let (digits, radix) = if octal > 1 || self.rest.starts_with('0') {
            (self.take(octal), 8)
        } else if self.eat("x{") {
            (self.until("}"), 16)
        } else if self.eat("x") {
            (self.take(2), 16)
        } else {
            return match self.next().ok_or(INVALID)? {
                sign if sign.is_ascii() && !sign.is_ascii_alphanumeric() => Ok(sign.into()),
                letter => "afnrtv".find(letter).map(|at| b"\x07\x0c\n\r\t\x0b"[at].into()).ok_or(INVALID),
            };
        };
        let code =
            digits.filter(|digits| !digits.starts_with('+')).and_then(|digits| u32::from_str_radix(digits, radix).ok());
        code.filter(|code| *code <= char::MAX.into()).ok_or(INVALID)
    }

    fn take(&mut self, bytes: usize) -> Option<&'a str> {
        let taken;
        (taken, self.rest) = self.rest.split_at_checked(bytes)?;
        Some(taken)
    }

    fn bracket(&mut self) -> Parsed<()> {
        let is_negated = self.eat("^");
        let (mut ranges, mut is_first) = (Vec::new(), true);
        while std::mem::take(&mut is_first) || !self.eat("]") {
            ranges.extend(self.bracket_member()?);
        }
        self.class(ranges, is_negated);
        Ok(())
    }

    fn bracket_member(&mut self) -> Parsed<Ranges> {
        if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
            self.rest = rest;
            let ranges = classes::ascii(name.strip_prefix('^').unwrap_or(name)).filter(|_| name.len() > 2);
            return Ok(self.resolve(ranges.ok_or("a [:class:] has an unknown name")?, name.starts_with('^')));
        }
        let start = self.rest;
        if self.eat("\\") {
            if let Some(ranges) = self.escaped_class()? {
                return Ok(ranges);
            }
            self.rest = start;
        }
        let low = self.bracket_character()?;
        let high = if !self.rest.starts_with("-]") && self.eat("-") { self.bracket_character()? } else { low };
        if low <= high { Ok(vec![(low, high)]) } else { Err("a range of characters is out of order") }
    }

    fn bracket_character(&mut self) -> Parsed<u32> {
        match self.next().ok_or("a [ is not closed")? {
            '\\' => self.escaped_character(),
            plain => Ok(plain.into()),
        }
    }
}
