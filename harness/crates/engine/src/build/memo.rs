//! Remembers slow answers for the length of one command.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

use judge_base::lock;

/// Each key's value is computed once. Threads that want the same key wait, and others go on.
pub struct Memo<K, V>(Mutex<HashMap<K, Arc<OnceLock<V>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get_or_compute(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let slot = lock(&self.0).entry(key).or_default().clone();
        slot.get_or_init(compute).clone()
    }

    /// The value, if it is ready. This never waits.
    pub fn known(&self, key: &K) -> Option<V> {
        lock(&self.0).get(key)?.get().cloned()
    }
}
