//! The functions that a platform offers for hanging up and transferring. All its others are ignored.

use serde_json::{Map, Value};

use crate::call::{Next, unpunctuated};
use crate::meta::json::{items, text};

const HANG_UPS: [&str; 3] = ["endCall", "end_call", "hang_up"];
const TRANSFERS: [&str; 3] = ["transferCall", "transfer_to_number", "transfer_call"];
const DESTINATIONS: [&str; 2] = ["destination", "transfer_number"];
/// ElevenLabs speaks it to the caller.
const FOR_THE_CALLER: &str = "client_message";
const REASON: &str = "Recado";

pub fn hangs_up(name: &str) -> bool {
    HANG_UPS.contains(&name)
}

pub fn transfers(name: &str) -> bool {
    TRANSFERS.contains(&name)
}

pub struct Functions {
    hang_up: Option<Value>,
    /// With where to.
    transfer: Option<(Value, String)>,
    /// Vapi holds back a short text until it is told to speak it.
    pub is_vapi: bool,
}

impl Functions {
    pub fn offered(body: &Value, transfer_to: Option<&str>) -> Self {
        let find = |is_it: fn(&str) -> bool| {
            let mut functions = items(&body["tools"]).iter().map(|tool| &tool["function"]);
            functions.find(|function| text(&function["name"]).is_some_and(is_it)).cloned()
        };
        let transfer = find(transfers).zip(transfer_to.map(str::to_owned));
        Self { hang_up: find(hangs_up), transfer, is_vapi: text(&body["call"]["orgId"]).is_some() }
    }

    pub fn can_transfer(&self) -> bool {
        self.transfer.is_some()
    }

    /// The name and the arguments of the call that does `next`. `filler` is said where the platform insists on words.
    pub fn call(&self, next: Next, filler: &str) -> Option<(&str, Value)> {
        let (function, to) = match next {
            Next::Listen => return None,
            Next::HangUp => (self.hang_up.as_ref()?, None),
            Next::Transfer => self.transfer.as_ref().map(|(function, to)| (function, Some(to.as_str())))?,
        };
        let (name, parameters, mut arguments) = (text(&function["name"])?, &function["parameters"], Map::new());
        for required in items(&parameters["required"]).iter().filter_map(text) {
            arguments.insert(required.into(), if required == FOR_THE_CALLER { filler } else { REASON }.into());
        }
        let declared = DESTINATIONS.into_iter().find(|name| parameters["properties"].get(name).is_some());
        // Vapi's has no schema of its own until it is given destinations.
        if let Some((argument, to)) = declared.or((name == TRANSFERS[0]).then_some(DESTINATIONS[0])).zip(to) {
            arguments.insert(argument.into(), as_listed(to, &parameters["properties"][argument]).into());
        }
        Some((name, arguments.into()))
    }
}

/// A platform that lists its destinations takes only its own spelling of one.
fn as_listed<'a>(to: &'a str, schema: &'a Value) -> &'a str {
    items(&schema["enum"]).iter().filter_map(text).find(|listed| unpunctuated(listed) == unpunctuated(to)).unwrap_or(to)
}
