use recado_api::phone_numbers::*;
use recado_api::{List, Time};
use recado_config::mask::MASK;
use recado_store_client::phone_numbers as store;
use recado_web::{Call, Checks, Problem, Result, Router, variables};

use crate::trimmed;

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(update).serve(delete)
}

async fn create(call: Call<CreatePhoneNumber>) -> Result<PhoneNumber> {
    let config = call.body.config;
    let draft = store::PhoneNumberDraft {
        number: trimmed(call.body.number),
        external_id: trimmed(config.phone_number_id),
        api_base_url: config.api_base_url.map_or_else(|| DEFAULT_API_BASE_URL.to_owned(), trimmed),
        access_token: trimmed(config.access_token),
        app_secret: trimmed(config.app_secret),
        verify_token: trimmed(config.verify_token),
    };
    let credentials = [&draft.access_token, &draft.app_secret, &draft.verify_token].map(Some);
    check(Some(&draft.number), Some(&draft.external_id), Some(&draft.api_base_url), credentials).await?;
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
        api_base_url: config.api_base_url.map(trimmed),
        access_token: config.access_token.map(trimmed),
        app_secret: config.app_secret.map(trimmed),
        verify_token: config.verify_token.map(trimmed),
    };
    let credentials = [&patch.access_token, &patch.app_secret, &patch.verify_token].map(Option::as_ref);
    check(patch.number.as_ref(), patch.external_id.as_ref(), patch.api_base_url.as_deref(), credentials).await?;
    Problem::stop_if(call.query)?;
    let webhook_url = webhook_url(&call.tenant).await?;
    Ok(show(store::update(call.tenant, call.id, patch).await?, &webhook_url))
}

async fn delete(call: Call<DeletePhoneNumber>) -> Result<()> {
    Ok(store::delete(call.tenant, call.id).await?)
}

async fn check(
    number: Option<&String>,
    external_id: Option<&String>,
    api_base_url: Option<&str>,
    [access_token, app_secret, verify_token]: [Option<&String>; 3],
) -> Result<()> {
    let mut checks = Checks::default();
    checks.name("number", number);
    checks.extend(number.and_then(|number| recado_channels::number_key(number).err()).into_iter().collect());
    checks.name("config.phone_number_id", external_id);
    // The id becomes a segment of the Cloud API's URL.
    if external_id.is_some_and(|id| !id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))) {
        checks.refuse("config.phone_number_id", "must be the id that Meta shows beside the number, not the number");
    }
    checks.url("config.api_base_url", api_base_url).await?;
    checks.credential("config.access_token", access_token);
    checks.credential("config.app_secret", app_secret);
    checks.credential("config.verify_token", verify_token);
    checks.finish()
}

async fn webhook_url(tenant: &str) -> Result<String> {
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
        },
        webhook_url: webhook_url.to_owned(),
        created_at: Time(number.created_at),
        updated_at: Time(number.updated_at),
    }
}
