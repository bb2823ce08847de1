//! A multimap with no allocation per key.

use std::hash::Hash;

use foldhash::HashMap;

pub struct Index<K, V> {
    /// The newest value of each key, and how many it has.
    heads: HashMap<K, (u32, u32)>,
    /// Each value with the position of the one before it.
    values: Vec<(V, u32)>,
}

impl<K, V> Default for Index<K, V> {
    fn default() -> Self {
        Self {
            heads: HashMap::default(),
            values: Vec::new(),
        }
    }
}

impl<K: Hash + Eq, V: Copy> Index<K, V> {
    pub fn with_capacity(keys: usize) -> Self {
        Self {
            heads: HashMap::with_capacity_and_hasher(keys, Default::default()),
            values: Vec::with_capacity(2 * keys),
        }
    }

    pub fn insert(&mut self, key: K, value: V) {
        let (head, count) = self.heads.entry(key).or_default();
        self.values.push((value, *head));
        (*head, *count) = (self.values.len() as u32 - 1, *count + 1);
    }

    /// Newest first.
    pub fn get(&self, key: &K) -> impl ExactSizeIterator<Item = V> + use<'_, K, V> {
        let (mut next, count) = self.heads.get(key).copied().unwrap_or_default();
        (0..count).map(move |_| {
            let value;
            (value, next) = self.values[next as usize];
            value
        })
    }
}
