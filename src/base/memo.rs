//! Results that are made once for each key, from any thread.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

pub struct Memo<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<Arc<V>>>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V> Memo<K, V> {
    /// Others who ask for the same key wait for `make`, so it must not use the thread pool.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(|| Arc::new(make())).clone()
    }

    /// Those that have been made.
    pub fn into_entries(self) -> impl Iterator<Item = (K, Arc<V>)> {
        let cells = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        cells.into_iter().filter_map(|(key, cell)| Some((key, cell.get()?.clone())))
    }
}
