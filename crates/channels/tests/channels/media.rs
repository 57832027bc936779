use recado_channels::Media;
use recado_channels::whatsapp::media::{download, location, lookup};
use recado_types::plan::ChannelAccess;

use crate::access;

const FILE: &str = "https://lookaside.fbsbx.com/whatsapp_business/attachments/?mid=9&hash=A%2Bb-c";

fn at(url: &str) -> Media {
    Media { url: url.into(), mime: "audio/ogg".into(), size: Some(4096) }
}

#[test]
fn a_media_id_stays_one_path_segment() {
    let access = ChannelAccess { api_base_url: "https://graph.facebook.com/v25.0/".into(), ..access() };
    let uri = |id| lookup(&access, id).map(|request| request.uri().to_string());
    assert_eq!(uri("9").unwrap(), "https://graph.facebook.com/v25.0/9?phone_number_id=1001");
    assert_eq!(
        uri("../me?a#%2e").unwrap(),
        "https://graph.facebook.com/v25.0/..%2Fme%3Fa%23%252e?phone_number_id=1001"
    );
    assert!(["", ".", "..", ".\t."].iter().all(|id| uri(id).is_err()));
}

#[test]
fn a_lookups_answer_gives_the_file_or_the_cause() {
    let answer = format!(r#"{{"url": "{FILE}", "mime_type": "audio/ogg; codecs=opus", "file_size": "4096"}}"#);
    assert_eq!(location(answer.as_bytes()), Ok(at(FILE)));
    assert!(location(br#"{"error": {"code": 190}}"#).unwrap_err().contains("token"));
    assert!(location(b"{}").unwrap_err().contains("no url"));
}

#[test]
fn the_token_goes_only_to_metas_media_host_or_the_apis_origin() {
    for url in [FILE, "https://graph.facebook.com/files/9"] {
        let request = download(&access(), &at(url)).unwrap();
        assert_eq!(request.uri(), url);
        assert_eq!(request.headers()["authorization"], "Bearer EAAsecret");
        assert!(request.headers().contains_key("user-agent"));
    }
    let elsewhere = [
        "http://lookaside.fbsbx.com/a",
        "https://lookaside.fbsbx.com:8443/a",
        "https://lookaside.fbsbx.com.other.example/a",
        "https://lookaside.fbsbx.com@other.example/a",
        "https://user@lookaside.fbsbx.com/a",
        "blob:https://lookaside.fbsbx.com/a",
        "http://graph.facebook.com/a",
        "/a",
    ];
    for url in elsewhere {
        assert!(download(&access(), &at(url)).is_err(), "{url}");
    }
}
