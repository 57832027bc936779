//! Call-back requests, and the one contact card that each customer can have.

use recado_types::sandbox::{Callback, Details, Entry, Person};

use super::{CALLBACK, kind_of, reference, saved, show};
use crate::call::{Call, Done, Refusal, Result, conflict, invalid};

pub fn request_callback(call: &Call) -> Result<Done> {
    let fields = call.fields;
    let callback = Callback {
        reason: fields.text("reason")?.into(),
        when: fields.owned("when")?,
        phone: fields.owned("other_number")?,
    };
    match call.own().find(|entry| kind_of(entry) == CALLBACK && !entry.cancelled) {
        Some(open) => Err(conflict(format!("This customer is already waiting for a call: {}.", reference(open)))),
        None => Ok(saved(call.new_entry(Details::Callback(callback)))),
    }
}

pub fn get_contact(call: &Call) -> Result<Done> {
    let (entry, _) = card(call).ok_or_else(|| Refusal::new(404, "This customer is not on file."))?;
    Ok(Done::new(show(entry), None))
}

pub fn save_contact(call: &Call) -> Result<Done> {
    let (name, email) = (call.fields.text("name")?.into(), call.fields.owned("email")?);
    let is_address =
        |email: &str| email.split_once('@').is_some_and(|(user, host)| !user.is_empty() && host.contains('.'));
    if !email.as_deref().is_none_or(is_address) {
        return Err(invalid("email is not an email address."));
    }
    Ok(saved(match card(call) {
        Some((entry, old)) => {
            Entry { details: Details::Person(Person { name, email: email.or(old.email.clone()) }), ..entry.clone() }
        }
        None => call.new_entry(Details::Person(Person { name, email })),
    }))
}

fn card<'a>(call: &Call<'a>) -> Option<(&'a Entry, &'a Person)> {
    call.own().find_map(|entry| if let Details::Person(person) = &entry.details { Some((entry, person)) } else { None })
}
