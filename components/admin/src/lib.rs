//! Tenants, keys and the server's own routes. It also answers any path that no other component takes.

mod keys;
mod metrics;
mod moving;
mod new_clients;
mod overview;
mod service;
mod tenants;

use recado_web::Router;

recado_web::component!(
    [tenants::routes, keys::routes, overview::routes, new_clients::routes, moving::routes, service::routes]
        .into_iter()
        .fold(Router::new(), |router, add| add(router))
);
