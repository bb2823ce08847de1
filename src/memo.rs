//! Results that are worked out once, and shared between threads.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;
use std::ops::Deref;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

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

    pub fn has(&self, key: &K) -> bool {
        locked(&self.0).contains_key(key)
    }

    pub fn clear(&self) {
        locked(&self.0).clear();
    }
}

/// A value that is worked out when it is first asked for. A clone shares it.
///
/// With the standard `LazyLock`, a thread that waits for parallel work could take up a task that asks again, and hang.
pub struct Lazy<T>(Arc<LazyCell<T>>);

struct LazyCell<T> {
    value: OnceLock<T>,
    work: Box<dyn Fn() -> T + Send + Sync>,
}

impl<T> Lazy<T> {
    pub fn new(work: impl Fn() -> T + Send + Sync + 'static) -> Self {
        Self(Arc::new(LazyCell {
            value: OnceLock::new(),
            work: Box::new(work),
        }))
    }
}

impl<T: Clone + Send + Sync + 'static> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Self::new(move || value.clone())
    }
}

impl<T> Clone for Lazy<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: fmt::Debug> fmt::Debug for Lazy<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.value.fmt(f)
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.value.get().unwrap_or_else(|| {
            let value = (self.0.work)();
            self.0.value.get_or_init(|| value)
        })
    }
}

/// A panic ends the whole run, so a lock that it has poisoned needs no handling.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
