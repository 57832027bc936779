//! Where a tenant's events are delivered.

use crate::{List, Time};

pub const EVENT_TYPES: &[&str] = &[
    "alert.delivered",
    "alert.failed",
    "approval.decided",
    "approval.requested",
    "binding.version_changed",
    "document.failed",
    "contact.opted_in",
    "contact.opted_out",
    "message.failed",
    "message.received",
    "message.sent",
    "reply.blocked",
    "run.failed",
    "scheduled.dropped",
    "template.status_changed",
    "tenant.entered",
    "thread.assigned",
    "thread.attention_cleared",
    "thread.auto_unmuted",
    "thread.messages_auto_reset",
    "thread.messages_inactivity_reset",
    "thread.messages_reset",
    "thread.muted",
    "thread.needs_attention",
    "thread.question_answered",
    "thread.reactivated",
    "thread.write_settled",
    "tool.failed",
];

operations! {
    /// Add an endpoint that receives events as Standard Webhooks
    CreateWebhookEndpoint: POST "/v1/webhook-endpoints" Full, body NewWebhookEndpoint => 201 WebhookEndpoint;
    /// List webhook endpoints
    ListWebhookEndpoints: GET "/v1/webhook-endpoints" Full, paged => 200 List<WebhookEndpoint>;
    /// Get a webhook endpoint
    GetWebhookEndpoint: GET "/v1/webhook-endpoints/{id}" Full => 200 WebhookEndpoint;
    /// Edit a webhook endpoint
    UpdateWebhookEndpoint: PATCH "/v1/webhook-endpoints/{id}" Full, body WebhookEndpointPatch => 200 WebhookEndpoint;
    /// Send an endpoint a test now
    ///
    /// It is a signed event of the type `endpoint.test`, which is neither logged nor retried.
    TestWebhookEndpoint: POST "/v1/webhook-endpoints/{id}/test" Full => 200 WebhookTestResult;
    /// Send an endpoint its failed deliveries again
    RedeliverEvents: POST "/v1/webhook-endpoints/{id}/redeliver" Full, body Redelivery => 200 RedeliveryResult;
    /// Replace an endpoint's signing secret
    ///
    /// The old one stops at once.
    RotateWebhookSecret: POST "/v1/webhook-endpoints/{id}/rotate-secret" Full => 200 WebhookEndpoint;
    /// Delete a webhook endpoint
    DeleteWebhookEndpoint: DELETE "/v1/webhook-endpoints/{id}" Full => 204 ();
}

dto! {
    pub struct WebhookEndpoint {
        pub id: String,
        pub url: String,
        /// Empty for every type.
        pub event_types: Vec<String>,
        /// Verifies deliveries. Only the answer that creates the endpoint or rotates the secret has it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub secret: Option<String>,
        /// Why the last attempt failed. Null if it did not.
        pub last_error: Option<String>,
        pub last_delivered_at: Option<Time>,
        pub last_failed_at: Option<Time>,
        /// Events that wait for a try. Like `failed_deliveries`, it counts up to 10,000.
        pub pending_deliveries: u32,
        /// Events that have had all their tries.
        pub failed_deliveries: u32,
        pub created_at: Time,
        pub updated_at: Time,
    }

    pub struct WebhookTestResult {
        pub delivered: bool,
        pub error: Option<String>,
    }

    #[derive(Default)]
    pub struct Redelivery {
        /// Only this event, even if it was delivered. By default, up to 10,000 whose last try failed.
        pub event_id: Option<String>,
    }

    pub struct RedeliveryResult {
        pub queued: u32,
    }

    pub struct NewWebhookEndpoint {
        pub url: String,
        /// Default: every type.
        #[cfg_attr(feature = "openapi", schemars(extend("items" = { "type": "string", "enum": EVENT_TYPES })))]
        pub event_types: Option<Vec<String>>,
    }
}

patch! {
    pub struct WebhookEndpointPatch {
        pub url: String,
        #[cfg_attr(feature = "openapi", schemars(extend("items" = { "type": "string", "enum": EVENT_TYPES })))]
        pub event_types: Option<Vec<String>>,
    }
}
