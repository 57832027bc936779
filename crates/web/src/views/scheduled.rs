use recado_api::Time;
use recado_api::opt_outs::OptOut;
use recado_api::scheduled::ScheduledMessage;
use recado_store_client::opt_outs;
use recado_store_client::schedule::ThreadScheduled;
use recado_types::scheduling::Draft;

use super::thread;

pub fn scheduled(ThreadScheduled { thread_id, contact, scheduled, text }: ThreadScheduled) -> ScheduledMessage {
    let booking = scheduled.content.reminder.map(|reminder| reminder.booking);
    ScheduledMessage {
        id: scheduled.id,
        thread_id,
        binding_id: scheduled.binding_id,
        contact: thread::contact(contact),
        kind: scheduled.kind,
        key: scheduled.key,
        text,
        template: match scheduled.content.draft {
            Draft::Template(template) => serde_json::from_str(&template).ok(),
            Draft::Text(_) => None,
        },
        starts_at: booking.as_ref().map(|booking| Time(booking.starts_at)),
        receipt: booking.map(|booking| thread::receipt(booking.receipt)),
        status: scheduled.status,
        reason: scheduled.reason,
        message_id: scheduled.message_id,
        send_at: Time(scheduled.send_at),
        expires_at: Time(scheduled.expires_at),
        created_at: Time(scheduled.created_at),
    }
}

pub fn opt_out(opt_outs::OptOut { id, contact, scope, source, created_at }: opt_outs::OptOut) -> OptOut {
    OptOut { id, contact, scope, source, created_at: Time(created_at) }
}
