//! A map from a key to many values.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

pub struct MultiMap<K, V>(HashMap<K, Vec<V>>);

impl<K, V> Default for MultiMap<K, V> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Eq + Hash, V: Copy> MultiMap<K, V> {
    pub fn insert(&mut self, key: K, value: V) {
        self.0.entry(key).or_default().push(value);
    }

    /// The key's values, in the order in which they were inserted.
    pub fn get(&self, key: K) -> impl ExactSizeIterator<Item = V> + use<'_, K, V> {
        self.0
            .get(&key)
            .map_or(&[][..], Vec::as_slice)
            .iter()
            .copied()
    }
}

impl<T: Copy + Eq + Hash> MultiMap<T, T> {
    /// The starts themselves, their values, the values of those, and so on.
    pub fn reachable(&self, starts: &[T]) -> HashSet<T> {
        let mut reached = HashSet::default();
        let mut pending = starts.to_vec();
        while let Some(key) = pending.pop() {
            if reached.insert(key) {
                pending.extend(self.get(key));
            }
        }
        reached
    }
}
