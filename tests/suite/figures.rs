//! What becomes of a reply whose figure has no source, or is contradicted.

use recado_tests::*;

use crate::script::*;

const INVENTED: &str = "La limpieza sale $12.000.";

#[tokio::test]
async fn a_figure_with_no_source_gets_one_corrected_try() {
    let clinic = Clinic::open().await;
    clinic.model.will([says(INVENTED), says("No tengo ese precio.")]);

    assert_eq!(clinic.ana().asks("¿Cuánto sale la limpieza?").await, ["No tengo ese precio."]);

    assert!(clinic.model.last_prompt().messages.last().unwrap().text().contains("$12.000"));
    let blocked = clinic.ana().events("reply.blocked").await.remove(0);
    assert_eq!([&blocked["claims"], &blocked["figures"]], [&json!([]), &json!(["$12.000"])]);
    assert_eq!(clinic.ana().runs().await[0]["warnings"], json!([]));
}

#[tokio::test]
async fn if_the_model_stands_by_it_the_reply_is_sent_and_marked_and_sources_no_later_one() {
    let clinic = Clinic::open().await;
    clinic.model.always(says(INVENTED));

    for calls in [2, 4] {
        assert_eq!(clinic.ana().asks("¿Cuánto sale la limpieza?").await, [INVENTED]);
        assert_eq!(clinic.model.call_count(), calls);
    }

    let run = clinic.ana().runs().await.remove(0);
    let mark = json!({"check": "figures", "passed": false, "detail": "no source for: $12.000", "draft": null});
    assert!(run["guardrails"].items().contains(&mark) && run["warnings"][0].text().contains("$12.000"), "{run}");
    assert_active(&clinic.ana()).await;
}

#[tokio::test]
async fn the_corrected_try_never_costs_the_customer_their_answer() {
    let clinic = Clinic::with().version(json!({"guardrails_config": {"capExecucion": 1}})).open().await;
    clinic.model.will([says(INVENTED)]);

    assert_eq!(clinic.ana().asks("¿Cuánto sale la limpieza?").await, [INVENTED]);
}

#[tokio::test]
async fn reglas_and_staff_are_sources() {
    let clinic = Clinic::with().binding(json!({"reglas": {"limpieza": 12000}})).open().await;
    let (ana, told) = (clinic.ana(), "Tu turno fue cancelado, y el nuevo presupuesto es de $98.500.");
    clinic.model.will([says(INVENTED), says(told)]);
    assert_eq!(ana.asks("¿Cuánto sale la limpieza?").await, [INVENTED]);

    ana.hears_from_staff("Ana, te cancelé el turno. El presupuesto quedó en 98500 pesos.").await;
    reactivate(&ana).await;

    assert_eq!(ana.asks("¿Cómo quedó todo?").await, [told]);
}

#[tokio::test]
async fn a_contradicted_figure_is_named_and_never_sent() {
    let clinic = Clinic::open().await;
    clinic.model.will([books(), says(BOOKED)]);
    clinic.ana().asks("El martes a las 10").await;
    clinic.model.always(says("Es el 9 de marzo a las 11:00."));

    assert_eq!(clinic.ana().asks("¿Cuándo era?").await, [notice("failure")]);
    assert_eq!(clinic.ana().events("reply.blocked").await[0]["figures"], json!(["11:00"]));
}
