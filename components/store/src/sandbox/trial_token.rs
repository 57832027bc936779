//! A token that names its tenant and seals its own expiry, so that it needs no row.

use recado_types::common::StoreError;

use crate::db::{Result, Tx};

const PURPOSE: &str = "sandbox.trial_token";
const LIFETIME_MS: i64 = 60_000;

pub fn issue(tx: &Tx, tenant: &str) -> Result<String> {
    let expiry = tx.environment.cipher.seal(tenant, PURPOSE, &(tx.now + LIFETIME_MS).to_string());
    let expiry = expiry.ok_or_else(|| StoreError::Unavailable(format!("could not encrypt {PURPOSE}")))?;
    Ok(format!("{tenant}.{expiry}"))
}

pub fn tenant_of(tx: &Tx, token: &str) -> Option<String> {
    let (tenant, sealed) = token.split_once('.')?;
    let expiry: i64 = tx.environment.cipher.open(tenant, PURPOSE, sealed)?.parse().ok()?;
    (tx.now < expiry).then(|| tenant.to_owned())
}
