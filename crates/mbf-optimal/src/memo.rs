//! Hash tables that threads share, within one allowance of memory.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Limit;

const SHARDS: usize = 256;

/// The bytes that the tables may take.
pub(crate) struct Allowance {
    limit: usize,
    used: AtomicUsize,
}

impl Allowance {
    pub(crate) fn new(limit: usize) -> Self {
        // The rest is for the allocator's slack, the stacks and the caller.
        Self { limit: limit / 4 * 3, used: AtomicUsize::new(0) }
    }

    pub(crate) fn set_limit(&mut self, limit: usize) {
        self.limit = Self::new(limit).limit;
    }

    pub(crate) fn share_used(&self) -> f64 {
        self.used.load(Relaxed) as f64 / self.limit.max(1) as f64
    }

    pub(crate) fn give_back(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }

    pub(crate) fn take(&self, bytes: usize) -> Result<(), Limit> {
        let add = |used: usize| used.checked_add(bytes).filter(|&used| used <= self.limit);
        self.used.fetch_update(Relaxed, Relaxed, add).map(drop).map_err(|_| Limit::Memory)
    }
}

/// A cache line of its own keeps one lock from slowing its neighbours.
#[repr(align(64))]
struct Shard<K, V>(Mutex<FxHashMap<K, V>>);

pub(crate) struct Memo<K, V>(Box<[Shard<K, V>]>);

impl<K: Hash + Eq, V: Copy> Memo<K, V> {
    pub(crate) fn new() -> Self {
        Self((0..SHARDS).map(|_| Shard(Mutex::default())).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|shard| shard.lock().len()).sum()
    }

    #[inline]
    fn shard(&self, key: &K) -> MutexGuard<'_, FxHashMap<K, V>> {
        let hash = FxBuildHasher.hash_one(key).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0[(hash >> 56) as usize % SHARDS].lock()
    }

    #[inline]
    pub(crate) fn get(&self, key: &K) -> Option<V> {
        self.shard(key).get(key).copied()
    }

    /// Stores `value`, or its `merge` with the one that is there, and returns what is stored.
    pub(crate) fn merge(
        &self,
        key: K,
        value: V,
        merge: impl FnOnce(V, V) -> V,
        allowance: &Allowance,
    ) -> Result<V, Limit> {
        let mut map = self.shard(&key);
        if let Some(old) = map.get_mut(&key) {
            *old = merge(*old, value);
            return Ok(*old);
        }
        if map.len() == map.capacity() {
            // The table doubles, and has a control byte for each slot and an eighth to spare.
            allowance.take(map.len().max(7) / 7 * 8 * (size_of::<(K, V)>() + 1))?;
            map.try_reserve(1).map_err(|_| Limit::Memory)?;
        }
        Ok(*map.entry(key).or_insert(value))
    }

    /// Stores `value` unless another thread was first, and returns what is stored.
    pub(crate) fn insert(&self, key: K, value: V, allowance: &Allowance) -> Result<V, Limit> {
        self.merge(key, value, |old, _| old, allowance)
    }
}

impl<K, V> Shard<K, V> {
    #[inline]
    fn lock(&self) -> MutexGuard<'_, FxHashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
