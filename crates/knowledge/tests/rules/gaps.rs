use proptest::prelude::*;
use recado_knowledge::gaps::gap_of;
use recado_knowledge::privacy::Details;
use recado_types::conversation::Contact;

#[test]
fn questions_are_one_gap_when_their_subject_is_the_same() {
    let earlier = [
        ("¿Tienen estacionamiento?", "parking"),
        ("Do you deliver to Palermo?", "palermo"),
        ("Is there gluten free pizza?", "pizza"),
        ("???", "odd"),
    ];
    let earlier = earlier.map(|(question, gap)| (question.to_owned(), gap.to_owned()));
    for (question, gap) in [
        ("hay estacionamiento propio", Some("parking")),
        ("El cliente pregunta si tienen ESTACIONAMENTO", Some("parking")),
        ("delivery in palermo", Some("palermo")),
        ("Do you deliver on Sundays?", None),
        ("¿Tienen wifi?", None),
        ("Is there gluten free beer?", None),
        ("???", Some("odd")),
    ] {
        assert_eq!(gap_of(question, &earlier), gap, "{question}");
    }
}

fn ana() -> Contact {
    Contact { phone: Some("+5491155550100".into()), name: Some("Ana de Núñez".into()), ..Contact::UNKNOWN }
}

#[test]
fn a_customers_details_are_taken_out_and_the_businesss_stay() {
    let details =
        Details::of(&ana(), &["Hola, soy Marta Gómez, DNI 30.123.456, marta.g@correo.example. ¿Cubren $1.250.000?"]);
    for (text, kept) in [
        ("Ana Nunez pregunta si hay turnos de tarde", "[…] pregunta si hay turnos de tarde"),
        ("Sí, Marta: te llamamos al 11 5555-0100.", "Sí, […]: te llamamos al […]."),
        ("El DNI 30123456 (MARTA.G@correo.example) tiene $1.250.000", "El DNI […] ([…]) tiene $1.250.000"),
        (
            "Llamá al 4321-9876 o escribí a turnos@clinica.example",
            "Llamá al 4321-9876 o escribí a turnos@clinica.example",
        ),
    ] {
        assert_eq!(details.remove_from(text), kept);
    }
}

#[test]
fn a_date_a_price_or_a_diet_is_no_detail_and_a_name_in_lower_case_is() {
    let facts = "I am Vegan. Open on 25/12/2027 or 2027-12-26? Is 205/55 16 still 1.200.000 pesos, or 1.234.567 €?";
    assert_eq!(Details::of(&ana(), &[facts]).remove_from(facts), facts);
    let question = "María López pregunta por el Sr. Ortiz";
    assert_eq!(
        Details::of(&ana(), &["hola soy maría lópez", question]).remove_from(question),
        "[…] pregunta por el Sr. […]"
    );
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_contacts_phone_is_taken_out_of_any_text(before in "\\PC{0,30}", after in "\\PC{0,30}") {
        let text = format!("{before} tel: +54 9 11 5555-0100, {after}");
        prop_assert!(!Details::of(&ana(), &[&text]).remove_from(&text).contains("5555-0100"));
    }
}
