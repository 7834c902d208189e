//! Hash tables with a fixed seed: the module has no source of randomness, and wants none.

pub(crate) type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;
pub(crate) type Set<T> = std::collections::HashSet<T, foldhash::fast::FixedState>;
