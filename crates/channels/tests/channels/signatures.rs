use recado_channels::meta::signature::{same_token, verify};

/// RFC 4231, test case 2.
const BODY: &[u8] = b"what do ya want for nothing?";
const HEADER: &str = "sha256=5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";

#[test]
fn only_the_whole_signature_of_the_same_bytes_and_secret_verifies() {
    assert!(verify("Jefe", BODY, HEADER));
    assert!(!verify("jefe", BODY, HEADER));
    assert!(!verify("Jefe", b"what do ya want for nothing? ", HEADER));
    for header in ["", "sha256=", "sha256=zz", &HEADER[..39], &HEADER[7..], &format!("{HEADER}00")] {
        assert!(!verify("Jefe", BODY, header), "{header}");
    }
}

#[test]
fn an_empty_secret_verifies_nothing() {
    assert!(!verify("", b"", "sha256=b613679a0814d9ec772f95d778c35fc5ff1697c493715653c6c712144292c5ad"));
    assert!(!same_token("", ""));
}

#[test]
fn tokens_match_only_in_full() {
    assert!(same_token("señal", "señal"));
    assert!(!same_token("señal", "seña"));
    assert!(!same_token("señal", "señal\0"));
}
