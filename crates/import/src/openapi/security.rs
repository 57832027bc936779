//! Security schemes: each credential comes from the connection, or else from a binding's secret.

use serde_json::Value;

use super::Operation;
use super::request::Request;
use crate::document::{fields, items, resolve};
use crate::names::{legal, shorten};
use crate::remarks::Doubts;
use crate::{Connection, Options, Scheme};

const MAX_ALTERNATIVES: usize = 16;
const MAX_SCHEMES: usize = 8;
/// Without `-` and `_`.
const CREDENTIALS: &str =
    "authorization apikey xapikey accesstoken xaccesstoken authtoken xauthtoken apitoken xapitoken";
/// A `token` or `key` may as well name a page or a project, so its description must open with one of these.
const CREDENTIAL_OPENINGS: [&str; 5] = ["authentication ", "auth token", "access token", "api key", "api token"];

/// A parameter, or a property of the body. A model never holds a credential, though some documents list one as such.
pub struct Field<'a> {
    pub name: &'a str,
    pub place: &'a str,
    pub required: bool,
    pub description: &'a Value,
}

impl Field<'_> {
    pub fn is_credential(&self) -> bool {
        let name = self.name.to_ascii_lowercase().replace(['-', '_'], "");
        let told = shorten(self.description.as_str().unwrap_or_default(), 40).to_ascii_lowercase();
        let told = told.trim_start_matches("your ").trim_start_matches("the ");
        match name.as_str() {
            "token" | "key" => CREDENTIAL_OPENINGS.iter().any(|opening| told.starts_with(opening)),
            name => CREDENTIALS.split(' ').any(|known| known == name),
        }
    }

    /// The template of a credential's value, or `None` if it is left out.
    pub fn secret(&self, base: &str, options: &Options, request: &mut Request) -> Option<String> {
        let Self { name, place, required, .. } = *self;
        let has_credential = !request.security.is_empty() || options.connection.is_some_and(|one| one.has_auth);
        if required || !has_credential && name.eq_ignore_ascii_case("authorization") {
            let slot = Slot::new(place, name);
            return Some(from_secret(name, &slot, base, options, request));
        }
        if !has_credential {
            request.warnings.push(format!("the optional credential {name} was left out: send it with a connection"));
        }
        None
    }
}

/// Where a credential goes.
struct Slot<'a> {
    place: &'a str,
    name: &'a str,
    lead: &'static str,
    holds: &'static str,
}

impl<'a> Slot<'a> {
    fn new(place: &'a str, name: &'a str) -> Self {
        Self { place, name, lead: "", holds: "the whole value" }
    }

    fn of(scheme: &'a Value) -> Option<Self> {
        let word = |field: &str| shorten(scheme[field].as_str().unwrap_or_default(), 20).to_ascii_lowercase();
        let kind = word("type").replace(['-', '_', ' '], "");
        let authorization = |lead, holds| Some(Self { place: "header", name: "Authorization", lead, holds });
        match (kind.as_str(), word("scheme").as_str()) {
            ("apikey", _) => {
                let place = scheme["in"].as_str().filter(|place| matches!(*place, "header" | "query" | "cookie"))?;
                Some(Self::new(place, scheme["name"].as_str().filter(|name| (1..=200).contains(&name.len()))?))
            }
            ("http", "bearer") | ("bearer", _) => authorization("Bearer ", "the token"),
            ("http", "basic") | ("basic", _) => authorization("Basic ", "user:password in base64"),
            ("oauth2" | "openidconnect", _) => authorization(
                "Bearer ",
                "an access token (only a connection with oauth2_client_credentials renews one by itself)",
            ),
            _ => None,
        }
    }

    fn is_filled_by(&self, connection: &Connection) -> bool {
        connection.sends(self.place, self.name) || (self.place == "cookie" && connection.sends_cookies())
    }
}

/// Schemes that are needed together. One that cannot be used has no slot.
type Requirement<'a> = Vec<(String, Option<Slot<'a>>)>;

pub fn apply(operation: &Operation, base: &str, options: &Options, request: &mut Request) -> Result<(), String> {
    let root = operation.root;
    let listed = items(operation.own.get("security").unwrap_or(&root["security"])).iter().take(MAX_ALTERNATIVES);
    let slot = |name: &str| Slot::of(resolve(root, root["components"]["securitySchemes"].get(name)?).ok()?);
    let read = |all| {
        fields(all)
            .take(MAX_SCHEMES)
            .map(|(name, _)| shorten(name, 200))
            .map(|name| (name.clone(), slot(&name)))
            .collect()
    };
    let alternatives: Vec<Requirement> = listed.map(read).collect();
    let is_filled =
        |slot: &Option<Slot>| slot.as_ref().zip(options.connection).is_some_and(|(slot, by)| slot.is_filled_by(by));
    let missing = |all: &&Requirement| all.iter().filter(|(_, slot)| !is_filled(slot)).count();
    let usable = alternatives.iter().filter(|all| all.iter().all(|(_, slot)| slot.is_some()));
    let best = usable.min_by_key(|all| (missing(all), all.is_empty()));

    // The tenant chose this credential for this API, and may know better than its document.
    let has_auth = options.connection.is_some_and(|connection| connection.has_auth);
    if has_auth && best.is_none_or(|all| missing(&all) == all.len() && all.len() == 1) {
        let note = "The connection's credential is sent, though it does not look like this scheme's: check its auth.";
        let names = best.or(alternatives.first()).into_iter().flatten();
        request.security.extend(names.map(|(name, _)| Scheme { name: name.clone(), secret: None, note: note.into() }));
        return Ok(());
    }
    let Some(best) = best else {
        let unusable = alternatives.iter().flatten().find(|(_, slot)| slot.is_none());
        return unusable.map_or(Ok(()), |(name, _)| {
            Err(format!("its security scheme {name} is not defined, or is none of apiKey, basic, bearer and OAuth: give a connection with auth"))
        });
    };
    for (name, slot) in best {
        let mut doubts = Doubts::default();
        doubts.heed(&root["components"]["securitySchemes"][name])?;
        request.warnings.extend(doubts.into_warnings());
        match slot {
            Some(open) if !is_filled(slot) => {
                if !request.has(open.place, open.name) {
                    let template = from_secret(name, open, base, options, request);
                    request.set(open.place, open.name, template);
                }
            }
            _ => request.security.push(Scheme {
                name: name.clone(),
                secret: None,
                note: "The connection gives it.".into(),
            }),
        }
    }
    Ok(())
}

/// Notes which secret to set, and returns the template that holds it.
fn from_secret(scheme: &str, slot: &Slot, base: &str, options: &Options, request: &mut Request) -> String {
    let Slot { place, name, lead, holds } = slot;
    let own = Some(legal(scheme, "-", 96)).filter(|own| !own.is_empty()).unwrap_or("credential".into());
    let secret = options.prefix.map_or(own.clone(), |prefix| format!("{prefix}_{own}"));
    let template = format!("{lead}{{{{secrets.{secret}}}}}");
    let note = format!("Set the binding secret {secret} to {holds}. It is sent to {base} in the {place} field {name}.");
    request.security.push(Scheme { name: scheme.into(), secret: Some(secret), note });
    template
}
