//! The named secrets of a binding or a tool.

use std::collections::BTreeMap;

use recado_config::secrets::{MAX_SECRET_BYTES, MAX_SECRETS};
use recado_types::common::StoreError;
use recado_types::plan::Secret;

use super::sealed::Sealed;
use crate::db::{Result, Tx};

#[derive(Default, PartialEq)]
pub struct Secrets(pub BTreeMap<String, String>);

impl Secrets {
    pub fn open(tx: &Tx, tenant: &str, column: Sealed, sealed: Option<String>) -> Result<Self> {
        sealed.map_or(Ok(Self::default()), |sealed| column.open_json(tx, tenant, &sealed).map(Self))
    }

    pub fn seal(&self, tx: &Tx, tenant: &str, column: Sealed) -> Result<Option<String>> {
        if self.0.len() > MAX_SECRETS {
            return Err(StoreError::invalid("secrets", format!("must be at most {MAX_SECRETS} in all")));
        }
        if let Some((name, _)) = self.0.iter().find(|(_, value)| value.len() > MAX_SECRET_BYTES) {
            let message = format!("must be at most {MAX_SECRET_BYTES} bytes");
            return Err(StoreError::invalid(format!("secrets.{name}"), message));
        }
        (!self.0.is_empty()).then(|| column.seal_json(tx, tenant, &self.0)).transpose()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn names(&self) -> Vec<&String> {
        self.0.keys().collect()
    }

    pub fn into_list(self) -> Vec<Secret> {
        self.0.into_iter().map(|(name, value)| Secret { name, value }).collect()
    }
}
