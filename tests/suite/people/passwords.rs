use std::cell::Cell;

use futures::future::join_all;

use super::*;

#[tokio::test]
async fn an_invitation_works_once_even_if_many_use_it_at_once() {
    let clinic = Clinic::open().await;
    let email = format!("{}@clinic.example", unique("eva"));
    let user = invite(&clinic, &format!(" {} ", email.to_uppercase()), "desk").await;
    assert_eq!((user["email"].text(), user["status"].text()), (email.as_str(), "invited"));
    let again = clinic.api.post("/v1/users", json!({"email": email, "name": "Eva", "role": "owner"})).await;
    assert_eq!(again.expect(409)["code"], "duplicate");
    for typed in ["eva", "eva@clinic", "Eva <eva@clinic.example>", "a@b.example, c@d.example"] {
        let refused = clinic.api.post("/v1/users", json!({"email": typed, "name": "Eva", "role": "desk"})).await;
        assert_eq!(refused.expect(422)["errors"][0]["field"], "email", "{typed}");
    }
    sign_in(&clinic.server, json!({"email": email, "password": ""})).await.expect(401);
    assert_eq!(accept(&clinic, &user, "short").await.expect(422)["errors"][0]["field"], "password");
    assert_eq!(clinic.server.anonymous().get(&invitation_path(&user)).await.expect(200)["email"], email);

    let passwords = ["the first password", "the second password", "the third password"];
    let answers = join_all(passwords.map(|password| accept(&clinic, &user, password))).await;

    assert_eq!(answers.iter().filter(|answer| answer.status == 404).count(), 2, "{answers:?}");
    for (password, answer) in passwords.into_iter().zip(answers) {
        let signed_in = sign_in(&clinic.server, json!({"email": email.to_uppercase(), "password": password})).await;
        assert_eq!(signed_in.status, if answer.status == 201 { 201 } else { 401 });
    }
    let shown = clinic.api.get(&format!("/v1/users/{}", user["id"].text())).await.expect(200);
    assert_eq!((shown["status"].text(), shown.get("invite_url")), ("active", None));
}

#[tokio::test]
async fn only_hashes_of_passwords_links_and_sessions_are_kept() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let (member, invited) = (join(&clinic, "owner").await, invite(&clinic, "eva@clinic.example", "desk").await);
    let link = invitation_path(&invited);
    clinic.server.anonymous().get(&link).await.expect(200);

    let kept = clinic.server.database().stored_text() + &clinic.server.log();
    assert!(kept.contains("$argon2id$v=19$m=19456,t=2,p=1$"));
    for secret in [PASSWORD, &member.token, link.rsplit('/').next().unwrap()] {
        assert!(!kept.contains(secret), "{secret}");
    }
}

#[tokio::test]
async fn a_reset_link_replaces_the_password_and_ends_all_that_the_old_one_opened() {
    let clinic = Clinic::open().await;
    let (owner, desk) = (join(&clinic, "owner").await, join(&clinic, "desk").await);
    desk.api.create("/v1/push-subscriptions", crate::desk::subscription(&clinic)).await;
    let by_owner = owner.api.post(&format!("/v1/users/{}/reset-password", desk.id), json!({})).await.expect(200);
    let path = format!("/v1/admin/tenants/{}/users/{}/reset-password", clinic.tenant_id, desk.id);
    let by_operator = clinic.server.admin().post(&path, json!({})).await.expect(200);
    accept(&clinic, &by_owner, "a replaced link's password").await.expect(404);
    assert!(is_alive(&desk.api).await);

    let new = session(&clinic.server, accept(&clinic, &by_operator, "contraseña del año nuevo").await);

    assert!(is_alive(&new).await && !is_alive(&desk.api).await);
    assert!(clinic.api.list("/v1/push-subscriptions").await.is_empty());
    sign_in(&clinic.server, json!({"email": desk.email, "password": PASSWORD})).await.expect(401);
    sign_in(&clinic.server, json!({"email": desk.email, "password": "contraseña del año nuevo"})).await.expect(201);
}

