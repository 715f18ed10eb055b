//! Answers questions about the rendered RBAC.
