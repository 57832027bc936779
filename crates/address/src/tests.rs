use super::*;

fn assert_all(guard: &Guard, hosts: &str, expected: Result<(), Refusal>) {
    for host in hosts.split_whitespace() {
        assert_eq!(guard.check(&format!("https://{host}/path")).map(drop), expected, "{host}");
    }
}

#[test]
fn no_spelling_of_a_private_address_passes() {
    let hosts = "127.0.0.1 127.1 127.0.1 2130706433 0x7f000001 0x7F.1 0177.0.0.1 017700000001 127.0.0.1. 127.0.0.2:8443
        %31%32%37.0.0.1 ①②⑦.⓪.⓪.① １２７。０。０。１ 0 0.0.0.0 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1
        100.100.100.200 169.254.169.254 0xa9fea9fe 168.63.129.16 192.0.0.192 192.0.2.1 198.19.0.1 203.0.113.9 224.0.0.1
        255.255.255.255 [::] [::1] [0:0:0:0:0:0:0:1] [::127.0.0.1] [::ffff:127.0.0.1] [::FFFF:a9fe:a9fe] [::ffff:0:a00:1]
        [64:ff9b::10.0.0.1] [64:ff9b:1::1] [2002:7f00:1::] [2001:0:1::1] [2001:db8::1] [2600::5efe:a00:1] [fc00::1]
        [fd00:ec2::254] [fe80::1] [fec0::1] [ff02::1] 127.0.0.1\\@erp.example 127.0.0.1#@erp.example";
    assert_all(&Guard::new(""), hosts, Err(Refusal::PrivateAddress));
}

#[test]
fn no_local_or_internal_name_passes() {
    let hosts =
        "localhost LOCALHOST localhost. localhost.. a.localhost ｌｏｃａｌｈｏｓｔ erp printer.local self self.alt
        sandbox.spin.internal Admin.Spin.Internal. metadata.google.internal db.default.svc db.default.svc.cluster.local
        router.home.arpa nas.lan localhost.localdomain 127.0.0.1..";
    assert_all(&Guard::new(""), hosts, Err(Refusal::PrivateName));
}

#[test]
fn public_hosts_pass() {
    let hosts = "erp.example erp.example:8443 ERP.example. clínica.example internal.example localhost.example 8.8.8.8
        172.15.255.255 172.32.0.0 100.63.255.255 100.128.0.0 223.255.255.255 [2606:4700::1111] [2001:4860::8888]";
    assert_all(&Guard::new(""), hosts, Ok(()));
}

#[test]
fn only_plain_https_urls_pass() {
    let cases = [
        ("http://erp.example", Refusal::NotHttps),
        ("ftp://erp.example", Refusal::NotHttps),
        ("file:///etc/hosts", Refusal::NotHttps),
        ("erp.example/slots", Refusal::NotHttps),
        ("", Refusal::NotHttps),
        ("https://ana:pw@erp.example", Refusal::Userinfo),
        ("https://erp.example@127.0.0.1", Refusal::Userinfo),
        ("https://erp.example/a\r\nb", Refusal::ControlCharacter),
        ("https://[fe80::1%25eth0]/", Refusal::Malformed(url::ParseError::InvalidIpv6Address)),
        (&format!("https://erp.example/{}", "a".repeat(MAX_URL_BYTES)), Refusal::TooLong),
    ];
    for (url, refusal) in cases {
        assert_eq!(Guard::new("").check(url), Err(refusal), "{url}");
    }
}

#[test]
fn an_allowed_host_is_allowed_on_its_port_alone() {
    let guard = Guard::new(" 127.0.0.1:8080, ERP.lan:80,[::1]:9,10.0.0.1,");
    for url in ["http://127.0.0.1:8080/a", "https://127.1:8080", "http://erp.lan", "http://[::1]:9"] {
        assert!(guard.check(url).is_ok(), "{url}");
    }
    for url in
        ["http://127.0.0.1:8081", "http://127.0.0.2:8080", "https://erp.lan", "https://10.0.0.1", "http://a@erp.lan"]
    {
        assert!(guard.check(url).is_err(), "{url}");
    }
}

#[test]
fn the_sandbox_guard_reaches_only_the_sandbox() {
    assert!(Guard::sandbox().check("http://sandbox.spin.internal/agenda").is_ok());
    assert_all(&Guard::sandbox(), "admin.spin.internal erp.example", Err(Refusal::OutsideSandbox));
}

#[test]
fn an_origin_is_scheme_host_and_port() {
    assert!(same_origin("https://erp.example/a", "https://ERP.example:443/b"));
    for other in ["http://erp.example", "https://erp.example:8443", "https://a.erp.example", "erp.example"] {
        assert!(!same_origin("https://erp.example", other), "{other}");
    }
}
