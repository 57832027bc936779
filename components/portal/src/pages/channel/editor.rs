//! Making and editing a channel.

use recado_api::channels::{ChannelKind, CreateChannel, GetChannel, UpdateChannel};
use serde_json::{Value, json};

use super::{LIST, address, fields, overview, title};
use crate::form::Form;
use crate::session::Visit;
use crate::view::{Button, Page, redirect};
use crate::{Result, words};

pub async fn create(v: &Visit, kind: ChannelKind) -> Result {
    let (l, mut form) = (v.l, Form::new(v.l, &v.path, fields::of(v.l, kind)));
    let mut page =
        Page::new(v, words::channel_kind(l, kind)).under(title(l), LIST).intro(words::about_channel_kind(l, kind));
    if v.posted {
        let saving = async {
            let mut body = form.read(&v.form, false)?;
            body["kind"] = json!(kind);
            v.api.send::<CreateChannel>(&[], &body).await
        };
        match saving.await {
            // A redirect would lose the key.
            Ok(channel) if channel.api_key.is_some() => return overview::show(v, &channel).await,
            Ok(channel) => return Ok(redirect(&address(&channel))),
            Err(problem) => page.status = form.refuse(problem)?,
        }
    } else {
        form.show(with_defaults(json!({})));
    }
    page.with(&form)?.respond()
}

pub async fn edit(v: &Visit, id: &str) -> Result {
    let (l, channel) = (v.l, v.api.get::<GetChannel>(&[id], &[]).await?);
    let fields = fields::of(l, channel.kind);
    let settings: Vec<_> = fields.iter().filter_map(|field| field.path.strip_prefix("config.")).collect();
    let mut form = Form::new(l, &v.path, fields);
    let mut page = Page::new(v, &channel.name)
        .under(title(l), LIST)
        .intro(words::channel_kind(l, channel.kind))
        .action(Button::delete(l, format!("{}/delete", address(&channel))))?;
    if v.posted {
        let saving = async {
            let mut body = form.read(&v.form, false)?;
            // The API keeps what `config` leaves out, so a blank goes as null.
            body["config"] = settings.iter().map(|name| (*name, body["config"][name].clone())).collect();
            v.api.patch::<UpdateChannel>(&[id], v.form.get("etag"), &body).await
        };
        match saving.await {
            Ok(_) => return Ok(redirect(&address(&channel))),
            Err(problem) => page.status = form.refuse_edit(problem, with_defaults(json!(channel)))?,
        }
    } else {
        form.show(with_defaults(json!(channel)));
    }
    page.with(&form)?.respond()
}

/// A switch cannot be blank, so it shows what holds when it was never set.
fn with_defaults(mut channel: Value) -> Value {
    channel["config"]["call_button"] = json!(channel["config"]["call_button"] != false);
    channel
}
