//! The operator's variables, read once per instance.

use std::sync::OnceLock;

use recado_address::Guard;

use crate::Problem;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TurnMode {
    Background,
    /// For hosts that stop work at the response.
    Inline,
}

/// Without a trailing slash.
pub async fn public_url() -> Result<&'static str, Problem> {
    static VALUE: OnceLock<String> = OnceLock::new();
    Ok(cached(&VALUE, "public_url").await?.trim_end_matches('/'))
}

pub async fn allow_private_hosts() -> Result<&'static str, Problem> {
    static VALUE: OnceLock<String> = OnceLock::new();
    cached(&VALUE, "allow_private_hosts").await
}

pub async fn tick_token() -> Result<&'static str, Problem> {
    static VALUE: OnceLock<String> = OnceLock::new();
    cached(&VALUE, "tick_token").await
}

/// The Meta app that the operator's tenants share. What is not set is empty.
pub struct MetaApp {
    pub id: &'static str,
    pub secret: &'static str,
    pub verify_token: &'static str,
    pub signup_config_id: &'static str,
    pub api_base_url: &'static str,
}

pub async fn meta_app() -> Result<MetaApp, Problem> {
    static VALUES: [OnceLock<String>; 5] = [const { OnceLock::new() }; 5];
    Ok(MetaApp {
        id: cached(&VALUES[0], "meta_app_id").await?,
        secret: cached(&VALUES[1], "meta_app_secret").await?,
        verify_token: cached(&VALUES[2], "meta_verify_token").await?,
        signup_config_id: cached(&VALUES[3], "meta_signup_config_id").await?,
        api_base_url: cached(&VALUES[4], "meta_api_base_url").await?,
    })
}

/// For any URL that a tenant supplies.
pub async fn address_guard() -> Result<Guard, Problem> {
    Ok(Guard::new(allow_private_hosts().await?))
}

pub async fn turn_mode() -> Result<TurnMode, Problem> {
    static VALUE: OnceLock<String> = OnceLock::new();
    match cached(&VALUE, "turn_mode").await? {
        "" | "background" => Ok(TurnMode::Background),
        "inline" => Ok(TurnMode::Inline),
        other => {
            Err(Problem::unavailable(format_args!("variable turn_mode must be background or inline, not {other}")))
        }
    }
}

async fn cached(cell: &'static OnceLock<String>, name: &str) -> Result<&'static str, Problem> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    match spin_sdk::variables::get(name).await {
        Ok(value) => Ok(cell.get_or_init(|| value.trim().to_owned())),
        Err(error) => Err(Problem::unavailable(format_args!("variable {name}: {error}"))),
    }
}
