//! The server itself.

use crate::Object;

operations! {
    /// Check that the database can be read and written
    CheckHealth: GET "/healthz" Public => 200 Health;
    /// Get this document
    GetOpenApi: GET "/v1/openapi.json" Public => 200 Object;
    /// Get metrics of the whole deployment, in Prometheus's text format
    GetMetrics: GET "/v1/admin/metrics" Admin, media "text/plain" => 200 String;
    /// Encrypt every stored secret again with the first encryption key
    Rekey: POST "/v1/admin/rekey" Admin => 200 Rekeyed;
}

dto! {
    pub struct Health {
        /// Always `ok`: any failure is a 503.
        pub status: String,
        /// What the operator should mend, although requests are served.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub warnings: Vec<String>,
    }

    pub struct Rekeyed {
        /// How many stored values were encrypted again.
        pub rewritten: u64,
    }
}
