use std::collections::BTreeMap;

use recado_api::phone_numbers::*;
use recado_api::{List, Time, Usd};
use recado_channels::whatsapp::CATEGORIES;
use recado_config::mask::MASK;
use recado_store_client::phone_numbers as store;
use recado_types::money::USD;
use recado_web::{Call, Checks, Problem, Result, Router, variables};

use crate::{address, trimmed};

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(delete)
}

async fn create(call: Call<CreatePhoneNumber>) -> Result<PhoneNumber> {
    let config = call.body.config;
    let draft = store::PhoneNumberDraft {
        number: trimmed(call.body.number),
        external_id: trimmed(config.phone_number_id),
        api_base_url: or_metas(config.api_base_url),
        access_token: trimmed(config.access_token),
        app_secret: trimmed(config.app_secret),
        verify_token: trimmed(config.verify_token),
        extras: store::Extras {
            account_id: config.account_id.map(trimmed),
            messaging_account_id: config.messaging_account_id.map(trimmed),
            rates: rates(config.rates),
            messages_per_second: config.messages_per_second,
        },
    };
    let credentials = [&draft.access_token, &draft.app_secret, &draft.verify_token].map(Some);
    check(Some(&draft.number), Some(&draft.external_id), Some(&draft.api_base_url), credentials, &draft.extras).await?;
    Problem::stop_if(call.query)?;
    let webhook_url = webhook_url(&call.tenant).await?;
    Ok(show(store::create(call.tenant, draft).await?, &webhook_url))
}

async fn list(call: Call<ListPhoneNumbers>) -> Result<List<PhoneNumber>> {
    let webhook_url = webhook_url(&call.tenant).await?;
    let page = store::list(call.tenant, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, |number| show(number, &webhook_url)))
}

async fn get(call: Call<GetPhoneNumber>) -> Result<PhoneNumber> {
    let webhook_url = webhook_url(&call.tenant).await?;
    Ok(show(store::get(call.tenant, call.id).await?, &webhook_url))
}

async fn update(call: Call<UpdatePhoneNumber>) -> Result<PhoneNumber> {
    let config = call.body.config.given().unwrap_or_default();
    let patch = store::PhoneNumberPatch {
        number: call.body.number.given().map(trimmed),
        external_id: config.phone_number_id.map(trimmed),
        api_base_url: config.api_base_url.given().map(or_metas),
        access_token: config.access_token.map(trimmed),
        app_secret: config.app_secret.map(trimmed),
        verify_token: config.verify_token.map(trimmed),
        account_id: config.account_id.given().map(|id| id.map(trimmed)),
        messaging_account_id: config.messaging_account_id.given().map(|id| id.map(trimmed)),
        rates: config.rates.given().map(rates),
        messages_per_second: config.messages_per_second.given(),
    };
    let extras = store::Extras {
        account_id: patch.account_id.clone().flatten(),
        messaging_account_id: patch.messaging_account_id.clone().flatten(),
        rates: patch.rates.clone().unwrap_or_default(),
        messages_per_second: patch.messages_per_second.flatten(),
    };
    let credentials = [&patch.access_token, &patch.app_secret, &patch.verify_token].map(Option::as_ref);
    check(patch.number.as_ref(), patch.external_id.as_ref(), patch.api_base_url.as_deref(), credentials, &extras)
        .await?;
    Problem::stop_if(call.query)?;
    let webhook_url = webhook_url(&call.tenant).await?;
    Ok(show(store::update(call.tenant, call.id, patch, call.if_match).await?, &webhook_url))
}

async fn delete(call: Call<DeletePhoneNumber>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id).await?)
}

async fn check(
    number: Option<&String>,
    external_id: Option<&String>,
    api_base_url: Option<&str>,
    [access_token, app_secret, verify_token]: [Option<&String>; 3],
    extras: &store::Extras,
) -> Result<()> {
    let mut checks = Checks::default();
    checks.name("number", number);
    checks.extend(number.and_then(|number| recado_channels::number_key(number).err()).into_iter().collect());
    check_id(&mut checks, "config.phone_number_id", external_id);
    checks.url("config.api_base_url", api_base_url).await?;
    checks.credential("config.access_token", access_token);
    checks.credential("config.app_secret", app_secret);
    checks.credential("config.verify_token", verify_token);
    check_id(&mut checks, "config.account_id", extras.account_id.as_ref());
    check_id(&mut checks, "config.messaging_account_id", extras.messaging_account_id.as_ref());
    checks.range("config.messages_per_second", extras.messages_per_second, 1..=1000);
    for (category, rate) in extras.rates.iter().take(2 * CATEGORIES.len()) {
        if !CATEGORIES.contains(&category.as_str()) {
            checks.refuse(
                "config.rates",
                format_args!("has {category:.40}, which is none of: {}", CATEGORIES.join(", ")),
            );
        } else if *rate > 10 * USD {
            checks
                .refuse(&format!("config.rates.{category}"), "must be the dollars that one message costs, at most 10");
        }
    }
    checks.finish()
}

fn or_metas(api_base_url: Option<String>) -> String {
    address(api_base_url).unwrap_or_else(|| DEFAULT_API_BASE_URL.to_owned())
}

/// It becomes a segment of the Cloud API's URL.
pub fn check_id(checks: &mut Checks, field: &str, id: Option<&String>) {
    checks.name(field, id);
    if id.is_some_and(|id| !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))) {
        checks.refuse(field, "must be the id that Meta shows, not a name or a phone number");
    }
}

fn rates(rates: Option<BTreeMap<String, Usd>>) -> Vec<(String, i64)> {
    let by_category: BTreeMap<_, _> =
        rates.into_iter().flatten().map(|(category, Usd(rate))| (category.to_ascii_lowercase(), rate)).collect();
    by_category.into_iter().collect()
}

pub async fn webhook_url(tenant: &str) -> Result<String> {
    Ok(format!("{}/webhooks/whatsapp/{tenant}", variables::public_url().await?))
}

fn show(number: store::PhoneNumber, webhook_url: &str) -> PhoneNumber {
    PhoneNumber {
        id: number.id,
        channel: Channel::Whatsapp,
        number: number.number,
        config: WhatsappConfig {
            phone_number_id: number.external_id,
            access_token: MASK.to_owned(),
            app_secret: MASK.to_owned(),
            verify_token: MASK.to_owned(),
            api_base_url: Some(number.api_base_url),
            account_id: number.extras.account_id,
            messaging_account_id: number.extras.messaging_account_id,
            rates: Some(BTreeMap::from_iter(
                number.extras.rates.into_iter().map(|(category, rate)| (category, Usd(rate))),
            ))
            .filter(|rates| !rates.is_empty()),
            messages_per_second: number.extras.messages_per_second,
        },
        webhook_url: webhook_url.to_owned(),
        shared_webhook_url: webhook_url.rsplit_once('/').unwrap_or_default().0.to_owned(),
        last_webhook_accepted_at: number.webhook_accepted_at.map(Time),
        last_webhook_refused_at: number.webhook_refused_at.map(Time),
        on_business_app: number.on_business_app,
        held: number.hold.map(|hold| Hold { error: hold.error, retry_at: Time(hold.retry_at) }),
        created_at: Time(number.created_at),
        updated_at: Time(number.updated_at),
    }
}
