//! What drives conversations from outside: Meta's webhook, and the operator's timer.

use crate::{Nothing, Object, Time};

operations! {
    /// Answer Meta's webhook handshake
    VerifyWebhook: GET "/webhooks/whatsapp/{tenant_id}" Public, query Handshake, media "text/plain" => 200 String;
    /// Receive a WhatsApp webhook
    ///
    /// `X-Hub-Signature-256` must sign the body. A 200 means that every message in it is stored.
    ReceiveWebhook: POST "/webhooks/whatsapp/{tenant_id}" Public, body Object, limit 4 << 20 => 200 Nothing;
    /// Answer the handshake of a Meta app that tenants share
    VerifySharedWebhook: GET "/webhooks/whatsapp" Public, query Handshake, media "text/plain" => 200 String;
    /// Receive a webhook of a Meta app that tenants share
    ///
    /// Each change goes to the tenant that has its number or account, with the `app_secret` that signed the body.
    ReceiveSharedWebhook: POST "/webhooks/whatsapp" Public, body Object, limit 4 << 20 => 200 Nothing;
    /// Answer Meta's handshake for Messenger
    VerifyMessenger: GET "/webhooks/messenger/{tenant_id}" Public, query Handshake, media "text/plain" => 200 String;
    /// Receive a webhook from Messenger
    ReceiveMessenger: POST "/webhooks/messenger/{tenant_id}" Public, body Object, limit 4 << 20 => 200 Nothing;
    /// Answer the Messenger handshake of a Meta app that tenants share
    VerifySharedMessenger: GET "/webhooks/messenger" Public, query Handshake, media "text/plain" => 200 String;
    /// Receive a webhook from Messenger, of a Meta app that tenants share
    ReceiveSharedMessenger: POST "/webhooks/messenger" Public, body Object, limit 4 << 20 => 200 Nothing;
    /// Answer Meta's handshake for Instagram
    VerifyInstagram: GET "/webhooks/instagram/{tenant_id}" Public, query Handshake, media "text/plain" => 200 String;
    /// Receive a webhook from Instagram
    ReceiveInstagram: POST "/webhooks/instagram/{tenant_id}" Public, body Object, limit 4 << 20 => 200 Nothing;
    /// Answer the Instagram handshake of a Meta app that tenants share
    VerifySharedInstagram: GET "/webhooks/instagram" Public, query Handshake, media "text/plain" => 200 String;
    /// Receive a webhook from Instagram, of a Meta app that tenants share
    ReceiveSharedInstagram: POST "/webhooks/instagram" Public, body Object, limit 4 << 20 => 200 Nothing;
    /// Take up overdue turns, sends, event deliveries and housekeeping
    Tick: POST "/v1/admin/tick" Admin => 200 Ticked;
    /// Do the same, for a timer that can only fetch a URL
    ///
    /// `token` must be the operator's `tick_token`, which opens nothing else.
    TickByToken: GET "/v1/tick" Public, query TickToken => 200 Ticked;
    /// See whether work is being taken up in time
    GetBacklog: GET "/v1/backlog" Full => 200 Backlog;
}

dto! {
    pub struct Handshake {
        #[serde(rename = "hub.mode")]
        pub mode: Option<String>,
        /// That of any of the tenant's numbers. At the shared address, any number's or the operator's.
        #[serde(rename = "hub.verify_token")]
        pub verify_token: Option<String>,
        #[serde(rename = "hub.challenge")]
        pub challenge: Option<String>,
    }

    pub struct TickToken {
        pub token: Option<String>,
    }

    pub struct Ticked {
        /// Threads with an overdue turn.
        pub turns: u32,
        /// Threads with an overdue send.
        pub sends: u32,
    }

    pub struct Backlog {
        /// When the tick last ran, to within a minute. Null if it never has.
        pub last_tick_at: Option<Time>,
        /// When this tenant's oldest overdue turn came due.
        pub oldest_due_at: Option<Time>,
    }
}
