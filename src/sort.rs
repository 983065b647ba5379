//! One stable sort for every element type, and sorted vectors in place of B-trees. The standard sorts and trees are
//! compiled anew for each type, which would be a sixth of the wasm module.

use crate::gather::Gather;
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
        let keys: Vec<K> = self.iter().map(key).gather();
        permute(sorted_positions(keys.len(), &mut |a, b| keys[a].cmp(&keys[b])), &mut |a, b| self.swap(a, b));
    }
}

/// In order, and each only once.
pub fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.order();
    items.dedup();
    items
}

/// Each key in order, with its values as they came.
pub fn grouped<K: Ord, V>(mut pairs: Vec<(K, V)>) -> Vec<(K, Vec<V>)> {
    pairs.order_by(|a, b| a.0.cmp(&b.0));
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.last_mut() {
            Some((last, values)) if *last == key => values.push(value),
            _ => groups.push((key, vec![value])),
        }
    }
    groups
}

/// A map whose entries are sorted by name.
#[derive(Clone, Default, PartialEq)]
pub struct ByName<V>(Vec<(String, V)>);

impl<V> ByName<V> {
    pub fn get(&self, name: &str) -> Option<&V> {
        let at = self.0.binary_search_by(|(other, _)| other.as_str().cmp(name)).ok()?;
        self.0.get(at).map(|(_, value)| value)
    }
}

/// Of two entries with one name the later wins.
impl<V> From<Vec<(String, V)>> for ByName<V> {
    fn from(mut entries: Vec<(String, V)>) -> Self {
        entries.reverse();
        entries.order_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
        ByName(entries)
    }
}

impl<V> std::ops::Deref for ByName<V> {
    type Target = [(String, V)];

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// Empty when the items are in order already, as they often are.
#[inline(never)]
#[allow(clippy::disallowed_methods, reason = "this is the one copy")]
fn sorted_positions(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..count).all(|at| compare(at - 1, at).is_le()) {
        return Vec::new();
    }
    let mut positions: Vec<usize> = (0..count).gather();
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
    use super::*;

    #[test]
    fn groups_keep_their_order_and_a_later_name_wins() {
        assert_eq!(grouped(vec![(2, 'a'), (1, 'c'), (2, 'b')]), [(1, vec!['c']), (2, vec!['a', 'b'])]);
        let map = ByName::from(vec![("b".into(), 1), ("a".into(), 2), ("b".into(), 3)]);
        assert_eq!((map.len(), map.get("a"), map.get("b"), map.get("c")), (2, Some(&2), Some(&3), None));
    }

    #[test]
    fn every_short_sequence_is_ordered_stably() {
        for code in 0..5usize.pow(5) {
            let mut items: Vec<_> = (0..5).map(|at| (code / 5usize.pow(at) % 5, at)).collect();
            items.order_by_key(|&(key, _)| key);
            assert!(items.is_sorted(), "{items:?}");
        }
    }
}
