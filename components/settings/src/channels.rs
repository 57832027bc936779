use recado_api::channels::*;
use recado_api::phone_numbers::Hold;
use recado_api::{List, Object, Time};
use recado_channels::Kind;
use recado_channels::settings::{self, Form, Setting};
use recado_config::mask::MASK;
use recado_store_client::channels as store;
use recado_types::common::FieldError;
use recado_web::{Call, Checks, Problem, Result, Router, variables};
use serde_json::{Value, json};

use crate::trimmed;

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(rotate_key).serve(delete)
}

async fn create(call: Call<CreateChannel>) -> Result<Channel> {
    let (kind, name) = (Kind::named(json!(call.body.kind).as_str().unwrap_or_default()), trimmed(call.body.name));
    let given = call.body.config.unwrap_or_default();
    let config = check(kind, Some(&name), given.clone(), settings::missing(kind, &given)).await?;
    Problem::stop_if(call.query)?;
    let (channel, key) = store::create(call.tenant.clone(), kind.name().into(), name, config).await?;
    Ok(show(channel, &call.tenant, variables::public_url().await?, Some(key)))
}

async fn list(call: Call<ListChannels>) -> Result<List<Channel>> {
    let (page, public_url) = (store::list(call.tenant.clone(), call.page).await?, variables::public_url().await?);
    Ok(List::of(page.items, page.next_cursor, |channel| show(channel, &call.tenant, public_url, None)))
}

async fn get(call: Call<GetChannel>) -> Result<Channel> {
    Ok(show(store::get(call.tenant.clone(), call.id).await?, &call.tenant, variables::public_url().await?, None))
}

async fn update(call: Call<UpdateChannel>) -> Result<Channel> {
    let (kind, name) = (
        Kind::named(&store::get(call.tenant.clone(), call.id.clone()).await?.kind),
        call.body.name.given().map(trimmed),
    );
    if call.body.kind.get().is_some_and(|given| json!(given) != kind.name()) {
        return Err(Problem::invalid("kind", "cannot change: add another channel"));
    }
    let changes = check(kind, name.as_ref(), call.body.config.given().unwrap_or_default(), Vec::new()).await?;
    Problem::stop_if(call.query)?;
    Ok(show(
        store::update(call.tenant.clone(), call.id, name, changes, call.if_match).await?,
        &call.tenant,
        variables::public_url().await?,
        None,
    ))
}

async fn rotate_key(call: Call<RotateChannelKey>) -> Result<Channel> {
    let channel = store::get(call.tenant.clone(), call.id.clone()).await?;
    if Kind::named(&channel.kind) != Kind::Voice {
        return Err(Problem::invalid("id", "must be a voice channel's, since no other has an api_key"));
    }
    let key = store::rotate_key(call.tenant.clone(), call.id).await?;
    Ok(show(channel, &call.tenant, variables::public_url().await?, Some(key)))
}

async fn delete(call: Call<DeleteChannel>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id).await?)
}

/// The config as it is stored. `missing` are refused with its other faults.
async fn check(kind: Kind, name: Option<&String>, mut given: Object, missing: Vec<FieldError>) -> Result<String> {
    let mut checks = Checks::default();
    checks.name("name", name);
    checks.extend(missing);
    let is_address = |setting: &&Setting| matches!(setting.form, Form::ApiUrl(_) | Form::Destination);
    for setting in kind.rules().settings.iter().filter(is_address) {
        if setting.text(&given).is_some_and(|text| text.trim().is_empty()) {
            given.insert(setting.name.to_owned(), Value::Null);
        }
    }
    let config = settings::check(kind, given, MASK).map_err(|errors| checks.extend(errors)).unwrap_or_default();
    for setting in kind.rules().settings.iter().filter(|setting| matches!(setting.form, Form::ApiUrl(_))) {
        checks.url(&setting.field(), setting.text(&config)).await?;
    }
    checks.finish().map(|()| Value::Object(config).to_string())
}

fn show(stored: store::Channel, tenant: &str, public_url: &str, key: Option<String>) -> Channel {
    let (id, name) = (&stored.id, &stored.kind);
    let kind = serde_json::from_value(json!(name)).unwrap_or(ChannelKind::Web);
    let chat_url = (kind == ChannelKind::Web).then(|| format!("{public_url}/chat/{id}"));
    let shared_webhook_url = matches!(kind, ChannelKind::Messenger | ChannelKind::Instagram)
        .then(|| format!("{public_url}/webhooks/{name}"));
    let twilio_url = (kind == ChannelKind::TwilioVoice).then(|| format!("{public_url}/webhooks/twilio/{id}"));
    Channel {
        kind,
        embed: chat_url.as_ref().map(|url| format!(r#"<script src="{url}/widget.js" async></script>"#)),
        chat_url,
        base_url: (kind == ChannelKind::Voice).then(|| format!("{public_url}/voice/{id}")),
        api_key: key.filter(|_| kind == ChannelKind::Voice),
        webhook_url: twilio_url.or(shared_webhook_url.as_ref().map(|shared| format!("{shared}/{tenant}"))),
        shared_webhook_url,
        id: stored.id,
        name: stored.name,
        config: serde_json::from_str(&stored.config).unwrap_or_default(),
        held: stored.hold.map(|hold| Hold { error: hold.error, retry_at: Time(hold.retry_at) }),
        last_webhook_accepted_at: stored.webhook_accepted_at.map(Time),
        last_webhook_refused_at: stored.webhook_refused_at.map(Time),
        created_at: Time(stored.created_at),
        updated_at: Time(stored.updated_at),
    }
}
