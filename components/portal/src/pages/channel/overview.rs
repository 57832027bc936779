//! How a channel stands, and what to paste where.

use askama::Template;
use recado_api::bindings::{Binding, ListBindings};
use recado_api::channels::{Channel, ChannelKind};

use super::setup::{self, Step};
use super::{LIST, address, hold, serves, title};
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::{Button, Notice, Page};
use crate::{Result, words};

#[derive(Template)]
#[template(path = "channel/overview.html")]
struct Overview<'a> {
    l: Lang,
    channel: &'a Channel,
    /// The active one, or else one that could be switched on.
    binding: Option<Binding>,
    steps: Vec<Step>,
    platforms: Vec<(&'static str, Vec<Step>)>,
}

pub async fn show(v: &Visit, channel: &Channel) -> Result {
    let (l, address) = (v.l, address(channel));
    let bindings = v.api.all::<ListBindings, _>(&[], &[("channel_id", &channel.id)]).await?;
    let binding = bindings.into_iter().max_by_key(|binding| serves(binding, channel));
    let mut page = Page::new(v, &channel.name).under(title(l), LIST).intro(words::channel_kind(l, channel.kind));
    if channel.kind == ChannelKind::Voice {
        let question = l.t(
            "The current key will stop at once, and calls will fail until the platform has the new one. Go on?",
            "La clave actual dejará de funcionar, y las llamadas fallarán hasta que la plataforma tenga la nueva. ¿Continuar?",
        );
        let label = l.t("New API key", "Nueva clave de API");
        page = page.action(Button::post(label, format!("{address}/rotate-key")).risky(question))?;
    }
    page = page.action(Button::link(l.t("Edit", "Editar"), format!("{address}/edit")))?;
    if let Some(key) = &channel.api_key {
        let title = l.t("Copy the API key. It is shown only now.", "Copia la clave de API. Solo se muestra ahora.");
        page = page.with(&Notice::secret(l, title, key))?;
    }
    page.address = v.posted.then_some(address);
    page.parts.extend(hold(l, channel).transpose()?);
    let (steps, platforms) = (setup::steps(l, channel), setup::platforms(l, channel));
    page.with(&Overview { l, channel, binding, steps, platforms })?.respond()
}
