use proptest::prelude::*;
use recado_knowledge::closest;
use recado_types::library::{Findings, WholeDocument};
use serde_json::Value;

use crate::shelf::Shelf;

const FAQ: [&str; 4] = [
    "Atendemos de lunes a viernes de 9 a 18.",
    "La limpieza dental cuesta $30.000 y dura 40 minutos.",
    "Aceptamos tarjetas de crédito y transferencia.",
    "El precio del blanqueamiento es $90.000.",
];

fn ids(findings: &Findings) -> Vec<usize> {
    findings.passages.iter().map(|passage| passage.document_id.parse().unwrap()).collect()
}

#[test]
fn a_search_forgives_case_accents_endings_and_typing_errors() {
    let shelf = Shelf::of(FAQ);
    for (query, expected) in
        [("LIMPIEZAS", 1), ("limpiesa dental", 1), ("¿puedo pagar con tarjeta de credito?", 2), ("blanquemiento", 3)]
    {
        let found = shelf.search(query);
        assert_eq!((ids(&found)[0], found.is_gap), (expected, false), "{query}");
    }
}

#[test]
fn a_search_that_shares_only_everyday_words_or_a_few_letters_is_a_gap() {
    let shelf = Shelf::of(FAQ);
    for query in ["¿tienen estacionamiento?", "el de la y", "???", "zxqv"] {
        let found = shelf.search(query);
        assert_eq!((ids(&found).is_empty(), found.is_gap), (query != "el de la y", query != "el de la y"), "{query}");
    }
    assert!(shelf.search("precio de la ortodoncia invisible para adolescentes").is_gap);
}

fn hardware(rows: usize) -> String {
    let row = |row: usize| {
        let (kind, finish) =
            (["Tornillo", "Bulón", "Tuerca"][row % 3], ["zincado", "inoxidable", "negro", "bronce"][row / 3 % 4]);
        format!("| AB-{row:06} | {kind} hexagonal {finish} M{} x {} | {row},50 |\n", row / 12 % 50, row / 600)
    };
    String::from("| Código | Artículo | Precio |\n|---|---|---|\n") + &String::from_iter((0..rows).map(row))
}

#[test]
fn one_row_of_a_long_list_is_found_by_its_code_or_its_words_from_a_part_of_the_index() {
    let shelf = Shelf::of([hardware(20_000)]);
    let wanted =
        "| Código | Artículo | Precio |\n|---|---|---|\n| AB-018100 | Bulón hexagonal inoxidable M8 x 30 | 18100,50 |";
    for query in ["ab018100", "precio del bulon inoxidable hexagonal m8x30", "bulones inoxidables M8 x 30"] {
        let found = shelf.search(query);
        assert!(found.passages[0].text.starts_with(wanted), "{query}: {found:?}");
        assert!(shelf.postings_read.get() < 110_000, "{query} read {}", shelf.postings_read.get());
    }
    let many = shelf.search("tuerca de bronce").passages.remove(0).text;
    assert!(
        many.lines().count() > 20 && many.lines().skip(2).all(|row| row.contains("Tuerca hexagonal bronce")),
        "{many}"
    );
}

#[test]
fn meaning_finds_what_shares_no_word_and_does_not_outrank_an_exact_code() {
    let direction = |place: usize| Vec::from_iter((0..96).map(|at| if at % 24 == place % 24 { 1.0 } else { -0.05 }));
    let mut shelf = Shelf::default();
    for (place, text) in FAQ.into_iter().chain(["Código ZX-4471"]).enumerate() {
        shelf.add("", text, |_| Some(direction(place)));
    }
    (0..200).for_each(|other| shelf.add("", "Otro", |_| Some(direction(5 + other % 18))));

    let found = shelf.search_near("Do you take cards?", direction(2));
    assert_eq!((ids(&found)[0], found.is_gap), (2, false));
    assert_eq!(ids(&shelf.search_near("ZX-4471", direction(0)))[..2], [4, 0]);
    assert!(shelf.search_near("parking", direction(23)).is_gap);
    assert_eq!(ids(&shelf.search_near("limpieza", vec![1.0; 3]))[0], 1, "a vector of another size is no fault");
}

#[test]
fn a_reply_is_traced_to_the_passage_that_it_is_closest_to() {
    let text = "# Pizzas\nFugazzeta $9.000\n# Postres\nFlan casero $4.000".into();
    let menu = [WholeDocument { id: "menu".into(), title: "Carta".into(), text }];
    let texts = |reply| Vec::from_iter(closest(&menu, reply).into_iter().map(|passage| passage.text));
    assert_eq!(texts("El flan sale $4.000."), ["# Postres\nFlan casero $4.000"]);
    assert_eq!(texts("¡Hola! ¿En qué te ayudo?"), [""; 0]);
    let one_passage = [WholeDocument { id: "list".into(), title: "Precios".into(), text: "Limpieza $30.000".into() }];
    assert_eq!(closest(&one_passage, "La limpieza cuesta $30.000. ¿Te reservo un turno para mañana?").len(), 1);
}

/// Its documents, and each question with its document's place.
fn public_set(path: std::path::PathBuf) -> (Vec<String>, Vec<(String, usize)>) {
    let (mut documents, mut questions) = (Vec::new(), Vec::new());
    if path.extension().unwrap() == "csv" {
        for row in csv::Reader::from_path(path).unwrap().deserialize::<std::collections::HashMap<String, String>>() {
            let row = row.unwrap();
            let place = documents.iter().position(|known| *known == row["question_1"]).unwrap_or(documents.len());
            documents.extend((place == documents.len()).then(|| row["question_1"].clone()));
            questions.extend(row["similar"].starts_with('1').then(|| (row["question_2"].clone(), place)));
        }
        return (documents, questions);
    }
    let set: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    for paragraph in
        set["data"].as_array().unwrap().iter().flat_map(|article| article["paragraphs"].as_array().unwrap())
    {
        let asked =
            paragraph["qas"].as_array().unwrap().iter().map(|pair| pair["question"].as_str().unwrap().to_owned());
        questions.extend(asked.map(|question| (question, documents.len())));
        documents.push(paragraph["context"].as_str().unwrap().to_owned());
    }
    (documents, questions)
}

#[test]
fn public_sets_are_searched_at_least_as_well_as_by_plain_bm25_on_four_grams() {
    let Some(folder) = recado_outside_data::folder("knowledge") else { return };
    for (name, plain) in
        [("xquad.es.json", 98.9), ("faquad.pt.json", 97.3), ("covid-faq.en.csv", 86.1), ("covid-faq.de.csv", 60.3)]
    {
        let (documents, questions) = public_set(folder.join(name));
        let shelf = Shelf::of(documents);
        let found = questions.iter().filter(|(question, place)| ids(&shelf.search(question)).contains(place)).count();
        let share = 100.0 * found as f64 / questions.len() as f64;
        println!("{name}: {share:.1}% of {} in the top 5", questions.len());
        assert!(share >= plain, "{name}: {share:.1}%");
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_text_can_be_indexed_and_searched(texts in prop::collection::vec("[#| \n-]{0,4}\\PC{0,60}", 1..5), query in "\\PC{0,40}") {
        let found = Shelf::of([texts.join("\n"), query.clone() + " faro"]).search(&format!("faro {query}"));
        prop_assert!(ids(&found).contains(&1) && found.passages.is_sorted_by(|one, other| one.score >= other.score));
    }
}
