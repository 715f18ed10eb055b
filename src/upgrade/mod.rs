//! What an upgrade does to a release.
