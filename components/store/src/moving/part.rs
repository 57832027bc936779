//! What a part of an export holds once it is opened: some rows of one table, with their secrets readable.

use recado_cipher::Cipher;
use recado_types::common::StoreError;
use serde::{Deserialize, Serialize};
use serde_json::Value as JsonValue;

use crate::db::{Result, ToSql, Value};
use crate::sql::FromSql;

/// The last part is empty.
#[derive(Serialize, Deserialize)]
pub struct Rows {
    /// Of the database that they come from.
    pub format: u32,
    pub table: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

/// Null, text or a whole number.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Cell(pub JsonValue);

impl FromSql for Cell {
    fn from_sql(value: Value) -> Option<Self> {
        match value {
            Value::Null => Some(Self(JsonValue::Null)),
            Value::Integer(number) => Some(Self(number.into())),
            Value::Text(text) => Some(Self(text.into())),
            Value::Real(_) | Value::Blob(_) => None,
        }
    }
}

impl ToSql for Cell {
    fn to_sql(&self) -> Value {
        self.0.as_str().map_or_else(|| self.0.as_i64().to_sql(), str::to_sql)
    }
}

pub fn cipher(key: &str) -> Result<Cipher> {
    let is_sound = key.len() == 64 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
    Cipher::new(key).filter(|_| is_sound).ok_or_else(|| StoreError::invalid("key", "must be 64 hexadecimal digits"))
}

pub fn refused(cause: impl Into<String>) -> StoreError {
    StoreError::invalid("part", cause)
}
