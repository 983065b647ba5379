//! `collect` as a plain loop. The standard one is specialised anew for each chain of adapters, and steps through the
//! chain in several places, which would be a thirtieth of the wasm module.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

pub trait Gather: Iterator + Sized {
    /// As `collect`.
    #[inline(always)]
    fn gather<C: Gathered<Self::Item>>(self) -> C {
        C::from_items(self)
    }
}

impl<I: Iterator> Gather for I {}

pub trait Gathered<T> {
    fn from_items(items: impl Iterator<Item = T>) -> Self;
}

impl<T> Gathered<T> for Vec<T> {
    fn from_items(items: impl Iterator<Item = T>) -> Self {
        let mut all = Vec::with_capacity(items.size_hint().0);
        for item in items {
            all.push(item);
        }
        all
    }
}

impl<T: Eq + Hash> Gathered<T> for FxHashSet<T> {
    fn from_items(items: impl Iterator<Item = T>) -> Self {
        let mut all = Self::with_capacity_and_hasher(items.size_hint().0, Default::default());
        for item in items {
            all.insert(item);
        }
        all
    }
}

impl<K: Eq + Hash, V> Gathered<(K, V)> for FxHashMap<K, V> {
    fn from_items(items: impl Iterator<Item = (K, V)>) -> Self {
        let mut all = Self::with_capacity_and_hasher(items.size_hint().0, Default::default());
        for (key, value) in items {
            all.insert(key, value);
        }
        all
    }
}

impl<T> Gathered<T> for std::rc::Rc<[T]> {
    fn from_items(items: impl Iterator<Item = T>) -> Self {
        Vec::from_items(items).into()
    }
}

impl Gathered<char> for String {
    fn from_items(items: impl Iterator<Item = char>) -> Self {
        let mut text = String::new();
        for item in items {
            text.push(item);
        }
        text
    }
}

impl Gathered<String> for String {
    fn from_items(items: impl Iterator<Item = String>) -> Self {
        let mut text = String::new();
        for item in items {
            text.push_str(&item);
        }
        text
    }
}

impl<T, C: From<Vec<T>>> Gathered<Option<T>> for Option<C> {
    fn from_items(items: impl Iterator<Item = Option<T>>) -> Self {
        let mut all = Vec::new();
        for item in items {
            all.push(item?);
        }
        Some(all.into())
    }
}

impl<T, E, C: From<Vec<T>>> Gathered<Result<T, E>> for Result<C, E> {
    fn from_items(items: impl Iterator<Item = Result<T, E>>) -> Self {
        let mut all = Vec::new();
        for item in items {
            all.push(item?);
        }
        Ok(all.into())
    }
}
