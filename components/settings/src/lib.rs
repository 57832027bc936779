//! The outside services that a tenant declares: model providers, numbers, channels, connections, webhook endpoints and alerts.
//! Its assets are here too.

mod alerts;
mod assets;
mod channels;
mod checks;
mod connecting;
mod connections;
mod number_check;
mod phone_numbers;
mod providers;
mod push;
mod signup;
mod spaces;
mod webhook_endpoints;

use recado_web::Router;

recado_web::component!(router());

fn router() -> Router {
    let subjects = [
        alerts::routes,
        assets::routes,
        channels::routes,
        checks::routes,
        connecting::routes,
        connections::routes,
        number_check::routes,
        phone_numbers::routes,
        providers::routes,
        push::routes,
        signup::routes,
        spaces::routes,
        webhook_endpoints::routes,
    ];
    subjects.into_iter().fold(Router::new(), |router, add| add(router))
}

/// Pasted URLs and credentials often bring a space or a line end with them.
fn trimmed(text: String) -> String {
    text.trim().to_owned()
}

/// An optional address, which a blank clears as null does.
fn address(given: Option<String>) -> Option<String> {
    given.map(trimmed).filter(|url| !url.is_empty())
}
