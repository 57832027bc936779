//! The types of `spin:postgres`. Every case must be declared, but only those that the store uses are converted.

use bytes::BytesMut;
use tokio_postgres::Row;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use wasmtime::component::{ComponentType, Lift, Lower};

#[derive(ComponentType, Lift, Lower)]
#[component(variant)]
pub enum Error {
    #[component(name = "connection-failed")]
    ConnectionFailed(String),
    #[component(name = "bad-parameter")]
    BadParameter(String),
    #[component(name = "query-failed")]
    QueryFailed(QueryError),
    #[component(name = "value-conversion-failed")]
    ValueConversionFailed(String),
    #[component(name = "other")]
    Other(String),
}

#[derive(ComponentType, Lift, Lower)]
#[component(variant)]
pub enum QueryError {
    #[component(name = "text")]
    Text(String),
    #[component(name = "db-error")]
    DbError(DbError),
}

#[derive(ComponentType, Lift, Lower)]
#[component(record)]
pub struct DbError {
    #[component(name = "as-text")]
    as_text: String,
    severity: String,
    code: String,
    message: String,
    detail: Option<String>,
    extras: Vec<(String, String)>,
}

#[derive(ComponentType, Lift, Lower)]
#[component(record)]
pub struct Interval {
    micros: i64,
    days: i32,
    months: i32,
}

#[derive(ComponentType, Lift, Lower, Clone, Copy)]
#[component(enum)]
#[repr(u8)]
#[allow(dead_code, reason = "lifted from its number")]
pub enum Bound {
    #[component(name = "inclusive")]
    Inclusive,
    #[component(name = "exclusive")]
    Exclusive,
}

type Range<T> = (Option<(T, Bound)>, Option<(T, Bound)>);

/// The three variants that share their cases.
macro_rules! kinds {
    ($($case:ident($payload:ty) = $name:tt,)+) => {
        #[derive(ComponentType, Lift, Lower)]
        #[component(variant)]
        pub enum Parameter {
            $(#[component(name = $name)] $case($payload),)+
            #[component(name = "db-null")]
            Null,
        }

        #[derive(ComponentType, Lift, Lower)]
        #[component(variant)]
        pub enum Value {
            $(#[component(name = $name)] $case($payload),)+
            #[component(name = "db-null")]
            Null,
            #[component(name = "unsupported")]
            Unsupported(Vec<u8>),
        }

        #[derive(ComponentType, Lift, Lower)]
        #[component(variant)]
        pub enum Kind {
            $(#[component(name = $name)] $case,)+
            #[component(name = "other")]
            Other(String),
        }
    };
}

kinds! {
    Boolean(bool) = "boolean",
    Int8(i8) = "int8",
    Int16(i16) = "int16",
    Int32(i32) = "int32",
    Int64(i64) = "int64",
    Floating32(f32) = "floating32",
    Floating64(f64) = "floating64",
    Str(String) = "str",
    Binary(Vec<u8>) = "binary",
    Date((i32, u8, u8)) = "date",
    Time((u8, u8, u8, u32)) = "time",
    Datetime((i32, u8, u8, u8, u8, u8, u32)) = "datetime",
    Timestamp(i64) = "timestamp",
    Uuid(String) = "uuid",
    Jsonb(Vec<u8>) = "jsonb",
    Decimal(String) = "decimal",
    RangeInt32(Range<i32>) = "range-int32",
    RangeInt64(Range<i64>) = "range-int64",
    RangeDecimal(Range<String>) = "range-decimal",
    ArrayInt32(Vec<Option<i32>>) = "array-int32",
    ArrayInt64(Vec<Option<i64>>) = "array-int64",
    ArrayDecimal(Vec<Option<String>>) = "array-decimal",
    ArrayStr(Vec<Option<String>>) = "array-str",
    Interval(Interval) = "interval",
}

#[derive(ComponentType, Lower)]
#[component(record)]
pub struct Column {
    name: String,
    #[component(name = "data-type")]
    kind: Kind,
}

#[derive(ComponentType, Lower, Default)]
#[component(record)]
pub struct RowSet {
    columns: Vec<Column>,
    rows: Vec<Vec<Value>>,
}

impl RowSet {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn push(&mut self, row: &Row) -> Result<(), Error> {
        let mut values = Vec::with_capacity(row.len());
        for (index, column) in row.columns().iter().enumerate() {
            let (kind, value) = match *column.type_() {
                Type::BOOL => (Kind::Boolean, row.try_get::<_, Option<_>>(index)?.map(Value::Boolean)),
                Type::INT4 => (Kind::Int32, row.try_get::<_, Option<_>>(index)?.map(Value::Int32)),
                Type::INT8 => (Kind::Int64, row.try_get::<_, Option<_>>(index)?.map(Value::Int64)),
                Type::TEXT => (Kind::Str, row.try_get::<_, Option<_>>(index)?.map(Value::Str)),
                Type::VOID => (Kind::Other("void".into()), Some(Value::Unsupported(Vec::new()))),
                ref other => return Err(Error::Other(format!("the local host cannot read a column of type {other}"))),
            };
            if self.rows.is_empty() {
                self.columns.push(Column { name: column.name().to_owned(), kind });
            }
            values.push(value.unwrap_or(Value::Null));
        }
        self.rows.push(values);
        Ok(())
    }
}

pub type Argument = Box<dyn ToSql + Send + Sync>;

impl Parameter {
    pub fn into_sql(self) -> Result<Argument, Error> {
        match self {
            Self::Int64(number) => Ok(Box::new(number)),
            Self::Str(text) => Ok(Box::new(text)),
            Self::Null => Ok(Box::new(AnyNull)),
            _ => Err(Error::BadParameter("the local host takes only int64, str and db-null".into())),
        }
    }
}

/// `None` would be the NULL of one type only.
#[derive(Debug)]
struct AnyNull;

impl ToSql for AnyNull {
    fn to_sql(&self, _: &Type, _: &mut BytesMut) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        Ok(IsNull::Yes)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        let as_text = format!("{error:?}");
        Self::QueryFailed(match error.as_db_error() {
            None => QueryError::Text(as_text),
            Some(refusal) => QueryError::DbError(DbError {
                as_text,
                severity: refusal.severity().into(),
                code: refusal.code().code().into(),
                message: refusal.message().into(),
                detail: refusal.detail().map(Into::into),
                extras: Vec::new(),
            }),
        })
    }
}
