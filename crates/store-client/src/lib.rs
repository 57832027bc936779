//! The `recado:domain` imports. A built component imports only the functions that it calls.

mod bindings {
    wit_bindgen::generate!({
        path: ["../../wit/types", "../../wit/domain"],
        world: "recado:domain/client",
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
}

pub use bindings::recado::domain::*;
