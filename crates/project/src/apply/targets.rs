//! Only one active binding may serve a target: the tenant, a number, one contact on a number, or a channel.

use anyhow::Result;
use recado_api::bindings::{Binding, UpdateBinding};
use recado_api::channels::Channel;
use recado_api::phone_numbers::PhoneNumber;
use serde_json::json;

use super::settings::{Known, same_contact};
use super::{Action, Pass};
use crate::project::{self, Item};
use crate::yaml::Text;

/// What a binding can answer on.
pub struct Lines {
    pub numbers: Known<PhoneNumber>,
    pub channels: Known<Channel>,
}

pub struct Target {
    pub number: Option<String>,
    pub contact: Option<String>,
    pub channel: Option<String>,
}

impl Target {
    /// With the environment's values.
    pub fn of(item: &Item<project::Binding>) -> Result<Self> {
        let expand = |field, typed: &Option<Text>| {
            typed.as_ref().map(|typed| item.place.field(field).expand(&typed.0)).transpose()
        };
        Ok(Self {
            number: expand("number", &item.fields.number)?,
            contact: expand("contact", &item.fields.contact)?,
            channel: expand("channel", &item.fields.channel)?.map(|name| name.trim().to_owned()),
        })
    }

    /// `None` for an inactive one.
    fn declared(item: &Item<project::Binding>) -> Result<Option<Self>> {
        Ok(Some(Self::of(item)?).filter(|_| item.fields.active != Some(false)))
    }

    fn stored(binding: &Binding, lines: &Lines) -> Self {
        let channel = lines.channels.stored.iter().find(|channel| Some(&channel.id) == binding.channel_id.as_ref());
        let number = lines.numbers.stored.iter().find(|number| Some(&number.id) == binding.phone_number_id.as_ref());
        Self {
            number: number.map(|number| number.number.clone()),
            contact: binding.contact.clone(),
            channel: channel.map(|channel| channel.name.clone()),
        }
    }

    fn is(&self, other: &Self) -> bool {
        let same = |left: &Option<String>, right: &Option<String>| match (left, right) {
            (Some(left), Some(right)) => same_contact(left, right),
            _ => left == right,
        };
        same(&self.number, &other.number) && same(&self.contact, &other.contact) && self.channel == other.channel
    }
}

pub fn require_distinct(declared: &[Item<project::Binding>]) -> Result<()> {
    let mut taken: Vec<(&str, Target)> = Vec::new();
    for item in declared {
        let Some(target) = Target::declared(item)? else { continue };
        if let Some((earlier, _)) = taken.iter().find(|(_, earlier)| earlier.is(&target)) {
            return Err(item.place.error(format!(
                "answers the same contacts as {earlier}. Give one of them another `number` or `channel`, or `active: false`."
            )));
        }
        taken.push((&item.name, target));
    }
    Ok(())
}

impl Pass<'_> {
    /// Deactivates the binding that holds the item's target. One of the project's own is on its way to another.
    pub(super) async fn make_way(
        &mut self,
        item: &Item<project::Binding>,
        declared: &[Item<project::Binding>],
        lines: &Lines,
        stored: &mut [Binding],
    ) -> Result<()> {
        let Some(target) = Target::declared(item)? else { return Ok(()) };
        let is_in_the_way =
            |it: &&mut Binding| it.active && it.name != item.name && Target::stored(it, lines).is(&target);
        let Some(holder) = stored.iter_mut().find(is_in_the_way) else { return Ok(()) };
        if !declared.iter().any(|own| own.name == holder.name) {
            if !self.takes_over {
                return Err(item.place.error(format!(
                    "the binding {0} already answers these contacts, and is not in the project. Pass --take-over to \
                     deactivate {0}, or give this one its name, or another `number` or `channel`.",
                    holder.name
                )));
            }
            self.record(
                Action::Update,
                "binding",
                &holder.name,
                vec!["- active: true".into(), "+ active: false".into()],
            );
        }
        self.write::<UpdateBinding>(&[&holder.id], &json!({"active": false}), &item.place).await?;
        holder.active = false;
        Ok(())
    }
}
