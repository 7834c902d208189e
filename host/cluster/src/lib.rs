//! Watches, look-ups and snapshots of a live cluster for usher.
