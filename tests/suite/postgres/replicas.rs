//! Two servers on one database.
//!
//! The full run: `RECADO_CHAOS=full cargo test -p recado-tests replicas -- --nocapture`.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::Arc;

use futures::future::join_all;
use recado_tests::mocks::model::Usage;
use recado_tests::*;

use super::{agent, replica};
use crate::chaos::{MESSAGES_EACH, assert_guarantees, converse, receptionist};
use crate::money::{limited, output_cap, spending, spent};
use crate::script::*;

/// Two replicas behind a balancer that takes no notice of their health.
struct Pair {
    replicas: [Arc<Server>; 2],
    posted: Cell<usize>,
    acknowledged: [Cell<usize>; 2],
}

impl Pair {
    /// Both find the database empty, and race to make its tables.
    async fn on(database: &Arc<Postgres>) -> Self {
        let replicas: [_; 2] = tokio::join!(replica(database), replica(database)).into();
        for answer in join_all(replicas.iter().map(async |server| server.anonymous().get("/healthz").await)).await {
            answer.expect(200);
        }
        Self { replicas, posted: 0.into(), acknowledged: Default::default() }
    }

    /// Posts until the answer is 200, as Meta does.
    async fn deliver(&self, clinic: &Clinic, body: &Value) {
        let mut which = self.posted.replace(self.posted.get() + 1);
        until("a webhook to be acknowledged", async || {
            which = (which + 1) % 2;
            let answer = Response::attempt(clinic.webhook_request_to(&self.replicas[which], body)).await;
            answer.is_ok_and(|answer| answer.status == 200)
        })
        .await;
        self.acknowledged[which].update(|count| count + 1);
    }

