//! Tenants, keys and the server's own routes. It also answers any path that no other component takes.

mod keys;
mod metrics;
mod service;
mod tenants;

use recado_web::Router;

recado_web::component!(service::routes(keys::routes(tenants::routes(Router::new()))));
