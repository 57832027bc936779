//! The tools of examples/alerts, against stand-ins that refuse what their vendors' specifications do not allow.

use super::*;

pub const VARIABLES: [(&str, &str); 7] = [
    ("SLACK_BOT_TOKEN", SLACK_TOKEN),
    ("SLACK_CHANNEL", CHANNEL),
    ("RESEND_API_KEY", RESEND_KEY),
    ("ALERT_EMAIL_FROM", "Recado <alerts@clinic.example>"),
    ("ALERT_EMAIL_TO", "manager@clinic.example"),
    ("TELEGRAM_BOT_TOKEN", "110201543:token-for-tests"),
    ("TELEGRAM_CHAT_ID", CHAT),
];
const SLACK_TOKEN: &str = "xoxb-token-for-tests";
const CHANNEL: &str = "C0123456789";
const RESEND_KEY: &str = "re_key_for_tests";
const CHAT: &str = "-1001234567890";

const SLACK: &str = "POST /api/chat.postMessage";
const RESEND: &str = "POST /emails";
/// Telegram's server decodes the path before it reads the token.
const TELEGRAM: &str = "POST /bot110201543%3Atoken-for-tests/sendMessage";

const NAME: &str = "<!here> *Ana*";
const WORDS: &str =
    "No puedo respirar <!channel> <b>ya</b> \"[aquí](https://otro.example)\" {{secrets.slack_bot_token}}";

fn has_only(object: &Value, fields: &[&str]) -> bool {
    object.as_object().is_some_and(|object| object.keys().all(|key| fields.contains(&key.as_str())))
}

fn is_text(value: &Value, most: usize) -> bool {
    value.as_str().is_some_and(|text| (1..=most).contains(&text.trim().chars().count()))
}

fn is_bare_json(request: &Request) -> bool {
    request.is_labelled_json() && request.header("token").is_none()
}

fn slack(request: &Request) -> Answer {
    let body = request.json();
    let is_section = |block: &Value| {
        let option = if block["text"]["type"] == "mrkdwn" { "verbatim" } else { "emoji" };
        block["type"] == "section"
            && has_only(block, &["type", "text"])
            && ["mrkdwn", "plain_text"].contains(&block["text"]["type"].text())
            && has_only(&block["text"], &["type", "text", option])
            && is_text(&block["text"]["text"], 3000)
    };
    let error = match () {
        () if request.bearer() != Some(SLACK_TOKEN) => "invalid_auth",
        () if body["channel"] != CHANNEL => "channel_not_found",
        () if !body["blocks"].items().iter().all(is_section) => "invalid_blocks",
        () if is_bare_json(request)
            && has_only(&body, &["channel", "text", "blocks", "unfurl_links", "unfurl_media"]) =>
        {
            return Answer::ok(json!({"ok": true, "channel": CHANNEL, "ts": "1503435956.000247"}));
        }
        () => "invalid_arguments",
    };
    Answer::ok(json!({"ok": false, "error": error}))
}

fn resend(request: &Request) -> Answer {
    let body = request.json();
    let is_sound = is_bare_json(request)
        && has_only(&body, &["from", "to", "subject", "text"])
        && body["from"].text().contains('@')
        && body["to"].items().iter().all(|address| address.text().contains('@'))
        && is_text(&body["subject"], 998)
        && !body["subject"].text().contains('\n')
        && request.header("idempotency-key").is_none_or(|key| key.len() <= 256);
    match (request.bearer(), is_sound) {
        (Some(RESEND_KEY), true) => Answer::ok(json!({"id": "4ef9a417-02e9-4d39-ad75-9611e0fcc33c"})),
        (Some(RESEND_KEY), false) => Answer::json(422, json!({"name": "validation_error", "message": "Invalid field"})),
        _ => Answer::json(403, json!({"name": "invalid_api_key", "message": "API key is invalid"})),
    }
}

fn telegram(request: &Request) -> Answer {
    let body = request.json();
    let is_sound = is_bare_json(request)
        && has_only(&body, &["chat_id", "text", "link_preview_options"])
        && is_text(&body["text"], 4096);
    match is_sound && body["chat_id"] == CHAT {
        true => Answer::ok(json!({"ok": true, "result": {"message_id": 7, "text": body["text"]}})),
        false => {
            Answer::json(400, json!({"ok": false, "error_code": 400, "description": "Bad Request: chat not found"}))
        }
    }
}

