//! Remembers the results of the last few pieces of work, so that memory does not grow with a batch.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use judge_base::lock;

pub struct RecentResults<K, V> {
    capacity: usize,
    /// The one used last is at the front.
    slots: Mutex<VecDeque<(K, Arc<OnceLock<V>>)>>,
}

impl<K: PartialEq, V: Clone> RecentResults<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, slots: Mutex::default() }
    }

    /// Threads that ask for one key at once wait for one `make`. Its result is remembered only if
    /// `is_reusable` says so. As it may wait, this must not be called on one of the workers.
    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> V, is_reusable: fn(&V) -> bool) -> V {
        let mut slots = lock(&self.slots);
        let known = slots.iter().position(|(other, _)| *other == key);
        let slot = known.and_then(|at| slots.remove(at)).map(|(_, slot)| slot).unwrap_or_default();
        slots.push_front((key, slot.clone()));
        slots.truncate(self.capacity);
        drop(slots);
        let value = slot.get_or_init(make).clone();
        if !is_reusable(&value) {
            lock(&self.slots).retain(|(_, other)| !Arc::ptr_eq(other, &slot));
        }
        value
    }

    pub fn forget_all(&self) {
        lock(&self.slots).clear();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_result_used_longest_ago_and_one_that_is_not_reusable_are_forgotten() {
        let recent = RecentResults::new(2);
        let ask = |key, fresh: i32| recent.get_or_make(key, || fresh, |value| *value > 0);
        assert_eq!([ask('a', 1), ask('b', 2), ask('a', 3), ask('c', 4)], [1, 2, 1, 4]);
        assert_eq!([ask('a', 5), ask('b', 6)], [1, 6]);
        assert_eq!([ask('d', -1), ask('d', 7)], [-1, 7]);
    }
}
