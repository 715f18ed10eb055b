//! Compares two contracts.
