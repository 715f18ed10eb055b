//! What several of these rules have to find out.

pub mod accounts;
pub mod election;
pub mod timeline;
pub mod values;
