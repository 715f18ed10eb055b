//! The reason why a run, or one chart of it, could not be checked.

use std::fmt::Display;
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Always exit 2. The text names the file, the cause and, where there is one, the next step.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub fn in_file(file: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::at_line(file, None, cause)
    }

    pub fn at_line(file: impl AsRef<Path>, line: Option<usize>, cause: impl Display) -> Self {
        let file = file.as_ref().display();
        match line {
            Some(line) => Self(format!("{file}:{line}: {cause}")),
            None => Self(format!("{file}: {cause}")),
        }
    }
}

/// Names the file in an error that does not know it.
pub trait InFile<T> {
    fn in_file(self, file: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Display> InFile<T> for std::result::Result<T, E> {
    fn in_file(self, file: impl AsRef<Path>) -> Result<T> {
        self.map_err(|cause| Error::in_file(file, cause))
    }
}
