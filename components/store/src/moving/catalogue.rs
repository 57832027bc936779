//! The columns of the tables that move, as the database itself lists them. No other name is put into a statement.

use std::collections::BTreeSet;

use super::tables::{LOCAL_COLUMNS, MOVED};
use crate::db::{Result, Tx};
use crate::sql::Connection;
use crate::{params, record};

pub struct Column {
    pub table_name: String,
    pub name: String,
    pub is_text: bool,
    /// Its place in the primary key, from 1. Else 0.
    pub key_place: u32,
}

impl Column {
    pub fn moves(&self) -> bool {
        !LOCAL_COLUMNS.contains(&(&self.table_name, &self.name))
    }
}

pub struct Catalogue(Vec<Column>);

impl Catalogue {
    pub fn read(tx: &Tx) -> Result<Self> {
        let tables = Vec::from_iter(MOVED.iter().map(|table| format!("'{}'", table.name))).join(", ");
        let sql = match tx.connection {
            Connection::Sqlite(_) => format!(
                "SELECT t.name AS table_name, c.name, c.type = 'TEXT' AS is_text, c.pk AS key_place
                 FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.name IN ({tables})"
            ),
            Connection::Postgres(_) => format!(
                "SELECT t.relname::text AS table_name, c.attname::text AS name, c.atttypid = 'text'::regtype AS is_text,
                     COALESCE(array_position(k.conkey, c.attnum), 0) AS key_place
                 FROM pg_class t JOIN pg_attribute c ON c.attrelid = t.oid AND c.attnum > 0 AND NOT c.attisdropped
                 LEFT JOIN pg_constraint k ON k.conrelid = t.oid AND k.contype = 'p'
                 WHERE t.relname IN ({tables}) AND pg_table_is_visible(t.oid)"
            ),
        };
        tx.all(&sql, params![], |row| Ok(record!(row, Column { table_name, name, is_text, key_place }))).map(Self)
    }

    pub fn columns<'a>(&'a self, table: &'a str) -> impl Iterator<Item = &'a Column> {
        self.0.iter().filter(move |column| column.table_name == table)
    }

    pub fn primary_key<'a>(&'a self, table: &'a str) -> Vec<&'a str> {
        let mut key = Vec::from_iter(self.columns(table).filter(|column| column.key_place > 0));
        key.sort_by_key(|column| column.key_place);
        key.into_iter().map(|column| column.name.as_str()).collect()
    }

    /// The tables in which an `id` means the same to every tenant, and each row names its tenant.
    pub fn tables_of_ids(&self) -> BTreeSet<&str> {
        let has_ids = |table: &&str| {
            let find = |name| self.columns(table).find(|column| column.name == name);
            let (id, tenant) = (find("id"), find("tenant_id"));
            id.zip(tenant).is_some_and(|(id, tenant)| id.is_text && (id.key_place == 0 || tenant.key_place == 0))
        };
        MOVED.iter().map(|table| table.name).filter(has_ids).collect()
    }
}

pub fn quoted(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    Vec::from_iter(names.into_iter().map(|name| format!("\"{}\"", name.as_ref()))).join(", ")
}
