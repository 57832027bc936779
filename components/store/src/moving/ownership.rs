//! An import's rows must be its tenant's, and name nothing of another's, whether or not a foreign key says so.

use std::collections::BTreeSet;

use recado_types::common::StoreError;
use serde_json::Value;

use super::catalogue::Catalogue;
use super::part::refused;
use super::records::{Records, text};
use super::tables::TENANTS;
use crate::db::{Result, ToSql, Tx, bind};
use crate::params;

const IDS_PER_STATEMENT: usize = 250;
/// Other systems give these, so any text may stand in them.
const OUTSIDE_IDS: [&str; 5] = ["account_id", "channel_message_id", "external_id", "media_id", "messaging_account_id"];
/// Columns of JSON with ids that the store follows.
const DOCUMENTS: [&str; 4] = ["connection_ids", "knowledge_base_ids", "record", "state"];

/// Whether it holds the number of a knowledge base or of an edition.
pub fn is_numbered(table: &str, column: &str) -> bool {
    matches!((table, column), ("knowledge_bases", "number") | ("editions", "id") | (_, "base_number" | "edition"))
}

pub fn require_own(tx: &Tx, catalogue: &Catalogue, tenant: &str, records: &Records) -> Result<()> {
    let table = records.table;
    let names_its_tenant = catalogue.columns(table).any(|column| column.name == "tenant_id");
    if table == TENANTS || names_its_tenant && records.all.iter().any(|record| text(record, "tenant_id") != tenant) {
        return Err(refused(format!("has a row of {table} that is not this tenant's")));
    }
    let (mut ids, mut numbers) = (BTreeSet::new(), BTreeSet::new());
    for (column, value) in records.all.iter().flatten() {
        match value {
            Value::Number(number) if is_numbered(table, column) => numbers.extend(number.as_i64()),
            Value::String(json) if DOCUMENTS.contains(column) => {
                let malformed = |_| refused(format!("has malformed JSON in {table}.{column}"));
                gather(column, &serde_json::from_str(json).map_err(malformed)?, &mut ids);
            }
            _ => gather(column, value, &mut ids),
        }
    }
    let by_id = catalogue.tables_of_ids().into_iter().map(|table| [table, "id", "tenant_id"]);
    let by_id = Vec::from_iter(by_id.chain([[TENANTS, "id", "id"]]));
    let by_number = [["knowledge_bases", "number", "tenant_id"], ["editions", "id", "tenant_id"]];
    let holder = other_holder(tx, tenant, &by_id, Vec::from_iter(ids))?;
    match holder.or(other_holder(tx, tenant, &by_number, Vec::from_iter(numbers))?) {
        None => Ok(()),
        Some(other) => {
            let message = format!("A row of its {table} has or points to an id that belongs to the tenant {other}.");
            Err(StoreError::conflict("duplicate", message))
        }
    }
}

fn gather(name: &str, value: &Value, ids: &mut BTreeSet<String>) {
    let holds_ids = matches!(name, "id" | "subject" | "twins") || name.ends_with("_id") || name.ends_with("_ids");
    match value {
        Value::String(id) if holds_ids && !OUTSIDE_IDS.contains(&name) => _ = ids.insert(id.clone()),
        Value::Array(items) => items.iter().for_each(|item| gather(name, item, ids)),
        Value::Object(fields) => fields.iter().for_each(|(name, field)| gather(name, field, ids)),
        _ => {}
    }
}

/// Each place is a table, the column to look in, and the one with its tenant.
fn other_holder(tx: &Tx, tenant: &str, places: &[[&str; 3]], keys: Vec<impl ToSql>) -> Result<Option<String>> {
    let look = |[table, key, holder]: &[&str; 3]| {
        format!("SELECT {holder} FROM {table} WHERE {key} IN (SELECT * FROM wanted) AND {holder} || '' <> ?1")
    };
    let looks = Vec::from_iter(places.iter().map(look)).join(" UNION ALL ");
    for keys in keys.chunks(IDS_PER_STATEMENT) {
        let mut params = params![tenant];
        let wanted = Vec::from_iter(keys.iter().map(|key| format!("({})", bind(&mut params, key)))).join(", ");
        if let Some(other) = tx.value(&format!("WITH wanted AS (VALUES {wanted}) {looks} LIMIT 1"), params)? {
            return Ok(Some(other));
        }
    }
    Ok(None)
}
