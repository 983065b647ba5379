//! Writing text quickly. A plan is millions of short pieces, and in code compiled for size the standard methods take
//! three calls over each.

pub trait Append {
    /// As `push_str`.
    fn add(&mut self, text: &str);

    /// As `push`, for a character known to be ASCII.
    fn add_ascii(&mut self, character: u8);
}

impl Append for String {
    #[inline(never)]
    fn add(&mut self, text: &str) {
        if self.capacity() - self.len() < text.len() {
            self.reserve(text.len());
        }
        // SAFETY: there is room for the text, and whole strings joined are still UTF-8.
        unsafe {
            let bytes = self.as_mut_vec();
            bytes.as_mut_ptr().add(bytes.len()).copy_from_nonoverlapping(text.as_ptr(), text.len());
            bytes.set_len(bytes.len() + text.len());
        }
    }

    #[inline(never)]
    fn add_ascii(&mut self, character: u8) {
        if self.capacity() == self.len() {
            self.reserve(1);
        }
        // SAFETY: there is room for the byte, and one below 0x80 is UTF-8 by itself.
        unsafe {
            let bytes = self.as_mut_vec();
            bytes.as_mut_ptr().add(bytes.len()).write(character & 0x7f);
            bytes.set_len(bytes.len() + 1);
        }
    }
}

/// The bytes that end a run of plain text: those below a space, and some others.
pub struct Stops([bool; 256]);

impl Stops {
    pub const fn with(mut others: &[u8]) -> Stops {
        let mut stops = Stops([false; 256]).and_range(0, b' ' - 1);
        while let [byte, rest @ ..] = others {
            stops.0[*byte as usize] = true;
            others = rest;
        }
        stops
    }

    pub const fn and_range(mut self, first: u8, last: u8) -> Stops {
        let mut byte = first as usize;
        while byte <= last as usize {
            self.0[byte] = true;
            byte += 1;
        }
        self
    }

    /// How many bytes come before the first stop.
    #[inline(never)]
    pub fn plain_length(&self, text: &[u8]) -> usize {
        let is_stop = |byte: &u8| self.0[usize::from(*byte)];
        let mut rest = text;
        while let [a, b, c, d, after @ ..] = rest
            && !(is_stop(a) | is_stop(b) | is_stop(c) | is_stop(d))
        {
            rest = after;
        }
        while let [first, after @ ..] = rest
            && !is_stop(first)
        {
            rest = after;
        }
        text.len() - rest.len()
    }

    #[inline(always)]
    pub fn are_absent_from(&self, text: &str) -> bool {
        self.plain_length(text.as_bytes()) == text.len()
    }
}
