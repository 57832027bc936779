//! Outbound HTTP: the component's grants, chaining, time-outs and a shared pool. Redirects are not followed.

mod connect;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use http::{Uri, header::HOST};
use http_body_util::{BodyExt, StreamBody};
use hyper_rustls::{ConfigBuilderExt, HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::{ClientConfig, RootCertStore};
use tokio::time::timeout;
use wasmtime_wasi_http::handler::{Request, Response};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

use self::connect::{CONNECT_TIMEOUT, Connector};
use crate::BlockedNetworks;
use crate::allowed_hosts::SELF_HOST;
use crate::instance::Access;
use crate::routing::{Matched, chained_component};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

pub type Pending<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

impl WasiHttpHooks for Access {
    fn send_request(
        &mut self,
        request: Request,
        options: Option<RequestOptions>,
        _: Pending<()>,
    ) -> Pending<(Response, Pending<()>)> {
        let access = self.clone();
        Box::new(async move {
            let response = send(access, request, options.unwrap_or_default()).await?;
            Ok((response, Box::new(async { Ok(()) }) as Pending<()>))
        })
    }
}

async fn send(
    Access { app, grants }: Access,
    mut request: Request,
    options: RequestOptions,
) -> Result<Response, Error> {
    if !grants.outbound_hosts.iter().any(|allowed| allowed.allows(request.uri())) {
        return Err(Error::HttpRequestDenied);
    }
    request.headers_mut().remove(HOST);
    let uri = request.uri().clone();
    let host = uri.host().unwrap_or(SELF_HOST);
    if host == SELF_HOST {
        // This goes over the network, so the block list applies.
        let target = uri.path_and_query().map_or("/", |target| target.as_str());
        let own = Uri::try_from(format!("http://{}{target}", app.settings.address));
        *request.uri_mut() = own.map_err(|_| Error::HttpRequestUriInvalid)?;
    }
    let response = match chained_component(host) {
        Some(component) => {
            let nobody = SocketAddr::from((Ipv4Addr::UNSPECIFIED, 0));
            let response = app.call(Matched::chained(component, uri.path()), request, nobody).await;
            response.map_err(|error| Error::InternalError(Some(error.to_string())))?
        }
        None => app.client.send(request, options).await?,
    };
    Ok(response.map(|body| limit_pauses(body, options.between_bytes_timeout.unwrap_or(DEFAULT_TIMEOUT))))
}

fn limit_pauses(body: WasiBody, longest: Duration) -> WasiBody {
    let frames = stream::try_unfold(body, move |mut body| async move {
        let frame = timeout(longest, body.frame()).await.map_err(|_| Error::ConnectionReadTimeout)?;
        Ok(frame.transpose()?.map(|frame| (frame, body)))
    });
    StreamBody::new(frames.fuse()).boxed_unsync()
}

/// Trusts this machine's root certificates.
pub fn tls_config() -> anyhow::Result<ClientConfig> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange; aws-lc would be one more long C build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    let tls = tls.clone().with_native_roots().unwrap_or_else(|error| {
        eprintln!("TLS connections will fail: {error}");
        tls.with_root_certificates(RootCertStore::empty())
    });
    Ok(tls.with_no_client_auth())
}

pub struct Client(legacy::Client<HttpsConnector<Connector>, WasiBody>);

impl Client {
    pub fn new(blocked: BlockedNetworks) -> anyhow::Result<Self> {
        let connector = HttpsConnectorBuilder::new()
            .with_tls_config(tls_config()?)
            .https_or_http()
            .enable_all_versions()
            .wrap_connector(Connector(Arc::new(blocked)));
        Ok(Self(legacy::Client::builder(TokioExecutor::new()).pool_timer(TokioTimer::new()).build(connector)))
    }

    async fn send(&self, request: Request, options: RequestOptions) -> Result<Response, Error> {
        let sending =
            CONNECT_TIMEOUT.scope(options.connect_timeout.unwrap_or(DEFAULT_TIMEOUT), self.0.request(request));
        let response = timeout(options.first_byte_timeout.unwrap_or(DEFAULT_TIMEOUT), sending).await;
        let response = response.map_err(|_| Error::ConnectionReadTimeout)?.map_err(connect::error_code)?;
        Ok(response.map(|body| body.map_err(Into::into).boxed_unsync()))
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::AsyncWriteExt;
    use tokio::net::TcpListener;

    use super::*;

    async fn listen() -> (TcpListener, u16) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        (listener, port)
    }

    async fn get(blocked: BlockedNetworks, url: String, options: RequestOptions) -> Result<Response, Error> {
        let request = http::Request::get(url).body(WasiBody::default()).unwrap();
        Client::new(blocked).unwrap().send(request, options).await
    }

    #[tokio::test]
    async fn a_name_that_resolves_to_a_blocked_address_is_never_dialled() {
        let (listener, port) = listen().await;
        let config = "outbound_networking.block_networks = ['private']";
        for host in ["localhost", "127.0.0.1", "[::ffff:127.0.0.1]"] {
            let blocked = BlockedNetworks::from_runtime_config(config).unwrap();
            let sent = get(blocked, format!("http://{host}:{port}/"), RequestOptions::default()).await;
            assert!(matches!(sent, Err(Error::DestinationIpProhibited)), "{host}: {sent:?}");
        }
        assert!(listener.into_std().unwrap().accept().is_err());
    }

    #[tokio::test]
    async fn a_silent_server_times_out() {
        let (_listener, port) = listen().await;
        let options = RequestOptions { first_byte_timeout: Some(Duration::from_millis(20)), ..Default::default() };
        let sent = get(BlockedNetworks::default(), format!("http://127.0.0.1:{port}/"), options).await;
        assert!(matches!(sent, Err(Error::ConnectionReadTimeout)), "{sent:?}");
    }

    #[tokio::test]
    async fn a_body_that_stalls_times_out() {
        let (listener, port) = listen().await;
        let server = async {
            let (mut stream, _) = listener.accept().await.unwrap();
            stream.readable().await.unwrap();
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf").await.unwrap();
            stream
        };
        let client = get(BlockedNetworks::default(), format!("http://127.0.0.1:{port}/"), RequestOptions::default());
        let (_stream, response) = tokio::join!(server, client);
        let body = limit_pauses(response.unwrap().into_body(), Duration::from_millis(20)).collect().await;
        assert!(matches!(body, Err(Error::ConnectionReadTimeout)), "{body:?}");
    }
}
