//! Exports `recado:domain`. This is the only code with SQL or the encryption key.
//!
//! It loads and commits, and decides nothing about a thread. A module uses only those of the groups above its own.

mod environment;
mod ids;

mod sql;

mod schema;

mod db;

mod timers;

mod charges;
mod events;

mod configuration;

mod knowledge;
mod people;
mod sandbox;

mod conversations;

mod deliveries;
mod operations;
mod tenants;

mod moving;

mod jobs;

mod bindings {
    wit_bindgen::generate!({
        path: ["../../wit/types", "../../wit/domain"],
        world: "recado:domain/store",
        additional_derives: [PartialEq],
        with: {
            "recado:types/common@0.1.0": recado_types::common,
            "recado:types/library@0.1.0": recado_types::library,
            "recado:types/plan@0.1.0": recado_types::plan,
            "recado:types/conversation@0.1.0": recado_types::conversation,
            "recado:types/history@0.1.0": recado_types::history,
            "recado:types/incoming@0.1.0": recado_types::incoming,
            "recado:types/leasing@0.1.0": recado_types::leasing,
            "recado:types/sending@0.1.0": recado_types::sending,
            "recado:types/scheduling@0.1.0": recado_types::scheduling,
            "recado:types/run@0.1.0": recado_types::run,
            "recado:types/alerting@0.1.0": recado_types::alerting,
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
