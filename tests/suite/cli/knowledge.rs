//! A project's `knowledge`, and what the other commands make of it.

use recado_tests::mocks::model::{Embedder, MODEL_KEY};

use super::*;

const PRICES: &str = "Tratamiento,Precio\nLimpieza,$30.000\n";
const BASES: &str = "/v1/knowledge-bases";

async fn starter() -> (Desk, Api) {
    let server = Server::shared().await;
    let key = new_tenant(&server).await;
    let desk = Desk::with_key(&server, &key);
    desk.run("init").await.ok();
    (desk, server.with_key(&key))
}

fn append(desk: &Desk, text: &str) {
    desk.write("recado.yaml", desk.read("recado.yaml") + text);
}

async fn base_id(api: &Api, name: &str) -> String {
    api.list(BASES).await.iter().find(|base| base["name"] == name).unwrap()["id"].text().to_owned()
}

/// What a base's documents say, in order of title, once they have been read.
async fn contents(api: &Api, name: &str) -> Vec<Value> {
    let (path, mut all) = (format!("{BASES}/{}/documents", base_id(api, name).await), Vec::new());
    let is_read = async || api.list(&path).await.iter().all(|document| document["status"] != "processing");
    until("the documents to be read", is_read).await;
    for listed in api.list(&path).await {
        let document = api.get(&format!("{path}/{}", listed["id"].text())).await.ok();
        all.push(json!(["title", "text", "answer", "url", "refresh_hours"].map(|field| &document[field])));
    }
    all.sort_by_key(Value::to_string);
    all
}

async fn titles(api: &Api, name: &str) -> Vec<String> {
    contents(api, name).await.iter().map(|document| document[0].text().to_owned()).collect()
}

#[tokio::test]
async fn dropped_files_become_documents_and_only_what_changed_is_sent_again() {
    let ((desk, api), outside, name) = (starter().await, Folder::temporary(), "front-desk knowledge");
    desk.apply("").await;
    let binding = format!("/v1/agent-bindings/{}", api.list("/v1/agent-bindings").await[0]["id"].text());
    let own = api.create(BASES, json!({"name": "From the portal"})).await["id"].clone();
    api.patch(&binding, json!({"knowledge_base_ids": [own]})).await.ok();
    assert_eq!(desk.apply("").await, [""; 0]);

    desk.write("knowledge/prices.csv", PRICES);
    desk.write("knowledge/visits/parking.md", "Park behind the clinic.");
    for litter in [".DS_Store", "Thumbs.db", "~$prices.xlsx", ".git/config", "prices.csv~"] {
        desk.write(&format!("knowledge/{litter}"), "litter");
    }
    std::fs::write(outside.path.join("diary.txt"), "Private").unwrap();
    std::os::unix::fs::symlink(outside.path.join("diary.txt"), desk.path("knowledge/diary.txt")).unwrap();
    std::os::unix::fs::symlink("..", desk.path("knowledge/visits/loop")).unwrap();
    desk.write("knowledge/large.pdf", vec![b'x'; (20 << 20) + 1]);
    desk.run("apply").await.exits(2).says("large.pdf is over 20 MiB");
    std::fs::remove_file(desk.path("knowledge/large.pdf")).unwrap();
    desk.run("apply --dry-run").await.ok().says("+ document knowledge/prices.csv").says("Would make 4 changes");
    assert_eq!(api.list(BASES).await.len(), 1);

    desk.run("apply").await.ok().says("Sending knowledge/prices.csv (1 of 2)").says("leads out of the project");
    assert_eq!(titles(&api, name).await, ["prices.csv", "visits/parking.md"]);
    let id = base_id(&api, name).await;
    assert_eq!(api.get(&binding).await.ok()["knowledge_base_ids"], json!([own, id]));
    desk.run("apply").await.ok().says("Nothing to change").hides("Sending");

    api.create(&format!("{BASES}/{id}/documents"), json!({"question": "Dogs?", "answer": "No."})).await;
    desk.edit("knowledge/prices.csv", "30.000", "35.000");
    std::fs::rename(desk.path("knowledge/visits/parking.md"), desk.path("knowledge/car.md")).unwrap();
    desk.run("apply --stage").await.ok().says("prices.csv is not sent until `recado apply`").hides("Sending");
    assert_eq!(desk.apply("").await, ["update document knowledge/car.md", "update document knowledge/prices.csv"]);
    assert!(contents(&api, name).await[2][1].text().contains("35.000"));

    desk.write("knowledge/car.md", "");
    desk.run("apply --prune").await.ok().says("car.md is empty").says("Nothing to change");

    std::fs::remove_dir_all(desk.path("knowledge")).unwrap();
    desk.run("apply").await.ok().says("knowledge/car.md is not in the project, and the agent still answers from it");
    assert_eq!(desk.apply("--prune").await.len(), 2);
    assert_eq!(titles(&api, name).await, ["Dogs?"]);
}

