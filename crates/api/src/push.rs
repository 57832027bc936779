//! The browsers that take a tenant's push alerts.

use recado_types::common::Language;

use crate::{List, Time};

operations! {
    /// Get the key that a browser subscribes with
    GetPushKey: GET "/v1/push-key" Inbox => 200 PushKey;
    /// Send the tenant's push alerts to a browser
    ///
    /// It replaces a subscription with the same `endpoint`, and ends when the calling key is revoked.
    CreatePushSubscription: POST "/v1/push-subscriptions" Inbox, body NewPushSubscription => 201 PushSubscription;
    /// List push subscriptions
    ///
    /// An `inbox` key sees only its own.
    ListPushSubscriptions: GET "/v1/push-subscriptions" Inbox, paged => 200 List<PushSubscription>;
    /// End a push subscription
    DeletePushSubscription: DELETE "/v1/push-subscriptions/{id}" Inbox => 204 ();
}

dto! {
    pub struct PushKey {
        /// The `applicationServerKey`, in base64url.
        pub public_key: String,
    }

    /// A browser's `PushSubscription.toJSON()` fits this shape.
    pub struct NewPushSubscription {
        pub endpoint: String,
        pub keys: PushKeys,
        /// Ignored.
        #[serde(rename = "expirationTime", default, skip_serializing_if = "Option::is_none")]
        pub expiration_time: Option<serde_json::Number>,
        /// Of its alerts' titles. Default: the binding's.
        pub language: Option<Language>,
    }

    /// In base64url.
    pub struct PushKeys {
        pub p256dh: String,
        pub auth: String,
    }

    pub struct PushSubscription {
        pub id: String,
        /// Whose it is: a key's or a user's.
        pub key_id: Option<String>,
        pub user_id: Option<String>,
        /// The push service's host. The rest of the endpoint is write-only.
        pub service: String,
        pub language: Option<Language>,
        pub created_at: Time,
    }
}
