//! Reading all of a paused tenant's rows, a few at a time, each read going on along an index from where the last ended.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use recado_types::common::StoreError;
use recado_types::database::FORMAT;
use serde::{Deserialize, Serialize};

use super::catalogue::{Catalogue, quoted};
use super::part::{Cell, Rows};
use super::tables::{MOVED, Table};
use crate::db::{Result, Row, Tx, Value, bind, bind_all};
use crate::params;

/// An import writes a part in one transaction, which other tenants may have to wait for.
pub const MOST_ROWS: usize = 500;
/// A row that is larger goes alone.
const MOST_BYTES: u64 = 512 << 10;

#[derive(Default, Serialize, Deserialize)]
pub struct Cursor {
    pub part_number: u64,
    /// A place in `MOVED`.
    table: usize,
    /// The rows of those before this one have been read.
    owner: Option<Cell>,
    /// Its last row that was read, if it may have more.
    row: Option<Vec<Cell>>,
}

impl Cursor {
    pub fn parse(text: &str) -> Result<Self> {
        let json = BASE64_URL_SAFE_NO_PAD.decode(text).map_err(|_| misread())?;
        serde_json::from_slice(&json).map_err(|_| misread())
    }

    pub fn of_next_part(self) -> String {
        let next = Self { part_number: self.part_number.saturating_add(1), ..self };
        BASE64_URL_SAFE_NO_PAD.encode(serde_json::to_vec(&next).unwrap_or_default())
    }

    pub fn is_at_the_end(&self) -> bool {
        self.table >= MOVED.len()
    }

    /// Moves on. It may find nothing short of the end.
    pub fn read(&mut self, tx: &Tx, catalogue: &Catalogue, tenant: &str) -> Result<Option<Rows>> {
        let Some(table) = MOVED.get(self.table) else { return Ok(None) };
        let mut order = if table.order.is_empty() { catalogue.primary_key(table.name) } else { table.order.into() };
        order.retain(|column| *column != table.owner);

        let mut params = params![];
        let condition = match self.row.take() {
            Some(row) if row.is_empty() || row.len() != order.len() => return Err(misread()),
            Some(row) => {
                let (owner, row) = (bind(&mut params, &self.owner), bind_all(&mut params, row));
                format!("{} = {owner} AND ({}) > ({row})", table.owner, quoted(&order))
            }
            None => {
                let owners = self.next_owners(tx, table, tenant)?;
                self.owner = owners.last().cloned();
                if owners.is_empty() {
                    self.table += 1;
                    return Ok(None);
                }
                format!("{} IN ({})", table.owner, bind_all(&mut params, owners))
            }
        };
        let key = Vec::from_iter([table.owner].into_iter().chain(order));
        let from = format!("FROM {} WHERE {condition} ORDER BY {}", table.name, quoted(&key));
        let (count, is_all) = how_many_fit(tx, catalogue, table, &from, params.clone())?;
        if count == 0 {
            return Ok(None);
        }

        let moved = catalogue.columns(table.name).filter(|column| column.moves());
        let columns = Vec::from_iter(moved.map(|column| column.name.clone()));
        let marks = String::from_iter(key.iter().map(|column| format!(", \"{column}\" AS key_{column}")));
        let mut last = Vec::new();
        let rows = tx.all(&format!("SELECT {}{marks} {from} LIMIT {count}", quoted(&columns)), params, |row| {
            last = key.iter().map(|column| row.get(&format!("key_{column}"))).collect::<Result<_>>()?;
            columns.iter().map(|column| row.get(column)).collect()
        })?;
        if let Some((owner, row)) = last.split_first().filter(|_| !is_all) {
            (self.owner, self.row) = (Some(Cell::clone(owner)), (!row.is_empty()).then(|| row.into()));
        }
        Ok(Some(Rows { format: FORMAT, table: table.name.into(), columns, rows }))
    }

    fn next_owners(&self, tx: &Tx, table: &Table, tenant: &str) -> Result<Vec<Cell>> {
        let Some(parent) = table.parent else {
            return Ok(Vec::from_iter(self.owner.is_none().then(|| Cell(tenant.into()))));
        };
        let mut params = params![tenant];
        let after = self.owner.as_ref().map(|id| format!("AND id > {}", bind(&mut params, id))).unwrap_or_default();
        let sql = format!("SELECT id FROM {parent} WHERE tenant_id = ?1 {after} ORDER BY id LIMIT {MOST_ROWS}");
        tx.all(&sql, params, Row::only)
    }
}

/// How many of the rows make a part, found without reading them, and whether those are all.
fn how_many_fit(
    tx: &Tx,
    catalogue: &Catalogue,
    table: &Table,
    from: &str,
    params: Vec<Value>,
) -> Result<(usize, bool)> {
    let texts = catalogue.columns(table.name).filter(|column| column.is_text);
    let sum = String::from_iter(texts.map(|column| format!(" + COALESCE(OCTET_LENGTH(\"{}\"), 0)", column.name)));
    let sizes: Vec<u64> = tx.all(&format!("SELECT 0{sum} AS size {from} LIMIT {MOST_ROWS}"), params, Row::only)?;
    let mut total = 0;
    let fitting = sizes.iter().take_while(|size| {
        total += **size;
        total <= MOST_BYTES
    });
    let count = fitting.count().max(1).min(sizes.len());
    Ok((count, count == sizes.len() && count < MOST_ROWS))
}

fn misread() -> StoreError {
    StoreError::invalid("cursor", "is not a next_cursor of this export")
}
