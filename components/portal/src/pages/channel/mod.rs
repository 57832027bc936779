//! Every channel but WhatsApp: web chats, phone lines, Facebook pages and Instagram accounts.

mod editor;
mod fields;
mod list;
mod overview;
mod setup;

use askama::Template;
use recado_api::bindings::Binding;
use recado_api::channels::{Channel, ChannelKind, DeleteChannel, GetChannel, RotateChannelKey};
use recado_api::phone_numbers::Hold;
use serde_json::json;

pub use self::fields::meta_secrets;
use crate::Result;
use crate::lang::Lang;
use crate::routes::no_such_page;
use crate::session::Visit;
use crate::view::{Html, redirect};

const LIST: &str = "/portal/channels";

pub async fn page(v: &Visit, path: &[&str]) -> Result {
    match (v.posted, path) {
        (false, []) => list::channels(v).await,
        (false, ["new"]) => list::kinds(v),
        (_, ["new", kind]) => {
            let kind: ChannelKind = serde_json::from_value(json!(kind)).map_err(|_| no_such_page(v.l))?;
            editor::create(v, kind).await
        }
        (false, [id]) => overview::show(v, &v.api.get::<GetChannel>(&[id], &[]).await?).await,
        (_, [id, "edit"]) => editor::edit(v, id).await,
        (true, [id, "rotate-key"]) => overview::show(v, &v.api.get::<RotateChannelKey>(&[id], &[]).await?).await,
        (true, [id, "delete"]) => v.api.get::<DeleteChannel>(&[id], &[]).await.map(|()| redirect(LIST)),
        _ => Err(no_such_page(v.l)),
    }
}

fn title(l: Lang) -> &'static str {
    l.t("Channels", "Canales")
}

fn address(channel: &Channel) -> String {
    format!("{LIST}/{}", channel.id)
}

fn serves(binding: &Binding, channel: &Channel) -> bool {
    binding.active && binding.channel_id.as_ref() == Some(&channel.id)
}

/// A notice, if the channel is held.
fn hold(l: Lang, channel: &Channel) -> Option<Result<Html>> {
    #[derive(Template)]
    #[template(path = "channel/hold.html")]
    struct Held<'a> {
        l: Lang,
        channel: &'a Channel,
        hold: &'a Hold,
    }
    channel.held.as_ref().map(|hold| Html::of(&Held { l, channel, hold }))
}
