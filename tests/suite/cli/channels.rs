//! Channels in `recado.yaml`, `recado channels`, and what `doctor` and `threads` say of them.

use super::*;

const IDENTITY_SECRET: &str = "an-identity-secret-of-32-characters";
const SITE: &str = "  - name: site
    kind: web
    config:
      allowed_origins: [Clinic.example, 'https://www.clinic.example/book?x=1']
      color: '#0A5'
      language: ES
      budget_percent: 30
      identity_secret: ${IDENTITY_SECRET}
";
const PHONE: &str = "  - name: phone
    kind: voice
    config: { transfer_to: +34 600 00 00 09 }
";
const LINE: &str = "  - name: line
    kind: twilio_voice
    config: { auth_token: '${VENDOR_SECRET}', language: es_mx, transfer_to: 'sip:desk@clinic.example' }
";

/// On the mock's address, so that nothing can be sent to Meta.
fn page(clinic: &Clinic, kind: &str, id_field: &str) -> String {
    format!(
        "  - name: {kind}\n    kind: {kind}\n    config:\n      {id_field}: 1065\n      api_base_url: {}/\n      \
         access_token: ${{VENDOR_SECRET}}\n      app_secret: ${{VENDOR_SECRET}}\n      verify_token: 4417\n",
        clinic.cloud.url
    )
}

/// The clinic's project, with these channels and a binding `on-NAME` for each that is named.
async fn project(clinic: &Clinic, channels: &str, bound: &[&str]) -> Desk {
    let desk = Desk::exported(clinic).await;
    desk.apply("").await;
    let bindings: String = bound.iter().map(|name| format!("  - name: on-{name}\n    channel: {name}\n")).collect();
    desk.edit("recado.yaml", "bindings:\n", &format!("channels:\n{channels}\nbindings:\n{bindings}"));
    desk.set("IDENTITY_SECRET", IDENTITY_SECRET).set("VENDOR_SECRET", "a-vendors-secret")
}

async fn named(api: &Api, list: &str, name: &str) -> Value {
    api.list(&format!("/v1/{list}")).await.into_iter().find(|record| record["name"] == name).unwrap()
}

async fn status_with(clinic: &Clinic, channel: &Value, key: &str) -> u16 {
    let platform = clinic.server.anonymous().with_header("authorization", &format!("Bearer {key}"));
    platform.get(&format!("/voice/{}/models", channel["id"].text())).await.status
}

#[tokio::test]
async fn every_kind_is_made_once_says_what_to_paste_and_survives_an_export() {
    let clinic = Clinic::open().await;
    let meta = page(&clinic, "messenger", "page_id") + &page(&clinic, "instagram", "account_id");
    let desk = project(&clinic, &format!("{SITE}{PHONE}{LINE}{meta}"), &["site"]).await;
    let planned = ["site", "phone", "line", "messenger", "instagram"].map(|name| format!("create channel {name}"));
    assert_eq!(desk.apply("--dry-run").await, [&planned[..], &["create binding on-site".into()]].concat());
    assert_eq!((desk.apply("--stage").await.len(), clinic.api.list("/v1/channels").await.len()), (0, 0));

    let mut ran = desk.run("apply").await.ok().hides(IDENTITY_SECRET).hides("a-vendors-secret");
    for channel in clinic.api.list("/v1/channels").await {
        for pasted in ["embed", "chat_url", "base_url", "webhook_url"].iter().filter_map(|it| channel[it].as_str()) {
            ran = ran.says(pasted);
        }
    }
    ran.says("message_echoes").says("messaging_seen").says("API key, which is shown only now");
    let site = named(&clinic.api, "channels", "site").await;
    assert_eq!(site["config"]["allowed_origins"], json!(["https://clinic.example", "https://www.clinic.example"]));
    assert_eq!(named(&clinic.api, "agent-bindings", "on-site").await["channel_id"], site["id"]);
    desk.run("apply").await.ok().says("Nothing to change").hides("API key");

    let copy = Desk::exported(&clinic).await;
    let exported = copy.read("recado.yaml");
    assert!(exported.contains("${CHANNEL_SITE_IDENTITY_SECRET}") && exported.contains("channel: site"), "{exported}");
    copy.run("apply").await.ok().says("Nothing to change");
    desk.run("channels").await.ok().says("twilio_voice").says(site["chat_url"].text());
    desk.run("channels show site").await.ok().says(site["embed"].text());
    desk.run("channels show shop").await.exits(2).says("no channel shop").says("phone");
}

