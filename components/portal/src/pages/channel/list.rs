//! The channels that a tenant has, and the kinds that it can add.

use recado_api::bindings::ListBindings;
use recado_api::channels::{Channel, ChannelKind, ListChannels};
use serde_json::json;

use super::{LIST, address, hold, serves, title};
use crate::form::text;
use crate::session::Visit;
use crate::view::{Button, Cell, Page, Table};
use crate::{Result, words};

const KINDS: [ChannelKind; 5] =
    [ChannelKind::Web, ChannelKind::Voice, ChannelKind::TwilioVoice, ChannelKind::Messenger, ChannelKind::Instagram];

pub async fn channels(v: &Visit) -> Result {
    let (l, channels) = (v.l, v.api.all::<ListChannels, _>(&[], &[]).await?);
    let mut page = Page::new(v, title(l)).intro(l.t(
        "Where agents answer besides WhatsApp, which is under Numbers.",
        "Dónde responden los agentes además de WhatsApp, que está en Números.",
    ));
    if channels.is_empty() {
        return page.with(&offer(v))?.respond();
    }
    let bindings = v.api.all::<ListBindings, _>(&[], &[]).await?;
    let row = |channel: &Channel| {
        let state = words::channel_state(l, channel, bindings.iter().any(|binding| serves(binding, channel)));
        vec![
            Cell::Link(channel.name.clone(), address(channel)),
            Cell::Text(words::channel_kind(l, channel.kind).into()),
            Cell::Badge(state.text.into(), state.tone),
            Cell::Buttons(vec![Button::link(l.t("Edit", "Editar"), format!("{}/edit", address(channel)))]),
        ]
    };
    let heads = vec![l.t("Name", "Nombre"), l.t("Kind", "Tipo"), l.t("State", "Estado"), ""];
    page.parts = channels.iter().filter_map(|channel| hold(l, channel)).collect::<Result<_>>()?;
    page.action(Button::link(l.t("Add a channel", "Añadir un canal"), format!("{LIST}/new")).primary())?
        .with(&Table { heads, rows: channels.iter().map(row).collect(), ..Table::default() })?
        .respond()
}

pub fn kinds(v: &Visit) -> Result {
    Page::new(v, v.l.t("Add a channel", "Añadir un canal")).under(title(v.l), LIST).with(&offer(v))?.respond()
}

fn offer(v: &Visit) -> Table {
    let l = v.l;
    let row = |kind| {
        let form = format!("{LIST}/new/{}", text(&json!(kind)));
        vec![
            Cell::Link(words::channel_kind(l, kind).into(), form.clone()),
            Cell::Text(words::about_channel_kind(l, kind).into()),
            Cell::Buttons(vec![Button::link(l.t("Add", "Añadir"), form)]),
        ]
    };
    let heads = vec![l.t("Kind", "Tipo"), l.t("What it is", "Qué es"), ""];
    Table { heads, rows: KINDS.map(row).into(), ..Table::default() }
}
