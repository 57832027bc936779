//! Twilio's library signs every request, and builds every answer that is expected.

use url::{Url, form_urlencoded};

use super::*;

const AUTH_TOKEN: &str = "twilio-token-0123456789abcdef0123";
const LANGUAGE: &str = "es-MX";
const VOICE: &str = "Polly.Mia";
const HINTS: &str = r#"limpieza, "Gil & Gil""#;

fn library(job: &str, arguments: Value) -> Value {
    let script = repo_root().join("tests/suite/peers/twilio_library.py");
    let output = python().unwrap().arg(script).arg(job).arg(arguments.to_string()).output().unwrap();
    assert!(output.status.success(), "{arguments}\n{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn sign(secret: &str, url: &str, form: &Value, algorithm: &str) -> String {
    library("sign", json!({"secret": secret, "url": url, "form": form, "algorithm": algorithm})).text().into()
}

fn form(fields: Value) -> Value {
    let call = json!({
        "CallSid": "CA5f2a9c71", "CallStatus": "in-progress", "Direction": "inbound", "From": CALLER,
        "To": "+34911111111", "FromCity": "A Coruña", "FromZip": "",
    });
    merged(call, fields)
}

fn speech(words: &str) -> Value {
    json!({"SpeechResult": words, "Confidence": "0.92"})
}

fn say(text: &str) -> Value {
    json!(["say", {"message": text, "language": LANGUAGE, "voice": VOICE}])
}

fn gather(text: &str) -> Value {
    let arguments = json!({
        "input": "speech dtmf", "action": "NEXT", "action_on_empty_result": true, "speech_timeout": "auto",
        "language": LANGUAGE, "hints": HINTS,
    });
    json!(["gather", arguments, say(text)])
}

fn dial(noun: Value) -> Value {
    json!(["dial", {"action": "NEXT", "timeout": 25}, noun])
}

fn redirect() -> Value {
    json!(["redirect", {"url": "NEXT"}])
}

fn hang_up() -> Value {
    json!(["hangup", {}])
}

struct Call {
    clinic: Clinic,
    /// Where the last answer told Twilio to go.
    url: String,
}

impl Call {
    /// One that has been greeted. `None` skips the test.
    async fn start(config: Value) -> Option<Self> {
        python()?;
        let usual = json!({"auth_token": AUTH_TOKEN, "language": LANGUAGE, "voice": VOICE, "hints": HINTS});
        let (clinic, channel) = clinic_with_line("twilio_voice", merged(usual, config)).await;
        let mut call = Self { clinic, url: channel["webhook_url"].text().into() };
        call.hears(json!({"CallStatus": "ringing"}), [gather(GREETING)]).await;
        Some(call)
    }

    async fn post(&self, form: &Value, headers: &[(&str, &str)]) -> Response {
        let fields = form.as_object().unwrap().iter().rev().map(|(name, value)| (name, value.text()));
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let api = headers.iter().fold(Api::new(self.url.clone()), |api, (name, value)| api.with_header(name, value));
        Response::to(api.request("POST", "").header("content-type", "application/x-www-form-urlencoded").body(body))
            .await
    }

    /// The answer, and what the builder makes of the verbs.
    async fn ask(&mut self, fields: Value, verbs: &[Value]) -> (String, String) {
        let form = form(fields);
        let signature = sign(AUTH_TOKEN, &self.url, &form, "HMAC_SHA1");
        let answer = self.post(&form, &[("x-twilio-signature", &signature)]).await;
        assert_eq!(answer.status, 200, "{}", answer.text);
        assert!(answer.headers["content-type"].as_bytes().starts_with(b"text/xml"));
        let compared = library("compare", json!({"xml": answer.text, "verbs": verbs}));
        if let Some(next) = compared["next"].as_str() {
            self.url = next.into();
        }
        (compared["answered"].text().into(), compared["built"].text().into())
    }

    async fn hears<const N: usize>(&mut self, fields: Value, verbs: [Value; N]) {
        let (mut answered, mut built) = self.ask(fields, &verbs).await;
        // On a busy machine, any answer may begin by asking the caller to wait.
        if answered.contains(&notice("filler")) && !built.contains(&notice("filler")) {
            (answered, built) = self.ask(json!({}), &verbs).await;
        }
        assert_eq!(answered, built);
    }
}

#[tokio::test]
async fn a_caller_hears_the_filler_during_a_booking_and_is_hung_up_on_after_goodbye() {
    let Some(mut call) = Call::start(json!({})).await else { return };
    let booking = will_book(&call.clinic);
    call.hears(speech(BOOK), [say(FILLER), redirect()]).await;
    booking.open();
    call.hears(json!({}), [gather(BOOKED)]).await;
    will_hang_up(&call.clinic);
    call.hears(speech("Nada más, gracias"), [say(GOODBYE), hang_up()]).await;
    assert_eq!(call.clinic.erp.requests_to("POST /bookings").len(), 1);
}

#[tokio::test]
async fn a_slow_model_is_waited_for_in_another_request() {
    let Some(mut call) = Call::start(json!({})).await else { return };
    let (thinking, reply) = (Gate::new(), "Dime qué día prefieres.");
    call.clinic.model.will([says(reply).after(&thinking)]);
    call.hears(speech(BOOK), [say(&notice("filler")), redirect()]).await;
    thinking.open();
    call.hears(json!({}), [gather(reply)]).await;
}

#[tokio::test]
async fn what_xml_reserves_stays_text_both_ways() {
    let Some(mut call) = Call::start(json!({})).await else { return };
    let (question, reply) = ("¿Es Gil & Gil, a=b+c?", r#"Sí, "Gil & Gil": limpieza < empaste, y corona > empaste."#);
    call.clinic.model.will([says(reply)]);
    call.hears(speech(question), [gather(reply)]).await;
    assert!(format!("{:?}", call.clinic.model.last_prompt().messages).contains(question));
}

#[tokio::test]
async fn a_silent_caller_is_asked_twice_and_then_hung_up_on() {
    let Some(mut call) = Call::start(json!({})).await else { return };
    for _ in 0..2 {
        call.hears(json!({}), [gather(&notice("still_there"))]).await;
    }
    call.hears(json!({}), [say(&notice("goodbye")), hang_up()]).await;
}

#[tokio::test]
async fn a_hand_off_dials_the_number_and_the_call_ends_with_that_one() {
    let Some(mut call) = Call::start(json!({})).await else { return };
    will_hand_off(&call.clinic);
    let number = json!(["number", {"phone_number": FRONT_DESK}]);
    call.hears(speech(ASK_FOR_STAFF), [say(&notice("transfer")), dial(number)]).await;
    call.hears(json!({"DialCallStatus": "completed"}), [hang_up()]).await;
}

#[tokio::test]
async fn a_sip_address_that_does_not_answer_leaves_the_promise_of_a_call_back() {
    let address = "sip:desk@pbx.example.com;transport=tls";
    let Some(mut call) = Call::start(json!({"transfer_to": address})).await else { return };
    will_hand_off(&call.clinic);
    call.hears(speech(ASK_FOR_STAFF), [say(&notice("transfer")), dial(json!(["sip", {"sip_url": address}]))]).await;
    call.hears(json!({"DialCallStatus": "no-answer"}), [gather(&notice("call_back"))]).await;
}

#[tokio::test]
async fn a_signature_is_taken_with_a_shared_key_and_without_the_port() {
    let Some(call) = Call::start(json!({})).await else { return };
    let (form, mut portless) = (form(json!({})), Url::parse(&call.url).unwrap());
    portless.set_port(None).unwrap();
    for (url, algorithm) in [(call.url.as_str(), "HMAC_SHA256"), (portless.as_str(), "HMAC_SHA1")] {
        let (signature, settings) = (sign(AUTH_TOKEN, url, &form, algorithm), format!("key=k,algorithm={algorithm}"));
        let headers = [("x-twilio-signature", signature.as_str()), ("x-twilio-webhooks-signature-settings", &settings)];
        assert_eq!(call.post(&form, &headers).await.status, 200, "{algorithm} of {url}");
    }
}

#[tokio::test]
async fn a_signature_of_anything_else_is_refused() {
    let Some(call) = Call::start(json!({})).await else { return };
    let sent = form(speech(BOOK));
    let other_caller = merged(sent.clone(), json!({"From": FRONT_DESK}));
    let (without_query, _) = call.url.split_once('?').unwrap();
    for (what, secret, url, form) in [
        ("another token", "another-token", call.url.as_str(), &sent),
        ("another caller", AUTH_TOKEN, &call.url, &other_caller),
        ("another step", AUTH_TOKEN, without_query, &sent),
    ] {
        let signature = sign(secret, url, form, "HMAC_SHA1");
        assert_eq!(call.post(&sent, &[("x-twilio-signature", &signature)]).await.status, 401, "{what}");
    }
    assert_eq!(call.post(&sent, &[]).await.status, 401);
    assert!(call.clinic.threads().await.is_empty());
}
