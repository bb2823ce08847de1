//! A map from a key to many values.

use std::hash::Hash;

use foldhash::HashMap;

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
