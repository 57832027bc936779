//! Exports `recado:domain`. This is the only code with SQL or the encryption key.

mod configuration;
mod db;
mod environment;
mod ids;
mod operations;
mod runtime;
mod sandbox;
mod schema;

mod bindings {
    wit_bindgen::generate!({
        path: ["../../wit/types", "../../wit/domain"],
        world: "recado:domain/store",
        with: {
            "recado:types/common@0.1.0": recado_types::common,
            "recado:types/plan@0.1.0": recado_types::plan,
            "recado:types/conversation@0.1.0": recado_types::conversation,
            "recado:types/history@0.1.0": recado_types::history,
            "recado:types/run@0.1.0": recado_types::run,
            "recado:types/sandbox@0.1.0": recado_types::sandbox,
        },
    });

    #[cfg(target_family = "wasm")]
    use crate::Store;
    #[cfg(target_family = "wasm")]
    export!(Store);
}

pub use bindings::exports::recado::domain as exports;

pub struct Store;
