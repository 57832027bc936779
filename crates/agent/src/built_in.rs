//! The tools that Recado itself answers. Each is a row here and its handler.

use std::sync::LazyLock;

use recado_config::slug::{ASK_STAFF, ESCALATE, SEARCH_KNOWLEDGE};
use recado_models::ToolSpec;
use recado_types::common::Timestamp;
use recado_types::history::ToolCall;
use serde_json::Value;

use crate::{Step, Turn, escalation, knowledge, staff};

pub struct BuiltIn {
    pub slug: &'static str,
    description: &'static str,
    parameters: LazyLock<Value>,
    /// Whether it can work in this turn.
    is_offered: fn(&Turn) -> bool,
    /// Gives the call its result. `None` lets the turn go on.
    pub handle: fn(&mut Turn, Timestamp, &ToolCall) -> Option<Step>,
}

static BUILT_INS: [BuiltIn; 3] = [
    BuiltIn {
        slug: ESCALATE,
        description: "Passes the conversation to a person, when the customer asks for one, you cannot help, or it may be an \
        emergency. The customer is told.",
        parameters: LazyLock::new(escalation::parameters),
        is_offered: |_| true,
        handle: |turn, now, call| Some(turn.hand_off(now, call)),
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
];

impl BuiltIn {
    pub fn spec(&self) -> ToolSpec<'_> {
        ToolSpec { slug: self.slug, description: self.description, parameters: &self.parameters }
    }
}

impl Turn {
    /// A tenant's own tool keeps its slug, should a built-in one be given the same.
    pub(crate) fn built_ins(&self) -> impl Iterator<Item = &'static BuiltIn> {
        let is_free = |slug| self.tools.iter().all(|tool| tool.planned.slug != slug);
        BUILT_INS.iter().filter(move |built_in| (built_in.is_offered)(self) && is_free(built_in.slug))
    }

    pub(crate) fn built_in(&self, slug: &str) -> Option<&'static BuiltIn> {
        self.built_ins().find(|built_in| built_in.slug == slug)
    }
}
