//! Fills a database with copies of real rows: a million real messages would take an hour.

use std::ops::Range;

use anyhow::Result;

use crate::database::Database;
use crate::load::phone;

const THREAD_TABLES: [&str; 5] = ["thread_aliases", "thread_histories", "entries", "runs", "events"];

/// Copy `n` is the thread of contact `n`. One in `own_every` stays with the first tenant, and the rest are dealt to all
/// the others. Returns how many messages the database then holds.
pub fn copy_first_thread(database: &Database, copies: Range<u64>, own_every: u64) -> Result<u64> {
    let first_phone = phone(0);
    let mut sql = format!(
        "CREATE TEMP TABLE original AS SELECT thread_id AS id FROM thread_aliases WHERE alias LIKE '%{first_phone}';
         CREATE TEMP TABLE owners AS SELECT tenant_id, id AS binding_id, phone_number_id AS channel_id,
            ROW_NUMBER() OVER (ORDER BY id) AS place FROM agent_bindings;
         CREATE TEMP TABLE copies AS {}
            SELECT n, {TAG}, CAST({first_phone} + n AS TEXT) AS phone, owners.* FROM numbers JOIN owners
            ON place = CASE WHEN n % {own_every} = 0 THEN 1 ELSE 2 + n % (SELECT COUNT(*) - 1 FROM owners) END ORDER BY n;",
        numbers(copies)
    );
    sql += &copy(database, "threads", "WHERE id = (SELECT id FROM original)")?;
    for table in THREAD_TABLES {
        sql += &copy(database, table, "WHERE thread_id = (SELECT id FROM original)")?;
    }
    database.change(&(sql + &copy(database, "seen_messages", "LIMIT 5")?))?;
    database.count("entries")
}

/// Adds eight words of its own to every message, and `word` to one thread's. As after an upgrade, none is indexed yet.
pub fn vary_words(database: &Database, phone: &str, word: &str) -> Result<()> {
    let words = format!(" || ' ' || substr({}, 1, 7)", database.random_hex()).repeat(8);
    database.change(&format!(
        "UPDATE entries SET text = text{words};
         UPDATE entries SET text = text || ' {word}'
            WHERE thread_id IN (SELECT thread_id FROM thread_aliases WHERE alias LIKE '%{phone}');
         DELETE FROM thread_words;
         INSERT INTO thread_words (thread_id, tenant_id, is_stale, seq) SELECT id, tenant_id, 1, 0 FROM threads"
    ))
}

/// One thread in `every` needs a person for this reason alone.
pub fn flag(database: &Database, reason: &str, every: u64) -> Result<()> {
    database.change(&format!(
        r#"UPDATE threads SET attention = '{reason}', attention_reasons = '["{reason}"]',
            state = replace(state, '"attention_reasons":' || COALESCE(attention_reasons, '[]'), '"attention_reasons":["{reason}"]')
           WHERE active_at % {every} = 0"#
    ))
}

/// Copies one of the tenant's events so many times, each overdue at every endpoint of the tenant's.
pub fn overdue_events(database: &Database, tenant: &str, count: u64) -> Result<()> {
    database.change(&format!(
        "CREATE TEMP TABLE copies AS {} SELECT n, {TAG}, CAST('{tenant}' AS TEXT) AS tenant_id FROM numbers; {}
         UPDATE events SET thread_id = NULL WHERE id LIKE 'evt_00%';
         INSERT INTO event_deliveries (event_id, endpoint_id, attempts, wake_at)
            SELECT e.id, w.id, 0, e.created_at FROM events e JOIN webhook_endpoints w ON w.tenant_id = e.tenant_id
            WHERE e.id LIKE 'evt_00%'",
        numbers(0..count),
        copy(database, "events", &format!("WHERE tenant_id = '{tenant}' LIMIT 1"))?,
    ))
}

/// Makes every scheduled message due at this time, in milliseconds.
pub fn bring_reminders_forward(database: &Database, due_at: u128) -> Result<()> {
    database.change(&format!(
        "UPDATE scheduled_messages SET send_at = {due_at}; UPDATE timers SET due_at = {due_at} WHERE kind = 'release'"
    ))
}

/// Copies the one scheduled message so many times, a second apart. A number has one timer for all its messages, so as
/// many threads' timers are made too.
pub fn copy_reminder(database: &Database, count: u64) -> Result<()> {
    let kept = "tenant_id, thread_id, number_id, binding_id, kind, content, status, created_at";
    let later = "1000 * CAST(n AS BIGINT)";
    database.change(&format!(
        "CREATE TEMP TABLE copies AS {} SELECT n, {TAG} FROM numbers;
         CREATE TEMP TABLE original AS SELECT * FROM scheduled_messages;
         INSERT INTO scheduled_messages (id, send_at, expires_at, {kept})
            SELECT substr(id, 1, 4) || tag || substr(id, 13), send_at + {later}, expires_at + {later}, {kept}
            FROM copies CROSS JOIN original;
         INSERT INTO timers (subject, kind, tenant_id, due_at, set_at)
            SELECT substr(thread_id, 1, 4) || tag || substr(thread_id, 13), 'turn', tenant_id, send_at + {later},
                created_at - n FROM copies CROSS JOIN original",
        numbers(0..count),
    ))
}

/// A copy's number in eight digits.
const TAG: &str = "substr(CAST(100000000 + n AS TEXT), 2) AS tag";

fn numbers(Range { start, end }: Range<u64>) -> String {
    format!("WITH RECURSIVE numbers (n) AS (SELECT {start} UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {end})")
}

/// Statements that repeat the chosen rows for each of `copies`.
fn copy(database: &Database, table: &str, chosen: &str) -> Result<String> {
    let mut columns = database.columns(table)?;
    columns.retain(|column| column != "position");
    let values: Vec<_> = columns.iter().map(|column| copied(database, column)).collect();
    Ok(format!(
        "CREATE TEMP TABLE originals AS SELECT * FROM {table} {chosen};
         INSERT INTO {table} ({}) SELECT {} FROM copies c CROSS JOIN originals o; DROP TABLE originals;",
        columns.join(", "),
        values.join(", "),
    ))
}

/// The column's value in copy `c` of the original row `o`.
fn copied(database: &Database, column: &str) -> String {
    match column {
        // The copy's number replaces the start of the id's time, so copies sort before anything new.
        "id" | "thread_id" | "run_id" => format!("substr(o.{column}, 1, 4) || c.tag || substr(o.{column}, 13)"),
        "channel_message_id" | "fingerprint" => {
            format!("CASE WHEN o.{column} IS NOT NULL THEN {} END", database.random_hex())
        }
        "tenant_id" | "binding_id" => format!("c.{column}"),
        "channel_id" => "c.channel_id".to_owned(),
        "state" | "alias" => format!("replace(o.{column}, '{}', c.phone)", phone(0)),
        "active_at" | "created_at" | "started_at" | "seen_at" => format!("o.{column} - c.n"),
        _ => format!("o.{column}"),
    }
}
