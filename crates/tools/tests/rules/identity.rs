//! Which tools a stranger may have.

use recado_tools::{Declaration, trusting_a_given_phone};
use serde_json::{Map, Value, json};

use crate::{declared, input};

/// A tool is a method, a slug and its parts: an argument, `{path}` from the context, or `=name` to remember.
fn withheld<'a>(tools: &[&'a str]) -> Vec<&'a str> {
    let declare = |tool: &&'a str| {
        let words = Vec::from_iter(tool.split(' '));
        let parts = || words[2..].iter().copied();
        let path = parts().find_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let query = path.map(|path| format!("?p={{{{context.{path}}}}}")).unwrap_or_default();
        let arguments = Vec::from_iter(parts().filter(|part| !part.starts_with(['{', '='])));
        let remember = Map::from_iter(parts().filter_map(|part| Some((part.strip_prefix('=')?.into(), "id".into()))));
        let request = json!({"method": words[0], "url": format!("https://erp.example/x{query}")});
        (
            words[1],
            declared(json!({"input": input(&arguments), "request": request, "response": {"remember": remember}})),
        )
    };
    let declarations = Vec::from_iter(tools.iter().map(declare));
    let trusting = trusting_a_given_phone(&Vec::from_iter(declarations.iter().map(|(slug, tool)| (*slug, tool))));
    let is_withheld = |(slug, tool): &&(&str, Declaration)| tool.needs_verified_phone() || trusting.contains(slug);
    declarations.iter().filter(is_withheld).map(|(slug, _)| *slug).collect()
}

#[test]
fn a_number_that_anyone_can_give_serves_only_to_make_something_new() {
    let allowed = [
        "GET list_slots date",
        "POST book_visit start {contact.claimed_phone}",
        "POST reservar_mesa nombre telefono",
        "POST request_callback {contact.claimed_phone}",
        "POST leave_message text {contact.claimed_phone}",
        "POST apuntar_lista_espera nombre movil",
        "POST join_waiting_list {contact.claimed_phone}",
        "GET list_headphones brand has_microphone",
        "GET repair_price phone_model",
        "POST check_stock iphone",
        "GET list_phones brand",
        "POST book_table {contact.name}",
        "GET cart {contact.id}",
    ];
    let refused = [
        "POST book_visit start {contact.phone}",
        "GET my_visits {contact.claimed_phone}",
        "POST buscar_citas telefono",
        "GET historico ddd numero",
        "POST findCustomerByPhone query",
        "POST cancel_visit {contact.claimed_phone}",
        "POST request_cancellation {contact.claimed_phone}",
        "POST termin_verschieben handynummer",
        "POST reservierung_stonieren telefon",
        "POST confirm_booking {contact.claimed_phone}",
        "DELETE create_thing {contact.claimed_phone}",
        "POST add_item_to_order item {contact.claimed_phone}",
        "POST leave_waitlist {contact.claimed_phone}",
        "POST waitlist_position {contact.claimed_phone}",
        "POST consultar_lista_espera movil",
        "POST cancel_visit {contact}",
        "GET visits_by_name {contact.name}",
        "GET orders wa_id",
        "POST charge_saved_card {contact.claimed_phone}",
        "POST nueva_fecha_turno celular",
        "POST request_refill phone",
        "POST history ani",
        "POST do_it {contact.claimed_phone}",
    ];
    allowed.iter().for_each(|tool| assert!(withheld(&[tool]).is_empty(), "{tool}"));
    refused.iter().for_each(|tool| assert!(!withheld(&[tool]).is_empty(), "{tool}"));
}

#[test]
fn what_a_given_number_has_led_to_reaches_no_record_either() {
    let tools = [
        "POST cancel_visit {memory.visit}",
        "POST book_visit {memory.patient} =visit",
        "GET my_visits {memory.patient}",
        "POST register_patient {contact.claimed_phone} =patient",
        "POST create_cart =cart",
        "GET show_cart {memory.cart}",
    ];
    assert_eq!(withheld(&tools), ["cancel_visit", "my_visits"]);
}

#[test]
fn a_description_can_show_a_phone_and_a_declaration_what_a_tool_makes() {
    let is_withheld = |slug, tool: Value| !trusting_a_given_phone(&[(slug, &declared(tool))]).is_empty();
    let described = |description| {
        let input = json!({"properties": {"numero": {"type": "string", "description": description}}});
        is_withheld("buscar", json!({"input": input, "request": {"url": "https://erp.example/x"}}))
    };
    let descriptions =
        ["Teléfono del paciente", "Ten digits, with the area code", "What to look for in the shop, such as a phone"];
    assert_eq!(descriptions.map(described), [true, true, false]);

    let request = json!({"method": "POST", "url": "https://erp.example/x?p={{context.contact.claimed_phone}}"});
    let confirming =
        |action| is_withheld("oil_change", json!({"request": request, "behavior": {"confirms": [action]}}));
    assert_eq!(["booked", "cancelled"].map(confirming), [false, true]);
}