#[tokio::test]
async fn changing_a_password_needs_the_old_one_and_ends_the_other_sessions() {
    let clinic = Clinic::open().await;
    let desk = join(&clinic, "desk").await;
    let other =
        session(&clinic.server, sign_in(&clinic.server, json!({"email": desk.email, "password": PASSWORD})).await);
    let change = async |current| {
        post_password(
            &desk.api,
            "/v1/me/password",
            json!({"current_password": current, "password": "quite another one"}),
        )
        .await
    };

    assert_eq!(change("a guess").await.expect(422)["errors"][0]["field"], "current_password");
    assert!(is_alive(&other).await);
    change(PASSWORD).await.expect(204);

    assert!(is_alive(&desk.api).await && !is_alive(&other).await);
    sign_in(&clinic.server, json!({"email": desk.email, "password": "quite another one"})).await.expect(201);
}

#[tokio::test]
async fn tries_at_a_password_are_limited_whoever_has_the_address_and_links_expire() {
    let Some(server) = Server::at(MONDAY_NOON).await else { return };
    let (clinic, rival) =
        (Clinic::with().server(server.clone()).open().await, Clinic::with().server(server.clone()).open().await);
    let (owner, invited) = (join(&clinic, "owner").await, invite(&clinic, "late@clinic.example", "desk").await);
    let reset = clinic.api.post(&format!("/v1/users/{}/reset-password", owner.id), json!({})).await.expect(200);
    let attempt =
        async |email: &str, password: &str| sign_in(&server, json!({"email": email, "password": password})).await;

    for email in [&owner.email, "nobody@clinic.example"] {
        let answers = join_all((0..8).map(|_| attempt(email, "a guess"))).await;
        let count = |status| answers.iter().filter(|answer| answer.status == status).count();
        assert_eq!((count(401), count(429)), (5, 3), "{email}");
    }
    // Another tenant cannot win tries back by giving the address a password that it knows.
    accept(&rival, &invite(&rival, &owner.email, "desk").await, "the rival's own password").await.expect(201);
    let refused = attempt(&owner.email, PASSWORD).await;
    assert!(refused.status == 429 && refused.headers.contains_key("retry-after"), "{refused:?}");
    assert!(is_alive(&owner.api).await);

    server.advance(DAY + HOUR).await;
    for _ in 0..6 {
        attempt(&owner.email, PASSWORD).await.expect(201);
    }
    accept(&clinic, &reset, PASSWORD).await.expect(404);
    server.anonymous().get(&invitation_path(&invited)).await.expect(200);
    server.advance(6 * DAY).await;
    accept(&clinic, &invited, PASSWORD).await.expect(404);
}

#[tokio::test]
async fn an_address_in_several_tenants_opens_only_those_that_have_its_password() {
    let (north, south, rival) = (Clinic::open().await, Clinic::open().await, Clinic::open().await);
    let email = join(&north, "builder").await.email;
    accept(&south, &invite(&south, &email, "desk").await, PASSWORD).await.expect(201);
    accept(&rival, &invite(&rival, &email, "owner").await, "the rival's own password").await.expect(201);
    let server = &north.server;
    let tenant_of = async |credentials| {
        session(server, sign_in(server, credentials).await).get("/v1/me").await.expect(200)["tenant"]["id"].take()
    };

    let choice = sign_in(server, json!({"email": email, "password": PASSWORD})).await.expect(409);
    let mut slugs = [&north.tenant_slug, &south.tenant_slug];
    slugs.sort();
    assert_eq!(column(choice["errors"].items(), "message"), slugs);
    assert_eq!(
        tenant_of(json!({"email": email, "password": PASSWORD, "tenant": south.tenant_slug})).await,
        south.tenant_id
    );
    assert_eq!(tenant_of(json!({"email": email, "password": "the rival's own password"})).await, rival.tenant_id);
    let crossed = json!({"email": email, "password": "the rival's own password", "tenant": north.tenant_slug});
    sign_in(server, crossed).await.expect(401);
}

