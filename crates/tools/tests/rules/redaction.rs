use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use proptest::prelude::*;
use recado_tools::Redactor;

use crate::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_escaped_echo_is_masked_and_its_surroundings_are_kept(secret in "[a-z][a-zA-Z0-9 /+=&%\"\\\\<ñ🔑]{6,30}[a-z]") {
        let url = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
        let json = |text: &str| json!(text).to_string().strip_prefix('"').unwrap().strip_suffix('"').unwrap().to_owned();
        let echoes = [
            secret.clone(),
            url(&secret),
            url(&url(&secret)),
            secret.bytes().map(|byte| format!("%{byte:02x}")).collect(),
            url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
            json(&secret).replace('/', "\\/"),
            secret.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect(),
            url(&json(&secret)),
            secret.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;").replace('/', "&#x2F;"),
        ];
        let redactor = Redactor::new([secret.as_str()]);
        for echo in echoes {
            prop_assert_eq!(redactor.text(&format!("¡got [{echo}] 100%!")).into_owned(), "¡got [********] 100%!", "{}", echo);
        }
    }

    #[test]
    fn base64_is_masked_at_any_alignment(secret in "[!-~]{12,40}", before in "[a-z:]{0,5}", after in "[a-z]{0,2}") {
        let plain = format!("{before}{secret}{after}");
        for encoded in [BASE64_STANDARD.encode(&plain), BASE64_URL_SAFE_NO_PAD.encode(&plain)] {
            let left = Redactor::new([secret.as_str()]).text(&encoded).replace("********", "");
            // What is left encodes the neighbours, the padding and at most a character at either edge.
            prop_assert!(left.trim_end_matches('=').len() <= (before.len() + after.len()) * 4 / 3 + 2, "{encoded} left {left}");
        }
    }

    #[test]
    fn text_without_a_secret_is_untouched(text in "(\\PC|%[0-9a-f]{0,2}|\\\\u?[0-9a-f]{0,4}|&#?[a-z0-9]{0,4};){0,20}") {
        prop_assert_eq!(Redactor::new([KEY, "", " "]).text(&text), text.as_str());
    }
}

#[test]
fn keys_numbers_and_overlapping_secrets_are_masked() {
    let redactor = Redactor::new(["Bearer abcd-1234", "1234-wxyz", "99887766"]);
    let echoed = json!({"abcd-1234": [99887766, "abcd-1234-wxyz"], "n": 7});
    assert_eq!(redactor.value(echoed), json!({"********": ["********", "********"], "n": 7}));
}

#[test]
fn a_short_secret_is_masked_only_as_a_word_of_its_own() {
    let redactor = Redactor::new(["k9z", "10"]);
    let echoed = "Bearer k9z, «k9z», ?k=k9z&shop=10 /10/slots Bearer%20k9z azl6";
    assert_eq!(redactor.text(echoed).replace("********", "*"), "Bearer *, «*», ?k=*&shop=* /*/slots Bearer%20* *");
    let ordinary = json!(["ak9z k9zñ 100 10:30 2027-10-03 9.10 10,50", 10]);
    assert_eq!(redactor.value(ordinary.clone()), ordinary);
}
