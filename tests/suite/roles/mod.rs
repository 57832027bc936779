//! Every kind of caller, on every route of the API and of the portal.
//!
//! What a route needs is written here by its path, and never read from the product, so a route that is declared with
//! the wrong access fails. A new one needs a builder until it is listed otherwise.

mod api;
mod callers;
mod portal;
mod portal_routes;
mod privacy;

use std::fmt::Display;

use futures::future::join_all;
use recado_tests::*;

use self::callers::{Caller, Cast, Need, Verdict};
use crate::api::routes::Route;

/// A route of the API or of the portal. Its answers are given as the statuses that the API would use.
trait Door: Display {
    fn need(&self) -> Need;
    fn is_read(&self) -> bool;
    fn names_a_record(&self) -> bool;
    /// On the clinic's own records.
    async fn try_in_earnest(&self, cast: &Cast, caller: &Caller) -> u16;
    /// With ids that are nobody's and no fields, so that the records last.
    async fn knock(&self, cast: &Cast, caller: &Caller) -> u16;
}

/// Those who must be refused go first, and must leave the clinic as it was.
async fn try_everyone(cast: &Cast, doors: &[impl Door]) {
    let (before, mut faults) = (lists(&cast.records.clinic).await, Vec::new());
    for admitted in [false, true] {
        for door in doors.iter().filter(|door| door.need() != Need::Nothing) {
            let verdicts =
                cast.callers.iter().map(|caller| (caller, caller.verdict(door.need(), door.names_a_record())));
            let due = verdicts.filter(|(_, verdict)| (*verdict == Verdict::Admitted) == admitted);
            let tries = join_all(due.map(|(caller, verdict)| fault(cast, door, caller, verdict)));
            faults.extend(tries.await.into_iter().flatten());
        }
        if !admitted {
            let changed = lists(&cast.records.clinic).await.into_iter().filter(|list| !before.contains(list));
            faults.extend(changed.map(|list| format!("a refused request changed {list:.2000}")));
        }
    }
    for door in doors.iter().filter(|door| door.need() == Need::Nothing) {
        let statuses = join_all(cast.callers.iter().map(|caller| door.knock(cast, caller))).await;
        if statuses.iter().any(|status| *status != statuses[0] || *status >= 500) {
            faults.push(format!("{door} should answer everyone alike: {statuses:?}"));
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

async fn fault(cast: &Cast, door: &impl Door, caller: &Caller, verdict: Verdict) -> Option<String> {
    let only_knocks = verdict == Verdict::Admitted && !door.is_read();
    let status = if only_knocks { door.knock(cast, caller).await } else { door.try_in_earnest(cast, caller).await };
    let fits = match verdict {
        Verdict::Unknown => status == 401,
        Verdict::Forbidden => status == 403,
        Verdict::NotFound => status == 404,
        Verdict::Admitted if only_knocks => matches!(status, 200..300 | 404 | 422),
        Verdict::Admitted => status == 200,
    };
    (!fits).then(|| format!("{door}: {} got {status}, and should be {verdict:?}", caller.name))
}

/// Every list that the clinic can read, with its path.
async fn lists(clinic: &Clinic) -> Vec<String> {
    let mut routes = Route::all(&clinic.server).await;
    routes.retain(|route| route.is_for_tenants() && route.method == "GET" && !route.template.contains('{'));
    let read = async |route: &Route| format!("{route}: {}", clinic.api.get(&route.template).await.expect(200)["data"]);
    join_all(routes.iter().map(read)).await
}

/// Whether the path is one of these, or below one.
fn is_under(path: &str, roots: &[&str]) -> bool {
    roots.iter().filter_map(|root| path.strip_prefix(root)).any(|rest| rest.is_empty() || rest.starts_with('/'))
}
