//! Questions to staff and approvals, in `recado threads`, scenarios and replay.

use super::*;

const PROMPT: &str = "prompts/reception.md";
const TOOL: &str = "tools/book_visit.yaml";

/// It asks staff about parking, in new words each time, unless its prompt says GUESS.
async fn clinic() -> Clinic {
    let clinic = Clinic::open().await;
    clinic.model.thinks(|prompt| match () {
        () if prompt.ends_with_result() => says("Gracias por esperar."),
        () if prompt.news().contains("parking") && !prompt.system.contains("GUESS") => {
            calls("ask_staff", json!({"question": unique("¿Hay parking? ")}))
        }
        () if prompt.news().contains("martes") => calls("book_visit", json!({"start": "2027-03-09 10:00"})),
        () => says("Buenas"),
    });
    clinic
}

async fn thread_id(clinic: &Clinic) -> String {
    clinic.ana().thread().await["id"].text().to_owned()
}

#[tokio::test]
async fn a_question_is_shown_saved_and_replayed_up_to_staffs_answer() {
    let clinic = clinic().await;
    let (ana, desk) = (clinic.ana(), Desk::exported(&clinic).await);
    ana.asks("¿Tienen parking?").await;
    let id = thread_id(&clinic).await;
    desk.run("threads --needs-attention").await.ok().says("active, needs attention (question)");
    desk.run(&format!("threads {id}")).await.ok().says("question: ¿Hay parking?");

    clinic.model.will([says("Sí, en el sótano.")]);
    ana.action("answer", json!({"text": "En el sótano"})).await.ok();
    ana.receives(2).await;
    ana.idle().await;
    ana.asks("Entonces el martes").await;
    let shown = desk.run(&format!("threads {id}")).await.ok().hides("question:");
    shown.says("staff_answer (told only to the agent)\n  En el sótano");

    desk.run(&format!("threads {id} --save scenarios/ana.yaml")).await.ok().says("leaves out 1 later turn");
    let saved = desk.read("scenarios/ana.yaml");
    assert!(saved.contains("ask_staff: {}") && !saved.contains("recordings") && !saved.contains("martes"), "{saved}");
    desk.run("test").await.ok();
    desk.run("replay --version 1 --check").await.ok().says("Left out: 1 turn after staff");

    desk.write("scenarios/no.yaml", "turns: [{customer: parking, expect: {not_called: ask_staff}}]");
    desk.run("test scenarios/no.yaml").await.exits(1).says("the agent called ask_staff");
    desk.write(PROMPT, "GUESS what you do not know.");
    desk.run("test").await.exits(1).says("expected a call of ask_staff").says("1 passed, 1 failed");
    desk.run("replay --version latest --check").await.exits(1).says("- call ask_staff");
}

#[tokio::test]
async fn a_tenants_own_ask_staff_is_recorded_like_any_tool() {
    let clinic = clinic().await;
    clinic.erp.on("GET /ask", Answer::ok(json!({"answer": "Sí"})));
    clinic.add_tool("ask_staff", json!({"request": {"url": format!("{}/ask", clinic.erp.url)}})).await;
    clinic.publish(json!({"tools": ["ask_staff"]})).await;
    clinic.model.will([calls("ask_staff", json!({})), says("Sí."), calls("ask_staff", json!({})), says("Sí.")]);
    clinic.ana().asks("¿Tienen parking?").await;
    Desk::of(&clinic).run("replay --version latest --check").await.ok().hides("no recording");
    assert_eq!(clinic.erp.requests().len(), 1);
}

#[tokio::test]
async fn a_held_call_needs_no_mock_and_dropping_its_approval_is_noticed() {
    let clinic = clinic().await;
    clinic.set_behavior("book_visit", json!({"approval": true})).await;
    let (ana, desk) = (clinic.ana(), Desk::exported(&clinic).await);
    desk.apply("").await;
    ana.asks("El martes a las 10").await;
    let (id, approvals) = (thread_id(&clinic).await, clinic.api.list("/v1/approvals").await);
    let approval = approvals[0]["id"].text();
    desk.run(&format!("threads {id}")).await.ok().says(&format!("approval {approval} (pending): book_visit"));

    desk.run(&format!("threads {id} --save scenarios/ana.yaml")).await.ok();
    let saved = desk.read("scenarios/ana.yaml");
    assert!(saved.contains("held: true") && !saved.contains("recordings"), "{saved}");
    desk.run("test --keep").await.ok();
    desk.run(&format!("replay --version latest --check --keep --thread {id}")).await.ok();
    assert_eq!(clinic.api.list("/v1/approvals").await, approvals);

    desk.edit(TOOL, "approval: true", "approval: false");
    desk.write("scenarios/ana.yaml", format!("mocks: {{book_visit: {{id: B-1}}}}\n{saved}"));
    desk.run("test").await.exits(1).says("no call was held for approval");
    let replay = desk.run(&format!("replay --version latest --check --thread {id}")).await.exits(1);
    replay.says(", held for approval").says("there is no recording of book_visit");

    clinic.model.will([says("No es posible.")]);
    clinic.api.post(&format!("/v1/approvals/{approval}/reject"), json!({"reason": "Cerrado"})).await.ok();
    ana.receives(2).await;
    desk.run(&format!("threads {id}")).await.ok().says("approval_rejected (told only to the agent)\n  Cerrado");
    assert!(clinic.erp.requests().is_empty());
}

#[tokio::test]
async fn adding_an_approval_is_noticed() {
    let clinic = clinic().await;
    clinic.ana().asks("El martes a las 10").await;
    let desk = Desk::exported(&clinic).await;
    desk.apply("").await;
    desk.run(&format!("threads {} --save scenarios/ana.yaml", thread_id(&clinic).await)).await.ok();
    desk.edit(TOOL, "  behavior:\n", "  behavior:\n    approval: true\n");
    desk.run("test").await.exits(1).says("this call was held for approval: book_visit");
    desk.run("replay --version latest --check").await.exits(1).says(", held for approval");
}