    async fn all_write(&self, clinic: &Clinic, customers: &[Customer<'_>]) {
        join_all(customers.iter().map(async |customer| self.deliver(clinic, &customer.text_message("Hola")).await))
            .await;
    }
}

#[tokio::test]
async fn guarantees_and_budgets_hold_when_a_replica_is_killed_and_postgres_crashes() {
    const AFFORDABLE_CALLS: usize = 10;
    let contacts = if std::env::var("RECADO_CHAOS").is_ok_and(|size| size == "full") { 200 } else { 20 };
    let database = Cluster::private().create_database();
    let pair = Pair::on(&database).await;
    let [survivor, victim] = &pair.replicas;
    let clinic = Clinic::with().server(survivor.clone()).open().await;
    clinic.model.thinks(receptionist);
    let customers = crowd(&clinic, contacts);

    // Another tenant has its whole budget reserved, by calls in flight on both replicas, when things go wrong.
    let frugal =
        spending(limited(json!({"day_usd": 1.05, "concurrent_turns": 100})).server(survivor.clone()), 0.1).await;
    let (gate, spenders) = (Gate::new(), crowd(&frugal, 3 * AFFORDABLE_CALLS));
    let held = gate.clone();
    frugal.model.thinks(move |prompt| {
        says(GREETING).using(Usage { output: output_cap(prompt), ..Usage::default() }).after(&held)
    });
    pair.all_write(&frugal, &spenders).await;
    gate.reached_by(AFFORDABLE_CALLS).await;

    let (total, acknowledged) = (contacts * MESSAGES_EACH, Cell::new(0));
    let traffic = converse(&customers, &acknowledged, async |body| pair.deliver(&clinic, body).await);
    let disasters = async {
        until("a third of the traffic", async || acknowledged.get() >= total / 3).await;
        victim.kill();
        until("half of the traffic", async || acknowledged.get() >= total / 2).await;
        gate.open();
        database.cluster.clone().crash_and_recover().await;
    };
    tokio::join!(traffic, disasters);

    assert!(pair.acknowledged.iter().all(|count| count.get() > contacts), "a replica took hardly any of the traffic");
    assert_guarantees(&clinic, &customers, "a replica killed and Postgres crashed").await;
    for spender in &spenders {
        if !spender.replies_once_idle().await.contains(&GREETING.into()) {
            until("a flag on an unanswered thread", async || spender.thread().await["needs_attention"] == true).await;
        }
    }
    assert_eq!(gate.arrivals(), AFFORDABLE_CALLS);
    assert!((0.95..=1.05).contains(&spent(&frugal).await), "every call is charged, and once");
    assert_eq!(survivor.database().count("ledgers WHERE reserved <> 0"), 0);
}

#[tokio::test]
async fn a_reader_that_follows_the_events_misses_none_and_each_is_delivered_once() {
    let pair = Pair::on(&Cluster::shared().create_database()).await;
    let clinic = greeting(Clinic::with().server(pair.replicas[0].clone())).await;
    clinic.erp.on("POST /events", Answer::status(204));
    clinic.api.create("/v1/webhook-endpoints", json!({"url": format!("{}/events", clinic.erp.url)})).await;
    let customers = crowd(&clinic, 30);

    let mut followed: Vec<Value> = Vec::new();
    let follow = until("a received and a sent event for each", async || {
        let after = followed.last().map_or(String::new(), |event| format!("?after={}", event["id"].text()));
        followed.extend(clinic.api.list(&format!("/v1/agent-events{after}")).await);
        followed.len() >= 2 * customers.len()
    });
    tokio::join!(pair.all_write(&clinic, &customers), follow);

    assert_eq!(followed, clinic.api.list("/v1/agent-events").await);
    until("the deliveries to end", async || clinic.server.database().count("event_deliveries") == 0).await;
    let deliveries = clinic.erp.requests_to("POST /events");
    let delivered: HashSet<_> = deliveries.iter().map(|request| request.header("webhook-id").unwrap()).collect();
    assert_eq!((deliveries.len(), delivered), (followed.len(), column(&followed, "id").into_iter().collect()));
}

#[tokio::test]
async fn a_name_claimed_on_both_replicas_at_once_goes_to_one() {
    let pair = Pair::on(&Cluster::shared().create_database()).await;
    let clinic = Clinic::with().server(pair.replicas[0].clone()).open().await;
    for round in 0..10 {
        let tenant = json!({"name": "Twin", "slug": format!("twin-{round}")});
        let claims = pair.replicas.iter().map(async |server| {
            let (admin, api) = (server.admin(), server.with_key(&clinic.api_key));
            let agent = agent(&format!("Twin {round}"));
            let (first, second) =
                tokio::join!(admin.post("/v1/admin/tenants", tenant.clone()), api.post("/v1/agents", agent));
            [first.status, second.status]
        });
        let mut statuses = join_all(claims).await.concat();
        statuses.sort();
        assert_eq!(statuses, [201, 201, 409, 409]);
    }
}

#[tokio::test]
async fn one_tenants_lock_holds_up_its_own_writes_and_nobody_elses() {
    let database = Cluster::shared().create_database();
    let pair = Pair::on(&database).await;
    let [slow, quick] = [0, 1].map(|which| Clinic::with().server(pair.replicas[which].clone()));
    let (slow, quick) = (greeting(slow).await, greeting(quick).await);
    let lock = database.hold(&format!("SELECT pg_advisory_xact_lock(hashtextextended('{}', 0))", slow.tenant_id));
    let waiters = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";

    let meanwhile = async {
        until("a write to wait for the lock", async || slow.server.database().count(waiters) > 0).await;
        assert_eq!(quick.ana().asks("Hola").await, [GREETING]);
        assert_eq!(slow.server.database().count(&format!("threads WHERE tenant_id = '{}'", slow.tenant_id)), 0);
        drop(lock);
    };
    let body = slow.ana().text_message("Hola");
    tokio::join!(until("a 200", async || slow.webhook(&body).await.status == 200), meanwhile);

    assert_eq!(slow.ana().replies_once_idle().await, [GREETING]);
}
