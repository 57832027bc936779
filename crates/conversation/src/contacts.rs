//! One person is one thread, however they are spelled, and whatever number they move to.

use recado_types::conversation::Contact;
use recado_types::incoming::ContactChange;

use crate::{State, Thread};

/// How the rows of an absorbed thread must be moved.
pub struct Joined {
    /// Added to each entry's place.
    pub seq_offset: u64,
    /// Its entries up to here are in the joined history already.
    pub heard_seq: u64,
}

/// Whose are two threads that both answer to a contact.
pub enum Owner<'a> {
    /// They are one person's.
    Both,
    /// The contact is how this one used to be known.
    Late(&'a State),
    /// The phone number has gone from one person to another.
    PhonePassed { from: &'a State, to: &'a State },
}

impl<'a> Owner<'a> {
    pub fn among([one, other]: [&'a State; 2], contact: &Contact) -> Self {
        if let Some(own) = [one, other].into_iter().find(|state| state.thread.was_known_as(contact)) {
            return Self::Late(own);
        }
        match [one, other].map(|state| state.thread.is_someone_else_than(contact)) {
            [true, false] => Self::PhonePassed { from: one, to: other },
            [false, true] => Self::PhonePassed { from: other, to: one },
            _ => Self::Both,
        }
    }
}

impl Thread {
    /// Whether the contact is named by ids that this person has left behind, as in a message that comes late.
    fn was_known_as(&self, contact: &Contact) -> bool {
        let user_id = Contact { user_id: contact.user_id.clone(), ..Contact::UNKNOWN };
        self.channel.keys(&user_id).iter().any(|key| self.former_keys.contains(key))
    }

    /// The contact, should `other` be added to what is known.
    pub fn contact_with(&self, other: &Contact) -> Contact {
        let known = self.contact();
        if self.was_known_as(other) {
            return known;
        }
        let Contact { phone, claimed_phone, user_id, name } = other.clone();
        // Where a phone does not name the person, it is verified only for as long as it is vouched for.
        let known_phone = known.phone.filter(|_| self.rules().is_found_by_phone || *other == Contact::UNKNOWN);
        Contact {
            phone: phone.or(known_phone),
            claimed_phone: claimed_phone.or(known.claimed_phone),
            user_id: user_id.or(known.user_id),
            name: name.or(known.name),
        }
    }

    /// A phone number can pass to a stranger, and a user id cannot.
    pub fn is_someone_else_than(&self, contact: &Contact) -> bool {
        self.user_id.as_ref().zip(contact.user_id.as_ref()).is_some_and(|(own, other)| own != other)
            && !self.was_known_as(contact)
    }

    pub(crate) fn learn(&mut self, contact: &Contact) {
        Contact { phone: self.phone, claimed_phone: self.claimed_phone, user_id: self.user_id, name: self.name } =
            self.contact_with(contact);
    }
}

impl State {
    /// Makes the thread findable by this contact. Only `their_own` words change how they are addressed.
    pub(crate) fn recognise(&mut self, contact: &Contact, their_own: bool) {
        if self.thread.was_known_as(contact) {
            return;
        }
        if their_own || self.thread.contact() == Contact::UNKNOWN {
            self.thread.learn(contact);
        }
        for key in self.thread.channel.keys(contact) {
            self.thread.former_keys.retain(|former| *former != key);
            if !self.aliases.contains(&key) {
                self.aliases.push(key.clone());
                self.commit.new_aliases.push(key);
            }
        }
    }

    /// Whether the change was this thread's, and news.
    pub(crate) fn change_contact(&mut self, ContactChange { id, previous, current }: &ContactChange) -> bool {
        let is_next_owner = self.thread.is_someone_else_than(previous)
            && self.thread.is_someone_else_than(current)
            && previous.user_id != current.user_id;
        let applies = self.first_sight(change_mark(id)) && self.is_stored && !is_next_owner;
        if applies {
            self.thread.user_id = self.thread.user_id.take().or_else(|| previous.user_id.clone());
            self.replace_contact(current);
        }
        applies
    }

    /// The old phone may be given to a stranger, so it stops matching. An old user id still finds late messages.
    pub(crate) fn replace_contact(&mut self, current: &Contact) {
        let thread = &mut self.thread;
        let kept = thread.channel.keys(current);
        thread.former_keys.extend(thread.channel.keys(&Contact { phone: None, ..thread.contact() }));
        // A send or a call can have taught it a phone that the contact never wrote from.
        let phones = self.aliases.extract_if(.., |alias| !kept.contains(alias) && !thread.former_keys.contains(alias));
        self.commit.dropped_aliases.extend(phones);
        thread.former_keys.extend(self.commit.dropped_aliases.clone());
        thread.former_keys.retain(|key| !kept.contains(key));
        (thread.phone, thread.user_id) = (None, None);
        self.recognise(current, true);
    }

    /// Takes in a thread that turned out to be the same person's. `None` while a worker holds either.
    pub(crate) fn absorb(&mut self, newer: &Self) -> Option<Joined> {
        if self.is_held() || newer.is_held() {
            self.await_merge(&newer.id);
            return None;
        }
        let joined = Joined { seq_offset: self.thread.last_seq, heard_seq: newer.thread.heard_seq };
        let history = newer.history.clone().unwrap_or_default();
        self.messages().extend(history.messages);
        crate::history::join(self.knowledge(), history.knowledge);
        self.thread.join(newer.thread.clone());
        self.thread.twins.retain(|twin| ![&self.id, &newer.id].contains(&twin));
        Some(joined)
    }

    pub(crate) fn await_merge(&mut self, twin: &str) {
        if !self.thread.twins.iter().any(|known| known == twin) {
            self.thread.twins.push(twin.to_owned());
        }
    }

    pub fn is_held(&self) -> bool {
        self.thread.lease.is_some()
            || self.thread.run.as_ref().is_some_and(|run| !run.interrupted)
            || self.has_send_in_flight()
    }
}

pub fn change_mark(id: &str) -> String {
    format!("change {id}")
}

pub fn call_mark(id: &str) -> String {
    format!("call {id}")
}
