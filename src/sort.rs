//! One stable sort for every element type. The standard sorts are compiled anew for each type and comparison,
//! which would be a tenth of the wasm module.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// Makes each key once.
    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let positions = sorted_positions(self.len(), &mut |a, b| compare(&self[a], &self[b]));
        permute(positions, &mut |a, b| self.swap(a, b));
    }

    fn order_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        permute(sorted_positions(keys.len(), &mut |a, b| keys[a].cmp(&keys[b])), &mut |a, b| self.swap(a, b));
    }
}

/// Empty when the items are in order already, as they often are.
#[inline(never)]
#[allow(clippy::disallowed_methods, reason = "this is the one copy")]
fn sorted_positions(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut positions: Vec<usize> = (0..count).collect();
    positions.sort_by(|&a, &b| compare(a, b));
    positions
}

/// Brings the item at `positions[i]` to `i`, one cycle at a time.
#[inline(never)]
fn permute(mut positions: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..positions.len() {
        let mut at = start;
        while positions[at] != start && positions[at] != at {
            let from = std::mem::replace(&mut positions[at], at);
            swap(at, from);
            at = from;
        }
        positions[at] = at;
    }
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn every_short_sequence_is_ordered_stably() {
        for code in 0..5usize.pow(5) {
            let mut items: Vec<_> = (0..5).map(|at| (code / 5usize.pow(at) % 5, at)).collect();
            items.order_by_key(|&(key, _)| key);
            assert!(items.is_sorted(), "{items:?}");
        }
    }
}
