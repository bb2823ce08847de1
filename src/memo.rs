//! Results that are worked out once, and shared between threads.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

pub struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone, V: Clone> Clone for Memo<K, V> {
    fn clone(&self) -> Self {
        Self(Mutex::new(locked(&self.0).clone()))
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// No lock is held during `work`, so it may ask again. If two threads do it at once, both get the first result.
    pub fn get_or<Q>(&self, key: &Q, work: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        if let Some(known) = locked(&self.0).get(key) {
            return known.clone();
        }
        let value = work();
        locked(&self.0)
            .entry(key.to_owned())
            .or_insert(value)
            .clone()
    }

    pub fn clear(&self) {
        locked(&self.0).clear();
    }
}

/// A panic ends the whole run, so a lock that it has poisoned needs no handling.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
