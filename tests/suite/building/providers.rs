//! A record that has a vendor's own address is only ever saved here, and never used.

use super::*;

const ANTHROPIC: &str = "https://api.anthropic.com";
const OPENAI: &str = "https://api.openai.com/v1";

#[tokio::test]
async fn another_vendors_kind_takes_neither_the_old_address_nor_the_old_key() {
    let clinic = Clinic::open().await;
    let api = &clinic.api;
    let own = add(&clinic, PROVIDERS, json!({"name": "own", "kind": "openai", "api_key": "old-key"})).await;
    assert_eq!(api.patch(&own, json!({"kind": "openai_responses"})).await.expect(200)["base_url"], OPENAI);

    fault(api.patch(&own, json!({"kind": "anthropic"})).await, "api_key");
    let as_a_form_sends_it = json!({"kind": "anthropic", "base_url": OPENAI, "api_key": MASK});
    fault(api.patch(&own, as_a_form_sends_it.clone()).await, "api_key");
    let changed = api.patch(&own, merged(as_a_form_sends_it, json!({"api_key": "new-key"}))).await.expect(200);
    assert_eq!(changed["base_url"], ANTHROPIC);

    let gateway =
        add(&clinic, PROVIDERS, json!({"name": "gateway", "kind": "openai", "base_url": clinic.erp.url})).await;
    fault(api.patch(&gateway, json!({"kind": "gemini", "api_key": "new-key"})).await, "base_url");
    let kept = api.patch(&gateway, json!({"kind": "gemini", "base_url": clinic.erp.url})).await.expect(200);
    assert_eq!(kept["base_url"], clinic.erp.url);
}

#[tokio::test]
async fn null_or_a_blank_clears_an_optional_address_and_the_credential_does_not_follow() {
    for cleared in [Value::Null, json!(" ")] {
        let clinic = Clinic::open().await;
        let (api, url) = (&clinic.api, &clinic.erp.url);
        let provider =
            add(&clinic, PROVIDERS, json!({"name": "b", "kind": "anthropic", "base_url": url, "api_key": "k-1"})).await;
        fault(api.patch(&provider, json!({"base_url": cleared})).await, "api_key");
        let saved = api.patch(&provider, json!({"base_url": cleared, "api_key": null})).await.expect(200);
        assert_eq!([&saved["base_url"], &saved["api_key"]], [&json!(ANTHROPIC), &Value::Null]);

        let page =
            json!({"page_id": "1", "access_token": "a", "app_secret": "b", "verify_token": "c", "api_base_url": url});
        let channel = add(&clinic, "/v1/channels", json!({"kind": "messenger", "name": "Page", "config": page})).await;
        let number = path_of("/v1/phone-numbers", &clinic.add_number("34600000001", "2002", "secret").await);
        for path in [channel, number] {
            fault(api.patch(&path, json!({"config": {"api_base_url": cleared}})).await, "config.access_token");
            let saved = api.patch(&path, json!({"config": {"api_base_url": cleared, "access_token": "new"}})).await;
            let address = saved.expect(200)["config"]["api_base_url"].take();
            assert!(address.as_str().is_none_or(|url| url.starts_with("https://graph.facebook.com/")), "{address}");
        }
    }
}

#[tokio::test]
async fn a_check_passes_only_on_the_vendors_own_answer() {
    let clinic = Clinic::open().await;
    let lists = [
        ("openai", json!({"object": "list", "data": [{"id": "gpt-5", "object": "model", "owned_by": "openai"}]})),
        (
            "anthropic",
            json!({"data": [{"type": "model", "id": "claude-haiku-4-5", "display_name": "Haiku"}], "has_more": false}),
        ),
        ("gemini", json!({"models": [{"name": "models/gemini-2.5-flash"}]})),
    ];
    let pages = [
        Answer::bytes(200, "text/html", "<html>Welcome</html>"),
        Answer::ok(json!({"status": "ok"})),
        Answer::ok(json!({"data": [{"id": "1", "title": "A shop's model"}], "models": ["T"]})),
    ];
    let outcome = async |path: &str, body: &Value, answer: &Answer| {
        clinic.erp.on("*", answer.clone());
        clinic.api.post(path, body.clone()).await.expect(200)["outcome"].take()
    };

    for (kind, _) in &lists {
        add(&clinic, PROVIDERS, json!({"name": kind, "kind": kind, "base_url": clinic.erp.url, "api_key": "key"}))
            .await;
        let (path, body) = (format!("{PROVIDERS}/check"), json!({"provider": kind}));
        for (vendor, list) in &lists {
            let expected = if vendor == kind { "accepted" } else { "unclear" };
            assert_eq!(outcome(&path, &body, &Answer::ok(list.clone())).await, expected, "{vendor}'s list for {kind}");
        }
        for page in &pages {
            assert_eq!(outcome(&path, &body, page).await, "unclear", "{kind}");
        }
    }
    clinic.set_number(json!({"api_base_url": clinic.erp.url, "access_token": "token"})).await;
    for page in &pages {
        assert_eq!(outcome(&format!("{}/check", clinic.number_path()), &json!({}), page).await, "unclear");
    }
}
