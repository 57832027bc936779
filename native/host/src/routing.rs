//! Picks the component for a path, with the router that Spin uses, and adds the headers that Spin adds.

use std::net::SocketAddr;

use anyhow::{Context, Result, anyhow, ensure};
use http::{HeaderName, HeaderValue, Request, Uri, header::HOST, uri::Authority};

use crate::manifest::{Route, Trigger};

/// Gives the route as it is written, and its component.
pub struct Router(routefinder::Router<(String, String)>);

pub struct Matched<'a> {
    pub component: &'a str,
    route: &'a str,
    /// What a trailing `/...` stood for.
    path_info: String,
    params: Vec<(String, String)>,
}

impl Router {
    pub fn new(triggers: Vec<Trigger>) -> Result<Self> {
        let mut router = routefinder::Router::new();
        for Trigger { route, component } in triggers {
            let Route::Path(route) = route else { continue };
            let pattern = route.strip_suffix("/...").map_or_else(|| route.clone(), |prefix| format!("{prefix}/*"));
            router.add(pattern, (route.clone(), component)).map_err(|error| anyhow!("route {route}: {error}"))?;
        }
        Ok(Self(router))
    }

    pub fn find(&self, path: &str) -> Option<Matched<'_>> {
        let found = self.0.best_match(path)?;
        let captures = found.captures();
        let slash = if path.ends_with('/') { "/" } else { "" };
        let path_info = match captures.wildcard() {
            None => String::new(),
            Some("") => slash.to_owned(),
            Some(rest) => format!("/{rest}{slash}"),
        };
        let params = captures.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let (route, component) = found.handler();
        Some(Matched { component, route, path_info, params })
    }
}

impl<'a> Matched<'a> {
    /// A request to `COMPONENT.spin.internal` skips the routes.
    pub fn chained(component: &'a str, path: &str) -> Self {
        Self { component, route: "/...", path_info: path.to_owned(), params: Vec::new() }
    }

    /// Makes the URI absolute and adds the `spin-*` headers, after any that the client sent.
    pub fn describe<B>(&self, request: &mut Request<B>, client: SocketAddr) -> Result<()> {
        let utf8 = request.headers().values().all(|value| str::from_utf8(value.as_bytes()).is_ok());
        ensure!(utf8, "a header is not UTF-8");
        let host = request.headers().get(HOST).map(|host| Authority::try_from(host.as_bytes())).transpose()?;
        let authority = host.as_ref().or(request.uri().authority()).context("the request has no Host header")?;
        ensure!(request.uri().authority().is_none_or(|own| own == authority), "Host differs from the URI's host");
        let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
        let full_url = format!("http://{}{target}", host.as_ref().map_or("localhost", Authority::as_str));
        *request.uri_mut() = Uri::try_from(format!("http://{authority}{target}"))?;

        let mut add = |name: &str, value: &str| -> Result<()> {
            let name = HeaderName::try_from(format!("spin-{}", name.replace('_', "-")))?;
            request.headers_mut().append(name, HeaderValue::from_bytes(value.as_bytes())?);
            Ok(())
        };
        add("path-info", &self.path_info)?;
        add("full-url", &full_url)?;
        add("matched-route", self.route)?;
        add("base-path", "/")?;
        add("raw-component-route", self.route)?;
        add("component-route", self.route.strip_suffix("/...").unwrap_or(self.route))?;
        add("client-addr", &client.to_string())?;
        self.params.iter().try_for_each(|(name, value)| add(&format!("path-match-{name}"), value))
    }
}

/// The component that a host such as `agents.spin.internal` names.
pub fn chained_component(host: &str) -> Option<&str> {
    let (component, domain) = host.split_once('.')?;
    (domain.split(':').next() == Some("spin.internal")).then_some(component)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Manifest;

    fn shipped() -> Router {
        Router::new(Manifest::parse(include_str!("../../../spin.toml")).unwrap().trigger.http).unwrap()
    }

    #[test]
    fn the_most_specific_route_wins() {
        let router = shipped();
        for (path, component) in [
            ("/v1/agents", "agents"),
            ("/v1/agents/agt_1", "agents"),
            ("/v1/agents/agt_1/versions", "versions"),
            ("/v1/agents/agt_1/versions/ver_1", "versions"),
            ("/v1/agent-tools/sandbox.agenda.book", "tools"),
            ("/api/v1/spaces", "settings"),
            ("/api/v1/spaces/clinic/tools", "tools"),
            ("/api/v1/spaces/clinic/connections", "settings"),
            ("/v1/agent-bindings/bnd_1", "bindings"),
            ("/v1/agent-bindings/bnd_1/secrets", "bindings"),
            ("/v1/admin/agent-bindings/bnd_1/secrets", "bindings"),
            ("/v1/agent-bindings/bnd_1/chat", "inbound"),
            ("/v1/agent-bindings/bnd_1/messages", "inbound"),
            ("/v1/agent-threads/thr_1/messages", "inbound"),
            ("/v1/agent-threads/thr_1/reactivate", "inbound"),
            ("/v1/agent-threads/thr_1/reset-messages", "threads"),
            ("/v1/admin/usage", "threads"),
            ("/v1/admin/tick", "inbound"),
            ("/v1/admin/tenants", "admin"),
            ("/v1/openapi.json", "admin"),
            ("/healthz", "admin"),
            ("/", "admin"),
        ] {
            assert_eq!(router.find(path).unwrap().component, component, "{path}");
        }
    }

    #[test]
    fn a_component_is_told_how_it_was_reached() {
        let request = Request::get("/v1/agents/a%20b/versions/7/?x=1").header(HOST, "recado.example:81");
        let mut request = request.body(()).unwrap();
        let router = shipped();
        let matched = router.find(request.uri().path()).unwrap();
        matched.describe(&mut request, "127.0.0.1:5".parse().unwrap()).unwrap();
        assert_eq!(request.uri(), "http://recado.example:81/v1/agents/a%20b/versions/7/?x=1");
        for (name, value) in [
            ("spin-full-url", "http://recado.example:81/v1/agents/a%20b/versions/7/?x=1"),
            ("spin-path-info", "/7/"),
            ("spin-path-match-id", "a%20b"),
            ("spin-component-route", "/v1/agents/:id/versions"),
            ("spin-client-addr", "127.0.0.1:5"),
        ] {
            assert_eq!(request.headers()[name], value);
        }
    }

    #[test]
    fn only_one_label_before_spin_internal_is_chained() {
        assert_eq!(chained_component("sandbox.spin.internal:80"), Some("sandbox"));
        for host in ["spin.internal", "a.b.spin.internal", "a.spin.internal.example"] {
            assert_eq!(chained_component(host), None, "{host}");
        }
    }
}
