//! Every row of a tenant's moves.

#[allow(dead_code, reason = "only the tables' names are needed")]
#[path = "../../../components/store/src/moving/tables.rs"]
mod tables;

use std::collections::BTreeSet;

use super::*;

/// What is the server's, and sessions, whose cookies another address would not get.
const STAYING: [&str; 4] = ["deployment", "metric_totals", "password_attempts", "sessions"];
/// Besides secrets, each server has its own values of these.
const REWRITTEN: [&str; 7] = [
    "base_number",
    "channels.imported_at",
    "claimed_at",
    "edition",
    "editions.id",
    "knowledge_bases.number",
    "position",
];

#[tokio::test]
async fn every_table_either_moves_or_is_known_to_stay() {
    let clinic = Clinic::open().await;
    let listed = BTreeSet::from_iter(tables::MOVED.iter().map(|table| table.name).chain(STAYING));
    assert_eq!(clinic.server.database().tables_having("%"), Vec::from_iter(listed));
}

/// By table, sorted, without what is rewritten. Both servers are on SQLite.
fn rows(server: &Server) -> Vec<(String, Vec<String>)> {
    let database = server.database();
    let read = |table: String| {
        let is_rewritten = |column: &str| {
            column.starts_with("sealed_")
                || [column, &format!("{table}.{column}")].iter().any(|name| REWRITTEN.contains(name))
        };
        let mut columns = database.rows(&format!("SELECT name FROM pragma_table_info('{table}')"));
        columns.retain(|column| !is_rewritten(column));
        let quoted = Vec::from_iter(columns.iter().map(|column| format!("quote({column})"))).join(", ");
        let mut rows = database.rows(&format!("SELECT {quoted} FROM {table}"));
        rows.retain(|row| !row.contains("'housekeeping'"));
        rows.sort();
        (table, rows)
    };
    database.tables_having("%").into_iter().filter(|table| !STAYING.contains(&table.as_str())).map(read).collect()
}

/// More owners than one read takes, more rows of one owner than a part holds, and rows that fill a part alone.
const BULK: &str = "CREATE TEMP TABLE n AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1100) SELECT i FROM n;
    INSERT INTO opt_outs (id, tenant_id, scope, source, created_at) SELECT 'opt_' || i, t.id, 'all', 'api', i FROM n, tenants t;
    INSERT INTO opt_out_keys (fingerprint, opt_out_id) SELECT i, 'opt_' || i FROM n UNION SELECT i, 'opt_2' FROM n;
    INSERT INTO asset_parts (file_id, place, content) SELECT f.id, i, hex(zeroblob(100000 * i)) FROM n, asset_files f WHERE i < 4";

#[tokio::test]
async fn a_row_of_every_table_comes_back_the_same_from_postgres() {
    // The fixture has a row in every table. By then its leases are over, and with no tick none of its work is done.
    let Some(first) = Server::at("2027-03-09T12:00:00Z").await else { return };
    let clock_offset = first.now() - jiff::Timestamp::now().as_second();
    let quiet = |launch: Launch, storage| Launch { clock_offset, ..launch }.without_tick().on(storage).start();
    first.anonymous().get("/healthz").await.expect(200);
    let file = first.state_dir().join("sqlite_db.db");
    let format = first.database().rows("SELECT format_version FROM deployment").remove(0);
    first.kill();
    ["", "-wal", "-shm"].iter().for_each(|suffix| _ = std::fs::remove_file(format!("{}{suffix}", file.display())));
    let dump = std::fs::read_to_string(repo_root().join(format!("tests/fixtures/format-{format}.sql"))).unwrap();
    rusqlite::Connection::open(&file).unwrap().execute_batch(&(dump + BULK)).unwrap();
    let on_the_fixture = |launch: &mut Launch| {
        *launch = launch
            .clone()
            .on(Storage::Sqlite)
            .without_tick()
            .variable("encryption_key", "encryption-key-of-the-fixtures");
    };
    first.restart_with(on_the_fixture).await;
    let (second, third) = tokio::join!(quiet(other_server(), postgres()), quiet(Launch::default(), Storage::Sqlite));
    let (before, desk) = (rows(&first), operator(&first));
    let slug = first.database().rows("SELECT slug FROM tenants").remove(0);

    let made = desk.json(&format!("tenants export {slug} {FILE}")).await;
    desk.run(&format!("{} --passphrase {}", import_to(&second), made["passphrase"].text())).await.ok();
    let desk = operator(&second).set("RECADO_PASSPHRASE", "a passphrase of one's own");
    desk.run(&format!("tenants export {slug} {FILE}")).await.ok().hides("of one's own");
    desk.run(&import_to(&third)).await.ok();

    for ((table, before), (_, after)) in before.iter().zip(rows(&third)) {
        assert!(!before.is_empty(), "the fixture has no row in {table}");
        assert!(*before == after, "{table} had {} rows and has {}, or they differ", before.len(), after.len());
    }
    let rekeyed = async |server: &Server| server.admin().post("/v1/admin/rekey", json!({})).await.expect(200);
    assert_eq!(rekeyed(&third).await, rekeyed(&first).await, "every secret must open");
}