#[tokio::test]
async fn a_correction_in_the_portal_stands_until_the_file_changes() {
    let ((desk, api), name) = (starter().await, "front-desk knowledge");
    desk.write("knowledge/prices.csv", PRICES);
    desk.apply("").await;
    let documents = format!("{BASES}/{}/documents", base_id(&api, name).await);
    let document = format!("{documents}/{}", api.list(&documents).await[0]["id"].text());
    api.patch(&document, json!({"text": "Limpieza dental: $30.000"})).await.ok();
    assert_eq!(desk.apply("--prune").await, [""; 0]);
    assert_eq!(contents(&api, name).await[0][1], "Limpieza dental: $30.000");

    desk.edit("knowledge/prices.csv", "30.000", "35.000");
    assert_eq!(desk.apply("").await, ["update document knowledge/prices.csv"]);
    assert!(contents(&api, name).await[0][1].text().contains("35.000"));
}

#[tokio::test]
async fn a_file_that_cannot_be_read_fails_apply_and_doctor_until_it_is_mended() {
    let clinic = Clinic::open().await;
    let desk = Desk::exported(&clinic).await;
    desk.write("knowledge/menu.pdf", b"%PDF-1.7\n\xff\x00 cut short");
    desk.write("knowledge/prices.csv", PRICES);
    desk.run("apply").await.exits(1).says("error: knowledge/menu.pdf: This ").says("but 1 document failed");
    desk.run("apply").await.exits(1).says("tried again").hides("prices.csv");
    desk.run("doctor").await.exits(1).says("FAIL  knowledge").says("menu.pdf failed: This ");

    std::fs::remove_file(desk.path("knowledge/menu.pdf")).unwrap();
    desk.run("apply --prune").await.ok().says("- document knowledge/menu.pdf");
    desk.run("doctor").await.says("1 document ready");
    clinic.model.always(says("La limpieza cuesta $30.000."));
    desk.run("chat limpieza?").await.ok().says("document prices.csv");
}

#[tokio::test]
async fn files_reach_another_client_or_project_only_when_the_project_says_so() {
    let (desk, api) = starter().await;
    let agent = |name: &str| {
        format!(
            "  - {{name: {name}, client: {name}, provider: openai, model: gpt-5.4-mini, prompt: prompts/reception.md}}\n"
        )
    };
    let project = |names: &[&str], listed: &str| {
        let binding =
            |name: &&str| format!("  - {{name: {name}, agent: {name}, active: false{}}}\n", listed.replace('@', name));
        let (agents, bindings) = (names.iter().map(|name| agent(name)), names.iter().map(binding));
        desk.write(
            "recado.yaml",
            format!("agents:\n{}bindings:\n{}", String::from_iter(agents), String::from_iter(bindings)),
        );
    };
    std::fs::remove_dir_all(desk.path("tools")).unwrap();
    desk.write("knowledge/hours.md", "Open at nine.");
    desk.write("knowledge/acme/prices.csv", PRICES);
    project(&["acme", "beta"], "");
    desk.run("apply").await.exits(2).says("serves several clients");

    let bases =
        "knowledge:\n  - {name: beta, folder: knowledge}\n  - {name: acme, client: acme, folder: knowledge/acme}\n";
    project(&["acme", "beta"], ", knowledge: [acme]");
    append(&desk, bases);
    desk.run("apply").await.exits(2).says("recado.yaml:6: bindings[1].knowledge: `acme` belongs to the client");
    assert_eq!(api.list(BASES).await.len(), 0);
    project(&["acme", "beta"], ", knowledge: [@]");
    append(&desk, bases);
    desk.run("apply").await.ok();
    assert_eq!([titles(&api, "acme").await, titles(&api, "beta").await], [["prices.csv"], ["hours.md"]]);
    desk.edit("recado.yaml", "client: acme, folder", "folder");
    desk.run("apply").await.exits(2).says("on the server belongs to the client acme");

    project(&["beta"], "");
    append(&desk, "knowledge:\n  - {name: beta, folder: knowledge}\n");
    desk.run("apply").await.exits(2).says("knowledge/acme/prices.csv is in the base acme of the client acme");
    assert_eq!(titles(&api, "beta").await, ["hours.md"]);
    project(&["gamma"], "");
    desk.run("apply").await.exits(2).says("is in the base acme");
    desk.write("knowledge/acme/prices.csv", "Tratamiento,Precio\nResina,$45.000\n");
    desk.run("apply").await.ok().says("+ knowledge gamma knowledge");
    let made = api.get(&format!("{BASES}/{}", base_id(&api, "gamma knowledge").await)).await.ok();
    assert_eq!((made["client"].text(), titles(&api, "acme").await.len()), ("gamma", 1));
}

