//! `spin:variables`.

use wasmtime::component::{ComponentType, Lift, LinkerInstance, Lower};

use crate::instance::State;

#[derive(ComponentType, Lift, Lower)]
#[component(variant)]
enum Error {
    #[component(name = "invalid-name")]
    InvalidName(String),
    #[component(name = "undefined")]
    Undefined(String),
    #[component(name = "provider")]
    Provider(String),
    #[component(name = "other")]
    Other(String),
}

pub fn define(mut interface: LinkerInstance<'_, State>) -> wasmtime::Result<()> {
    interface.func_wrap_concurrent("get", |accessor, (name,): (String,)| {
        Box::pin(async move {
            let value = accessor.with(|mut store| store.data_mut().access.grants.variables.get(&name).cloned());
            Ok((value.ok_or(Error::Undefined(name)),))
        })
    })
}
