//! The caps on replies per conversation and on model calls per turn.

use recado_tests::*;

use crate::script::*;

/// How many replies a contact gets before the cap's notice.
async fn replies_until_capped(clinic: &Clinic) -> usize {
    for replies in 0..50 {
        let answer = clinic.chat("ana", "Hola").await;
        if answer["replies"] != json!([GREETING]) {
            assert_eq!(answer["replies"], json!([notice("conversation_cap")]));
            assert_eq!(answer["muted_reason"], "conversation_cap");
            return replies;
        }
    }
    panic!("never capped");
}

#[tokio::test]
async fn the_cap_is_20_unless_the_version_or_the_binding_says_otherwise() {
    let version = || Clinic::with().version(json!({"guardrails_config": {"capConversacion": 3}}));
    for (setup, cap) in [(Clinic::with(), 20), (version(), 3), (version().params(json!({"capConversacion": 5})), 5)] {
        assert_eq!(replies_until_capped(&greeting(setup).await).await, cap);
    }
}

#[tokio::test]
async fn the_cap_is_30_on_the_operators_key() {
    let model = Model::start();
    let launch = Launch::default().variable("openai_base_url", &model.url);
    let server = launch.variable("openai_api_key", mocks::model::MODEL_KEY).start().await;
    let setup = Clinic::with().server(server).model(model).agent(json!({"provider": "openai", "model": "gpt-4o-mini"}));

    assert_eq!(replies_until_capped(&greeting(setup).await).await, 30);
}

#[tokio::test]
async fn a_capped_thread_gets_one_notice_and_only_a_reactivation_starts_the_count_again() {
    let clinic = greeting(Clinic::with().params(json!({"capConversacion": 2}))).await;
    let ana = clinic.ana();
    ana.asks("Uno").await;
    ana.action("reset-messages", json!({"reason": "test"})).await.ok();
    ana.asks("Dos").await;

    assert_eq!(ana.asks("Tres").await, [notice("conversation_cap")]);
    assert_eq!(ana.asks("Cuatro").await, NOTHING);
    assert_muted(&ana, "conversation_cap", None, true).await;
    assert_eq!(clinic.model.call_count(), 2);

    reactivate(&ana).await;
    assert_eq!(ana.asks("Cinco").await, [GREETING]);
    assert_eq!(ana.asks("Seis").await, [GREETING]);
}

#[tokio::test]
async fn fallback_texts_count_toward_the_cap() {
    let clinic = Clinic::with().params(json!({"capConversacion": 2, "catchAllAction": "reply"})).open().await;
    clinic.model.always(fails(400));
    for _ in 0..3 {
        clinic.ana().asks("Hola").await;
    }
    assert_eq!(clinic.ana().replies(), ["fallback", "fallback", "conversation_cap"].map(notice));
}

#[tokio::test]
async fn a_capped_thread_opens_again_at_the_inactivity_reset() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let clinic = greeting(Clinic::with().server(server).params(json!({"capConversacion": 1}))).await;
    let ana = clinic.ana();
    ana.asks("Uno").await;
    assert_eq!(ana.asks("Dos").await, [notice("conversation_cap")]);

    clinic.server.advance(3 * DAY + HOUR).await;

    assert_eq!(ana.asks("Tres").await, [GREETING]);
    assert_eq!(ana.events("thread.auto_unmuted").await.len(), 1);
}

#[tokio::test]
async fn a_model_that_never_stops_is_stopped() {
    for (guardrails, cap) in [(json!({}), 10), (json!({"capExecucion": 3}), 3)] {
        let clinic = Clinic::with().version(json!({"guardrails_config": guardrails})).open().await;
        clinic.model.always(calls("find_slots", json!({})));

        assert_eq!(clinic.ana().asks("Hola").await, [notice("failure")]);
        assert_eq!(clinic.model.call_count(), cap);
        assert_muted(&clinic.ana(), "handoff", Some("failure"), true).await;
    }
}
