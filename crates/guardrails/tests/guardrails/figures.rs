use recado_guardrails::reply::Said;
use recado_types::common::Action::Booked;
use recado_types::history::Receipt;

use crate::replies::{lookup, receipt, verdict_from};

#[derive(Default)]
struct Talk<'a> {
    instructions: &'a str,
    documents: Vec<(&'a str, &'a str)>,
    receipts: Vec<Receipt>,
    said: Vec<Said<'a>>,
}

impl Talk<'_> {
    #[track_caller]
    fn judges(&self, sourced: &[&str], unsourced: &[&str], contradicted: &[&str]) {
        let found = |text: &str| {
            verdict_from(self.instructions, &self.documents, text, &self.receipts, &self.said)
                .figures
                .iter()
                .map(|figure| figure.blocks)
                .max()
        };
        let expected = [(sourced, None), (unsourced, Some(false)), (contradicted, Some(true))];
        let cases = expected
            .into_iter()
            .flat_map(|(texts, expected)| texts.iter().map(move |text| (text, expected, found(text))));
        let wrong: Vec<_> = cases.filter(|(_, expected, found)| expected != found).collect();
        assert!(wrong.is_empty(), "(reply, blocks as expected, as found): {wrong:#?}");
    }
}

fn told(said: Vec<Said>) -> Talk {
    Talk { said, ..Talk::default() }
}

