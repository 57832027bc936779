//! Copying every row, in one transaction.

use std::collections::BTreeSet;
use std::pin::pin;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Transaction};

use super::target;

/// Gives each table's name and number of rows.
pub async fn everything(source: &Connection, client: &mut Client) -> Result<Vec<(String, i64)>> {
    let target = client.transaction().await?;
    let tables = target::tables(&target).await?;
    let all = quoted(&tables);
    // A replica that was started too early could otherwise add a tenant after the check.
    target.batch_execute(&format!("LOCK {all}")).await?;
    target::require_empty(&target).await?;
    require_same_format(source, &target, &tables).await?;
    recado_ops::carry_restored_mark(source)?;
    target.batch_execute(&format!("TRUNCATE {all}")).await?;

    let mut counts = Vec::new();
    for table in tables {
        let rows = copy(source, &target, &table).await.with_context(|| format!("cannot copy the table {table}"))?;
        counts.push((table, rows));
    }
    target.batch_execute(&format!("ANALYZE {all}")).await?;
    target.commit().await?;
    Ok(counts)
}

async fn require_same_format(source: &Connection, target: &Transaction<'_>, tables: &[String]) -> Result<()> {
    const FORMAT: &str = "SELECT format_version FROM deployment";
    let stored: i64 = source.query_row(FORMAT, [], |row| row.get(0)).context("the source is not Recado's database")?;
    let known: i64 = target.query_one(FORMAT, &[]).await?.try_get(0)?;
    ensure!(stored <= known, "the source has format {stored}, newer than this release's {known}");
    ensure!(stored == known, "the source has the older format {stored}: run `recado up` on it once first");
    let mut names =
        source.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")?;
    let names: BTreeSet<String> = names.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    let strays = Vec::from_iter(names.symmetric_difference(&tables.iter().cloned().collect()).cloned());
    ensure!(strays.is_empty(), "only one of the two databases has the tables {}", strays.join(", "));
    Ok(())
}

/// Gives the number of rows, once both databases agree on it.
async fn copy(source: &Connection, target: &Transaction<'_>, table: &str) -> Result<i64> {
    let name = quoted([table]);
    let mut select = source.prepare(&format!("SELECT * FROM {name}"))?;
    let columns = quoted(select.column_names());
    let shape = target.prepare(&format!("SELECT {columns} FROM {name}")).await?;
    let types: Vec<Type> = shape.columns().iter().map(|column| column.type_().clone()).collect();

    let sink = target.copy_in(&format!("COPY {name} ({columns}) FROM STDIN BINARY")).await?;
    let mut writer = pin!(BinaryCopyInWriter::new(sink, &types));
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let values = types.iter().enumerate().map(|(at, kind)| value(row, at, kind));
        writer.as_mut().write_raw(values.collect::<Result<Vec<_>>>()?).await?;
    }
    writer.finish().await?;
    continue_numbering(source, target, table).await?;

    let count = format!("SELECT COUNT(*) FROM {name}");
    let had: i64 = source.query_row(&count, [], |row| row.get(0))?;
    let has: i64 = target.query_one(&count, &[]).await?.try_get(0)?;
    ensure!(had == has, "it has {had} rows, and {has} arrived");
    Ok(has)
}

fn value(row: &rusqlite::Row, at: usize, kind: &Type) -> Result<Box<dyn ToSql + Sync>> {
    Ok(match *kind {
        Type::INT8 => Box::new(row.get::<_, Option<i64>>(at)?),
        _ => Box::new(row.get::<_, Option<String>>(at)?),
    })
}

/// Goes on from the highest number ever given, not the highest kept: a client may hold an erased row's as its cursor.
async fn continue_numbering(source: &Connection, target: &Transaction<'_>, table: &str) -> Result<()> {
    let given = "SELECT MAX(seq) FROM sqlite_sequence WHERE name = ?1";
    if let Some(highest) = source.query_row(given, [table], |row| row.get::<_, Option<i64>>(0))? {
        let sql = "SELECT setval(pg_get_serial_sequence($1::text, attname), $2) FROM pg_attribute
            WHERE attrelid = $1::text::regclass AND attidentity <> ''";
        target.execute(sql, &[&quoted([table]), &highest.max(1)]).await?;
    }
    Ok(())
}

fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Vec::from_iter(names.into_iter().map(|name| format!("\"{}\"", name.as_ref().replace('"', "\"\"")))).join(", ")
}
