//! One scenario, on every channel.

use super::*;

const FALSE_CLAIM: &str = "Listo, tu turno quedó cancelado.";
const TRUTH: &str = "No puedo cancelar turnos por aquí.";

enum Person<'a> {
    OnWhatsApp(Customer<'a>),
    Elsewhere(Box<Guest<'a>>),
}

impl<'a> Person<'a> {
    async fn new(clinic: &'a Clinic, channel: Option<&'a Channel<'a>>) -> Self {
        match channel {
            Some(channel) => Self::Elsewhere(channel.guest().await.into()),
            None => Self::OnWhatsApp(clinic.customer(&unique("+3460000"))),
        }
    }

    async fn asks(&self, text: &str) -> (Vec<String>, Then) {
        match self {
            Self::OnWhatsApp(customer) => (customer.asks(text).await, Then::Listen),
            Self::Elsewhere(guest) => said(guest.asks(text).await),
        }
    }

    async fn thread(&self) -> Value {
        match self {
            Self::OnWhatsApp(customer) => customer.thread().await,
            Self::Elsewhere(guest) => guest.thread().await,
        }
    }
}

#[tokio::test]
async fn a_booking_a_false_claim_a_hand_off_and_an_emergency_go_alike_on_every_channel() {
    for kind in ["whatsapp", "web", "voice", "twilio_voice", "messenger", "instagram"] {
        let clinic = Clinic::open().await;
        let channel = if kind == "whatsapp" { None } else { Some(clinic.add_channel(kind, json!({})).await) };
        let is_call = CALLS.contains(&kind);
        let to_a_person = || if is_call { to_the_desk() } else { Then::Listen };
        let ana = Person::new(&clinic, channel.as_ref()).await;

        clinic.model.will([books(), says(BOOKED)]);
        assert_eq!(ana.asks("El martes a las 10").await, only(BOOKED, Then::Listen), "{kind}");
        assert_eq!(column(&bookings(&clinic), "start"), [TUESDAY], "{kind}");

        clinic.model.will([says(FALSE_CLAIM), says(TRUTH)]);
        assert_eq!(ana.asks("Mejor cancelalo").await, only(TRUTH, Then::Listen), "{kind}");
        assert_eq!(clinic.events("reply.blocked").await.len(), 1, "{kind}");

        clinic.model.will([hands_off()]);
        let told = notice(if is_call { "transfer" } else { "handoff" });
        assert_eq!(ana.asks("Quiero hablar con una persona").await, only(&told, to_a_person()), "{kind}");

        let thread = ana.thread().await;
        assert_eq!(
            [&thread["channel"], &thread["muted_cause"], &thread["receipts"][0]["action"]],
            [kind, "requested", "booked"]
        );
        let part =
            async |name: &str| clinic.api.list(&format!("/v1/agent-threads/{}/{name}", thread["id"].text())).await;
        let transcript = part("transcript").await;
        assert_eq!(
            column(&transcript, "text"),
            ["El martes a las 10", BOOKED, "Mejor cancelalo", TRUTH, "Quiero hablar con una persona", &told]
        );
        assert_eq!(column(&part("runs").await, "status"), ["muted", "replied", "replied"], "{kind}");

        let (bruno, calls_before) = (Person::new(&clinic, channel.as_ref()).await, clinic.model.call_count());
        assert_eq!(bruno.asks(crate::desk::EMERGENCY).await, only(&notice("urgency"), to_a_person()), "{kind}");
        assert_eq!(bruno.thread().await["attention_reason"], "urgency", "{kind}");
        assert_eq!(clinic.model.call_count(), calls_before, "{kind}");
    }
}
