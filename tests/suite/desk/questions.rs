use super::*;

const QUESTION: &str = "¿Aceptan OSDE 310?";

async fn asked() -> Clinic {
    let clinic = Clinic::open().await;
    clinic.model.will([
        calls("ask_staff", json!({"question": QUESTION})),
        says("Le pasé tu consulta al equipo. Alguien te va a contactar."),
    ]);
    clinic.ana().asks("Tengo OSDE 310, ¿me cubre?").await;
    clinic
}

#[tokio::test]
async fn the_agent_asks_keeps_the_conversation_and_passes_the_answer_on() {
    let clinic = asked().await;
    let (ana, (_, desk)) = (clinic.ana(), issue_key(&clinic, "inbox").await);
    assert_active(&ana).await;
    assert_eq!(
        (reasons(&ana).await, ana.thread().await["questions"][0]["text"].take()),
        (json!(["question"]), json!(QUESTION))
    );
    clinic.model.will([says("Queda en el centro.")]);
    assert_eq!(ana.asks("¿Dónde queda?").await, ["Queda en el centro."]);
    assert!(is_flagged(&ana, "question").await);

    // Its price stands only in staff's answer.
    clinic.model.will([says("Sí, con un copago de $4500.")]);
    let (path, answer) = (format!("{}/answer", ana.thread_path().await), json!({"text": "Sí, copago $4500"}));
    let thread = desk.post(&path, answer.clone()).await.expect(200);

    assert_eq!((&thread["needs_attention"], &thread["questions"]), (&json!(false), &json!([])));
    assert_eq!(ana.replies_once_idle().await[2..], ["Sí, con un copago de $4500."]);
    assert!(clinic.model.last_prompt().news().contains(QUESTION));
    assert_active(&ana).await;
    let kept = ana.entries("HUMAN_API").await.remove(0);
    assert_eq!((kept["kind"].text(), &kept["status"]), ("staff_answer", &Value::Null));
    assert_eq!(desk.post(&path, answer).await.expect(409)["code"], "no_question");
}

#[tokio::test]
async fn a_promise_to_come_back_asks_staff_and_an_answer_given_does_not() {
    let clinic = Clinic::open().await;
    let replies = [
        ("Lo consulto con la doctora y te aviso.", true),
        ("Let me check with the team and get back to you.", true),
        ("Lo consulté: sí, trabajamos con esa cobertura.", false),
        ("¿Querés que lo consulte con el equipo?", false),
    ];
    for (customer, (reply, asks)) in crowd(&clinic, replies.len()).iter().zip(replies) {
        clinic.model.will([says(reply)]);
        assert_eq!(customer.asks(QUESTION).await, [reply]);
        let thread = customer.thread().await;
        assert_eq!(column(thread["questions"].items(), "text"), Vec::from_iter(asks.then_some(QUESTION)), "{reply}");
        assert_eq!(thread["attention_reasons"], json!(Vec::from_iter(asks.then_some("question"))), "{reply}");
        assert_active(customer).await;
    }
}

#[tokio::test]
async fn an_answer_that_comes_during_a_turn_is_not_lost() {
    let clinic = asked().await;
    let (ana, gate) = (clinic.ana(), Gate::new());
    clinic.model.will([says("Todavía no sé.").after(&gate), says("Sí, te cubre.")]);
    ana.writes("¿Y?").await;
    gate.reached().await;

    ana.action("answer", json!({"text": "Sí"})).await.ok();
    gate.open();

    assert_eq!(ana.replies_once_idle().await.last().unwrap(), "Sí, te cubre.");
    assert!(!ana.replies().contains(&"Todavía no sé.".into()));
}

#[tokio::test]
async fn a_question_outlasts_a_reactivation_and_ends_with_staffs_own_reply() {
    let clinic = asked().await;
    let ana = clinic.ana();
    mute(&ana).await;
    reactivate(&ana).await;
    let kept = clinic
        .api
        .patch(&ana.thread_path().await, json!({"needs_attention": false, "except": ["question"]}))
        .await
        .ok();
    assert_eq!(kept["attention_reasons"], json!(["question"]));

    staff_reply(&ana, "Sí, la aceptamos").await;

    assert_eq!((reasons(&ana).await, ana.thread().await["questions"].take()), (json!([]), json!([])));
}
