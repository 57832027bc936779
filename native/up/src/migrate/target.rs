//! Getting the Postgres database ready.

use crate::{Bundle, Server};
use anyhow::{Context, Result, ensure};
use clap::{Args, FromArgMatches};
use tokio_postgres::{Client, GenericClient};

pub async fn connect(url: &str) -> Result<Client> {
    // The driver cuts the URL at the first @, and its errors would then show the rest of the password.
    let is_cut_wrongly = url.rsplit_once('@').is_some_and(|(login, _)| login.contains(['@', '?']));
    ensure!(
        url.starts_with("postgres") && !is_cut_wrongly,
        "--database-url must be postgres://user:password@host/database, with @ and ? in the password as %40 and %3F"
    );
    let connecting = tokio_postgres::connect(url, recado_host::postgres_tls()?);
    let (client, connection) = connecting.await.context("cannot connect to Postgres")?;
    tokio::spawn(connection);
    Ok(client)
}

/// In the order that they were made, so that each comes after those it refers to.
pub async fn tables(client: &impl GenericClient) -> Result<Vec<String>> {
    let sql = "SELECT c.relname::text FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = current_schema() AND c.relkind IN ('r', 'p') ORDER BY c.oid";
    Ok(client.query(sql, &[]).await?.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?)
}

/// Recado's own tables with no tenant in them count as empty: a failed attempt leaves those.
pub async fn require_empty(client: &impl GenericClient) -> Result<()> {
    let tables = tables(client).await?;
    let Some(first) = tables.first() else { return Ok(()) };
    let is_recado = ["deployment", "tenants"].iter().all(|name| tables.iter().any(|table| table == name));
    ensure!(is_recado, "the Postgres database is not empty: it has the table {first}");
    let tenants: i64 = client.query_one("SELECT COUNT(*) FROM tenants", &[]).await?.try_get(0)?;
    ensure!(tenants == 0, "the Postgres database is not empty: it has {tenants} of Recado's tenants");
    Ok(())
}

/// Runs the components against the database for one request. Nothing gets encrypted, so any key will do.
pub async fn create_schema(url: &str, bundle: &'static Bundle) -> Result<()> {
    let state_dir = tempfile::tempdir()?;
    let arguments = ["up", "--listen=127.0.0.1:0", "--host=local", "--no-tick"];
    let matches = crate::Options::augment_args(clap::Command::new("up")).try_get_matches_from(arguments)?;
    let mut options = crate::Options::from_arg_matches(&matches)?;
    options.state_dir = state_dir.path().into();
    options.variables = [("database_url".into(), url.into()), ("encryption_key".into(), "unused".into())].into();
    let server = Server::start(options, bundle).await?;

    #[allow(deprecated, reason = "reqwest wants a provider, although this uses no TLS")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?;
    let healthy = client.get(format!("{}/healthz", server.url)).send().await?.status().is_success();
    drop(client);
    server.stop(std::future::pending()).await?;
    ensure!(healthy, "cannot create the tables; the log above says why");
    Ok(())
}
