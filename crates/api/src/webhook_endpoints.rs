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
    /// Delete a webhook endpoint
    DeleteWebhookEndpoint: DELETE "/v1/webhook-endpoints/{id}" Full => 204 ();
}

dto! {
    pub struct WebhookEndpoint {
        pub id: String,
        pub url: String,
        /// Empty for every type.
        pub event_types: Vec<String>,
        /// Verifies deliveries. Only the answer that creates the endpoint has it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub secret: Option<String>,
        pub created_at: Time,
        pub updated_at: Time,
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
