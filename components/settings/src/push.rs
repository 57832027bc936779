use recado_api::push::*;
use recado_api::{List, Operation, Time};
use recado_store_client::alerts as store;
use recado_types::alerting::PushTarget;
use recado_types::common::Person;
use recado_web::{Call, Checks, Problem, Result, Router};

use crate::trimmed;

pub fn routes(router: Router) -> Router {
    router.serve(create).serve(list).serve(delete)
}

async fn create(call: Call<CreatePushSubscription>) -> Result<PushSubscription> {
    if call.actor.is_operator() {
        return Err(Problem::new(
            403,
            "forbidden",
            "Notifications go to a tenant's own users and keys, not to the operator.",
        ));
    }
    let NewPushSubscription { endpoint, keys, language, .. } = call.body;
    let target =
        PushTarget { endpoint: trimmed(endpoint), p256dh: trimmed(keys.p256dh), auth: trimmed(keys.auth), language };
    let mut checks = Checks::default();
    checks.url("endpoint", Some(&target.endpoint)).await?;
    checks.extend(recado_alerts::push::check(&target));
    checks.finish()?;
    let service = recado_alerts::push::service(&target);
    Ok(show(store::subscribe(call.tenant, call.actor.id, call.actor.session_id, service, target).await?))
}

async fn list(call: Call<ListPushSubscriptions>) -> Result<List<PushSubscription>> {
    let page = store::list_subscriptions(call.tenant.clone(), own_id(&call), call.page).await?;
    Ok(List::of(page.items, page.next_cursor, show))
}

async fn delete(call: Call<DeletePushSubscription>) -> Result<()> {
    Ok(store::unsubscribe(call.tenant.clone(), own_id(&call), call.id).await?)
}

/// One receptionist cannot silence another's phone.
fn own_id(call: &Call<impl Operation>) -> Option<String> {
    call.actor.is_desk().then(|| call.actor.id.clone())
}

fn show(store::Subscription { id, owner_id, service, language, created_at }: store::Subscription) -> PushSubscription {
    let (key_id, user_id) = if Person::is_user(&owner_id) { (None, Some(owner_id)) } else { (Some(owner_id), None) };
    PushSubscription { id, key_id, user_id, service, language, created_at: Time(created_at) }
}
