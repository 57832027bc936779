use recado_tools::Answer;

use super::*;

/// The contact's phone is +54 9 11 5555-0100.
fn screened(owner: Value, content_type: &str, body: String) -> (u16, Value) {
    let tool = declared(json!({"request": {"url": "https://erp.example/a", "owner": owner}}));
    let screen = prepare_through(json!({"type": "none"}), &tool, json!({})).unwrap().remove(0).screen;
    let answer = Answer::Received { status: 200, content_type: content_type.into(), body: body.into() };
    let Some(Answer::Received { status, body, .. }) = screen.apply(&answer) else { panic!() };
    (status, serde_json::from_slice(&body).unwrap())
}

#[test]
fn a_record_is_the_contacts_only_if_it_has_their_whole_number() {
    let is_own = |phone: &Value| {
        screened(json!({"path": "to.tel", "country": "+54"}), "", json!({"to": {"tel": phone}}).to_string()).0 == 200
    };
    for own in
        [json!("+54 9 11 5555-0100"), json!("0054 11 5555 0100"), json!("(011) 5555-0100"), json!(5491155550100_u64)]
    {
        assert!(is_own(&own), "{own}");
    }
    for other in [
        json!("5555-0100"),
        json!("+1 155 550 100"),
        json!("+11 5555 0100"),
        json!("11 5555-0101"),
        json!(""),
        Value::Null,
    ] {
        assert!(!is_own(&other), "{other}");
    }
}

#[test]
fn the_same_national_number_in_another_country_is_someone_elses() {
    for owner in [json!({"path": "tel", "country": "44"}), json!({"path": "tel"})] {
        assert_eq!(screened(owner, "", json!({"tel": "11 5555-0100"}).to_string()).0, 404);
    }
}

#[test]
fn a_list_keeps_only_their_records_and_an_answer_of_another_shape_shows_nothing() {
    let owner = json!({"list": "data", "path": "people[].tel"});
    let own = json!({"people": [{"tel": "1"}, {"tel": "5491155550100"}]});
    let body = json!({"data": [own, {"people": [{"tel": "5491155550199"}]}, {}]});
    assert_eq!(screened(owner.clone(), "", body.to_string()), (200, json!({"data": [own]})));
    assert_eq!(screened(owner.clone(), "", json!({"items": [own]}).to_string()).0, 404);
    assert_eq!(screened(owner, "text/html", "<p>5491155550100</p>".into()).0, 404);
}
