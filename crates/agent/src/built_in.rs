//! The tools that Recado itself answers. Each is a row here and its handler.

use std::sync::LazyLock;

use recado_channels::Unasked;
use recado_config::slug::*;
use recado_config::version::MAX_TOOLS;
use recado_models::ToolSpec;
use recado_types::common::Timestamp;
use recado_types::conversation::EntryKind;
use recado_types::history::ToolCall;
use serde_json::{Value, json};

use crate::questions::Button;
use crate::{Step, Turn, enclosures, escalation, knowledge, questions, spoken, staff};

pub struct BuiltIn {
    pub slug: &'static str,
    description: &'static str,
    parameters: LazyLock<Value>,
    /// Whether it can work in this turn.
    is_offered: fn(&Turn) -> bool,
    /// Gives the call its result. `None` lets the turn go on.
    pub handle: fn(&mut Turn, Timestamp, &ToolCall) -> Option<Step>,
}

static BUILT_INS: [BuiltIn; 10] = [
    BuiltIn {
        slug: ESCALATE,
        description: "Passes the conversation to a person, when the customer asks for one, you cannot help, or it may be an \
        emergency. The customer is told.",
        parameters: LazyLock::new(escalation::parameters),
        is_offered: |_| true,
        handle: |turn, now, call| Some(turn.hand_off(now, call)),
    },
    BuiltIn {
        slug: END_CALL,
        description: "Says your last words and hangs up. Only once the caller is done.",
        parameters: LazyLock::new(spoken::parameters),
        is_offered: Turn::is_spoken,
        handle: Turn::end_call,
    },
    BuiltIn {
        slug: ASK_STAFF,
        description: "Asks staff something that the customer needs and that you cannot find out. You keep the conversation, \
        and are told the answer later. Never promise to check something without calling it.",
        parameters: LazyLock::new(staff::parameters),
        is_offered: Turn::has_room_to_ask,
        handle: Turn::ask_staff,
    },
    BuiltIn {
        slug: SEARCH_KNOWLEDGE,
        description: "Searches the business's own documents, such as menus, price lists and policies. Call it before you \
        answer anything about the business that you have not been told.",
        parameters: LazyLock::new(knowledge::parameters),
        is_offered: Turn::can_search,
        handle: Turn::search_knowledge,
    },
    BuiltIn {
        slug: STOP_MESSAGES,
        description: "Only when the customer asks the business to stop sending them messages or reminders. It cancels no booking.",
        parameters: LazyLock::new(|| json!({ "type": "object", "properties": {} })),
        is_offered: |turn| turn.channel.rules().unasked != Unasked::Never,
        handle: Turn::stop_messages,
    },
    BuiltIn {
        slug: OFFER_CHOICES,
        description: "Sends your whole reply with options to tap, and ends your turn.",
        parameters: LazyLock::new(questions::choice_parameters),
        is_offered: |turn| !turn.is_spoken(),
        handle: Turn::offer_choices,
    },
    BuiltIn {
        slug: SEND_FILE,
        description: "Sends a file with your reply.",
        parameters: LazyLock::new(enclosures::file_parameters),
        is_offered: |turn| !turn.is_spoken() && (!turn.plan.assets.is_empty() || !turn.tools.is_empty()),
        handle: Turn::send_file,
    },
    BuiltIn {
        slug: SEND_LOCATION,
        description: "Sends a map pin with your reply. Use only coordinates that you were given.",
        parameters: LazyLock::new(enclosures::place_parameters),
        is_offered: |turn| !turn.is_spoken() && turn.may_know_a_place(),
        handle: Turn::send_location,
    },
    BuiltIn {
        slug: REQUEST_LOCATION,
        description: "Sends your whole reply with a button to share their location, and ends your turn.",
        parameters: LazyLock::new(questions::request_parameters),
        is_offered: |turn| {
            turn.input.rehearsal.is_some() || turn.channel.rules().rich_kinds.contains(&EntryKind::LocationRequest)
        },
        handle: |turn, now, call| turn.ask_with_button(now, call, Button::Location),
    },
    BuiltIn {
        slug: REQUEST_PHONE,
        description: "Sends your whole reply with a button to share their phone number, and ends your turn.",
        parameters: LazyLock::new(questions::request_parameters),
        is_offered: |turn| {
            turn.input.contact.phone.is_none() && turn.channel.rules().rich_kinds.contains(&EntryKind::PhoneRequest)
        },
        handle: |turn, now, call| turn.ask_with_button(now, call, Button::Phone),
    },
];

impl BuiltIn {
    pub fn spec(&self) -> ToolSpec<'_> {
        ToolSpec { slug: self.slug, description: self.description, parameters: &self.parameters }
    }
}

impl Turn {
    /// A tenant's own tool keeps its slug, should a built-in one be given the same. Vendors take only so many tools.
    pub(crate) fn built_ins(&self) -> impl Iterator<Item = &'static BuiltIn> {
        let is_free = |slug| self.tools.iter().all(|tool| tool.planned.slug != slug);
        let offered = BUILT_INS.iter().filter(move |built_in| (built_in.is_offered)(self) && is_free(built_in.slug));
        offered.take(MAX_TOOLS.saturating_sub(self.tools.len()).max(1))
    }

    pub(crate) fn built_in(&self, slug: &str) -> Option<&'static BuiltIn> {
        self.built_ins().find(|built_in| built_in.slug == slug)
    }
}
