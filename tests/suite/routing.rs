//! Routes, chosen by keyword or from the opening menu.

use recado_tests::*;

use crate::script::*;

fn routed() -> Setup {
    Clinic::with().version(json!({"routing": {"routes": [
        {"name": "book", "label": "Pedir turno", "keywords": ["turno"], "prompt": "ROUTE-BOOK", "tools": ["book_visit"]},
        {"name": "billing", "label": "Facturación", "keywords": ["facturación"], "prompt": "ROUTE-BILLING", "tools": []},
    ]}}))
}

#[tokio::test]
async fn a_keyword_adds_its_routes_prompt_and_narrows_the_tools_for_the_conversation() {
    let clinic = greeting(routed()).await;
    let ana = clinic.ana();
    ana.asks("Hola, trabajo en horario nocturno").await;
    assert!(!clinic.model.last_prompt().mentions("ROUTE-"));
    assert_eq!(clinic.model.last_prompt().tools[..2], ["find_slots", "book_visit"]);

    ana.asks("Es por FACTURACION").await;
    clinic.model.will([books()]);
    ana.asks("Gracias").await;

    let prompt = clinic.model.last_prompt();
    assert!(prompt.system.contains("ROUTE-BILLING") && prompt.system.contains(SYSTEM_PROMPT));
    assert!(!prompt.tools.iter().any(|tool| tool == "find_slots" || tool == "book_visit"), "{:?}", prompt.tools);
    assert!(clinic.erp.requests().is_empty());

    mute(&ana).await;
    reactivate(&ana).await;
    ana.asks("Hola").await;
    assert!(!clinic.model.last_prompt().mentions("ROUTE-"));
}

#[tokio::test]
async fn the_wizard_opens_with_a_menu_and_a_tap_picks_the_route() {
    let clinic = greeting(routed().params(json!({"wizardEnabled": true}))).await;
    let ana = clinic.ana();

    assert_eq!(ana.asks("Hola").await, [notice("menu")]);
    assert_eq!(clinic.model.call_count(), 0);
    let buttons = ana.received()[0].body["interactive"]["action"]["buttons"].clone();
    let choices: Vec<Value> = buttons.items().iter().map(|button| button["reply"].clone()).collect();
    assert_eq!(column(&choices, "title"), ["Pedir turno", "Facturación"]);

    let tap = json!({"type": "button_reply", "button_reply": {"id": choices[0]["id"], "title": "Pedir"}});
    ana.sends(json!({"type": "interactive", "interactive": tap})).await;
    assert_eq!(ana.replies_once_idle().await, [notice("menu"), GREETING.into()]);
    assert!(clinic.model.last_prompt().system.contains("ROUTE-BOOK"));
}

#[tokio::test]
async fn many_routes_with_long_labels_make_a_list_that_whatsapp_takes() {
    let routes: Vec<Value> = (0..10)
        .map(|n| json!({"name": format!("r{n}"), "label": format!("Consultas de la sucursal número {n}")}))
        .collect();
    let setup = Clinic::with().version(json!({"routing": {"routes": routes}}));
    let clinic = setup.params(json!({"wizardEnabled": true})).open().await;

    assert_eq!(clinic.ana().asks("Hola").await, [notice("menu")]);
    let action = clinic.ana().received().remove(0).body["interactive"]["action"].take();
    assert_eq!(action["button"], notice("menu_button"));
    assert_eq!(action["sections"][0]["rows"].items().len(), 10);
}

#[tokio::test]
async fn in_chat_the_menu_is_numbered_text_and_a_number_picks_the_route() {
    let clinic = greeting(routed().params(json!({"wizardEnabled": true}))).await;

    let menu = clinic.chat("ana", "Hola").await["replies"][0].take();
    assert!(menu.text().contains("1. Pedir turno") && menu.text().contains("2. Facturación"), "{menu}");

    assert_eq!(clinic.chat("ana", "2").await["replies"], json!([GREETING]));
    assert!(clinic.model.last_prompt().system.contains("ROUTE-BILLING"));
}

#[tokio::test]
async fn the_menu_traps_nobody_and_never_comes_before_an_emergency() {
    let clinic = greeting(routed().params(json!({"wizardEnabled": true}))).await;
    clinic.ana().asks("Hola").await;

    assert_eq!(clinic.ana().asks("¿Dónde queda?").await, [GREETING]);
    assert_eq!(clinic.customer("+34 600 000 001").asks("No puedo respirar").await, [notice("urgency")]);
}
