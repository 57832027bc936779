//! Users, their invitations and passwords, and sessions.

mod passwords;
mod sessions;
mod users;

use recado_web::Router;

recado_web::component!(sessions::routes(users::routes(Router::new())));