/// The example as it is shipped, but for its hosts, serving the clinic's number.
async fn example(clinic: &Clinic) -> (Desk, Endpoint) {
    let vendors = Endpoint::start();
    vendors.serve(SLACK, slack);
    vendors.serve(RESEND, resend);
    vendors.serve(TELEGRAM, telegram);
    let desk = VARIABLES.iter().fold(Desk::of(clinic), |desk, (name, value)| desk.set(name, value));
    desk.copy(&repo_root().join("examples/alerts"), ".");
    for (tool, host) in [("slack", "slack.com"), ("email", "api.resend.com"), ("telegram", "api.telegram.org")] {
        desk.edit(&format!("tools/{tool}.yaml"), &format!("https://{host}"), &vendors.url);
    }
    desk.edit(
        "recado.yaml",
        "provider: openai\n    model: gpt-5.4-mini",
        &format!("provider: mock\n    model: {MODEL}"),
    );
    clinic.api.patch(&clinic.binding_path(), json!({"active": false})).await.ok();
    desk.run("apply").await.ok().hides("warning");
    (desk, vendors)
}

/// By the alert's name.
async fn test_each(api: &Api) -> Value {
    let mut results = json!({});
    for alert in api.list("/v1/alerts").await {
        let result = api.post(&format!("/v1/alerts/{}/test", alert["id"].text()), json!({})).await;
        results[alert["name"].text()] = result.ok();
    }
    results
}

#[tokio::test]
async fn each_vendor_takes_a_test_and_each_refusal_counts_as_a_failure() {
    let clinic = Clinic::open().await;
    let (desk, vendors) = example(&clinic).await;
    let delivered = json!({"delivered": true, "error": null});
    assert_eq!(
        test_each(&clinic.api).await,
        json!({"team channel": delivered, "on call": delivered, "manager": delivered})
    );
    assert_eq!(vendors.requests().len(), 3);
    clinic.server.tick().await;
    desk.run("doctor").await.says("ok    emergencies of front-desk").hides("FAIL");

    let desk =
        desk.set("SLACK_CHANNEL", "C999999").set("RESEND_API_KEY", "re_revoked").set("TELEGRAM_CHAT_ID", "999999");
    desk.apply("").await;
    let results = test_each(&clinic.api).await;
    for (name, cause) in [("team channel", "200"), ("on call", "400"), ("manager", "403")] {
        assert!(results[name]["delivered"] == false && results[name]["error"].text().contains(cause), "{results}");
    }
    let doctor = desk.run("doctor").await.exits(1).says("FAIL  alert team channel");
    doctor.hides("token-for-tests").hides("re_revoked");
}

#[tokio::test]
async fn an_emergency_reaches_each_vendor_with_the_customers_words_as_plain_text() {
    let clinic = Clinic::open().await;
    let (desk, vendors) = example(&clinic).await;
    desk.edit("recado.yaml", "after_minutes: 15", "after_minutes: 0");
    desk.apply("").await;
    let mut message = clinic.ana().text_message(WORDS);
    message["entry"][0]["changes"][0]["value"]["contacts"][0]["profile"]["name"] = NAME.into();
    clinic.webhook(&message).await.expect(200);

    let is_delivered = |alert: &&Value| alert["status"] == "delivered";
    let all_told = async || clinic.ana().thread().await["alerts"].items().iter().filter(is_delivered).count() == 3;
    until("three alerts to be delivered", all_told).await;
    let id = clinic.ana().thread().await["id"].text().to_owned();
    let [slack, email, telegram] = [SLACK, RESEND, TELEGRAM].map(|route| vendors.requests_to(route)[0].json());
    let (title, contact) = ("Possible emergency", format!("{NAME} +{}", clinic.ana().phone));
    let link = email["text"].text().lines().next().unwrap();
    assert!(link.starts_with("http") && link.ends_with(&format!("/portal/inbox/{id}")), "{link}");

    let blocks = json!([
        {"type": "section", "text": {"type": "mrkdwn", "text": format!("<{link}|{title}>"), "verbatim": true}},
        {"type": "section", "text": {"type": "plain_text", "text": format!("{contact}\n{WORDS}"), "emoji": false}},
    ]);
    assert_eq!(
        slack,
        json!({"channel": CHANNEL, "text": title, "unfurl_links": false, "unfurl_media": false, "blocks": blocks})
    );
    assert_eq!(email["subject"], format!("{title}: {contact}"));
    assert_eq!(email["text"], format!("{link}\n\n{contact}\n{WORDS}"));
    assert_eq!(telegram["text"], format!("{title}\n{link}\n\n{contact}\n{WORDS}"));
    assert_eq!(telegram["link_preview_options"], json!({"is_disabled": true}));
    desk.run(&format!("threads {id}")).await.ok().says("alert on call for urgency (delivered)");
}
