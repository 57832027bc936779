//! Whether an encryption key is the right one for a database.

use anyhow::Result;
use recado_cipher::Cipher;
use rusqlite::Connection;

const SEALED_COLUMNS: &str = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table' AND c.name GLOB 'sealed_*'";

/// Tries every stored secret, since a change of key may have stopped half-way. No key is needed where none is stored.
pub fn opens_all(database: &Connection, key: Option<&str>) -> Result<bool> {
    let cipher = key.and_then(Cipher::new);
    let mut columns = database.prepare(SEALED_COLUMNS)?;
    for names in columns.query_map([], |row| Ok([row.get::<_, String>(0)?, row.get(1)?]))? {
        let names = names?;
        let (purpose, [table, column]) = (names.join("."), names.map(|name| name.replace('"', "\"\"")));
        let sql = format!(r#"SELECT COALESCE(tenant_id, ''), "{column}" FROM "{table}" WHERE "{column}" IS NOT NULL"#);
        for row in database.prepare(&sql)?.query_map([], |row| Ok([row.get::<_, String>(0)?, row.get(1)?]))? {
            let [tenant, sealed] = row?;
            if cipher.as_ref().and_then(|cipher| cipher.open(&tenant, &purpose, &sealed)).is_none() {
                return Ok(false);
            }
        }
    }
    Ok(true)
}
