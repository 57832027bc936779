//! How a thread reaches its contact, which decides what staff can do in it.

use recado_api::threads::Thread;

#[derive(Clone, Copy, PartialEq)]
pub enum Medium {
    WhatsApp,
    TestChat,
    Web,
    Call,
    Messenger,
    Instagram,
}

impl Medium {
    pub fn of(thread: &Thread) -> Self {
        match thread.channel.as_str() {
            "whatsapp" => Self::WhatsApp,
            "web" => Self::Web,
            "voice" | "twilio_voice" => Self::Call,
            "messenger" => Self::Messenger,
            "instagram" => Self::Instagram,
            _ => Self::TestChat,
        }
    }

    /// Whether a reply must come within 24 hours of the customer's last message.
    pub fn has_a_window(self) -> bool {
        matches!(self, Self::WhatsApp | Self::Messenger | Self::Instagram)
    }
}
