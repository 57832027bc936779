//! The kinds of channel, and how each stands.

use recado_api::channels::{Channel, ChannelKind};

use super::Label;
use crate::lang::Lang;
use crate::medium::Medium;

pub fn medium(l: &Lang, medium: &Medium) -> &'static str {
    match medium {
        Medium::WhatsApp => "WhatsApp",
        Medium::TestChat => l.t("Test chat", "Chat de prueba"),
        Medium::Web => l.t("Web chat", "Chat web"),
        Medium::Call => l.t("Call", "Llamada"),
        Medium::Messenger => "Messenger",
        Medium::Instagram => "Instagram",
    }
}

pub fn channel_kind(l: Lang, kind: ChannelKind) -> &'static str {
    match kind {
        ChannelKind::Web => l.t("Web chat", "Chat web"),
        ChannelKind::Voice => l.t("Voice platform", "Plataforma de voz"),
        ChannelKind::TwilioVoice => l.t("Twilio phone line", "Línea de Twilio"),
        ChannelKind::Messenger => "Messenger",
        ChannelKind::Instagram => "Instagram",
    }
}

pub fn about_channel_kind(l: Lang, kind: ChannelKind) -> &'static str {
    match kind {
        ChannelKind::Web => l.t(
            "A chat on your site, or a page to link to. It needs no other account.",
            "Un chat en tu sitio, o una página para enlazar. No necesita ninguna otra cuenta.",
        ),
        ChannelKind::Voice => l.t(
            "Calls through Vapi, ElevenLabs, LiveKit or Pipecat, with Recado as their model.",
            "Llamadas con Vapi, ElevenLabs, LiveKit o Pipecat, con Recado como su modelo.",
        ),
        ChannelKind::TwilioVoice => l.t(
            "Calls to a Twilio number or SIP address, with no other platform.",
            "Llamadas a un número o una dirección SIP de Twilio, sin otra plataforma.",
        ),
        ChannelKind::Messenger => l.t(
            "Messages to your Facebook page. It needs a Meta app.",
            "Mensajes a tu página de Facebook. Necesita una app de Meta.",
        ),
        ChannelKind::Instagram => l.t(
            "Direct messages to your professional account. It needs a Meta app.",
            "Mensajes directos a tu cuenta profesional. Necesita una app de Meta.",
        ),
    }
}

pub fn channel_state(l: Lang, channel: &Channel, is_served: bool) -> Label {
    let (accepted, refused) = (channel.last_webhook_accepted_at, channel.last_webhook_refused_at);
    let (text, tone) = match accepted {
        _ if channel.held.is_some() => (l.t("Held", "Retenido"), "bad"),
        _ if !is_served => (l.t("No agent", "Sin agente"), "warn"),
        _ if refused > accepted => (l.t("Webhook refused", "Webhook rechazado"), "warn"),
        None if channel.webhook_url.is_some() => (l.t("No webhook yet", "Aún sin webhooks"), ""),
        _ => (l.t("Live", "En marcha"), "good"),
    };
    Label { text, tone }
}
