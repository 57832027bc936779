//! `spin:postgres`. While `execute` or `query` waits, nothing else in its instance runs. The `-async` calls let it.

#![allow(clippy::result_large_err, reason = "the interface fixes the error's shape")]

mod values;

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Result, bail, ensure};
use deadpool_postgres::{Manager, ManagerConfig, Object, Pool, RecyclingMethod};
use futures::TryStreamExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_postgres::Config;
use tokio_postgres::config::Host;
use tokio_postgres_rustls::MakeRustlsConnect;
use wasmtime::component::{LinkerInstance, Lower, Resource};

use self::values::{Argument, Error, Parameter, QueryError, RowSet};
use crate::instance::{Access, State};

const POOL_SIZE: usize = 64;
const USUAL_PORT: u16 = 5432;

/// As on Spin, each component has pools of its own, one for each address.
#[derive(Default)]
pub struct Pools(Mutex<HashMap<String, Pool>>);

/// Goes back to its pool as it is: like Spin, this host does not end a transaction that was left open.
struct Connection {
    client: Arc<Object>,
    _slot: OwnedSemaphorePermit,
}

pub fn define(mut interface: LinkerInstance<'_, State>) -> wasmtime::Result<()> {
    super::define_resource::<Connection>(&mut interface, "connection")?;
    interface.func_wrap_concurrent("[static]connection.open-async", |accessor, (address,): (String,)| {
        Box::pin(async move {
            let access = accessor.with(|mut store| store.data_mut().access.clone());
            Ok((match open(&access, &address).await {
                Ok(connection) => Ok(accessor.with(|mut store| store.data_mut().table.push(connection))?),
                Err(error) => Err(Error::ConnectionFailed(format!("{error:#}"))),
            },))
        })
    })?;
    interface.func_wrap_concurrent(
        "[method]connection.execute-async",
        |accessor, (handle, sql, params): (Resource<Connection>, String, Vec<Parameter>)| {
            Box::pin(async move {
                let client =
                    accessor.with(|mut store| store.data_mut().table.get(&handle).map(|own| own.client.clone()))?;
                Ok((async { execute(client, sql, arguments(params)?).await }.await,))
            })
        },
    )?;
    define_statement(&mut interface, "[method]connection.execute", execute)?;
    define_statement(&mut interface, "[method]connection.query", query)
}

fn define_statement<T: Lower + Send + Sync + 'static, Running: Future<Output = Result<T, Error>> + Send + 'static>(
    interface: &mut LinkerInstance<'_, State>,
    name: &str,
    run: fn(Arc<Object>, String, Vec<Argument>) -> Running,
) -> wasmtime::Result<()> {
    interface.func_wrap_async(
        name,
        move |mut store, (handle, sql, params): (Resource<Connection>, String, Vec<Parameter>)| {
            Box::new(async move {
                let client = store.data_mut().table.get(&handle)?.client.clone();
                Ok((async { run(client, sql, arguments(params)?).await }.await,))
            })
        },
    )
}

fn arguments(params: Vec<Parameter>) -> Result<Vec<Argument>, Error> {
    params.into_iter().map(Parameter::into_sql).collect()
}

/// As on Spin, `allowed_outbound_hosts` applies and `block_networks` does not.
async fn open(Access { app, grants }: &Access, address: &str) -> Result<Connection> {
    let config: Config = address.parse()?;
    for (index, host) in config.get_hosts().iter().enumerate() {
        let Host::Tcp(host) = host else { bail!("Unix sockets are not supported") };
        let port = config.get_ports().get(index).or(config.get_ports().first()).copied().unwrap_or(USUAL_PORT);
        let is_allowed = grants.outbound_hosts.iter().any(|allowed| allowed.matches("postgres", host, Some(port)));
        ensure!(is_allowed, "address postgres://{host}:{port} is not permitted");
    }
    let slot = Semaphore::acquire_owned(app.postgres_slots.clone()).await?;
    let pool = grants.postgres.get(address, config)?;
    Ok(Connection { client: Arc::new(pool.get().await?), _slot: slot })
}

impl Pools {
    fn get(&self, address: &str, config: Config) -> Result<Pool> {
        let mut pools = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pool) = pools.get(address) {
            return Ok(pool.clone());
        }
        let recycling = ManagerConfig { recycling_method: RecyclingMethod::Clean };
        let pool =
            Pool::builder(Manager::from_config(config, postgres_tls()?, recycling)).max_size(POOL_SIZE).build()?;
        Ok(pools.entry(address.to_owned()).or_insert(pool).clone())
    }
}

/// As on Spin, a server that offers TLS must have a certificate that this machine trusts, unless `sslmode=disable`.
pub fn postgres_tls() -> Result<MakeRustlsConnect> {
    static TLS: OnceLock<MakeRustlsConnect> = OnceLock::new();
    if let Some(tls) = TLS.get() {
        return Ok(tls.clone());
    }
    let config = crate::outbound::tls_config()?;
    Ok(TLS.get_or_init(|| MakeRustlsConnect::new(config)).clone())
}

async fn execute(client: Arc<Object>, sql: String, arguments: Vec<Argument>) -> Result<u64, Error> {
    Ok(client.execute_raw(&sql, arguments).await?)
}

/// Spin gives an error its fields only until the statement starts to run. After that it is text.
async fn query(client: Arc<Object>, sql: String, arguments: Vec<Argument>) -> Result<RowSet, Error> {
    let as_text = |error: tokio_postgres::Error| Error::QueryFailed(QueryError::Text(format!("{error:?}")));
    let mut rows = pin!(client.query_raw(&sql, arguments).await?);
    let mut set = RowSet::default();
    while let Some(row) = rows.try_next().await.map_err(as_text)? {
        set.push(&row)?;
    }
    if set.is_empty() {
        return Err(Error::QueryFailed(QueryError::Text("Spin never returns from a query that gives no row".into())));
    }
    Ok(set)
}
