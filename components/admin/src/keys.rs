use recado_api::keys::*;
use recado_api::{List, Time};
use recado_store_client::access;
use recado_store_client::keys::{self as store, Revoker};
use recado_web::{Call, Checks, Result, Router};

pub fn routes(router: Router) -> Router {
    router
        .serve(async |call: Call<IssueKey>| issue(call.tenant, call.body).await)
        .serve(async |call: Call<IssueTenantKey>| issue(call.id, call.body).await)
        .serve(async |call: Call<ListKeys>| list(call.tenant, call.page).await)
        .serve(async |call: Call<ListTenantKeys>| list(call.id, call.page).await)
        .serve(revoke)
        .serve(revoke_as_operator)
}

async fn issue(tenant: String, NewKey { name, role }: NewKey) -> Result<Key> {
    let mut checks = Checks::default();
    checks.name("name", &name);
    checks.finish()?;
    let role = match role {
        Role::Full => access::Role::Full,
        Role::Inbox => access::Role::Inbox,
    };
    let issued = store::issue(tenant, name, role).await?;
    Ok(Key { api_key: Some(issued.secret), ..show(issued.key) })
}

async fn list(tenant: String, page: store::Page) -> Result<List<Key>> {
    let page = store::list(tenant, page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn revoke(call: Call<RevokeKey>) -> Result<()> {
    Ok(store::revoke(call.tenant, call.id, Revoker::Tenant).await?)
}

async fn revoke_as_operator(call: Call<RevokeTenantKey>) -> Result<()> {
    Ok(store::revoke(call.id, call.path.get("key_id").to_owned(), Revoker::Operator).await?)
}

fn show_role(role: access::Role) -> Role {
    match role {
        access::Role::Full => Role::Full,
        access::Role::Inbox => Role::Inbox,
    }
}

fn show(key: store::Key) -> Key {
    let store::Key { id, name, role, hint, created_at } = key;
    Key { id, name, role: show_role(role), hint, api_key: None, created_at: Time(created_at) }
}
