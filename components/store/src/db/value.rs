//! Rust values as statement parameters and columns.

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

pub struct Row(std::vec::IntoIter<Value>);

impl Row {
    pub fn new(values: Vec<Value>) -> Self {
        Self(values.into_iter())
    }

    /// The next column.
    pub fn take<T: FromSql>(&mut self) -> Result<T> {
        let misread = || StoreError::Unavailable(format!("a column is not a {}", std::any::type_name::<T>()));
        self.0.next().and_then(T::from_sql).ok_or_else(misread)
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.take().map(|Json(value)| value)
    }

    pub fn name<T: Named>(&mut self) -> Result<T> {
        self.take().map(|Name(case)| case)
    }

    pub fn optional_name<T: Named>(&mut self) -> Result<Option<T>> {
        Ok(self.take::<Option<Name<T>>>()?.map(|Name(case)| case))
    }
}

pub trait ToSql {
    fn to_sql(&self) -> Value;
}

pub trait FromSql: Sized {
    fn from_sql(value: Value) -> Option<Self>;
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
