//! The catalogue and the calendar. The rest is tested over HTTP, against the component and the Python file alike.

use recado_address::Guard;
use recado_sandbox::{MAX_ENTRIES, TOOLS, example, find, run};
use recado_tools::draft::{self, Format};
use recado_tools::{Declaration, Status};
use recado_types::sandbox::Entry;
use serde_json::{Value, json};

/// 2027-03-08 00:00 UTC, a Monday.
const MONDAY: i64 = 1_804_464_000_000;
const HOUR: i64 = 3_600_000;

fn call(entries: &mut Vec<Entry>, now: &str, slug: &str, mut fields: Value) -> Value {
    (fields["customer"], fields["now"]) = (json!("ana"), json!(now));
    let tool = find(&format!("sandbox.{slug}")).expect("a known tool");
    run(tool, fields.as_object().expect("an object"), entries).map_or_else(
        |refusal| refusal.answer(),
        |done| {
            entries.retain(|old| done.change.as_ref().is_none_or(|new| new.number != old.number));
            entries.extend(done.change);
            done.answer
        },
    )
}

#[test]
fn each_tool_is_a_sound_flat_tool_that_lowers_to_what_the_executor_runs() {
    for tool in &TOOLS {
        let mut flat = tool.flat();
        flat.extend([("name".into(), json!("copy")), ("description".into(), json!(tool.description))]);
        let review = draft::review(flat, Format::Flat, &Guard::sandbox());
        assert_eq!(review.warnings, [], "{}", tool.slug);
        let planned = tool.planned().declaration;
        assert_eq!(review.tool.unwrap().declaration, planned.parse::<Value>().unwrap(), "{}", tool.slug);
        assert_eq!(Declaration::read(&planned).unwrap().is_write(), tool.writes(), "{}", tool.slug);
    }
}

#[test]
fn every_example_works_at_any_time_of_the_week_and_fits_its_schema() {
    for (tool, now) in TOOLS.iter().flat_map(|tool| (0..34).map(move |step| (tool, MONDAY + step * 5 * HOUR))) {
        let example = example(tool, now).unwrap_or_else(|| panic!("{} has no example at {now}", tool.slug));
        let declaration = Declaration::read(&tool.planned().declaration).unwrap();
        declaration.check_arguments(&Value::from(example.args).to_string(), &Default::default()).unwrap();
        assert_eq!(
            declaration.mocked(tool.slug, 200, &json!(example.result)).status,
            Status::Succeeded,
            "{}",
            tool.slug
        );
    }
}

#[test]
fn today_is_the_day_on_the_callers_own_clock() {
    let slots = |now| call(&mut Vec::new(), now, "agenda.find_slots", json!({}))["slots"].take();
    assert_eq!(slots("2027-03-12T16:00:00-06:00"), json!(["2027-03-12 17:00"]));
    assert_eq!(slots("2027-03-12T22:00:00Z")[0], "2027-03-13 09:00");
    assert_eq!(slots("2027-03-13T22:00:00Z")[0], "2027-03-15 09:00", "Sunday is closed");
    assert_eq!(slots("9999-12-31T23:00:00Z"), Value::Null);
}

#[test]
fn an_appointment_that_has_taken_place_is_neither_listed_nor_cancelled() {
    let (entries, later) = (&mut Vec::new(), "2027-03-09T10:01:00Z");
    call(entries, "2027-03-08T08:00:00Z", "agenda.book", json!({"start": "2027-03-09 10:00"}));
    assert_eq!(call(entries, later, "agenda.list_bookings", json!({}))["bookings"], json!([]));
    let refusal = call(entries, later, "agenda.cancel", json!({"reference": "A-1001"}));
    assert_eq!(refusal["error"], "That has already taken place.");
}

#[test]
fn a_full_sandbox_takes_nothing_new_and_still_cancels() {
    let (entries, now) = (&mut Vec::new(), "2027-03-08T08:00:00Z");
    for _ in 0..MAX_ENTRIES {
        let hold = call(entries, now, "stock.reserve", json!({"sku": "MUG", "quantity": 1}));
        assert_eq!(call(entries, now, "stock.release", json!({"reference": hold["reference"]}))["success"], true);
    }
    let refusal = call(entries, now, "stock.reserve", json!({"sku": "MUG", "quantity": 1}));
    assert!(refusal["error"].as_str().unwrap().contains("reset"), "{refusal}");
    assert_eq!(entries.len(), MAX_ENTRIES);
}
