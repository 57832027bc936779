//! WhatsApp's updates as the store takes them.

use recado_runtime::{convert_refusal, screen};
use recado_store_client::inbox::{Arrival, ArrivalKind, Call, ContactChange, Reported, StatusReport, Update};
use recado_types::conversation::{Contact, EntryKind, Source};
use recado_whatsapp::webhook::{self, Kind, Sender, State};

pub fn convert(update: webhook::Update) -> Update {
    match update {
        webhook::Update::Message(message) => Update::Message(arrival(message)),
        webhook::Update::Status(status) => {
            let reported = match status.state {
                State::Sent => Reported::Sent,
                State::Delivered => Reported::Delivered,
                State::Read => Reported::Read,
                State::Failed(refusal) => Reported::Failed(convert_refusal(refusal)),
            };
            Update::Status(StatusReport { channel_id: status.message_id, entry_id: status.entry_id, reported })
        }
        webhook::Update::ContactChanged { previous, current } => {
            Update::ContactChanged(ContactChange { previous: contact(previous), current: contact(current) })
        }
        webhook::Update::Call { contact: caller, at } => Update::Call(Call { contact: contact(caller), at }),
    }
}

pub fn contact(contact: recado_whatsapp::contact::Contact) -> Contact {
    Contact { phone: contact.phone, user_id: contact.user_id, name: contact.name }
}

fn arrival(message: webhook::Message) -> Arrival {
    let from_customer = matches!(message.sender, Sender::Customer);
    let screened = from_customer && !matches!(message.kind, Kind::Archive | Kind::Silent);
    let kind = match message.kind {
        Kind::Text => ArrivalKind::New(EntryKind::Text),
        Kind::Voice => ArrivalKind::New(EntryKind::Voice),
        Kind::Image => ArrivalKind::New(EntryKind::Image),
        Kind::Withheld if from_customer => ArrivalKind::Withheld,
        Kind::Unreadable | Kind::Withheld => ArrivalKind::New(EntryKind::Unreadable),
        Kind::Silent => ArrivalKind::New(EntryKind::Silent),
        Kind::Archive => ArrivalKind::New(EntryKind::Archive),
        Kind::Edit { original } => ArrivalKind::Edit(original),
        Kind::Revoke { original } => ArrivalKind::Revoke(original),
    };
    Arrival {
        channel_id: message.id,
        contact: contact(message.contact),
        source: if from_customer { Source::Customer } else { Source::HumanCoexistence },
        kind,
        text: message.text,
        screening: screen(if screened { message.typed } else { String::new() }),
        quotes: message.quotes,
        choice: message.choice,
        media_id: message.media_id,
        written_at: message.at,
    }
}