#[tokio::test]
async fn a_voice_key_is_reported_once_and_can_be_replaced() {
    let clinic = Clinic::open().await;
    let desk = project(&clinic, PHONE, &["phone"]).await;
    let phone = desk.json("apply").await["new_channels"][0]["channel"].take();
    let first = phone["api_key"].text();
    assert_eq!(status_with(&clinic, &phone, first).await, 200);
    desk.edit("recado.yaml", "00 09", "00 08");
    desk.run("apply").await.ok().says("Made 1 change").hides(first);
    desk.run("channels show phone").await.ok().says("rotate-key").hides(first);
    assert_eq!(status_with(&clinic, &phone, first).await, 200);

    let second = desk.run("channels rotate-key phone").await.ok().out;
    assert_eq!(status_with(&clinic, &phone, second.trim()).await, 200);
    assert_eq!(status_with(&clinic, &phone, first).await, 401);
}

#[tokio::test]
async fn a_setting_that_leaves_the_file_is_cleared_but_a_credential_and_a_channel_stay() {
    let clinic = Clinic::open().await;
    let desk = project(&clinic, &format!("{SITE}{LINE}"), &["site"]).await;
    desk.apply("").await;
    desk.edit("recado.yaml", "#0A5", "#0A6");
    desk.run("apply").await.ok().says("#0A6").says("Made 1 change");
    let desk = desk.set("VENDOR_SECRET", "a-newer-secret");
    assert_eq!(desk.apply("").await, ["update channel line"]);

    desk.edit("recado.yaml", &SITE.replace("#0A5", "#0A6"), "  - { name: site, kind: web }\n");
    desk.edit("recado.yaml", "auth_token: '${VENDOR_SECRET}', language: es_mx, ", "");
    assert_eq!(desk.apply("").await, ["update channel site", "update channel line"]);
    assert_eq!(named(&clinic.api, "channels", "site").await["config"], json!({}));
    let kept = json!({"auth_token": "********", "transfer_to": "sip:desk@clinic.example"});
    assert_eq!(named(&clinic.api, "channels", "line").await["config"], kept);

    desk.edit("recado.yaml", "  - { name: site, kind: web }\n", "");
    assert_eq!((desk.apply("--prune").await.len(), clinic.api.list("/v1/channels").await.len()), (0, 2));
    desk.edit("recado.yaml", "channel: site", "channel: line");
    desk.run("apply").await.ok().says("Made 1 change");
    let line = named(&clinic.api, "channels", "line").await;
    assert_eq!(named(&clinic.api, "agent-bindings", "on-site").await["channel_id"], line["id"]);
}

#[tokio::test]
async fn a_fault_in_a_channel_names_its_line_and_nothing_is_written() {
    let clinic = Clinic::open().await;
    let desk = project(&clinic, &format!("{SITE}{PHONE}"), &["site"]).await;
    desk.apply("").await;
    let (manifest, before) = (desk.read("recado.yaml"), configuration(&clinic.api).await);
    for (old, new, fault) in [
        ("kind: voice", "kind: web", "channels[1].kind: cannot change, and the server's phone is a voice channel"),
        ("kind: voice", "kind: fax", "unknown variant `fax`"),
        ("color: '#0A5'", "colour: '#0A5'", "channels[0].config.colour: is not a setting of web"),
        ("+34 600 00 00 09", "reception", "channels[1].config.transfer_to: must be a phone number"),
        ("channels:\n", "channels:\n  - { name: line, kind: twilio_voice }\n", "config.auth_token: is required"),
        ("channel: site", "channel: shop", "is neither under `channels` nor on the server"),
        ("channel: site", "channel: site\n    number: +15550783881", "cannot have a `number`"),
        ("bindings:\n", "bindings:\n  - { name: twin, channel: site }\n", "answers the same contacts as twin"),
    ] {
        desk.write("recado.yaml", manifest.replacen(old, new, 1).replace("budget_percent: 30", "budget_percent: 40"));
        desk.run("apply").await.exits(2).says("recado.yaml:").says(fault);
    }
    assert_eq!(configuration(&clinic.api).await, before);
}

