//! A number as Meta treats it: so many messages a second, and a status for each.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

use crate::load;

pub const MESSAGES_PER_SECOND: usize = 80;
pub const TEMPLATE: &str = "visit_reminder";

pub struct Number {
    /// Takes the statuses of each message, in order.
    statuses: UnboundedSender<[Value; 2]>,
    /// The sends of the last second, each with whether it was taken.
    recent: VecDeque<(Instant, bool)>,
    /// In any one second, counting those refused.
    pub most_sends: usize,
    pub refused: usize,
    /// How many each phone got.
    pub templates: HashMap<String, usize>,
    pub last_template_at: Option<Instant>,
}

impl Number {
    pub fn new(statuses: UnboundedSender<[Value; 2]>) -> Self {
        let (recent, most_sends, refused, templates, last_template_at) = Default::default();
        Self { statuses, recent, most_sends, refused, templates, last_template_at }
    }

    /// False if the message is over the limit.
    pub fn take(&mut self, id: &str, phone: &str, message: &Value) -> bool {
        let now = Instant::now();
        self.recent.retain(|(at, _)| now - *at < Duration::from_secs(1));
        let has_room = self.recent.iter().filter(|(_, was_taken)| *was_taken).count() < MESSAGES_PER_SECOND;
        self.recent.push_back((now, has_room));
        self.most_sends = self.most_sends.max(self.recent.len());
        if !has_room {
            self.refused += 1;
            return false;
        }
        let is_template = message["type"] == "template";
        if is_template {
            *self.templates.entry(phone.to_owned()).or_default() += 1;
            self.last_template_at = Some(now);
        }
        let (kind, category) = if is_template { ("regular", "utility") } else { ("free_customer_service", "service") };
        _ = self.statuses.send(["sent", "delivered"].map(|status| {
            json!({
                "id": id, "status": status, "timestamp": load::timestamp(), "recipient_id": phone,
                "biz_opaque_callback_data": message["biz_opaque_callback_data"],
                "pricing": {"billable": is_template, "pricing_model": "PMP", "category": category, "type": kind},
            })
        }));
        true
    }
}

pub fn too_fast() -> Value {
    json!({"error": {
        "code": 130429, "message": "(#130429) Rate limit hit", "type": "OAuthException",
        "error_data": {"messaging_product": "whatsapp", "details": "Cloud API message throughput has been reached."},
    }})
}

pub fn templates() -> Value {
    let buttons = ["Confirmar", "Cancelar"].map(|label| json!({"type": "QUICK_REPLY", "text": label}));
    json!({"data": [{
        "id": "1", "name": TEMPLATE, "language": "es", "status": "APPROVED", "category": "UTILITY",
        "components": [
            {"type": "BODY", "text": "Hola {{1}}, te esperamos a las {{2}} en la clínica."},
            {"type": "BUTTONS", "buttons": buttons},
        ],
    }]})
}
