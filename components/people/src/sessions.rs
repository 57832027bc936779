use recado_api::Time;
use recado_api::sessions::*;
use recado_store_client::sessions::{self as store, Account};
use recado_store_client::users;
use recado_types::common::{FieldError, Person, StoreError};
use recado_web::{Call, Checks, Problem, Result, Router, credential, views};

use crate::passwords::{self, MEMBERS, STRANGERS};
use crate::users::plain_email;

const LONGEST_EMAIL: usize = 320;

pub fn routes(router: Router) -> Router {
    router
        .serve(sign_in)
        .serve(sign_out)
        .serve(get_invitation)
        .serve(accept_invitation)
        .serve(change_password)
        .serve(open_console)
        .serve(async |call: Call<EnterTenant>| Ok(show(store::enter(call.id, call.actor.session_id).await?)))
}

async fn sign_in(call: Call<SignIn>) -> Result<Session> {
    match call.body {
        Credentials { key: Some(key), email: None, password: None, tenant: None, .. } => {
            let session = store::open_for_key(key.trim().to_owned()).await?;
            session.map(show).ok_or_else(|| Problem::unauthorized("The API key is unknown or revoked."))
        }
        Credentials { key: None, email: Some(email), password: Some(password), tenant, device_tokens } => {
            by_password(plain_email(&email), password, tenant, device_tokens.unwrap_or_default()).await
        }
        _ => Err(Problem::invalid("email", "give email and password, or else only key")),
    }
}

async fn by_password(email: String, password: String, slug: Option<String>, devices: Vec<String>) -> Result<Session> {
    let mut checks = Checks::default();
    checks.length("email", &email, LONGEST_EMAIL);
    checks.length("password", &password, passwords::LONGEST);
    if devices.len() > MOST_DEVICE_TOKENS {
        checks.refuse("device_tokens", format_args!("must list at most {MOST_DEVICE_TOKENS} tokens"));
    }
    checks.finish()?;
    let wrong = || Problem::unauthorized("The e-mail address or the password is wrong.");
    let is_wanted = |account: &Account| slug.iter().all(|slug| slug.trim().eq_ignore_ascii_case(&account.tenant_slug));
    let mut accounts = match passwords::verify(STRANGERS, &email, &password, is_wanted).await {
        // A flood can also keep the lock under which its tries are counted.
        Err(limited) if matches!(limited.status, 429 | 503) && !devices.is_empty() => {
            passwords::verify_on_device(&email, &password, devices, is_wanted).await?.ok_or(limited)?
        }
        accounts => accounts?,
    };
    if accounts.len() > 1 {
        let mut problem = Problem::new(409, "choose_tenant", "You work for several tenants. Name one as `tenant`.");
        problem.errors = accounts.into_iter().map(|account| FieldError::new("tenant", account.tenant_slug)).collect();
        return Err(problem);
    }
    match store::open_for_user(accounts.pop().ok_or_else(wrong)?).await {
        Err(StoreError::NotFound(_)) => Err(wrong()),
        session => Ok(show(session?)),
    }
}

async fn sign_out(call: Call<SignOut>) -> Result<()> {
    let unknown = || Problem::unauthorized("Send a session's token as Authorization: Bearer. This one may have ended.");
    match store::end(credential(&call.headers, "x-api-key").ok_or_else(unknown)?.to_owned()).await {
        Err(StoreError::NotFound(_)) => Err(unknown()),
        ended => Ok(ended?),
    }
}

async fn get_invitation(call: Call<GetInvitation>) -> Result<Invitation> {
    let store::Invitation { user, tenant_name, .. } = store::find_invitation(call.path.get("token").to_owned()).await?;
    Ok(Invitation {
        email: user.email,
        name: user.name,
        role: views::user_role(user.role),
        tenant_name,
        is_reset: user.has_password,
    })
}

async fn accept_invitation(call: Call<AcceptInvitation>) -> Result<Session> {
    let (token, password) = (call.path.get("token").to_owned(), call.body.password);
    let invitation = store::find_invitation(token.clone()).await?;
    passwords::check_new(&password)?;
    let hash = passwords::hash(&password, invitation.other_hash.as_deref()).await?;
    Ok(show(store::accept_invitation(token, hash).await?))
}

async fn change_password(call: Call<ChangePassword>) -> Result<()> {
    let (PasswordChange { current_password, password }, actor) = (call.body, call.actor);
    if !Person::is_user(&actor.id) {
        return Err(Problem::new(409, "no_user", "Only a user has a password. A key and the operator have none."));
    }
    passwords::check_new(&password)?;
    let email = users::get(call.tenant, actor.id.clone()).await?.email;
    let own = passwords::verify(MEMBERS, &email, &current_password, |account| account.user_id == actor.id).await?.pop();
    let account = own.ok_or_else(|| Problem::invalid("current_password", "is wrong"))?;
    let hash = passwords::hash(&password, Some(&account.password_hash)).await?;
    Ok(store::change_password(account, hash, actor.session_id).await?)
}

async fn open_console(call: Call<OperatorSignIn>) -> Result<Session> {
    // Or a stolen session could make one that outlives its sign-out.
    if call.actor.session_id.is_some() {
        return Err(Problem::unauthorized("This needs the operator's key, not a session."));
    }
    Ok(show(store::open_console().await?))
}

fn show(store::Session { token, expires_at, device_token }: store::Session) -> Session {
    Session { token, expires_at: Time(expires_at), device_token }
}