#[tokio::test]
async fn doctor_takes_a_channel_for_real_customers_and_asks_for_no_number() {
    let server = Launch::default().variable("public_url", "https://recado.example").start().await;
    let desk = Desk::with_key(&server, &new_tenant(&server).await);
    desk.run("init").await.ok();
    desk.apply("").await;
    desk.run("doctor").await.says("warn  numbers: there is none").says("warn  emergencies of front-desk");

    desk.edit("recado.yaml", "bindings:\n", "channels:\n  - { name: site, kind: web }\nbindings:\n");
    desk.run("apply").await.ok().says("once the site is in its config.allowed_origins");
    let ran = desk.run("doctor").await.hides("numbers: there is none").says("warn  channel site: no active binding");
    ran.says("note  channel site: it has no config.allowed_origins");

    desk.edit("recado.yaml", "  - name: front-desk\n", "  - name: front-desk\n    channel: site\n");
    desk.edit("recado.yaml", "kind: web }", "kind: web, config: { allowed_origins: '*' } }");
    desk.apply("").await;
    let ran = desk.run("doctor").await.exits(1).says("ok    channel site: front-desk answers it");
    ran.says("FAIL  emergencies of front-desk").hides("allowed_origins");
}

#[tokio::test]
async fn doctor_reports_a_refused_webhook_and_a_held_page() {
    let clinic = Clinic::open().await;
    let declared = page(&clinic, "messenger", "page_id").replace(&clinic.cloud.url, &clinic.erp.url);
    let desk = project(&clinic, &declared, &["messenger"]).await;
    desk.apply("").await;
    clinic.model.always(says("Buenas"));
    clinic.erp.on("POST /me/messages", Answer::json(400, json!({"error": {"code": 190, "message": "Expired"}})));
    let message = json!({"sender": {"id": "7"}, "timestamp": clinic.server.now() * 1000, "message": {"mid": "m1", "text": "Hola"}});
    let body = json!({"object": "page", "entry": [{"id": "1065", "messaging": [message]}]});
    let deliver = async |secret: &str| {
        let signed = signature(secret, body.to_string().as_bytes());
        let meta = clinic.server.anonymous().with_header("x-hub-signature-256", &signed);
        meta.post(&format!("/webhooks/messenger/{}", clinic.tenant_id), body.clone()).await
    };

    deliver("another-apps-secret").await;
    desk.run("doctor").await.says("warn  channel messenger: last webhook accepted: never").says("config.app_secret");
    deliver("a-vendors-secret").await.ok();
    until("the hold", async || !named(&clinic.api, "channels", "messenger").await["held"].is_null()).await;
    desk.run("doctor").await.exits(1).says("FAIL  channel messenger: it is held").says("config.access_token");
    desk.run("channels").await.ok().says("  190: ");
}

#[tokio::test]
async fn a_call_is_listed_with_its_channel_and_its_number_marked_and_can_be_replayed() {
    let clinic = Clinic::open().await;
    let desk = project(&clinic, PHONE, &["phone"]).await;
    let phone = desk.json("apply").await["new_channels"][0]["channel"].take();
    clinic.model.always(says("Buenas"));
    let platform =
        clinic.server.anonymous().with_header("authorization", &format!("Bearer {}", phone["api_key"].text()));
    let said = json!({
        "call": {"id": "c1"}, "customer": {"number": "+34600000007"}, "messages": [{"role": "user", "content": "Hola"}],
    });
    platform.post(&format!("/voice/{}/chat/completions", phone["id"].text()), said).await.ok();

    desk.run("threads").await.ok().says("  voice  ").says("34600000007 (unverified)");
    let id = desk.json("threads --binding on-phone").await[0]["id"].take();
    desk.run(&format!("threads {}", id.text())).await.ok().says("on voice").says("Buenas");
    clinic.model.always(says("Buenos días"));
    desk.run("chat Hola").await.ok().says("Buenos días").says("pass --binding: on-phone");
    desk.run("replay --binding on-phone --version latest").await.ok().says("Buenos días");
}
