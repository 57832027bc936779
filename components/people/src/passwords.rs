//! Argon2id, with the library's defaults: 19 MiB and two passes. One hash keeps the instance for about 50 ms.

use std::collections::BTreeMap;
use std::time::Duration;

use argon2::password_hash::{self, Output, PasswordHash, PasswordHasher, Salt, SaltString};
use argon2::{Argon2, Params};
use recado_store_client::sessions::{self as store, Account, Attempt};
use recado_web::share::{self, Pool, Reserved};
use recado_web::{Problem, Result};

const SHORTEST: usize = 12;
pub const LONGEST: usize = 256;
const QUEUE: Pool = Pool { name: "passwords", total: 32, share: 16 };

/// Whose short queue and share of the processor a hash takes. Anyone can flood the sign-in, but not the rest.
pub const STRANGERS: &str = "strangers";
/// Those who have a link or a session.
pub const MEMBERS: &str = "members";

pub fn check_new(password: &str) -> Result<()> {
    if !(SHORTEST..=LONGEST).contains(&password.chars().count()) {
        return Err(Problem::invalid("password", format_args!("must have from {SHORTEST} to {LONGEST} characters")));
    }
    if password.chars().all(|letter| password.starts_with(letter)) {
        return Err(Problem::invalid("password", "must not be one character repeated"));
    }
    Ok(())
}

fn busy() -> Problem {
    Problem::rate_limited(1000, |_| "Too many people are signing in. Try again.".to_owned())
}

async fn queue(asker: &str) -> Result<Reserved> {
    QUEUE.reserve(asker, 1, Duration::ZERO).await.ok_or_else(busy)
}

/// One person's accounts share a salt, so that signing in takes one hash however many tenants they work for.
pub async fn hash(password: &str, other_hash: Option<&str>) -> Result<String> {
    let _place = queue(MEMBERS).await?;
    hash_now(MEMBERS, password, other_hash).await
}

async fn hash_now(asker: &str, password: &str, other_hash: Option<&str>) -> Result<String> {
    let mut random = [0; Salt::RECOMMENDED_LENGTH];
    getrandom::fill(&mut random).map_err(Problem::internal)?;
    let work = async || {
        let fresh = SaltString::encode_b64(&random)?;
        let salt = other_hash.and_then(|other| PasswordHash::new(other).ok()?.salt).unwrap_or(fresh.as_salt());
        Argon2::default().hash_password(password.as_bytes(), salt).map(|hash| hash.to_string())
    };
    share::compute(asker, work).await.map_err(Problem::internal)
}

/// The accounts of the address that the password opens, among those `wanted`. A try that opens none is counted.
pub async fn verify(
    asker: &str,
    email: &str,
    password: &str,
    wanted: impl Fn(&Account) -> bool,
) -> Result<Vec<Account>> {
    let _place = queue(asker).await?;
    let mut accounts = match store::begin_attempt(email.to_owned(), asker == STRANGERS).await? {
        Attempt::Allowed(accounts) => accounts,
        Attempt::Crowded => return Err(busy()),
        Attempt::TooSoon(wait_ms) => {
            return Err(Problem::rate_limited(wait_ms, |seconds| {
                format!("Too many wrong passwords. Try again in {seconds} s.")
            }));
        }
    };
    accounts.retain(wanted);
    if accounts.is_empty() {
        // The time taken must not tell who has an account.
        hash_now(asker, password, None).await?;
    }
    let opened = opened_by(asker, password, accounts).await?;
    if !opened.is_empty() {
        store::refund_attempt(email.to_owned()).await?;
    }
    Ok(opened)
}

/// As `verify`, with tries and a queue that strangers cannot use up. `None` if the tokens give no try.
pub async fn verify_on_device(
    email: &str,
    password: &str,
    device_tokens: Vec<String>,
    wanted: impl Fn(&Account) -> bool,
) -> Result<Option<Vec<Account>>> {
    let tried = store::begin_device_attempt(email.to_owned(), device_tokens).await?;
    let Some(first) = tried.first() else { return Ok(None) };
    let _place = queue(&first.tenant).await?;
    let mut opened = opened_by(&first.tenant, password, tried.clone()).await?;
    for account in &opened {
        store::refund_device_attempt(account.clone()).await?;
    }
    opened.retain(wanted);
    Ok(Some(opened))
}

async fn opened_by(asker: &str, password: &str, accounts: Vec<Account>) -> Result<Vec<Account>> {
    let (mut opened, mut by_recipe) = (Vec::new(), BTreeMap::new());
    for account in accounts {
        let stored = PasswordHash::new(&account.password_hash).map_err(Problem::internal)?;
        let recipe = PasswordHash { hash: None, ..stored.clone() }.to_string();
        if !by_recipe.contains_key(&recipe) {
            let output = share::compute(asker, async || hash_like(password, &stored)).await;
            by_recipe.insert(recipe.clone(), output.map_err(Problem::internal)?);
        }
        // An `Output` is compared in constant time.
        if stored.hash.is_some() && by_recipe.get(&recipe) == Some(&stored.hash) {
            opened.push(account);
        }
    }
    Ok(opened)
}

fn hash_like(password: &str, stored: &PasswordHash) -> password_hash::Result<Option<Output>> {
    let (salt, params) = (stored.salt.ok_or(password_hash::Error::PhcStringField)?, Params::try_from(stored)?);
    let hasher = Argon2::default();
    Ok(hasher.hash_password_customized(password.as_bytes(), Some(stored.algorithm), stored.version, params, salt)?.hash)
}