#[tokio::test]
async fn a_link_ends_with_its_makers_right_to_make_one() {
    let clinic = Clinic::open().await;
    let (removed, demoted, robbed) =
        (join(&clinic, "owner").await, join(&clinic, "owner").await, join(&clinic, "owner").await);
    let (key_id, key) = issue_key(&clinic, "full").await;
    let mut links = Vec::new();
    for maker in [&removed.api, &demoted.api, &robbed.api, &key, &clinic.api] {
        let spare = json!({"email": format!("{}@clinic.example", unique("spare")), "name": "Spare", "role": "owner"});
        links.push(invitation_path(&maker.create("/v1/users", spare).await));
    }

    clinic.api.delete(&format!("/v1/users/{}", removed.id)).await.expect(204);
    clinic.api.patch(&format!("/v1/users/{}", demoted.id), json!({"role": "builder"})).await.expect(200);
    let reset = clinic.api.post(&format!("/v1/users/{}/reset-password", robbed.id), json!({})).await.expect(200);
    accept(&clinic, &reset, "quite another one").await.expect(201);
    clinic.api.delete(&format!("/v1/keys/{}", key_id.text())).await.expect(204);

    let anyone = clinic.server.anonymous();
    let answers = join_all(links.iter().map(|link| anyone.get(link))).await;
    assert_eq!(Vec::from_iter(answers.iter().map(|answer| answer.status)), [404, 404, 404, 404, 200]);
}

#[tokio::test]
async fn strangers_tries_do_not_lock_out_a_device_that_has_signed_in_before() {
    let (clinic, rival) = (Clinic::open().await, Clinic::open().await);
    let (server, email) = (&clinic.server, join(&clinic, "desk").await.email);
    let attempt = async |password: &str, device: &Value| {
        sign_in(server, json!({"email": email, "password": password, "device_tokens": ["rd_other", device]})).await
    };
    let own = sign_in(server, json!({"email": email, "password": PASSWORD})).await.expect(201)["device_token"].take();
    // A rival who has guessed the password gets a token too, which must not let them confirm the guess.
    let rivals =
        accept(&rival, &invite(&rival, &email, "desk").await, PASSWORD).await.expect(201)["device_token"].take();
    for _ in 0..5 {
        sign_in(server, json!({"email": email, "password": "a guess"})).await.expect(401);
    }

    attempt(PASSWORD, &json!("rd_made_up")).await.expect(429);
    for (device, tenant) in [(&own, &clinic), (&rivals, &rival)].repeat(6) {
        let me = session(server, attempt(PASSWORD, device).await).get("/v1/me").await.expect(200);
        assert_eq!(me["tenant"]["id"], tenant.tenant_id);
    }
    assert!(!is_alive(&server.with_key(own.text())).await);
    for _ in 0..5 {
        attempt("a guess", &own).await.expect(401);
    }
    attempt(PASSWORD, &own).await.expect(429);
}

#[tokio::test]
async fn a_known_device_signs_in_through_a_flood_of_made_up_addresses() {
    let clinic = Clinic::with().server(Server::private().await).open().await;
    let user = invite(&clinic, "eva@clinic.example", "desk").await;
    let device = accept(&clinic, &user, PASSWORD).await.expect(201)["device_token"].take();
    let (anyone, is_over) = (clinic.server.anonymous(), Cell::new(false));
    let flood = join_all((0..40).map(async |_| {
        while !is_over.get() {
            anyone.post("/v1/sessions", json!({"email": unique("nobody"), "password": "a guess"})).await;
        }
    }));

    let (_, statuses) = tokio::join!(flood, async {
        let mut statuses = Vec::new();
        for _ in 0..5 {
            let credentials = json!({"email": user["email"], "password": PASSWORD, "device_tokens": [device]});
            statuses.push(anyone.post("/v1/sessions", credentials).await.status);
        }
        is_over.set(true);
        statuses
    });

    assert_eq!(statuses, [201; 5]);
}
