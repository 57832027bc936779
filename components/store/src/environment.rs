//! The operator's variables, read once per instance.

use std::sync::OnceLock;

use recado_cipher::Cipher;
use recado_types::common::StoreError;
use recado_types::plan::{Provider, ProviderKind};

type Result<T> = std::result::Result<T, StoreError>;

pub struct Environment {
    pub cipher: Cipher,
    pub admin_key: String,
    /// Without a trailing slash.
    pub public_url: String,
    /// `None` for SQLite.
    pub database_url: Option<String>,
    /// The providers on the operator's keys. A key that is not set is empty.
    pub platform_providers: [Provider; 3],
}

static ENVIRONMENT: OnceLock<Environment> = OnceLock::new();

pub async fn load() -> Result<&'static Environment> {
    if let Some(environment) = ENVIRONMENT.get() {
        return Ok(environment);
    }
    let environment = Environment {
        cipher: Cipher::new(&variable("encryption_key").await?)
            .ok_or_else(|| StoreError::Unavailable("the variable encryption_key is empty".into()))?,
        admin_key: variable("admin_key").await?.trim().to_owned(),
        public_url: variable("public_url").await?.trim().trim_end_matches('/').to_owned(),
        database_url: database_url(variable("database_url").await?.trim())?,
        platform_providers: [
            platform_provider("openai", ProviderKind::Openai, "https://api.openai.com/v1").await?,
            platform_provider("anthropic", ProviderKind::Anthropic, "https://api.anthropic.com").await?,
            platform_provider("gemini", ProviderKind::Gemini, "https://generativelanguage.googleapis.com").await?,
        ],
    };
    if environment.database_url.is_none() && !matches!(variable("replicated").await?.trim(), "" | "false") {
        let cause =
            "replicated is set and database_url is not, so each replica would have a SQLite database of its own";
        return Err(StoreError::Unavailable(cause.into()));
    }
    Ok(ENVIRONMENT.get_or_init(|| environment))
}

/// A URL that the driver would cut in the wrong place puts part of the password in its errors, so it never gets one.
fn database_url(url: &str) -> Result<Option<String>> {
    if url.is_empty() {
        return Ok(None);
    }
    let is_postgres = url.starts_with("postgres://") || url.starts_with("postgresql://");
    if !is_postgres || url.rsplit_once('@').is_some_and(|(login, _)| login.contains(['@', '?'])) {
        let cause = "database_url must be postgres://user:password@host/database, with any other @ written as %40 \
                     and any ? in the password as %3F";
        return Err(StoreError::Unavailable(cause.into()));
    }
    Ok(Some(url.to_owned()))
}

async fn platform_provider(name: &str, kind: ProviderKind, default_base_url: &str) -> Result<Provider> {
    let base_url = variable(&format!("{name}_base_url")).await?;
    let base_url = Some(base_url.trim()).filter(|url| !url.is_empty()).unwrap_or(default_base_url);
    Ok(Provider {
        name: name.to_owned(),
        kind,
        base_url: base_url.to_owned(),
        api_key: variable(&format!("{name}_api_key")).await?.trim().to_owned(),
        prices: "{}".to_owned(),
        platform_managed: true,
    })
}

async fn variable(name: &str) -> Result<String> {
    spin_sdk::variables::get(name).await.map_err(|error| StoreError::Unavailable(format!("variable {name}: {error}")))
}
