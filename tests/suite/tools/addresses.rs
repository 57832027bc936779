use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::Path;

use super::*;

/// A listener of this test's own that the server has not been allowed to reach.
struct Forbidden(TcpListener);

impl Forbidden {
    fn on(address: &str) -> Self {
        let listener = TcpListener::bind((address, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    fn url(&self, scheme: &str, host: &str) -> String {
        format!("{scheme}://{host}:{}/private", self.0.local_addr().unwrap().port())
    }

    fn assert_never_reached(&self) {
        assert_eq!(self.0.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }
}

#[tokio::test]
async fn a_private_listener_is_not_reached_directly_by_a_filled_host_or_by_redirect() {
    let clinic = Clinic::open().await;
    let (second, first) = (Forbidden::on("127.0.0.2"), Forbidden::on("127.0.0.1"));
    let hosts = [(&second, "127.0.0.2"), (&second, "2130706434"), (&second, "0x7f.2"), (&first, "localhost")];
    for (listener, host) in hosts {
        clinic.set_params(json!({"host": host})).await;
        for scheme in ["http", "https"] {
            let url = listener.url(scheme, host);
            let direct = clinic.api.post(TOOLS, draft(json!({"request": {"url": url}}))).await;
            assert_refused(direct, 422, "declaration.request.url");

            clinic.erp.on("GET /away", Answer::status(302).header("location", &url));
            let filled = json!({"url": listener.url(scheme, "{{context.params.host}}")});
            for request in [filled, to_erp(&clinic, "GET /away")] {
                let result = call_new(&clinic, json!({"request": request})).await;
                assert_eq!(result["outcome"], "failed");
                assert!(result["error"].text().contains("allow_private_hosts"), "{result}");
            }
        }
    }
    second.assert_never_reached();
    first.assert_never_reached();
}

/// nss_wrapper gives one process a hosts file of its own, so no system file changes and no name server is asked.
fn resolving_by(hosts: &Path) -> Option<Launch> {
    let library = format!("/usr/lib/{}-linux-gnu/libnss_wrapper.so", std::env::consts::ARCH);
    if !Path::new(&library).exists() {
        assert!(std::env::var_os("CI").is_none(), "{library} is missing: install libnss-wrapper");
        recado_tests::skip("a name that resolves to loopback needs libnss-wrapper");
        return None;
    }
    let environment = [("LD_PRELOAD".into(), library), ("NSS_WRAPPER_HOSTS".into(), hosts.display().to_string())];
    Some(Launch { environment: environment.into(), ..Launch::default() })
}

#[tokio::test]
async fn a_private_listener_is_not_reached_by_a_public_name_that_resolves_to_it() {
    let folder = Folder::temporary();
    let (hosts, mocks, listener) = (folder.path.join("hosts"), mocks::address(), Forbidden::on("127.0.0.2"));
    std::fs::write(&hosts, format!("127.0.0.2 inside.example\n{} allowed.example\n", mocks.ip())).unwrap();
    let Some(launch) = resolving_by(&hosts) else { return };
    let alias = format!("allowed.example:{}", mocks.port());
    let server = launch.variable("allow_private_hosts", &format!("{mocks},{alias}")).start().await;
    let clinic = Clinic::with().server(server).open().await;

    // The names do resolve: one that is allowed is reached.
    clinic.erp.on("GET /here", Answer::status(204));
    let allowed = format!("{}/here", clinic.erp.url.replace(&mocks.to_string(), &alias));
    assert_eq!(call_new(&clinic, json!({"request": {"url": allowed}})).await["outcome"], "succeeded");

    let url = listener.url("https", "inside.example");
    clinic.erp.on("GET /away", Answer::status(302).header("location", &url));
    let auth =
        json!({"type": "oauth2_client_credentials", "token_url": url, "client_id": "app", "client_secret": "hidden-1"});
    let connection = json!({"name": "ERP", "base_url": clinic.erp.url, "auth": auth});
    let connection = clinic.api.create("/v1/connections", connection).await;
    let requests = [
        json!({"url": url}),
        json!({"url": url, "method": "POST"}),
        to_erp(&clinic, "GET /away"),
        json!({"connection_id": connection["id"], "url": "/here"}),
    ];
    for request in requests {
        let result = call_new(&clinic, json!({"request": request})).await;
        assert_eq!(result["outcome"], "failed");
        assert!(result["error"].text().contains("resolves to an address that is not public"), "{result}");
    }
    listener.assert_never_reached();
}

#[tokio::test]
async fn a_redirect_to_another_origin_carries_no_credential_and_no_write() {
    let mocks = mocks::address();
    let alias = format!("localhost:{}", mocks.port());
    let server = Launch::default().variable("allow_private_hosts", &format!("{mocks},{alias}")).start().await;
    let clinic = Clinic::with().server(server).open().await;
    let elsewhere = Endpoint::start();
    elsewhere.on("*", Answer::status(204));
    clinic.erp.on("*", Answer::status(307).header("location", &elsewhere.url.replace(&mocks.to_string(), &alias)));

    for (route, outcome) in [("GET /away", "succeeded"), ("POST /away", "failed")] {
        let request = merged(to_erp(&clinic, route), json!({"headers": {"X-Shop": "{{secrets.erp_key}}"}}));
        assert_eq!(call_new(&clinic, json!({"request": request})).await["outcome"], outcome);
    }

    let [received] = &elsewhere.requests()[..] else { panic!("{:?}", elsewhere.requests()) };
    assert_eq!((received.method.as_str(), received.header("x-shop"), received.header("token")), ("GET", None, None));
}
