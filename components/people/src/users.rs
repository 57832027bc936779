use email_address::{EmailAddress, Options};
use recado_api::users::*;
use recado_api::{List, Time};
use recado_store_client::access;
use recado_store_client::users as store;
use recado_web::{Call, Checks, Result, Router, variables, views};

pub fn routes(router: Router) -> Router {
    router
        .serve(async |call: Call<CreateUser>| create(call.tenant, call.body, call.actor.id).await)
        .serve(async |call: Call<CreateTenantUser>| create(call.id, call.body, call.actor.id).await)
        .serve(async |call: Call<ListUsers>| list(call.tenant, call.page, show).await)
        .serve(async |call: Call<ListTenantUsers>| list(call.id, call.page, show).await)
        .serve(async |call: Call<ListColleagues>| list(call.tenant, call.page, colleague).await)
        .serve(async |call: Call<ResetPassword>| reset(call.tenant, call.id, call.actor.id).await)
        .serve(async |call: Call<ResetTenantPassword>| {
            reset(call.id, call.path.get("user_id").to_owned(), call.actor.id).await
        })
        .serve(async |call: Call<GetUser>| Ok(show(store::get(call.tenant, call.id).await?)))
        .serve(async |call: Call<DeleteUser>| Ok(store::delete(call.tenant, call.id, call.actor.id).await?))
        .serve(update)
}

/// As it is stored and looked up. A phone's keyboard adds a capital and a space.
pub fn plain_email(typed: &str) -> String {
    typed.trim().to_lowercase()
}

async fn create(tenant: String, NewUser { email, name, role }: NewUser, actor_id: String) -> Result<User> {
    let (email, mut checks) = (plain_email(&email), Checks::default());
    if EmailAddress::parse_with_options(&email, Options::default().without_display_text().with_required_tld()).is_err()
    {
        checks.refuse("email", "must be an e-mail address, such as desk@clinic.example");
    }
    checks.name("name", &name);
    checks.finish()?;
    with_link(store::create(tenant, email, name.trim().to_owned(), stored_role(role), actor_id).await?).await
}

async fn list<T>(tenant: String, page: store::Page, show: fn(store::User) -> T) -> Result<List<T>> {
    let page = store::list(tenant, page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn reset(tenant: String, id: String, actor_id: String) -> Result<User> {
    with_link(store::invite_again(tenant, id, actor_id).await?).await
}

async fn update(call: Call<UpdateUser>) -> Result<User> {
    let (name, mut checks) = (call.body.name.given().map(|name| name.trim().to_owned()), Checks::default());
    checks.name("name", &name);
    checks.finish()?;
    let role = call.body.role.given().map(stored_role);
    Ok(show(store::update(call.tenant, call.id, name, role, call.actor.id, call.if_match).await?))
}

fn stored_role(role: UserRole) -> access::UserRole {
    match role {
        UserRole::Owner => access::UserRole::Owner,
        UserRole::Builder => access::UserRole::Builder,
        UserRole::Desk => access::UserRole::Desk,
    }
}

async fn with_link(store::InvitedUser { user, token }: store::InvitedUser) -> Result<User> {
    Ok(User { invite_url: Some(format!("{}/portal/invite/{token}", variables::public_url().await?)), ..show(user) })
}

fn colleague(user: store::User) -> Actor {
    Actor { id: user.id, name: Some(user.name) }
}

fn show(user: store::User) -> User {
    User {
        id: user.id,
        email: user.email,
        name: user.name,
        role: views::user_role(user.role),
        status: if user.has_password { UserStatus::Active } else { UserStatus::Invited },
        invite_url: None,
        invite_expires_at: user.invite_expires_at.map(Time),
        created_at: Time(user.created_at),
        updated_at: Time(user.updated_at),
    }
}
