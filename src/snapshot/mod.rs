//! Loads and stores contracts.