#[tokio::test]
async fn export_and_apply_lose_nothing_on_the_same_tenant_or_an_empty_one() {
    let ((desk, api), site, server) = (starter().await, Endpoint::start(), Server::shared().await);
    site.on("GET /faq", Answer::bytes(200, "text/html", "<h1>FAQ</h1><p>We take cards.</p>"));
    desk.write("docs/Precios 2027.csv", PRICES);
    desk.edit("recado.yaml", "  - name: front-desk\n", "  - name: front-desk\n    knowledge: [Clínica]\n");
    let url = format!("{}/faq", site.url);
    append(
        &desk,
        &format!("\nknowledge:\n  - name: Clínica\n    folder: docs\n    urls: [{{url: '{url}', refresh_hours: 0}}]\n"),
    );
    append(&desk, "    answers:\n      - question: Dogs?\n        answer: |\n          No.\n          Sorry.\n");
    desk.run("apply").await.ok();
    assert_eq!(desk.apply("").await, [""; 0]);
    let documents = format!("{BASES}/{}/documents", base_id(&api, "Clínica").await);
    for text in ["Open at nine: ${HOURS}", "Closed in August"] {
        api.create(&documents, json!({"title": "../con", "text": text})).await;
    }
    let before = contents(&api, "Clínica").await;

    desk.run("export copy").await.ok().says("knowledge/clínica/precios-2027-csv.md");
    assert_eq!(desk.apply("copy --prune").await, [""; 0]);
    let key = new_tenant(&server).await;
    desk.run(&format!("apply copy --key {key}")).await.ok();
    let other = server.with_key(&key);
    assert_eq!(contents(&other, "Clínica").await, before);
    assert_eq!(
        other.list("/v1/agent-bindings").await[0]["knowledge_base_ids"],
        json!([base_id(&other, "Clínica").await])
    );

    desk.edit("copy/knowledge/clínica/precios-2027-csv.md", "30.000", "35.000");
    desk.edit("copy/recado.yaml", "Sorry.", "Only guide dogs.");
    assert_eq!(desk.apply("copy").await.len(), 2);
    assert_eq!(contents(&api, "Clínica").await.len(), before.len());
}

#[tokio::test]
async fn scenarios_and_replay_search_the_bindings_knowledge_with_no_mock() {
    let (clinic, embedder) = (Clinic::open().await, Embedder::start());
    let provider = json!({"name": "embedder", "kind": "openai", "base_url": embedder.url, "api_key": MODEL_KEY});
    clinic.api.create("/v1/llm-providers", provider).await;
    clinic.model.thinks(|prompt| match () {
        () if !prompt.ends_with_result() => calls("search_knowledge", json!({"query": unique("limpieza ")})),
        () if prompt.last_result().contains("30.000") => says("La limpieza cuesta $30.000."),
        () => says("No lo sé."),
    });
    let desk = Desk::exported(&clinic).await;
    let rows = String::from_iter((0..200).map(|row| format!("Tratamiento {row} {},$1.000\n", "con cita ".repeat(9))));
    desk.write("knowledge/prices.csv", format!("{PRICES}{rows}"));
    let expect = "{called: search_knowledge, not_called: escalate_to_human, reply_contains: $30.000}";
    desk.write("scenarios/price.yaml", format!("turns:\n  - customer: ¿Limpieza?\n    expect: {expect}\n"));
    desk.run("test").await.ok().says("1 passed");
    assert_eq!(clinic.api.get(&clinic.binding_path()).await.ok()["knowledge_base_ids"], json!([]));

    let base = format!("{BASES}/{}", clinic.api.list(BASES).await[0]["id"].text());
    clinic.api.patch(&base, json!({"embedding": {"provider": "embedder", "model": Embedder::MODEL}})).await.ok();
    desk.run("apply").await.ok();
    let run = desk.json("chat ¿Limpieza?").await["run"].clone();
    assert_eq!(run["model_calls"].items().len(), 3);
    desk.run("replay --version latest --check").await.ok().says("Replies     changed in 0 of 1").hides("warning");
    assert_eq!(desk.json("replay --version latest --dry-run").await["estimate_usd"], run["cost_usd"]);
    desk.run(&format!("threads {} --save saved.yaml", run["thread_id"].text())).await.ok();
    assert!(!desk.read("saved.yaml").contains("search_knowledge"));
}
