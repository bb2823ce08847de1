//! A map from a key to many values, with no allocation for each key.

use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use foldhash::HashMap;
use foldhash::fast::FixedState;

/// A map from a key to the list of values that were inserted for it.
///
/// It stores only a hash of each key. Sixty-four bits do not collide at these sizes, and they keep the map small.
#[derive(Debug)]
pub struct MultiMap<K, V> {
    lists: HashMap<u64, List>,
    cells: Vec<ListCell<V>>,
    key: PhantomData<K>,
}

/// The values of one key, as a linked list in `cells`.
#[derive(Clone, Copy, Debug, Default)]
struct List {
    first: u32,
    last: u32,
    length: u32,
}

/// One value, and the position in `cells` of the next value of the same key.
#[derive(Debug)]
struct ListCell<V> {
    value: V,
    next: u32,
}

impl<K: Hash, V: Copy> Default for MultiMap<K, V> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl<K: Hash, V: Copy> MultiMap<K, V> {
    pub fn with_capacity(keys: usize) -> Self {
        Self {
            lists: HashMap::with_capacity_and_hasher(keys, Default::default()),
            cells: Vec::with_capacity(2 * keys),
            key: PhantomData,
        }
    }

    pub fn insert(&mut self, key: K, value: V) {
        let position = self.cells.len() as u32;
        self.cells.push(ListCell { value, next: 0 });
        let list = self.lists.entry(hash(key)).or_default();
        if list.length == 0 {
            list.first = position;
        } else {
            self.cells[list.last as usize].next = position;
        }
        list.last = position;
        list.length += 1;
    }

    /// The key's values, in the order in which they were inserted.
    pub fn get(&self, key: K) -> impl ExactSizeIterator<Item = V> + use<'_, K, V> {
        let list = self.lists.get(&hash(key)).copied().unwrap_or_default();
        let mut position = list.first;
        (0..list.length).map(move |_| {
            let cell = &self.cells[position as usize];
            position = cell.next;
            cell.value
        })
    }
}

pub fn hash(key: impl Hash) -> u64 {
    FixedState::default().hash_one(key)
}
