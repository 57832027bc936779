//! Which tools a stranger may have.

use serde_json::json;

use crate::{declared, input};

/// `tool` is a method, a slug and its arguments. `claimed` and `verified` stand for the contact's two numbers.
fn is_for_strangers(tool: &str) -> bool {
    let words = Vec::from_iter(tool.split(' '));
    let (context, arguments): (Vec<&str>, Vec<&str>) =
        words[2..].iter().partition(|word| matches!(**word, "claimed" | "verified"));
    let query = match context.first() {
        Some(&"claimed") => "?p={{context.contact.claimed_phone}}",
        Some(_) => "?p={{context.contact.phone}}",
        None => "",
    };
    let request = json!({"method": words[0], "url": format!("https://erp.example/x{query}")});
    let declaration = declared(json!({"input": input(&arguments), "request": request}));
    !declaration.needs_verified_phone() && !declaration.trusts_a_given_phone(words[1])
}

#[test]
fn a_number_that_anyone_can_give_serves_only_to_make_something_new() {
    let allowed = [
        "GET list_slots date",
        "POST book_visit start claimed",
        "POST reservar_mesa nombre telefono",
        "POST request_callback claimed",
        "POST leave_message text claimed",
        "POST apuntar_lista_espera nombre movil",
        "POST join_waiting_list claimed",
        "GET list_headphones brand has_microphone",
        "GET repair_price phone_model",
        "POST check_stock iphone",
        "GET list_phones brand",
    ];
    let withheld = [
        "POST book_visit start verified",
        "GET my_visits claimed",
        "POST buscar_citas telefono",
        "GET historico ddd numero",
        "POST findCustomerByPhone query",
        "POST cancel_visit claimed",
        "POST request_cancellation claimed",
        "POST termin_verschieben handynummer",
        "POST reservierung_stonieren telefon",
        "POST confirm_booking claimed",
        "DELETE create_thing claimed",
        "POST add_item_to_order item claimed",
        "POST leave_waitlist claimed",
        "POST waitlist_position claimed",
        "POST consultar_lista_espera movil",
        "POST do_it claimed",
    ];
    allowed.iter().for_each(|tool| assert!(is_for_strangers(tool), "{tool}"));
    withheld.iter().for_each(|tool| assert!(!is_for_strangers(tool), "{tool}"));
}

#[test]
fn a_tool_whose_name_says_nothing_can_declare_what_it_makes() {
    let request = json!({"method": "POST", "url": "https://erp.example/x?p={{context.contact.claimed_phone}}"});
    let trusts = |confirms| {
        declared(json!({"request": request, "behavior": {"confirms": [confirms]}})).trusts_a_given_phone("oil_change")
    };
    assert_eq!((trusts("booked"), trusts("cancelled")), (false, true));
}
