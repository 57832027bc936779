//! Every page and form of the portal.

use std::collections::BTreeSet;

use recado_tests::*;

use super::callers::{Caller, Cast, Need, Role, Standing, Verdict, post_form};
use super::portal_routes::Page;
use super::{Door, is_under, try_everyone};

const SIGN_IN: [&str; 2] = ["/portal/sign-in", "/portal/admin/sign-in"];
const SIGN_OUT: [&str; 2] = ["/portal/sign-out", "/portal/admin/sign-out"];
const PUBLIC: [&str; 7] = [
    "/v1/docs",
    "/portal/assets",
    "/portal/service-worker.js",
    "/portal/manifest.webmanifest",
    "/portal/language",
    "/portal/connect",
    "/portal/invite",
];
const THE_DESKS: [&str; 4] = ["/portal/inbox", "/portal/desk", "/portal/scheduled", "/portal/opt-outs"];
/// Blank forms, and ending a subscription, which succeeds if there is none.
const ALIKE_FOR_ANY_ID: [&str; 4] =
    ["/portal/tools/ready", "/portal/channels/new", "/portal/numbers/{}/templates/new", "/portal/push"];

impl Door for Page {
    fn need(&self) -> Need {
        match self.template.as_str() {
            path if is_under(path, &PUBLIC) || SIGN_IN.contains(&path) || SIGN_OUT.contains(&path) => Need::Nothing,
            path if is_under(path, &["/portal/admin"]) => Need::Operator,
            path if is_under(path, &["/portal/people", "/portal/keys"]) => Need::AtLeast(Role::Owner),
            path if is_under(path, &["/portal/push"]) => Need::Staff,
            "/portal/account" => Need::User,
            path if path == "/portal/inbox/{}/export" || self.form == "do=erase" => Need::AtLeast(Role::Builder),
            path if path == "/portal" || is_under(path, &THE_DESKS) => Need::AtLeast(Role::Desk),
            _ => Need::AtLeast(Role::Builder),
        }
    }

    fn is_read(&self) -> bool {
        !self.posted
    }

    fn names_a_record(&self) -> bool {
        self.template.contains('{') && !is_under(&self.template, &ALIKE_FOR_ANY_ID)
    }

    async fn try_in_earnest(&self, cast: &Cast, caller: &Caller) -> u16 {
        self.status(&self.open(&caller.browser(cast.server()), &self.fill(&cast.records)).await)
    }

    async fn knock(&self, cast: &Cast, caller: &Caller) -> u16 {
        self.status(&self.open(&caller.browser(cast.server()), &self.template.replace("{}", "none")).await)
    }
}

impl Page {
    async fn open(&self, browser: &Api, path: &str) -> Response {
        let form = match self.template.as_str() {
            "/portal/opt-outs" | "/portal/scheduled" => "remove=none",
            "/portal/knowledge/{}/upload" => r#"{"title": "Horario", "text": "De 9 a 18"}"#,
            upload if upload.ends_with("/upload") => "{}",
            _ => &self.form,
        };
        if self.posted { post_form(browser, path, form).await } else { browser.get(path).await }
    }

    /// The portal sends a stranger to sign in, and to the inbox whoever may not see a page.
    fn status(&self, response: &Response) -> u16 {
        let Some(location) = response.headers.get("location") else { return response.status };
        match location.to_str().unwrap().split('?').next().unwrap() {
            path if SIGN_IN.contains(&path) => 401,
            "/portal/inbox" if !self.posted && self.template != "/portal" => 403,
            _ => 200,
        }
    }
}

/// The portal's own addresses that a page links or posts to, with their queries. True stands for a post.
pub fn targets(html: &str) -> Vec<(bool, String)> {
    let target = |tag: &str| {
        let (_, rest) = tag.split_once(" href=\"/portal").or(tag.split_once("action=\"/portal"))?;
        let address = rest.split('"').next()?.replace("&amp;", "&").replace("&#38;", "&");
        let posts = [" method=\"post\"", " formaction=", " data-action="].iter().any(|sign| tag.contains(sign));
        Some((posts, format!("/portal{}", address.split('#').next()?)))
    };
    html.split('<').filter_map(|rest| target(rest.split('>').next()?)).collect()
}

#[tokio::test]
async fn every_caller_gets_from_every_page_and_form_what_their_role_allows() {
    let mut cast = Cast::gather().await;
    assert_only_its_own_key_opens_each_door(&cast).await;
    for key in cast.callers.iter_mut().filter(|caller| caller.is_key()) {
        // No cookie takes a key.
        key.standing = Standing::Nobody;
    }
    let mut pages = Page::all();
    assert_leads_only_where_it_may(&cast, &pages).await;
    // Gathering the cast has signed in and out.
    pages.retain(|page| !(page.posted && is_under(&page.template, &[SIGN_IN, SIGN_OUT].concat())));

    try_everyone(&cast, &pages).await;
}

/// A session that could begin another would outlive its own sign-out.
async fn assert_only_its_own_key_opens_each_door(cast: &Cast) {
    for caller in &cast.callers {
        let owed = [matches!(caller.standing, Standing::Key(_)), caller.standing == Standing::OperatorsKey];
        for (door, opens) in SIGN_IN.into_iter().zip(owed) {
            let answer = post_form(&cast.server().anonymous(), door, &format!("key={}", caller.credential)).await;
            assert_eq!(answer.status, if opens { 303 } else { 401 }, "{} at {door}", caller.name);
        }
    }
}

/// A link or a form that leads to no known route shows one that was missed. None may lead its reader to a refusal.
async fn assert_leads_only_where_it_may(cast: &Cast, pages: &[Page]) {
    let readers =
        [Standing::User(Role::Owner), Standing::User(Role::Builder), Standing::User(Role::Desk), Standing::Console];
    let (mut faults, mut found) = (BTreeSet::new(), BTreeSet::new());
    for reader in cast.callers.iter().filter(|caller| readers.contains(&caller.standing)) {
        let may = |page: &Page| reader.verdict(page.need(), false) == Verdict::Admitted;
        for page in pages.iter().filter(|page| !page.posted && page.need() != Need::Nothing && may(page)) {
            let html = reader.browser(cast.server()).get(&page.fill(&cast.records)).await.text;
            for (posted, address) in targets(&html) {
                let path = address.split('?').next().unwrap();
                if !pages.iter().any(|known| known.serves(posted, path) && may(known)) {
                    faults.insert(format!("{} is led to {path} (posted: {posted})", reader.name));
                }
                found.insert((posted, path.to_owned()));
            }
        }
    }
    assert!(faults.is_empty(), "these routes are unknown, or closed to them: {faults:#?}");
    assert!(found.len() > 100, "only {} links and forms were found", found.len());
}

#[tokio::test]
async fn the_console_has_only_the_address_that_a_proxy_hides() {
    let anyone = Clinic::open().await.server.anonymous();
    assert_eq!(anyone.get("/portal/admin/sign-in").await.status, 200);
    for path in ["/portal//admin/sign-in", "/portal/%61dmin/sign-in", "/portal/Admin/sign-in"] {
        let answer = post_form(&anyone, path, &format!("key={ADMIN_KEY}")).await;
        assert!(!format!("{:?}", answer.headers).contains("recado_console=rs_"), "{path}");
    }
}
