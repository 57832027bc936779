//! Embedded Signup: a client connects their own number to the operator's Meta app, from a link.

use recado_api::phone_numbers::{ConnectStep, Step};
use recado_api::signup::*;
use recado_api::{List, Time};
use recado_channels::Kind;
use recado_channels::whatsapp::account::{self, APP_DATA};
use recado_outbound::Guard;
use recado_store_client::phone_numbers::{Extras, PhoneNumberDraft};
use recado_store_client::signups::{self, Link};
use recado_types::plan::ChannelAccess;
use recado_web::variables::{self, MetaApp};
use recado_web::{Call, Checks, Problem, Result, Router};

use crate::connecting::{Graph, all_went, check_pin, skipped};
use crate::phone_numbers::check_id;

const MOST_ACCOUNTS: usize = 5;

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(get).serve(delete).serve(open).serve(finish)
}

async fn app() -> Result<MetaApp> {
    let app = variables::meta_app().await?;
    if [app.id, app.secret, app.signup_config_id].contains(&"") {
        let detail = "This server has no Meta app. Its operator must set meta_app_id, meta_app_secret and meta_signup_config_id.";
        return Err(Problem::new(409, "no_meta_app", detail));
    }
    Ok(app)
}

async fn create(call: Call<CreateSignupLink>) -> Result<SignupLink> {
    let mut checks = Checks::default();
    checks.name("name", &call.body.name);
    checks.finish()?;
    app().await?;
    let (link, token) = signups::create(call.tenant, call.body.name).await?;
    Ok(SignupLink { url: Some(format!("{}/portal/connect/{token}", variables::public_url().await?)), ..show(link) })
}

