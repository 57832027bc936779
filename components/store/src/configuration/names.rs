//! How the configuration's enums are spelled in the database.

use recado_types::Named;

use crate::exports::access::Role;
use crate::exports::agent_bindings::Scope;
use crate::exports::tools::ToolFormat;

macro_rules! names {
    ($($kind:ident { $($case:ident = $name:literal),+ })+) => {$(
        impl Named for $kind {
            const ALL: &'static [Self] = &[$(Self::$case),+];
            const NAMES: &'static [&'static str] = &[$($name),+];

            fn name(self) -> &'static str {
                match self { $(Self::$case => $name),+ }
            }
        }
    )+};
}

names! {
    Role { Full = "full", Inbox = "inbox" }
    Scope { Conversation = "conversation", PhoneNumber = "phone_number", Tenant = "tenant" }
    ToolFormat { Declaration = "declaration", Flat = "flat", Recipe = "recipe" }
}
