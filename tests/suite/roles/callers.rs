//! Who may come to a route, and what each is owed.

use recado_tests::*;

use crate::api::routes::Records;
use crate::people::join;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Role {
    Desk,
    Builder,
    Owner,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Nothing,
    AtLeast(Role),
    /// Any user, since only they have a password.
    User,
    /// Any of the tenant's own users and keys, which the operator is not.
    Staff,
    Operator,
    OperatorsKey,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Verdict {
    Unknown,
    Forbidden,
    NotFound,
    Admitted,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Nobody,
    User(Role),
    Key(Role),
    KeySession(Role),
    OwnerElsewhere,
    OperatorsKey,
    Console,
    OperatorInside,
}

pub struct Caller {
    pub name: &'static str,
    pub standing: Standing,
    pub credential: String,
    /// What the portal's forms name: who acts, and in which tenant.
    seat: String,
}

impl Caller {
    pub async fn new(server: &Server, name: &'static str, standing: Standing, credential: &str) -> Self {
        let me = server.with_key(credential).get("/v1/me").await.json;
        let seat = [&me["actor"]["id"], &me["tenant"]["id"]].map(|id| id.as_str().unwrap_or_default()).join("/");
        Self { name, standing, credential: credential.into(), seat }
    }

    pub fn verdict(&self, need: Need, names_a_record: bool) -> Verdict {
        use Standing::*;
        let role = match (self.standing, need) {
            (_, Need::Nothing) | (OperatorsKey, Need::Operator | Need::OperatorsKey) | (Console, Need::Operator) => {
                return Verdict::Admitted;
            }
            (Nobody | OperatorsKey | Console, _) | (_, Need::Operator | Need::OperatorsKey) => return Verdict::Unknown,
            (Key(_) | KeySession(_), Need::User) | (OperatorInside, Need::User | Need::Staff) => {
                return Verdict::Forbidden;
            }
            (OwnerElsewhere, _) if names_a_record => return Verdict::NotFound,
            (OwnerElsewhere | OperatorInside, _) => Role::Owner,
            (User(role) | Key(role) | KeySession(role), _) => role,
        };
        match need {
            Need::AtLeast(least) if role < least => Verdict::Forbidden,
            _ => Verdict::Admitted,
        }
    }

    pub fn is_key(&self) -> bool {
        matches!(self.standing, Standing::Key(_) | Standing::OperatorsKey)
    }

    /// The credential goes in a tenant's header and in the operator's, so each is tried as the other too.
    pub fn api(&self, server: &Server) -> Api {
        match self.credential.as_str() {
            "" => server.anonymous(),
            credential => server.with_key(credential).with_header("x-admin-key", credential),
        }
    }

    /// Likewise in every cookie, with the one in which earlier releases kept a key.
    pub fn browser(&self, server: &Server) -> Api {
        let cookies = ["session", "console", "key"].map(|name| format!("recado_{name}={}", self.credential));
        match self.credential.as_str() {
            "" => server.anonymous(),
            _ => server.anonymous().with_header("cookie", &cookies.join("; ")).with_header("recado-seat", &self.seat),
        }
    }
}

/// A clinic with a record of every kind, and a caller of every kind.
pub struct Cast {
    pub records: Records,
    pub callers: Vec<Caller>,
}

impl Cast {
    pub async fn gather() -> Self {
        use Standing::*;
        let records = Records::create().await;
        let (clinic, server) = (&records.clinic, &*records.clinic.server);
        let elsewhere = Clinic::with().server(clinic.server.clone()).open().await;
        let (inbox_key, revoked) = (new_key(clinic, "inbox").await, new_key(clinic, "full").await);
        let (console, closed_console) = (open_console(server).await, open_console(server).await);
        let (owner, removed) = (join(clinic, "owner").await, join(clinic, "owner").await);
        let signed_out = sign_in(server, &clinic.api_key).await;
        let mut callers = Vec::new();
        for (name, standing, credential) in [
            ("nobody", Nobody, String::new()),
            ("an owner", User(Role::Owner), owner.token),
            ("a builder", User(Role::Builder), join(clinic, "builder").await.token),
            ("the desk", User(Role::Desk), join(clinic, "desk").await.token),
            ("a full key", Key(Role::Owner), clinic.api_key.clone()),
            ("a full key's session", KeySession(Role::Owner), sign_in(server, &clinic.api_key).await),
            ("an inbox key's session", KeySession(Role::Desk), sign_in(server, &inbox_key).await),
            ("an inbox key", Key(Role::Desk), inbox_key),
            ("another tenant's owner", OwnerElsewhere, join(&elsewhere, "owner").await.token),
            ("the operator's key", OperatorsKey, ADMIN_KEY.into()),
            ("the operator inside", OperatorInside, enter(clinic, &console).await),
            ("the console", Console, console),
            ("a session that signed out", Nobody, signed_out.clone()),
            ("a removed owner", Nobody, removed.token),
            ("a revoked key's session", Nobody, sign_in(server, &revoked).await),
            ("the operator inside, once the console closed", Nobody, enter(clinic, &closed_console).await),
            ("a closed console", Nobody, closed_console.clone()),
        ] {
            callers.push(Caller::new(server, name, standing, &credential).await);
        }

        let with_cookie = |cookie: String| server.anonymous().with_header("cookie", &cookie);
        post_form(&with_cookie(format!("recado_session={signed_out}")), "/portal/sign-out", "").await.expect(303);
        let closing = with_cookie(format!("recado_console={closed_console}"));
        post_form(&closing, "/portal/admin/sign-out", "").await.expect(303);
        clinic.api.delete(&format!("/v1/users/{}", removed.id)).await.expect(204);
        let revoked = server.with_key(&revoked).get("/v1/me").await.expect(200);
        clinic.api.delete(&format!("/v1/keys/{}", revoked["key_id"].text())).await.expect(204);
        Self { records, callers }
    }

    pub fn server(&self) -> &Server {
        &self.records.clinic.server
    }
}

pub async fn post_form(browser: &Api, path: &str, form: &str) -> Response {
    let request = browser.request("POST", path).header("sec-fetch-site", "same-origin");
    Response::to(request.header("content-type", "application/x-www-form-urlencoded").body(form.to_owned())).await
}

pub async fn new_key(clinic: &Clinic, role: &str) -> String {
    clinic.api.create("/v1/keys", json!({"role": role})).await["api_key"].text().into()
}

pub async fn sign_in(server: &Server, key: &str) -> String {
    cookie(&post_form(&server.anonymous(), "/portal/sign-in", &format!("key={key}")).await, "recado_session")
}

async fn open_console(server: &Server) -> String {
    let opened = post_form(&server.anonymous(), "/portal/admin/sign-in", &format!("key={ADMIN_KEY}")).await;
    cookie(&opened, "recado_console")
}

async fn enter(clinic: &Clinic, console: &str) -> String {
    let browser = clinic.server.anonymous().with_header("cookie", &format!("recado_console={console}"));
    let entered = post_form(&browser, &format!("/portal/admin/clients/{}/enter", clinic.tenant_id), "").await;
    cookie(&entered, "recado_session")
}

fn cookie(response: &Response, name: &str) -> String {
    let mut lines = response.headers.get_all("set-cookie").iter().map(|line| line.to_str().unwrap());
    let value = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix('=')?.split(';').next());
    value.unwrap_or_else(|| panic!("no cookie {name} in {response:?}")).into()
}
