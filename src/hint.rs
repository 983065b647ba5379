//! "Did you mean" hints, for a bounded effort however many mistakes there are.

use std::cell::Cell;

const MOST_CANDIDATES: usize = 2000;
const LONGEST_NAME: usize = 200;
/// For all the hints about one configuration.
const CANDIDATES_IN_ALL: usize = 500_000;

// Mistakes are found at every depth of the engine, mostly far from anything that could hold this count.
thread_local!(static CANDIDATES_LEFT: Cell<usize> = const { Cell::new(CANDIDATES_IN_ALL) });

/// Starts on another call or configuration, so that its hints do not depend on any before it.
pub fn start_afresh() {
    CANDIDATES_LEFT.set(CANDIDATES_IN_ALL);
}

/// ` Did you mean "x"?` when one of `candidates` is a likely slip away from `name`, otherwise nothing.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(name, &mut candidates.into_iter()).map(|name| format!(" Did you mean \"{name}\"?")).unwrap_or_default()
}

fn closest<'a>(name: &str, candidates: &mut dyn Iterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST_NAME || CANDIDATES_LEFT.get() == 0 {
        return None;
    }
    let letters = |text: &str| text.bytes().fold(0_u64, |all, byte| all | 1 << (byte % 64));
    let (own, mut best) = (letters(name), None);
    for candidate in candidates.take(MOST_CANDIDATES) {
        let mut cost = 1;
        if candidate.len().abs_diff(name.len()) < 3 && (letters(candidate) ^ own).count_ones() <= 4 {
            cost += name.len() * name.len() / 16;
            let found = (strsim::osa_distance(name, candidate), candidate);
            if found.0 < name.len().min(3) && best.is_none_or(|best| found < best) {
                best = Some(found);
            }
        }
        CANDIDATES_LEFT.set(CANDIDATES_LEFT.get().saturating_sub(cost));
    }
    best.map(|(_, closest)| closest)
}
