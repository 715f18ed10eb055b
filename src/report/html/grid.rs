//! A workload's permissions as a table: a row per resource and scope, a column per verb.

use itertools::Itertools;

use crate::rules::upgrade::{PermissionGrid, PermissionRow};

const USUAL_VERBS: [&str; 7] = ["get", "list", "watch", "create", "update", "patch", "delete"];
/// Unchanged rows beyond this many rows in all are shown on request.
const ROWS_AT_FIRST: usize = 8;

pub struct Grid<'a> {
    pub of: &'a PermissionGrid,
    pub verbs: Vec<&'a str>,
    pub lost: usize,
    pub gained: usize,
    /// The changed ones first.
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub of: &'a PermissionRow,
    pub is_folded: bool,
    /// Per verb, its state and a sign that does not depend on colour.
    pub cells: Vec<Option<(&'static str, char)>>,
}

impl<'a> Grid<'a> {
    pub fn of(grid: &'a PermissionGrid) -> Self {
        let named = grid.rows.iter().flat_map(|row| [&row.kept, &row.lost, &row.gained]).flatten();
        let verbs = USUAL_VERBS.into_iter().chain(named.map(String::as_str).sorted()).unique().collect_vec();
        let is_unchanged = |row: &PermissionRow| row.lost.is_empty() && row.gained.is_empty();
        let ordered = grid.rows.iter().sorted_by_key(|row| (is_unchanged(row), row.lost.is_empty()));
        let rows = ordered.enumerate().map(|(position, row)| Row {
            of: row,
            is_folded: is_unchanged(row) && position >= ROWS_AT_FIRST,
            cells: verbs.iter().map(|verb| cell(row, verb)).collect(),
        });
        Self {
            of: grid,
            lost: grid.rows.iter().map(|row| row.lost.len()).sum(),
            gained: grid.rows.iter().map(|row| row.gained.len()).sum(),
            rows: rows.collect(),
            verbs,
        }
    }

    pub fn has_changes(&self) -> bool {
        self.lost + self.gained > 0
    }

    pub fn folded_rows(&self) -> usize {
        self.rows.iter().filter(|row| row.is_folded).count()
    }
}

fn cell(row: &PermissionRow, verb: &str) -> Option<(&'static str, char)> {
    let states = [(&row.lost, ("lost", '−')), (&row.gained, ("gained", '+')), (&row.kept, ("kept", '•'))];
    states.into_iter().find(|(verbs, _)| verbs.iter().any(|named| named == verb)).map(|(_, state)| state)
}
