//! What a visitor's browser asks of a `web` channel. A page whose origin the channel does not allow gets a 403.

use recado_types::conversation::Source;

use crate::threads::SentFile;
use crate::{Nothing, Time};

pub const LONGEST_VISITOR_TEXT: usize = 2000;
pub const LARGEST_VISITOR_FILE: usize = 2 << 20;

operations! {
    /// Get the hosted chat page
    GetChatPage: GET "/chat/{id}" Public, media "text/html" => 200 String;
    /// Get the widget's script
    GetWidget: GET "/chat/{id}/widget.js" Public, media "text/javascript" => 200 String;
    /// Get a visitor's token
    CreateSession: POST "/chat/{id}/sessions" Public, body NewSession, limit 16 << 10 => 201 Session;
    /// Write as a visitor
    ///
    /// It takes the visitor's token as bearer. The reply comes by listing the messages.
    SendVisitorMessage: POST "/chat/{id}/messages" Public, body NewVisitorMessage, limit 32 << 10 => 202 Nothing;
    /// List a visitor's conversation
    ///
    /// It takes the visitor's token as bearer. The oldest of up to 200 comes first.
    ListVisitorMessages: GET "/chat/{id}/messages" Public, query After => 200 VisitorMessages;
    /// Send a picture or a PDF as a visitor
    ///
    /// It takes the visitor's token as bearer. The body is the bytes of a JPEG, a PNG or a PDF, of up to 2 MiB.
    SendVisitorFile: POST "/chat/{id}/files" Public, query VisitorFile, body Nothing, limit LARGEST_VISITOR_FILE => 202 Nothing;
    /// Answer a browser's preflight for `sessions`
    AllowSessions: OPTIONS "/chat/{id}/sessions" Public => 204 ();
    /// Answer a browser's preflight for `messages`
    AllowMessages: OPTIONS "/chat/{id}/messages" Public => 204 ();
    /// Answer a browser's preflight for `files`
    AllowFiles: OPTIONS "/chat/{id}/files" Public => 204 ();
}

dto! {
    #[derive(Default)]
    pub struct NewSession {
        /// An HS256 JWT `{sub, phone, name, exp}` under `config.identity_secret`. Without it the visitor is anonymous.
        pub identity: Option<String>,
        /// What an anonymous visitor says of themselves.
        pub name: Option<String>,
        /// With its country code. It reaches tools only as `context.contact.claimed_phone`.
        pub phone: Option<String>,
    }

    pub struct Session {
        pub token: String,
        pub expires_at: Time,
    }

    pub struct NewVisitorMessage {
        /// At most 2,000 characters.
        pub text: String,
        /// The `id` of the choice that was tapped. `text` is then its label.
        pub choice: Option<String>,
        /// The sender's own name for the message. One that is sent again with it is stored once.
        pub id: Option<String>,
        /// It was said aloud, so the agent does not wait for more.
        pub spoken: Option<bool>,
    }

    pub struct VisitorFile {
        pub filename: String,
        /// As for a message.
        pub id: Option<String>,
    }

    #[derive(Default)]
    pub struct After {
        /// Only messages with a higher `seq`. Without it, the newest.
        pub after: Option<u64>,
    }

    pub struct VisitorMessages {
        pub data: Vec<VisitorMessage>,
        /// The agent is working on a reply.
        pub typing: bool,
    }

    pub struct VisitorMessage {
        /// It rises, with gaps.
        pub seq: u64,
        pub source: Source,
        /// Plain text, with any choices and links written out.
        pub text: String,
        /// What to show in place of `text`, if the client can.
        pub rich: Option<VisitorRich>,
        pub created_at: Time,
    }

    pub struct VisitorRich {
        pub text: String,
        pub choices: Vec<Choice>,
        pub file: Option<SentFile>,
    }

    pub struct Choice {
        pub id: String,
        pub label: String,
    }
}
