//! Fills a stopped server's database with copies of one real conversation: a million real messages would take an hour.

use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use crate::load::phone;

/// Every tenth copy stays with the first tenant, and the rest are dealt to all the others.
pub const OWN_EVERY: u64 = 10;

/// Copy `n` is the thread of contact `n`. Returns how many messages the database then holds.
pub fn copy_first_thread(database: &Path, copies: Range<u64>) -> Result<i64> {
    let (connection, first_phone) = (Connection::open(database)?, phone(0));
    let Range { start, end } = copies;
    connection.execute_batch(&format!(
        "PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000; BEGIN;
         CREATE TEMP TABLE original AS SELECT thread_id AS id FROM thread_aliases WHERE alias LIKE '%{first_phone}';
         CREATE TEMP TABLE lines AS SELECT tenant_id, id AS binding_id, phone_number_id AS line_id FROM agent_bindings ORDER BY id;
         CREATE TEMP TABLE copies AS
            WITH RECURSIVE numbers (n) AS (SELECT {start} UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {end})
            SELECT n, {first_phone} + n AS phone, lines.* FROM numbers JOIN lines
            ON lines.rowid = IIF(n % {OWN_EVERY} = 0, 1, 2 + n % (SELECT COUNT(*) - 1 FROM lines));"
    ))?;
    for table in ["threads", "thread_aliases", "thread_minds", "entries", "runs", "events", "seen_messages"] {
        let mut columns = connection.prepare("SELECT name FROM pragma_table_info(?1) WHERE name <> 'position'")?;
        let columns: Vec<String> = columns.query_map([table], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let values: Vec<_> = columns.iter().map(|column| copied(column, &first_phone)).collect();
        let originals = match table {
            "threads" => "SELECT * FROM threads WHERE id = (SELECT id FROM original)".to_owned(),
            "seen_messages" => "SELECT * FROM seen_messages LIMIT 5".to_owned(),
            _ => format!("SELECT * FROM {table} WHERE thread_id = (SELECT id FROM original)"),
        };
        connection.execute_batch(&format!(
            "CREATE TEMP TABLE originals AS {originals};
             INSERT INTO {table} ({}) SELECT {} FROM copies c CROSS JOIN originals o; DROP TABLE originals;",
            columns.join(", "),
            values.join(", "),
        ))?;
    }
    connection.execute_batch("COMMIT; PRAGMA synchronous = FULL; PRAGMA wal_checkpoint(TRUNCATE)")?;
    Ok(connection.query_row("SELECT COUNT(*) FROM entries", [], |row| row.get(0))?)
}

/// The column's value in copy `c` of the original row `o`.
fn copied(column: &str, first_phone: &str) -> String {
    match column {
        // The copy's number replaces the start of the id's time, so copies sort before anything new.
        "id" | "thread_id" | "run_id" => {
            format!("substr(o.{column}, 1, 4) || printf('%08x', c.n) || substr(o.{column}, 13)")
        }
        "tenant_id" | "binding_id" | "line_id" => format!("c.{column}"),
        "number_id" => "c.line_id".to_owned(),
        "state" | "alias" => format!("replace(o.{column}, '{first_phone}', c.phone)"),
        "channel_id" | "fingerprint" => format!("IIF(o.{column} IS NULL, NULL, lower(hex(randomblob(16))))"),
        "active_at" | "created_at" | "started_at" | "seen_at" => format!("o.{column} - c.n"),
        _ => format!("o.{column}"),
    }
}
