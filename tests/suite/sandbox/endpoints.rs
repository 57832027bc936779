//! The built-in endpoint and the downloadable one, held to the same promises.

use std::process::Command;
use std::sync::{Arc, Mutex};

use futures::future::join_all;
use recado_tests::*;

use super::{ANA, BEA, catalogue, guide};

/// A Monday.
const NOW: &str = "2027-03-08T10:30:00-03:00";

/// Called as the executor would call it, from the tools' own definitions.
struct Sandbox {
    api: Api,
    token: String,
    tools: Vec<Value>,
    _python: Option<(Process, Folder)>,
}

impl Sandbox {
    async fn both(clinic: &Clinic) -> Vec<Self> {
        let (token, tools) = (clinic.tool_token.clone(), catalogue(&clinic.api).await);
        let mut both = vec![Self { api: clinic.server.anonymous(), token, tools, _python: None }];
        if has_program("python3") {
            both.push(Self::downloaded(clinic).await);
        }
        both
    }

    async fn downloaded(clinic: &Clinic) -> Self {
        let guide = guide(&clinic.api, "sandbox.agenda.book").await;
        let code = Api::new(guide["code_url"].text().into()).get("").await;
        let (folder, log, token) = (Folder::temporary(), Arc::new(Mutex::new(Vec::new())), clinic.tool_token.clone());
        std::fs::write(folder.path.join("endpoint.py"), code.text).unwrap();
        let mut python = Command::new("python3");
        // -S leaves out every installed package.
        python.args(["-S", "endpoint.py", "--port", "0"]).current_dir(&folder.path).env("TOOL_TOKEN", &token);
        let process = Process::spawn(python, log.clone());
        let first_line = eventually("the endpoint to start", async || log.lock().unwrap().first().cloned()).await;
        let port = first_line.strip_prefix("listening on http://127.0.0.1:").expect(&first_line);
        let api = Api::new(format!("http://127.0.0.1:{port}"));
        Self { api, token, tools: catalogue(&clinic.api).await, _python: Some((process, folder)) }
    }

    async fn call(&self, customer: &str, tool: &str, args: Value) -> Response {
        self.send(&[("token", &self.token)], tool, merged(json!({"customer": customer, "now": NOW}), args)).await
    }

    async fn send(&self, headers: &[(&str, &str)], tool: &str, fields: Value) -> Response {
        let tool = self.tools.iter().find(|known| known["slug"].text().ends_with(tool)).unwrap();
        let path = tool["url"].text().strip_prefix("http://sandbox.spin.internal").unwrap();
        let api = headers.iter().fold(self.api.clone(), |api, (name, value)| api.with_header(name, value));
        if tool["method"] == "POST" {
            return api.post(path, fields).await;
        }
        let plain = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        let pairs = fields.as_object().unwrap().iter().map(|(name, value)| (name, plain(value)));
        let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish();
        api.get(&format!("{path}?{query}")).await
    }
}

#[tokio::test]
async fn every_guides_example_gives_its_result_on_the_downloaded_code() {
    if !has_program("python3") {
        return;
    }
    let clinic = Clinic::open().await;
    let today = json!({"now": jiff::Timestamp::now().to_string()});
    for tool in catalogue(&clinic.api).await {
        let example = guide(&clinic.api, tool["id"].text()).await["example"].take();
        let sandbox = Sandbox::downloaded(&clinic).await;
        for step in example["before"].items() {
            sandbox.call(ANA, step["tool"].text(), merged(today.clone(), step["args"].clone())).await.expect(200);
        }
        let result = sandbox.call(ANA, tool["slug"].text(), merged(today.clone(), example["args"].clone())).await;
        assert_eq!(result.expect(200), example["result"], "{}", tool["slug"]);
    }
}

