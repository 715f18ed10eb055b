//! What several of these rules share.

pub mod schema;
pub mod selector;
pub mod words;
