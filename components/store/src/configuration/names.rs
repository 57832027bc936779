//! How the configuration's enums are spelled in the database.

use crate::exports::access::{Role, UserRole};
use crate::exports::agent_bindings::Scope;
use crate::exports::tools::ToolFormat;

recado_types::named! {
    Role { Full = "full", Inbox = "inbox" }
    UserRole { Owner = "owner", Builder = "builder", Desk = "desk" }
    Scope { Conversation = "conversation", PhoneNumber = "phone_number", Channel = "channel", Tenant = "tenant" }
    ToolFormat { Declaration = "declaration", Flat = "flat", Recipe = "recipe" }
}
