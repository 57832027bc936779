use recado_api::Time;
use recado_api::alerts::{AlertDelivery, AlertDestination};
use recado_types::alerting::{self, Destination, TemplateTo};

pub fn destination(to: Destination) -> AlertDestination {
    let none = AlertDestination::default();
    match to {
        Destination::Tool(slug) => AlertDestination { tool: Some(slug), ..none },
        Destination::Whatsapp(TemplateTo { phone, template }) => {
            AlertDestination { whatsapp: Some(phone), template: serde_json::from_str(&template).ok(), ..none }
        }
        Destination::Push => AlertDestination { push: Some(true), ..none },
    }
}

pub fn delivery(delivery: alerting::AlertDelivery) -> AlertDelivery {
    let alerting::AlertDelivery { id, alert_id, name, to, reason, status, error, browsers, due_at, delivered_at } =
        delivery;
    let (to, due_at, delivered_at) = (destination(to), Time(due_at), delivered_at.map(Time));
    AlertDelivery { id, alert_id, name, to, reason, status, error, browsers, due_at, delivered_at }
}
