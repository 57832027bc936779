//! What components may import. A component that needs anything else fails to load, naming it.

pub mod key_value;
pub mod postgres;
pub mod sqlite;
mod variables;

use wasmtime::component::{Linker, LinkerInstance, Resource, ResourceType};
use wasmtime::{Engine, Result};

use crate::instance::State;

pub fn linker(engine: &Engine) -> Result<Linker<State>> {
    let mut linker = Linker::new(engine);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    wasmtime_wasi::p3::clocks::add_to_linker(&mut linker)?;
    wasmtime_wasi::p3::random::add_to_linker(&mut linker)?;
    wasmtime_wasi_http::p3::add_to_linker(&mut linker)?;
    key_value::define(linker.instance("spin:key-value/key-value@3.0.0")?)?;
    postgres::define(linker.instance("spin:postgres/postgres@4.2.0")?)?;
    sqlite::define(linker.instance("spin:sqlite/sqlite@3.1.0")?)?;
    variables::define(linker.instance("spin:variables/variables@3.0.0")?)?;
    Ok(linker)
}

/// A resource that lives in the instance's table until the component drops it.
fn define_resource<T: Send + 'static>(interface: &mut LinkerInstance<'_, State>, name: &str) -> Result<()> {
    interface.resource(name, ResourceType::host::<T>(), |mut store, index| {
        store.data_mut().table.delete(Resource::<T>::new_own(index))?;
        Ok(())
    })
}