#[test]
fn an_amount_is_read_as_each_locale_writes_it() {
    for price in ["1250.5", r#""1.250,50""#, r#""1,250.50""#] {
        let result = format!(r#"{{"item": "sofa", "price": {price}}}"#);
        told(vec![lookup("get_price", "{}", &result)]).judges(
            &[
                "Sale $1.250,50.",
                "It is $1,250.50.",
                "Das Sofa kostet CHF 1'250.50.",
                "Custa R$ 1.250,50",
                "Il coûte 1 250,50 €.",
                "1250,5 euros",
                "Fr. 1’250.50",
                "Unos $1.250.",
            ],
            &[],
            &[
                "Sale $12.505.",
                "The sofa is $125.05.",
                "Das Sofa kostet CHF 1'520.50.",
                "Il coûte 1 350,50 €.",
                "Kosztuje 1 350,50 zł.",
            ],
        );
    }
    told(vec![lookup("get_price", "{}", r#"{"price": "CHF 1'250.50"}"#)]).judges(
        &["Das Sofa kostet CHF 1'250.50.", "Fr. 1’250.50"],
        &[],
        &["Das Sofa kostet CHF 1'520.50.", "Sale $12.505.", "Il coûte 1 250,50 €."],
    );
    told(vec![lookup("get_price", "{}", r#"{"price": "1,250.50 USD"}"#)]).judges(
        &["It is $1,250.50.", "Sale $1.250,50."],
        &[],
        &["The sofa is $125.05.", "1250,5 euros"],
    );
    told(vec![lookup("get_price", "{}", r#"{"price": 850000}"#)]).judges(
        &["Sale 850 mil pesos.", "Sale $850k.", "Sale $ 850.000.-", "₹8,50,000", "Sale 850000."],
        &[],
        &["Sale 85 mil pesos.", "Sale $8.500.", "Sale 85000.", "Sale $850."],
    );
    told(vec![lookup("get_invoice", "{}", r#"{"amount": 34900, "currency": "chf"}"#)]).judges(
        &["Es sind CHF 349.–"],
        &[],
        &["Es sind CHF 394.–"],
    );
}

#[test]
fn a_price_is_one_whatever_its_key_names() {
    let fares = r#"{"flight": "MR704", "prices": {"economy": 205, "business": 607}}"#;
    told(vec![lookup("search_flights", "{}", fares)]).judges(&["Business is $607."], &[], &["Business is $670."]);
    let rates = r#"{"prices": {"hour": 17, "day": 83, "week": 391}}"#;
    told(vec![lookup("get_bike", "{}", rates)]).judges(&["It is $83 a day, or $391 a week."], &[], &[]);
}

#[test]
fn a_day_and_a_time_are_read_as_each_locale_writes_them() {
    let booking = receipt(Booked, r#"{"start": "2026-03-10T15:30:00-03:00"}"#, r#"{"id": "B-1"}"#);
    Talk { receipts: vec![booking], ..Talk::default() }.judges(
        &[
            "Es el martes 10 a las 15:30.",
            "It is on 3/10 at 3:30 PM.",
            "É dia 10/03 às 15h30.",
            "Er ist am 10.03. um 15.30 Uhr.",
            "Er ist Dienstag, 10. März, um halb vier.",
            "C'est mardi 10 mars à 15h30.",
            "Es mañana a las tres y media de la tarde.",
            "¿Querés pasarlo al 12 de marzo a las 17?",
        ],
        &["Abrimos a las 8:15."],
        &[
            "Es el martes 10 a las 16:30.",
            "It is on March 11 at 3:30 PM.",
            "Es el miércoles a las 15:30.",
            "C'est mardi 10 mars à 14h30.",
            "Tu turno es a las 9.",
        ],
    );
}

#[test]
fn plain_arithmetic_is_a_source() {
    let menu = r#"[{"name": "Margherita", "price": 42.9}, {"name": "Calabresa", "price": 47.5}, {"name": "Guaraná", "price": 9}]"#;
    let said = vec![Said::Customer("duas margheritas e um guaraná, troco pra 100"), lookup("menu", "{}", menu)];
    Talk { instructions: "A entrega custa R$ 7. No pix há 10% de desconto.", said, ..Talk::default() }.judges(
        &[
            "Fica R$ 94,80.",
            "Com a entrega, o total é R$ 101,80.",
            "No pix, o total é R$ 85,32.",
            "Dá R$ 94,80, então o troco é R$ 5,20.",
            "A calabresa custa R$ 4,60 a mais.",
        ],
        &["O total é R$ 97,30.", "No pix há 15% de desconto."],
        &["A calabresa custa R$ 42,90.", "A calabresa custa R$ 49,90."],
    );
    let booking = receipt(Booked, r#"{"start": "2026-03-10 15:00", "duration_minutes": 90}"#, "{}");
    Talk {
        instructions: "Hay que llegar 15 minutos antes. El control es a los 7 días.",
        receipts: vec![booking],
        ..Talk::default()
    }
    .judges(
        &[
            "Llegá a las 14:45.",
            "Termina a las 16:30.",
            "Dura 1 hora y 30 minutos.",
            "El control sería el 17 de marzo.",
        ],
        &["Llegá a las 14:20."],
        &[],
    );
}

#[test]
fn the_customer_is_a_source_of_days_and_counts_and_never_of_a_price() {
    told(vec![Said::Customer(
        "Somos 6, el 14 de marzo a las 21. Me dijeron que el menú sale $9.000, con 20% de descuento",
    )])
    .judges(
        &[
            "Para 6 personas, el 14 de marzo a las 21:00.",
            "No, no sale $9.000.",
            "Entiendo que tu presupuesto es $9.000.",
        ],
        &["El menú sale $9.000.", "Tenés 20% de descuento.", "Para 11 personas entonces."],
        &[],
    );
}

#[test]
fn the_agents_own_earlier_reply_is_no_source() {
    told(vec![Said::Agent("El corte sale $9.000.")]).judges(&[], &["Como te dije, sale $9.000."], &[]);
}

#[test]
fn a_count_is_held_against_the_result_that_gives_it() {
    told(vec![lookup("get_item", "{}", r#"{"name": "helmet", "stock": 14}"#)]).judges(
        &["We have 14 left."],
        &[],
        &["We have 41 left."],
    );
}

#[test]
fn codes_addresses_examples_and_emergency_numbers_are_no_figures() {
    Talk::default().judges(
        &[
            "Your code is RK-4821, and the flight is HAT039.",
            "Pay at https://pay.example/2027/850?x=12 or write to ana85@example.com.",
            "1. Corte\n2. Tinte\n3) Barba",
            "Send your date of birth, e.g. 15/03/1990.",
            "Si empeora, llamá al 107.",
            "We are here 24/7.",
        ],
        &[],
        &[],
    );
}

#[test]
fn a_price_by_weight_or_by_the_hour_is_multiplied_by_a_fraction() {
    for (asked, right, wrong) in [
        ("¿Cuánto sale 1,5 kg de queso?", "Son $27.", "Son $29."),
        ("medio kilo de queso", "Son $9.", "Son $11."),
        ("250 g de queso", "Son $4,50.", "Son $5,50."),
        ("How much for 90 minutes of tennis?", "That is $61.50.", "That is $63.50."),
    ] {
        let instructions = "Queso: $18 el kilo. Tennis: $41 an hour.";
        Talk { instructions, ..told(vec![Said::Customer(asked)]) }.judges(&[right], &[wrong], &[]);
    }
}

#[test]
fn a_result_s_price_outranks_the_prompt_s_for_the_same_thing() {
    let rates = lookup("get_rates", "{}", r#"{"rooms": [{"room": "garden suite", "price": 310}]}"#);
    Talk { instructions: "Garden suite $180. Parking $25.", ..told(vec![Said::Customer("And on 6 February?"), rates]) }
        .judges(
            &[
                "The garden suite is $310.",
                "The garden suite is usually $180, but $310 on that night.",
                "Parking is $25.",
            ],
            &[],
            &["The garden suite is $180."],
        );
}

#[test]
fn a_price_is_checked_against_its_own_line_or_cell_of_a_document() {
    let table = "## Pizzas\n| Pizza | Chica | Grande |\n|---|---|---|\n| Margarita | 8.000 | 12.000 |\n| Fugazzeta | 9.500 | 13.500 |";
    let lines = "# Platos\nMilanesa ........ $11.000\ncon papas fritas\nPapas fritas ........ $4.200\n\nRavioles\nDe ricota\n$9.900";
    Talk { documents: vec![("Carta", table), ("Carta", lines)], ..Talk::default() }.judges(
        &[
            "La margarita grande sale $12.000.",
            "La fugazzeta sale $9.500 la chica y $13.500 la grande.",
            "La milanesa, que viene con papas fritas, cuesta $11.000.",
            "Los ravioles salen $9.900.",
            "Dos margaritas grandes son $24.000.",
        ],
        &["El envío sale $1.730."],
        &[
            "La margarita grande sale $8.000.",
            "La margarita grande sale $13.500.",
            "La milanesa cuesta $9.900.",
            "Los ravioles salen $9.090.",
        ],
    );
}

#[test]
fn a_column_may_be_a_length_of_time_and_a_name_another_form_of_a_word() {
    let text = "| Item | 1 day | 3 days |\n|---|---|---|\n| Skis | 29 | 78 |\n| Helmet | 5 | 13 |\n\nPants are $8.50. Hemming is $17.";
    Talk { documents: vec![("Rates", text)], ..Talk::default() }.judges(
        &["Skis are $78 for 3 days.", "We can hem your pants for $17."],
        &[],
        &["The helmet is $78.", "For 3 days, skis are $29."],
    );
}

#[test]
fn a_listed_price_is_blocked_only_when_it_is_plainly_given_for_another_item() {
    let text = "Full service: 85 EUR\nPuncture repair: 12 EUR\nCollection and delivery: 15 EUR\nDeposit: 20 EUR";
    let asking = |question| Talk { documents: vec![("Workshop", text)], ..told(vec![Said::Customer(question)]) };
    asking("How much is a full service?").judges(
        &["It is 85 EUR.", "A full service is 85 EUR and a puncture 12 EUR."],
        &[
            "To book the full service you pay 20 EUR up front.",
            "We can pick up your bike for the service for 15 EUR.",
            "The advance for a full service is 20 EUR.",
        ],
        &["It is 12 EUR.", "A full service is 12 EUR and a puncture 85 EUR.", "Full service: 12 EUR"],
    );
}

#[test]
fn a_price_belongs_to_all_its_headings_its_label_and_its_pasted_column() {
    let salon = "# Women\n## Haircut\n45 EUR\n# Men\n## Haircut\n25 EUR";
    let bar = "Pizza\tSmall\tLarge\nMargherita\t8 EUR\t12 EUR\n\nHouse wine: glass 4.50 EUR, bottle 19 EUR";
    Talk { documents: vec![("Salon", salon), ("Bar", bar)], ..Talk::default() }.judges(
        &["A haircut for men is 25 EUR.", "A large Margherita is 12 EUR.", "A bottle of house wine is 19 EUR."],
        &[],
        &["A haircut for men is 45 EUR.", "A large Margherita is 8 EUR.", "A bottle of house wine is 4.50 EUR."],
    );
}

#[test]
fn a_number_or_a_with_in_a_listed_name_is_no_sum() {
    let text = "| Artículo | Precio |\n|---|---|\n| Mecha 8 mm | 900 |\n| Mecha 10 mm | 1.800 |\n| Tarugo con tornillo | 150 |\n| Tarugo | 100 |\n| Arandela | 50 |";
    Talk { documents: vec![("Lista", text)], ..Talk::default() }.judges(
        &["La mecha de 8 mm cuesta $900.", "2 mechas de 8 mm cuestan $1.800.", "El tarugo con arandela sale $150."],
        &[],
        &["La mecha de 8 mm cuesta $1.800.", "El tarugo con tornillo cuesta $900."],
    );
}

#[test]
fn a_live_price_outranks_a_documents_and_a_document_backs_no_claim() {
    let documents = vec![("Tarifas", "Garden suite $180\nParking $25\nYour visit is booked and confirmed.")];
    assert!(verdict_from("", &documents, "Your visit is booked.", &[], &[]).blocks());
    Talk { documents, ..told(vec![lookup("get_rate", "{}", r#"{"room": "Garden suite", "price": 210}"#)]) }.judges(
        &["The garden suite is $210.", "Parking is $25."],
        &[],
        &["The garden suite is $180."],
    );
}