async fn list(call: Call<ListSignupLinks>) -> Result<List<SignupLink>> {
    let page = signups::list(call.tenant, call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn get(call: Call<GetSignupLink>) -> Result<SignupLink> {
    Ok(show(signups::get(call.tenant, call.id).await?))
}

async fn delete(call: Call<DeleteSignupLink>) -> Result<()> {
    Ok(signups::delete(call.tenant, call.id).await?)
}

fn show(Link { id, name, phone_number_id, expires_at, created_at }: Link) -> SignupLink {
    SignupLink { id, name, url: None, phone_number_id, expires_at: Time(expires_at), created_at: Time(created_at) }
}

async fn open(call: Call<OpenSignup>) -> Result<Signup> {
    let (invitation, app) = (signups::open(call.path.get("token").to_owned()).await?, app().await?);
    Ok(Signup { name: invitation.name, app_id: app.id.to_owned(), config_id: app.signup_config_id.to_owned() })
}

async fn finish(call: Call<FinishSignup>) -> Result<SignupResult> {
    let (invitation, app, grant) = (signups::open(call.path.get("token").to_owned()).await?, app().await?, call.body);
    let (accounts, pin) =
        (accounts_of(&grant)?, check_pin(grant.pin.as_deref())?.map_or_else(random_pin, |pin| Ok(pin.to_owned()))?);
    let mut access = ChannelAccess {
        kind: Kind::WhatsApp.name().into(),
        api_base_url: app.api_base_url.into(),
        external_id: String::new(),
        access_token: String::new(),
        account_id: None,
        messaging_account_id: None,
    };
    let secrets = [app.secret, &grant.code, &pin];
    let granted =
        graph(&access, secrets).ask(account::exchange_code(&access, app.id, app.secret, grant.code.trim())).await;
    let token =
        granted.and_then(|answer| account::granted_token(&answer).map(str::to_owned).ok_or("it gave no token".into()));
    access.access_token =
        token.map_err(|cause| Problem::invalid("code", format_args!("was not taken by Meta: {cause}")))?;
    let (number, is_connected) = find_number(&mut access, &accounts, grant.phone_number_id.as_deref(), secrets).await?;
    access.messaging_account_id = access.account_id.clone().filter(|_| accounts.len() > 1);

    let on_business_app = grant.is_on_biz_app == Some(true);
    signups::save_number(invitation.clone(), draft(&access, &number, app.secret), on_business_app).await?;
    let graph = graph(&access, secrets);
    let mut steps = vec![graph.subscribe().await];
    steps.push(match on_business_app || is_connected {
        true => skipped(Step::Register, "The number is registered already."),
        false => graph.register(&pin).await,
    });
    // Past chats are a courtesy, and can be asked for only once.
    let connected = all_went(&steps);
    if connected {
        signups::use_up(invitation).await?;
        steps.extend(if on_business_app { sync(&graph).await } else { Vec::new() });
    }
    Ok(SignupResult { number, connected, steps })
}

/// The address is the operator's own.
fn graph<'a>(access: &'a ChannelAccess, secrets: [&'a str; 3]) -> Graph<'a> {
    Graph { guard: Guard::unrestricted(), access, secrets: secrets.into() }
}

fn accounts_of(grant: &SignupGrant) -> Result<Vec<&String>> {
    let mut accounts = Vec::from_iter(grant.messaging_account_ids.iter().flatten());
    accounts.extend(grant.waba_id.as_ref().filter(|_| accounts.is_empty()));
    let mut checks = Checks::default();
    checks.credential("code", &grant.code);
    check_id(&mut checks, "phone_number_id", grant.phone_number_id.as_ref());
    if !(1..=MOST_ACCOUNTS).contains(&accounts.len()) {
        checks.refuse("waba_id", format_args!("is required, or else 1 to {MOST_ACCOUNTS} messaging_account_ids"));
    }
    accounts.iter().take(MOST_ACCOUNTS).for_each(|id| check_id(&mut checks, "waba_id", Some(id)));
    checks.finish().map(|()| accounts)
}

/// The browser's ids are only claims, until the new token lists the number. Gives it as written, and whether it is registered.
async fn find_number(
    access: &mut ChannelAccess,
    accounts: &[&String],
    wanted: Option<&str>,
    secrets: [&str; 3],
) -> Result<(String, bool)> {
    let mut cause = "is none of the account's numbers".to_owned();
    for account_id in accounts {
        access.account_id = Some((*account_id).clone());
        let answer = graph(access, secrets).ask(account::list_numbers(access)).await;
        let answer =
            answer.inspect_err(|refusal| cause = format!("could not be looked up: {refusal}")).unwrap_or_default();
        let mut listed = account::listed_numbers(&answer);
        listed.retain(|number| wanted.is_none_or(|id| id == number.id));
        match &listed[..] {
            [only] => {
                access.external_id = only.id.to_owned();
                return Ok((only.number.to_owned(), only.is_connected));
            }
            [_, ..] => cause = "is required, since the account has several numbers".into(),
            [] => {}
        }
    }
    Err(Problem::invalid("phone_number_id", cause))
}

fn draft(access: &ChannelAccess, number: &str, app_secret: &str) -> PhoneNumberDraft {
    let ChannelAccess { api_base_url, external_id, access_token, account_id, messaging_account_id, .. } =
        access.clone();
    PhoneNumberDraft {
        number: number.to_owned(),
        external_id,
        api_base_url,
        access_token,
        app_secret: app_secret.to_owned(),
        verify_token: String::new(),
        extras: Extras { account_id, messaging_account_id, rates: Vec::new(), messages_per_second: None },
    }
}

async fn sync(graph: &Graph<'_>) -> Vec<ConnectStep> {
    let mut steps = Vec::new();
    for (sync_type, done) in
        APP_DATA.into_iter().zip(["The app's contacts were asked for.", "Its past chats were asked for."])
    {
        steps.push(graph.step(Step::Sync, account::request_app_data(graph.access, sync_type), done).await);
    }
    steps
}

/// Nobody needs to know it: the number's owner can set another in WhatsApp Manager.
fn random_pin() -> Result<String> {
    Ok(format!("{:06}", getrandom::u32().map_err(Problem::internal)? % 1_000_000))
}