#[tokio::test]
async fn both_keep_real_state_and_refuse_in_the_same_words() {
    let clinic = Clinic::open().await;
    let sandboxes = Sandbox::both(&clinic).await;
    let at = |start: &str| json!({"start": format!("2027-{start}")});
    let table = |time: &str, party_size: u32| json!({"start": format!("2027-03-09 {time}"), "party_size": party_size});
    let mugs = |quantity: u32| json!({"sku": "mug", "quantity": quantity});
    let named = |reference: &str| json!({"reference": reference});
    let moved = |start: &str| merged(at(start), named("A-1001"));

    for (customer, tool, args, status, part) in [
        (ANA, "agenda.find_slots", json!({}), 200, r#"["2027-03-08 11:00","2027-03-08 15:00","#),
        (ANA, "agenda.find_slots", json!({"date": "2027-03-14"}), 200, r#""date":"2027-03-15""#),
        (ANA, "agenda.find_slots", json!({"date": "tomorrow"}), 422, "yyyy-MM-dd"),
        (ANA, "agenda.book", at("03-08 10:00"), 422, "in the past. Today is 2027-03-08"),
        (ANA, "agenda.book", at("05-08 10:00"), 422, "60 days ahead"),
        (ANA, "agenda.book", at("03-14 10:00"), 422, "no slot"),
        (ANA, "agenda.book", at("03-09 12:00"), 409, "taken"),
        (ANA, "agenda.book", json!({"start": 7}), 422, "start must be text"),
        (ANA, "agenda.book", at("03-09 09:00"), 200, "A-1001"),
        (BEA, "agenda.book", at("03-09 09:00"), 409, "taken"),
        (BEA, "agenda.find_slots", json!({"date": "2027-03-09"}), 200, r#"["2027-03-09 10:00","#),
        (BEA, "agenda.list_bookings", json!({}), 200, "[]"),
        (BEA, "agenda.cancel", named("A-1001"), 404, "nothing with that reference"),
        (BEA, "agenda.reschedule", moved("03-09 16:00"), 404, "nothing with that reference"),
        (ANA, "agenda.reschedule", moved("03-09 12:00"), 409, "taken"),
        (ANA, "agenda.reschedule", moved("03-09 16:00"), 200, "16:00"),
        (BEA, "agenda.book", at("03-09T09:00"), 200, "A-1002"),
        (ANA, "tables.cancel", named("A-1001"), 404, "nothing with that reference"),
        (ANA, "agenda.cancel", named("a-1001"), 200, "cancelled"),
        (ANA, "agenda.cancel", named("A-1001"), 409, "already cancelled"),
        (BEA, "agenda.book", at("03-09 16:00"), 200, "A-1003"),
        (ANA, "tables.book", table("20:00", 9), 422, "1 to 8"),
        (ANA, "tables.book", table("20:15", 2), 422, "sittings are at"),
        (ANA, "tables.book", table("20:00", 8), 200, "T-1004"),
        (BEA, "tables.book", table("20:00", 5), 409, "room for 4"),
        (BEA, "tables.check_availability", json!({"date": "2027-03-09", "party_size": 5}), 200, r#"14:30"]"#),
        (ANA, "stock.search", json!({"query": "piano"}), 404, "no query"),
        (ANA, "stock.reserve", json!({"sku": "GRINDER", "quantity": 1}), 409, "out of stock"),
        (ANA, "stock.reserve", mugs(0), 422, "quantity"),
        (ANA, "stock.reserve", mugs(1), 200, "H-1005"),
        (BEA, "orders.create", json!({"items": [mugs(1), mugs(2)]}), 409, "only 1 left"),
        (BEA, "orders.create", json!({"items": []}), 422, "1 to 10"),
        (BEA, "orders.create", json!({"items": [mugs(2)], "address": "Calle Ñ 1"}), 200, "24.00 EUR"),
        (ANA, "stock.check", json!({"sku": "MUG"}), 200, r#""available":0"#),
        (BEA, "orders.cancel", named("O-1006"), 200, "cancelled"),
        (BEA, "orders.list", json!({}), 200, "cancelled"),
        (ANA, "stock.release", named("H-1005"), 200, "cancelled"),
        (ANA, "stock.check", json!({"sku": "MUG"}), 200, r#""available":3"#),
        (ANA, "callbacks.request", json!({"reason": "x".repeat(201)}), 422, "200 characters"),
        (ANA, "callbacks.request", json!({"reason": "Invoice"}), 200, "C-1007"),
        (ANA, "callbacks.request", json!({"reason": "Again"}), 409, "C-1007"),
        (ANA, "contacts.save", json!({"name": "Ana", "email": "ana"}), 422, "email"),
        (ANA, "contacts.save", json!({"name": "Ana", "email": "ana@example.com"}), 200, "P-1008"),
        (ANA, "contacts.save", json!({"name": "Ana Ruiz"}), 200, "P-1008"),
        (ANA, "contacts.get", json!({}), 200, r#""name":"Ana Ruiz","email":"ana@example.com""#),
        (BEA, "contacts.get", json!({}), 404, "not on file"),
        ("", "contacts.get", json!({}), 422, "customer is required"),
    ] {
        let answers = join_all(sandboxes.iter().map(|sandbox| sandbox.call(customer, tool, args.clone()))).await;
        for answer in &answers {
            assert!(answer.status == status && answer.json.to_string().contains(part), "{tool} {args}: {answer:?}");
            assert_eq!((&answer.json, &answer.json["success"]), (&answers[0].json, &json!(status == 200)));
        }
    }
}

#[tokio::test]
async fn both_need_the_token_and_make_a_repeated_write_once() {
    let clinic = Clinic::open().await;
    let hold = json!({"customer": ANA, "now": NOW, "sku": "MUG", "quantity": 1});
    for sandbox in Sandbox::both(&clinic).await {
        sandbox.send(&[], "stock.reserve", hold.clone()).await.expect(401);
        for wrong in ["", &clinic.api_key, &format!("{}.AAAA", clinic.tenant_id)] {
            sandbox.send(&[("token", wrong)], "stock.reserve", hold.clone()).await.expect(401);
        }

        let keyed = [("token", sandbox.token.as_str()), ("idempotency-key", "one")];
        let at = |second| merged(hold.clone(), json!({"now": format!("2027-03-08T10:30:0{second}Z")}));
        for answer in join_all((0..6).map(|second| sandbox.send(&keyed, "stock.reserve", at(second)))).await {
            assert_eq!(answer.expect(200)["reference"], "H-1001");
        }
        sandbox.send(&keyed, "stock.reserve", merged(hold.clone(), json!({"customer": BEA}))).await.expect(422);
        assert_eq!(sandbox.call(ANA, "stock.check", json!({"sku": "MUG"})).await.expect(200)["available"], 2);
    }
}

#[tokio::test]
async fn both_give_out_exactly_what_there_is_to_customers_who_race_for_it() {
    let clinic = Clinic::open().await;
    let customers: Vec<_> = (0..30).map(|_| unique("racer-")).collect();
    for sandbox in Sandbox::both(&clinic).await {
        for (tool, args, winners) in [
            ("agenda.book", json!({"start": "2027-03-09 10:00"}), 1),
            ("stock.reserve", json!({"sku": "TEA", "quantity": 1}), 25),
        ] {
            let answers = join_all(customers.iter().map(|customer| sandbox.call(customer, tool, args.clone()))).await;
            let count = |status| answers.iter().filter(|answer| answer.status == status).count();
            assert_eq!((count(200), count(409)), (winners, customers.len() - winners), "{tool}");
        }
    }
}

#[tokio::test]
async fn a_copy_of_a_sandbox_tool_books_on_the_downloaded_code() {
    if !has_program("python3") {
        return;
    }
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let sandbox = Sandbox::downloaded(&clinic).await;
    let own = sandbox.api.request("GET", "/sandbox/agenda/book").build().unwrap().url().clone();
    let allow = |launch: &mut Launch| *launch = launch.clone().variable("allow_private_hosts", own.authority());
    clinic.server.restart_with(allow).await;

    let mut tool = clinic.api.get("/v1/agent-tools/sandbox.agenda.book").await.expect(200);
    tool.as_object_mut().unwrap().remove("slug");
    let copy = clinic.api.create("/v1/agent-tools", merged(tool, json!({"name": "book", "url": own.as_str()}))).await;

    let example = guide(&clinic.api, "sandbox.agenda.book").await["example"].take();
    let trial = json!({"args": example["args"], "binding_id": clinic.binding_id});
    let tried = clinic.api.post(&format!("/v1/agent-tools/{}/test", copy["id"].text()), trial).await.expect(200);
    assert_eq!(tried["model_sees"], example["result"]);
}
