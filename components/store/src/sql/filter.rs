//! A `WHERE` clause built from the filters that a caller gave. Values are always parameters.

use super::{ToSql, Value};

pub struct Filter {
    pub sql: String,
    pub values: Vec<Value>,
}

impl Filter {
    /// The last `?` of a condition stands for its value.
    pub fn new(condition: &'static str, value: impl ToSql) -> Self {
        Self { sql: "1 = 1".into(), values: Vec::new() }.and(condition, Some(value))
    }

    pub fn and(mut self, condition: &'static str, value: Option<impl ToSql>) -> Self {
        if let Some((value, (before, after))) = value.zip(condition.rsplit_once('?')) {
            self.values.push(value.to_sql());
            self.sql += &format!(" AND {before}?{}{after}", self.values.len());
        }
        self
    }

    pub fn and_pair(mut self, comparison: &'static str, first: impl ToSql, second: impl ToSql) -> Self {
        self.values.extend([first.to_sql(), second.to_sql()]);
        self.sql += &format!(" AND {comparison} (?{}, ?{})", self.values.len() - 1, self.values.len());
        self
    }

    /// Literal conditions, so that partial indexes apply.
    pub fn either(mut self, choice: Option<bool>, if_true: &'static str, if_false: &'static str) -> Self {
        if let Some(choice) = choice {
            self.sql += &format!(" AND {}", if choice { if_true } else { if_false });
        }
        self
    }
}
