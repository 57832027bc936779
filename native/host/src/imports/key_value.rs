//! `spin:key-value`, in the file and table that Spin uses.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rusqlite::{Connection, OptionalExtension};
use wasmtime::component::{Accessor, ComponentType, Lift, LinkerInstance, Lower, Resource};

use crate::instance::State;

/// The manifest may grant only the store named `default`, so a handle holds nothing.
struct Handle;

#[derive(ComponentType, Lift, Lower)]
#[component(variant)]
enum Error {
    #[component(name = "store-table-full")]
    StoreTableFull,
    #[component(name = "no-such-store")]
    NoSuchStore,
    #[component(name = "access-denied")]
    AccessDenied,
    #[component(name = "other")]
    Other(String),
}

pub struct KeyValue {
    path: PathBuf,
    connection: Mutex<Option<Connection>>,
}

impl KeyValue {
    pub fn new(state_dir: &Path) -> Self {
        Self { path: state_dir.join("sqlite_key_value.db"), connection: Mutex::default() }
    }

    fn run<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> rusqlite::Result<T> {
        let mut slot = self.connection.lock().unwrap_or_else(PoisonError::into_inner);
        let connection = slot.take().map_or_else(|| self.open(), Ok)?;
        work(slot.insert(connection))
    }

    fn open(&self) -> rusqlite::Result<Connection> {
        let connection = Connection::open(&self.path)?;
        let columns = "store TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, PRIMARY KEY (store, key)";
        connection.execute(&format!("CREATE TABLE IF NOT EXISTS spin_key_value ({columns})"), [])?;
        Ok(connection)
    }
}

pub fn define(mut interface: LinkerInstance<'_, State>) -> wasmtime::Result<()> {
    super::define_resource::<Handle>(&mut interface, "store")?;
    interface.func_wrap_concurrent("[static]store.open", |accessor, (label,): (String,)| {
        Box::pin(async move {
            accessor.with(|mut store| {
                let state = store.data_mut();
                let granted = state.access.grants.key_value_stores.contains(&label);
                Ok((if granted { Ok(state.table.push(Handle)?) } else { Err(Error::AccessDenied) },))
            })
        })
    })?;
    interface.func_wrap_concurrent("[method]store.get", |accessor, (_, key): (Resource<Handle>, String)| {
        let sql = "SELECT value FROM spin_key_value WHERE store = 'default' AND key = ?1";
        Box::pin(run(accessor, move |db| db.query_row(sql, [key], |row| row.get::<_, Vec<u8>>(0)).optional()))
    })?;
    interface.func_wrap_concurrent(
        "[method]store.set",
        |accessor, (_, key, value): (Resource<Handle>, String, Vec<u8>)| {
            let sql = "INSERT OR REPLACE INTO spin_key_value VALUES ('default', ?1, ?2)";
            Box::pin(run(accessor, move |db| db.execute(sql, (key, value)).map(drop)))
        },
    )?;
    interface.func_wrap_concurrent("[method]store.delete", |accessor, (_, key): (Resource<Handle>, String)| {
        let sql = "DELETE FROM spin_key_value WHERE store = 'default' AND key = ?1";
        Box::pin(run(accessor, move |db| db.execute(sql, [key]).map(drop)))
    })
}

async fn run<T: Send + 'static>(
    accessor: &Accessor<State>,
    work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
) -> wasmtime::Result<(Result<T, Error>,)> {
    let app = accessor.with(|mut store| store.data_mut().access.app.clone());
    let done = tokio::task::spawn_blocking(move || app.key_value.run(work)).await?;
    Ok((done.map_err(|error| Error::Other(error.to_string())),))
}
