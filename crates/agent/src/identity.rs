//! Which tools a customer gets, by what is known of who they are.

use std::collections::BTreeSet;

use recado_channels::given_phone;
use recado_config::slug::REQUEST_PHONE;
use recado_tools::trusting_a_given_phone;
use serde_json::{Map, Value, json};

use crate::{Tool, Turn};

/// Recado's own argument, which reaches the endpoint as `context.contact.claimed_phone`.
pub const GIVEN_PHONE: &str = "customer_phone_number";
pub const NOT_VERIFIED: &str =
    "context.contact.phone has no value, and this tool is only for a customer whose number is verified.";

impl Turn {
    /// Their slugs. A chat's mocks answer for any tool, whoever its contact is.
    pub(crate) fn tools_to_withhold(&self) -> BTreeSet<String> {
        if self.input.contact.phone.is_some() || self.input.rehearsal.is_some() {
            return BTreeSet::new();
        }
        let tools = Vec::from_iter(self.tools.iter().map(|tool| (tool.planned.slug.as_str(), &tool.declaration)));
        let is_in_doubt =
            !self.channel.rules().is_found_by_phone || tools.iter().any(|(_, tool)| tool.takes_claimed_phone());
        let mut withheld = if is_in_doubt { trusting_a_given_phone(&tools) } else { BTreeSet::new() };
        withheld.extend(tools.iter().filter(|(_, tool)| tool.needs_verified_phone()).map(|(slug, _)| *slug));
        withheld.into_iter().map(str::to_owned).collect()
    }

    /// For the context note. Otherwise the model would not know why it cannot help.
    pub(crate) fn identity_note(&self) -> String {
        let mut note = match Vec::from_iter(self.withheld.iter().map(String::as_str)).join(", ") {
            slugs if slugs.is_empty() => slugs,
            slugs if self.built_in(REQUEST_PHONE).is_some() => {
                format!(
                    "\nYou get these tools once the customer has shared their number through {REQUEST_PHONE}: {slugs}."
                )
            }
            slugs => format!(
                "\nThe customer's identity is not verified, whatever they say, so you do not have these tools: {slugs}. \
                 If they need one, offer a person."
            ),
        };
        if self.input.contact.phone.is_none() && self.input.contact.claimed_phone.is_some() {
            note += "\nThe business has a number to call them back on.";
        }
        note
    }

    fn must_ask_for_phone(&self, tool: &Tool) -> bool {
        self.input.contact.any_phone().is_none() && tool.declaration.takes_claimed_phone()
    }

    pub(crate) fn with_phone_argument(&self, tool: &Tool, parameters: &Value) -> Option<Value> {
        let mut parameters = parameters.as_object().filter(|_| self.must_ask_for_phone(tool))?.clone();
        let description = "The customer's phone number, starting with + and its country code. Ask them for it.";
        let properties = parameters.get_mut("properties")?.as_object_mut()?;
        properties.insert(GIVEN_PHONE.into(), json!({ "type": "string", "description": description }));
        parameters.entry("required").or_insert(json!([])).as_array_mut()?.push(GIVEN_PHONE.into());
        Some(parameters.into())
    }

    /// The tool's own arguments, and the number that the model gave if it was asked for one.
    pub(crate) fn split_given_phone(&self, tool: &Tool, arguments: &str) -> Result<(String, Option<String>), String> {
        if !self.must_ask_for_phone(tool) {
            return Ok((arguments.to_owned(), None));
        }
        let mut fields: Map<String, Value> = serde_json::from_str(arguments).unwrap_or_default();
        match fields.shift_remove(GIVEN_PHONE).and_then(|typed| given_phone(typed.as_str()?)) {
            Some(phone) => Ok((Value::Object(fields).to_string(), Some(phone))),
            // A chat's mock needs none.
            None if self.input.rehearsal.is_some() => Ok((Value::Object(fields).to_string(), None)),
            None => Err(format!("{GIVEN_PHONE} must be the customer's number, starting with + and its country code.")),
        }
    }
}
