//! What a case promises.
