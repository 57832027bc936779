//! What the store and the operator's commands both know of a database.

/// The format that this release migrates to.
pub const FORMAT: u32 = 2;

/// SQLite's `user_version` in a backup. The store clears it once it has flagged the work that was unfinished.
pub const COPIED: u32 = 1;
/// SQLite's `user_version` in a file whose data now lives in Postgres.
pub const MOVED: u32 = 2;
pub const MOVED_REFUSAL: &str =
    "this SQLite file is stale, since its data was moved to Postgres: set SPIN_VARIABLE_DATABASE_URL";

/// A customer's file is kept in parts of so many bytes.
pub const FILE_PART: usize = 256 << 10;
