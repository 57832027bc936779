//! From a project's files.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::*;
use crate::cli::Desk;

const AGENT: &str = "agents:\n  - {name: host, provider: openai, model: gpt-5.4-mini, prompt: prompt.md}\n";

fn file(path: &str, content: impl AsRef<[u8]>) -> Value {
    json!({"path": path, "content_base64": BASE64_STANDARD.encode(content)})
}

fn files_in(root: &Path, folder: &Path) -> Vec<Value> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let read = paths.flat_map(|path| match path.is_dir() {
        true => files_in(root, &path),
        false => vec![file(path.strip_prefix(root).unwrap().to_str().unwrap(), std::fs::read(&path).unwrap())],
    });
    read.collect()
}

/// With one agent on lines 1 and 2 of its manifest.
fn project(more_of_the_manifest: &str, more_files: &[Value]) -> Value {
    let own = [file("recado.yaml", format!("{AGENT}{more_of_the_manifest}")), file("prompt.md", "Be kind.")];
    json!({"project": {"files": ([&own, more_files].concat())}})
}

#[tokio::test]
async fn every_example_makes_the_tenant_that_apply_would() {
    let (server, outside) = (Server::shared().await, Endpoint::start());
    let examples = repo_root().join("examples").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let examples: Vec<_> = examples.filter(|path| path.join("recado.yaml").exists()).collect();
    assert!(examples.len() >= 4);
    for example in examples {
        let files = files_in(&example, &example);
        let outline = server.admin().post(&format!("{CLIENTS}/outline"), json!({"files": files})).await.ok();
        let names = outline["tenants"][0]["variables"].items().iter().map(|variable| variable["name"].text());
        let value = |name: &str| if name.ends_with("URL") { outside.url.clone() } else { format!("value-of-{name}") };
        let variables: Value = names.map(|name| (name, value(name))).collect();
        let (made, _) = make(&server, json!({"project": {"files": files, "variables": variables}})).await;
        assert!(!made["warnings"].to_string().contains("secrets."), "{made}");
        assert!(!made.to_string().contains("value-of-"), "{made}");

        // `apply` sends a secret again if it did not send it itself, so those are left unset.
        let addresses = variables.as_object().unwrap().iter().filter(|(name, _)| name.ends_with("URL"));
        let desk = Desk::with_key(&server, made["tenant"]["api_key"].text());
        let desk = addresses.fold(desk, |desk, (name, value)| desk.set(name, value.text()));
        desk.copy(&example, ".");
        desk.run("apply").await.ok().says("Nothing to change");
    }
}

#[tokio::test]
async fn variables_come_from_the_request_and_then_from_the_projects_own_env_file() {
    let (server, shop) = (Server::shared().await, Endpoint::start());
    shop.on("GET /prices/bell", Answer::ok(json!({"item": "bell", "price": 7})));
    let example = repo_root().join("examples/shop");
    let mut files = files_in(&example, &example);
    files.push(file(".env", format!("\u{feff}SHOP_URL={}\r\nSHOP_KEY=another-clients-key\r\nUNUSED=1\r\n", shop.url)));
    let outline = server.admin().post(&format!("{CLIENTS}/outline"), json!({"files": files})).await.ok();
    let variables = json!([{"name": "SHOP_KEY", "is_set": true}, {"name": "SHOP_URL", "is_set": true}]);
    assert_eq!(outline["tenants"], json!([{"name": null, "variables": variables}]));

    let variables = json!({"SHOP_KEY": " this-clients-key\n", "SHOP_URL": ""});
    let (_, api) = make(&server, json!({"project": {"files": files, "variables": variables}})).await;
    let tools = api.list("/v1/agent-tools?slug=get_price").await;
    api.post(&format!("/v1/agent-tools/{}/test", tools[0]["id"].text()), json!({"args": {"item": "bell"}})).await.ok();
    assert_eq!(shop.requests()[0].bearer(), Some("this-clients-key"));

    // Nothing of one request is left for the next.
    let refused = attempt(&server, json!({"project": {"files": files_in(&example, &example)}})).await.expect(422);
    assert!(refused["detail"].text().ends_with("base_url: SHOP_URL is not set"), "{refused}");
}

#[tokio::test]
async fn of_a_projects_tenants_only_the_one_named_is_made() {
    let (server, slug) = (Server::shared().await, unique("south-"));
    let tenants = format!(
        "tenants:
  - {{name: north, key: '${{NORTH_KEY}}', bindings: [{{name: n, secrets: {{erp: '${{NORTH_ERP}}'}}}}]}}
  - {{name: {slug}, key: '${{SOUTH_KEY}}', channels: [{{name: line, kind: voice}}], bindings: [{{name: s, channel: line}}]}}
"
    );
    let given = project(&tenants, &[]);
    let outline = server.admin().post(&format!("{CLIENTS}/outline"), given["project"].clone()).await.ok();
    assert_eq!(outline["tenants"][0], json!({"name": "north", "variables": [{"name": "NORTH_ERP", "is_set": false}]}));
    assert_eq!(outline["tenants"][1]["variables"], json!([]));
    assert_eq!(attempt(&server, given.clone()).await.expect(422)["errors"][0]["field"], "project.tenant");

    let (made, api) = make(&server, merged(given, json!({"slug": slug}))).await;
    assert_eq!(Vec::from_iter(api.list("/v1/agent-bindings").await.iter().map(|it| it["name"].text())), ["s"]);
    assert_eq!(steps(&made), ["set_up_channel line", "add_alert", "invite_owner"]);
    assert!(made["next_steps"][0]["api_key"].is_string());
}

