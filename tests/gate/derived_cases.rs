//! Derived cases in snapshots.
