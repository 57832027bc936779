//! An address and a credential that several tools share.

use crate::{Document, List, Time, Wrapped};

operations! {
    /// Create a connection
    CreateConnection: POST "/v1/connections" Full, query crate::DryRun, body NewConnection => 201 Connection;
    /// List connections
    ListConnections: GET "/v1/connections" Full, paged => 200 List<Connection>;
    /// Get a connection
    GetConnection: GET "/v1/connections/{id}" Full => 200 Connection;
    /// Edit a connection
    ///
    /// Moving `base_url` or `auth.token_url` to another origin needs each secret again.
    UpdateConnection: PATCH "/v1/connections/{id}" Full, query crate::DryRun, body ConnectionPatch => 200 Connection;
    /// Delete a connection that no tool uses
    DeleteConnection: DELETE "/v1/connections/{id}" Full => 204 ();

    /// Create a connection in a space
    ///
    /// These are the connections of `/v1/connections`, with bare UUIDs for ids.
    CreateSpaceConnection: POST "/api/v1/spaces/{space}/connections" Full, body NewConnection
        => 201 Wrapped<Connection>;
    /// List a space's connections
    ListSpaceConnections: GET "/api/v1/spaces/{space}/connections" Full, paged => 200 List<Connection>;
    /// Get a space's connection
    GetSpaceConnection: GET "/api/v1/spaces/{space}/connections/{id}" Full => 200 Wrapped<Connection>;
    /// Edit a space's connection
    UpdateSpaceConnection: PATCH "/api/v1/spaces/{space}/connections/{id}" Full, body ConnectionPatch
        => 200 Wrapped<Connection>;
    /// Delete a space's connection
    DeleteSpaceConnection: DELETE "/api/v1/spaces/{space}/connections/{id}" Full => 204 ();
}

dto! {
    pub struct Connection {
        pub id: String,
        pub name: String,
        pub base_url: String,
        /// With its secret masked.
        pub auth: Document,
        /// Masked, but for headers such as `Accept` that never hold a credential.
        pub headers: Document,
        pub created_at: Time,
        pub updated_at: Time,
    }

    pub struct NewConnection {
        pub name: String,
        pub base_url: String,
        /// Its `type` is `none` (the default), `bearer` (with `token`), `basic` (`username`, `password`), `header` or
        /// `query` (`name`, `value`), or `oauth2_client_credentials` (`token_url`, `client_id`, `client_secret`,
        /// `scope`).
        pub auth: Option<Document>,
        /// Strings by header name, sent with every call.
        pub headers: Option<Document>,
    }
}

patch! {
    /// A masked value keeps the stored secret.
    pub struct ConnectionPatch {
        pub name: String,
        pub base_url: String,
        pub auth: Option<Document>,
        pub headers: Option<Document>,
    }
}