#[tokio::test]
async fn a_failure_says_where_it_is_and_leaves_nothing() {
    let server = Server::private().await;
    let binding = "bindings:\n  - name: desk\n";
    let with_prompt =
        |path: &str| json!({"project": {"files": [file("recado.yaml", AGENT.replace("prompt.md", path))]}});
    let tool = "slug: look\ndescription: Looks.\ndeclaration:\n  request:\n    url: ftp://shop.example\n";
    let cases = [
        (json!({"slug": "No Good"}), "slug: must be"),
        (json!({"markup_percent": -1}), "markup_percent: "),
        (json!({"owner": {"name": "Ana", "email": "ana"}}), "owner.email: "),
        (json!({"copy_of": "ten_nobody"}), "copy_of: is not the id of a tenant"),
        (json!({"copy_of": ""}), "copy_of: is not the id of a tenant"),
        (merged(project("", &[]), json!({"copy_of": "ten_nobody"})), "copy_of: cannot have a `project`"),
        (json!({"project": {"files": [file("clinic/recado.yaml", AGENT)]}}), "project.files: must have recado.yaml"),
        (project("", &[file("../beside.md", "x")]), "project.files[2].path: must be that of a file inside"),
        (project("", &[file("./prompt.md", "x")]), "project.files[2].path: clashes"),
        (project("", &[json!({"path": "a", "content_base64": "?"})]), "project.files[2].content_base64: is not base64"),
        (project("", &vec![file("a", ""); 1999]), "project.files: must be at most 2000"),
        (with_prompt("../prompt.md"), "recado.yaml:2: agents[0].prompt: ../prompt.md cannot be read: it is outside"),
        (with_prompt("/prompt.md"), "recado.yaml:2: agents[0].prompt: /prompt.md cannot be read: it is outside"),
        (project("bindings:\n\t- name: desk\n", &[]), "project: recado.yaml:4: "),
        // The server's own environment has this one.
        (
            project(&format!("{binding}    reglas:\n      a: ${{SPIN_VARIABLE_ALLOW_PRIVATE_HOSTS}}\n"), &[]),
            "recado.yaml:6: bindings[0].reglas.a: SPIN_VARIABLE_ALLOW_PRIVATE_HOSTS is not set",
        ),
        (
            project(&format!("{binding}    params:\n      timezone: Mars\n"), &[]),
            "recado.yaml:6: bindings[0].params.timezone",
        ),
        (project("", &[file("tools/look.yaml", tool)]), "tools/look.yaml:5: declaration.request.url: "),
        // Only reading it shows this, when all else has been made.
        (project(binding, &[file("knowledge/menu.pdf", "%PDF-1.7 torn")]), "project: knowledge/menu.pdf: "),
    ];
    for (fields, cause) in cases {
        let refused = attempt(&server, fields).await.expect(422);
        assert!(refused["detail"].text().contains(cause), "no {cause:?} in {refused}");
        assert_eq!(server.admin().list("/v1/admin/tenants").await, [] as [Value; 0], "{cause}");
    }
}

#[tokio::test]
async fn a_client_that_a_crash_cuts_short_is_in_nobodys_way_and_is_erased() {
    let Some(server) = Server::at("2027-03-01T10:00:00Z").await else { return };
    let site = Endpoint::start();
    site.on("GET /prices", Answer::never());
    let knowledge = format!(
        "knowledge:\n  - {{name: site, urls: [{{url: '{}/prices'}}]}}\nchannels:\n  - {{name: web, kind: web}}\n",
        site.url
    );
    let body = merged(project(&knowledge, &[]), json!({"name": "North", "slug": "north"}));
    let request = server.admin().request("POST", CLIENTS).header("content-type", "application/json");
    let cut_short = tokio::spawn(Response::attempt(request.body(body.to_string())));
    until("the site to be asked", async || !site.requests_to("GET /prices").is_empty()).await;
    server.kill();
    assert!(cut_short.await.unwrap().is_err());

    server.restart().await;
    make(&server, json!({"slug": "north"})).await;
    let names =
        async || Value::from_iter(server.admin().list("/v1/admin/tenants").await.iter().map(|it| it["name"].text()));
    assert_eq!(names().await, json!(["(unfinished)", "North"]));
    server.advance(3600).await;
    until("it to be erased", async || names().await.items().len() < 2).await;
    server.tick().await;
    assert_eq!(names().await, json!(["North"]));
}
