//! Rust values as statement parameters and columns.

use std::rc::Rc;

use recado_types::Named;
use recado_types::common::StoreError;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use spin_sdk::sqlite::Value;

use super::Result;

#[macro_export]
macro_rules! params {
    ($($param:expr),* $(,)?) => { vec![$($crate::db::ToSql::to_sql(&$param)),*] };
}

/// A record kept as JSON text.
pub struct Json<T>(pub T);

/// An enum kept by its public name.
pub struct Name<T>(pub T);

/// A record whose fields are read from the columns of the same names, but for those that are given a value.
#[macro_export]
macro_rules! record {
    ($row:ident, $kind:ident { $($field:ident $(: $value:expr)?),+ $(,)? }) => {
        $kind { $($field: $crate::record!(@field $row $field $($value)?)),+ }
    };
    (@field $row:ident $field:ident) => { $row.get(stringify!($field))? };
    (@field $row:ident $field:ident $value:expr) => { $value };
}

/// Adds a value to `params`, and gives its placeholder.
pub fn bind(params: &mut Vec<Value>, value: impl ToSql) -> String {
    params.push(value.to_sql());
    format!("?{}", params.len())
}

/// As `bind`, for an `IN (…)`.
pub fn bind_all(params: &mut Vec<Value>, values: impl IntoIterator<Item = impl ToSql>) -> String {
    Vec::from_iter(values.into_iter().map(|value| bind(params, value))).join(", ")
}

/// Each column can be read once.
pub struct Row {
    names: Rc<[String]>,
    values: Vec<Option<Value>>,
}

impl Row {
    pub fn list(names: Vec<String>, rows: impl Iterator<Item = impl Iterator<Item = Value>>) -> Vec<Self> {
        let names: Rc<[String]> = names.into();
        rows.map(|values| Self { names: names.clone(), values: values.map(Some).collect() }).collect()
    }

    pub fn get<T: FromSql>(&mut self, column: &str) -> Result<T> {
        let place = self.names.iter().position(|name| name == column);
        let value = place.and_then(|place| self.values.get_mut(place)?.take());
        value.and_then(T::from_sql).ok_or_else(|| misread::<T>(column))
    }

    /// The first column, for a query that has no other.
    pub fn only<T: FromSql>(&mut self) -> Result<T> {
        self.values.first_mut().and_then(Option::take).and_then(T::from_sql).ok_or_else(|| misread::<T>("1"))
    }

    pub fn json<T: DeserializeOwned>(&mut self, column: &str) -> Result<T> {
        self.get(column).map(|Json(value)| value)
    }

    pub fn optional_json<T: DeserializeOwned>(&mut self, column: &str) -> Result<Option<T>> {
        Ok(self.get::<Option<Json<T>>>(column)?.map(|Json(value)| value))
    }

    pub fn name<T: Named>(&mut self, column: &str) -> Result<T> {
        self.get(column).map(|Name(case)| case)
    }

    pub fn optional_name<T: Named>(&mut self, column: &str) -> Result<Option<T>> {
        Ok(self.get::<Option<Name<T>>>(column)?.map(|Name(case)| case))
    }

    /// Reads a column that `Tx::nested` made of `columns`.
    pub fn nested<T>(&mut self, column: &str, columns: &str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let rows: Vec<Vec<serde_json::Value>> = self.json(column)?;
        if rows.is_empty() {
            return Ok(Vec::new());
        }
        let value = |json| match json {
            serde_json::Value::String(text) => Value::Text(text),
            other => other.as_i64().map_or(Value::Null, Value::Integer),
        };
        let names = columns.split(',').map(|name| name.trim().to_owned()).collect();
        Self::list(names, rows.into_iter().map(|row| row.into_iter().map(value))).iter_mut().map(read).collect()
    }
}

fn misread<T>(column: &str) -> StoreError {
    StoreError::Unavailable(format!("column {column} is not a {}", std::any::type_name::<T>()))
}

pub trait ToSql {
    fn to_sql(&self) -> Value;
}

pub trait FromSql: Sized {
    fn from_sql(value: Value) -> Option<Self>;
}

impl ToSql for Value {
    fn to_sql(&self) -> Value {
        self.clone()
    }
}

impl ToSql for str {
    fn to_sql(&self) -> Value {
        // Postgres refuses NUL in text, and both databases should keep the same thing.
        Value::Text(self.replace('\0', "\u{fffd}"))
    }
}

impl ToSql for String {
    fn to_sql(&self) -> Value {
        self.as_str().to_sql()
    }
}

impl FromSql for String {
    fn from_sql(value: Value) -> Option<Self> {
        if let Value::Text(text) = value { Some(text) } else { None }
    }
}

macro_rules! integers {
    ($($kind:ty),*) => {$(
        impl ToSql for $kind {
            fn to_sql(&self) -> Value {
                Value::Integer(i64::try_from(*self).unwrap_or(i64::MAX))
            }
        }

        impl FromSql for $kind {
            fn from_sql(value: Value) -> Option<Self> {
                if let Value::Integer(number) = value { number.try_into().ok() } else { None }
            }
        }
    )*};
}

integers!(i64, u64, u32, u8);

impl ToSql for bool {
    fn to_sql(&self) -> Value {
        Value::Integer((*self).into())
    }
}

impl FromSql for bool {
    fn from_sql(value: Value) -> Option<Self> {
        i64::from_sql(value).map(|number| number != 0)
    }
}

impl<T: ToSql + ?Sized> ToSql for &T {
    fn to_sql(&self) -> Value {
        T::to_sql(self)
    }
}

impl<T: ToSql> ToSql for Option<T> {
    fn to_sql(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::to_sql)
    }
}

impl<T: FromSql> FromSql for Option<T> {
    fn from_sql(value: Value) -> Option<Self> {
        if matches!(value, Value::Null) { Some(None) } else { T::from_sql(value).map(Some) }
    }
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> Value {
        serde_json::to_string(&self.0).map_or(Value::Null, Value::Text)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn from_sql(value: Value) -> Option<Self> {
        serde_json::from_str(&String::from_sql(value)?).ok().map(Json)
    }
}

impl<T: Named> ToSql for Name<T> {
    fn to_sql(&self) -> Value {
        self.0.name().to_sql()
    }
}

impl<T: Named> FromSql for Name<T> {
    fn from_sql(value: Value) -> Option<Self> {
        T::from_name(&String::from_sql(value)?).map(Name)
    }
}
