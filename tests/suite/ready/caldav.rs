//! Against a real Radicale.

use jiff::civil::{Date, Weekday};

use super::*;

/// In a winter to come, when Madrid is an hour ahead of UTC.
fn coming_tuesday() -> Date {
    let year = jiff::tz::TimeZone::UTC.to_datetime(jiff::Timestamp::now()).year() + 1;
    jiff::civil::date(year, 2, 1).nth_weekday(1, Weekday::Tuesday).unwrap()
}

struct Calendar {
    clinic: Clinic,
    radicale: Api,
    day: Date,
    _server: (PythonServer, Folder),
}

impl Calendar {
    async fn open() -> Option<Self> {
        let folder = Folder::temporary();
        std::fs::write(folder.path.join("users"), format!("desk:{KEY}")).unwrap();
        let script = repo_root().join("tests/suite/ready/calendar_server.py");
        let server = PythonServer::start(&[script.to_str().unwrap(), folder.path.to_str().unwrap()]).await?;
        let radicale = Api::new(format!("http://desk:{KEY}@{}/desk/visits", server.address));
        radicale.send("MKCALENDAR", "/", "").await.expect(201);
        let clinic = Clinic::with().server(server.recado.clone()).open().await;
        let url = format!("http://{}/desk/visits/", server.address);
        connect(&clinic, "caldav", &[("CALDAV_URL", &url), ("CALDAV_USERNAME", "desk"), ("CALDAV_PASSWORD", KEY)])
            .await;
        Some(Self { clinic, radicale, day: coming_tuesday(), _server: (server, folder) })
    }

    fn at(&self, time: &str) -> String {
        format!("{} {time}", self.day)
    }

    /// In `lines`, DAY is the day and EARLIER the same weekday of the summer before.
    async fn add(&self, name: &str, lines: &str) {
        let earlier = self.day.checked_sub(jiff::Span::new().weeks(30)).unwrap();
        let [day, earlier] = [self.day, earlier].map(|day| day.strftime("%Y%m%d").to_string());
        let lines = lines.replace("DAY", &day).replace("EARLIER", &earlier).replace(' ', "\r\n");
        let event = format!("BEGIN:VEVENT\r\nUID:{name}\r\nDTSTAMP:20260101T000000Z\r\n{lines}\r\nEND:VEVENT");
        let text = format!("BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:staff\r\n{event}\r\nEND:VCALENDAR\r\n");
        self.radicale.send("PUT", &format!("/{name}.ics"), text).await.expect(201);
    }

    async fn text(&self, path: &str) -> String {
        self.radicale.request("GET", path).send().await.unwrap().text().await.unwrap().replace("\r\n ", "")
    }

    /// The UTC time at which each event starts.
    async fn starts(&self) -> Vec<String> {
        let text = self.text("/").await;
        let mut starts: Vec<_> =
            text.lines().filter_map(|line| Some(line.strip_prefix("DTSTART:")?[9..13].to_owned())).collect();
        starts.sort();
        starts
    }

    /// Through the tool's `test` route.
    async fn call(&self, phone: &str, slug: &str, args: Value) -> Value {
        let api = &self.clinic.api;
        let tool = &api.list(&format!("/v1/agent-tools?slug={slug}")).await[0];
        let trial = json!({"args": args, "binding_id": self.clinic.binding_id, "contact": {"phone": phone}});
        api.post(&format!("/v1/agent-tools/{}/test", tool["id"].text()), trial).await.ok()
    }

    async fn free(&self) -> String {
        let found = self.call(ANA, "calendar.find_slots", json!({"date": self.day.to_string()})).await;
        let slots = found["model_sees"]["slots"].as_array().unwrap_or_else(|| panic!("{found}"));
        slots.iter().map(|slot| &slot.text()[11..]).collect::<Vec<_>>().join(" ")
    }

    async fn book(&self, phone: &str, time: &str) -> Value {
        self.call(phone, "calendar.book", json!({"start": self.at(time), "name": "Someone"})).await
    }
}

#[tokio::test]
async fn a_customer_books_moves_and_cancels_and_nobody_else_can_touch_the_booking() {
    let Some(calendar) = Calendar::open().await else { return };
    let clinic = &calendar.clinic;
    let booking =
        json!({"start": calendar.at("10:00"), "name": "Ana, Íñigo; <y>\nEND:VEVENT", "reason": "limpieza ".repeat(20)});
    let looking = json!({"date": calendar.day.to_string()});

    let made = [("calendar.find_slots", looking), ("calendar.book", booking)];
    let [free, booked] = &shown(clinic, ANA, &made, "Listo, quedó reservado el martes a las 10:00.").await[..] else {
        panic!()
    };

    assert_eq!((free["slots"].items().len(), calendar.starts().await), (16, vec!["0900".to_owned()]));
    assert!(calendar.text("/").await.contains("SUMMARY:Ana\\, Íñigo\\; <y>\\nEND:VEVENT\r\n"));
    let id = json!({"id": booked["id"]});
    let moving = json!({"id": booked["id"], "start": calendar.at("16:30")});

    let made =
        [("calendar.list_bookings", json!({})), ("calendar.reschedule", moving.clone()), ("calendar.cancel", id)];
    let of_bruno = shown(clinic, BRUNO, &made, "No encuentro esa cita.").await;

    assert!(of_bruno[0] == json!({"bookings": []}) && of_bruno[1..].iter().all(is_refused), "{of_bruno:?}");

    let made = [("calendar.reschedule", moving), ("calendar.list_bookings", json!({}))];
    let moved = shown(clinic, ANA, &made, "Listo, cambié tu cita al martes a las 16:30.").await;

    assert_eq!(calendar.starts().await, ["1530"]);
    assert_eq!(moved[1]["bookings"][0]["start"], calendar.at("16:30"));
    assert!(calendar.text("/").await.contains("DESCRIPTION:+34600000001 limpieza limpieza"));

    shown(clinic, ANA, &[("calendar.cancel", json!({"id": moved[0]["id"]}))], "Listo, tu cita quedó cancelada.").await;

    assert_eq!(calendar.starts().await, Vec::<String>::new());
}

#[tokio::test]
async fn free_slots_follow_the_hours_and_every_kind_of_event() {
    let Some(calendar) = Calendar::open().await else { return };
    for (name, lines) in [
        ("utc", "DTSTART:DAYT081500Z DTEND:DAYT084500Z"),
        (
            "floating",
            "DTSTART:DAYT103000 DURATION:PT30M BEGIN:VALARM ACTION:AUDIO TRIGGER:-PT1H DURATION:PT5H REPEAT:1 END:VALARM",
        ),
        (
            "weekly",
            "DTSTART;TZID=Europe/Madrid:EARLIERT120000 DTEND;TZID=Europe/Madrid:EARLIERT130000 RRULE:FREQ=WEEKLY",
        ),
        ("skipped", "DTSTART:EARLIERT140000Z DTEND:EARLIERT143000Z RRULE:FREQ=WEEKLY EXDATE:DAYT140000Z"),
        ("listed", "DTSTART:EARLIERT100000Z DTEND:EARLIERT103000Z RDATE:DAYT100000Z"),
        ("free", "DTSTART:DAYT150000Z DTEND:DAYT160000Z TRANSP:TRANSPARENT"),
        ("cancelled", "DTSTART:DAYT160000Z DTEND:DAYT170000Z STATUS:CANCELLED"),
        ("abroad", "DTSTART;TZID=America/New_York:DAYT120000 DTEND;TZID=America/New_York:DAYT130000"),
    ] {
        calendar.add(name, lines).await;
    }

    assert_eq!(calendar.free().await, "10:00 11:30 15:00 15:30 16:00 16:30 17:00 17:30");
    for not_free in ["09:30", "12:00", "13:00", "10:10"] {
        assert_eq!(calendar.book(ANA, not_free).await["outcome"], "failed", "{not_free}");
    }

    calendar.add("holiday", "DTSTART;VALUE=DATE:DAY").await;
    assert_eq!(calendar.free().await, "");
}

#[tokio::test]
async fn two_customers_racing_for_a_slot_get_one_booking() {
    let Some(calendar) = Calendar::open().await else { return };
    let (clinic, gate) = (&calendar.clinic, Gate::new());
    let booking = calls("calendar.book", json!({"start": calendar.at("10:00"), "name": "Someone"})).after(&gate);
    clinic.model.thinks(move |prompt| match prompt.results().last() {
        None => booking.clone(),
        Some(result) if result.contains("confirmed") => says("Listo, quedó reservado."),
        Some(_) => says("Esa hora ya no está libre."),
    });
    let (ana, bruno) = (clinic.customer(ANA), clinic.customer(BRUNO));

    let (one, other, ()) = tokio::join!(ana.asks("A las 10"), bruno.asks("A las 10"), async {
        gate.reached_by(2).await;
        gate.open();
    });

    let mut told = [one, other].concat();
    told.sort();
    assert_eq!(told, ["Esa hora ya no está libre.", "Listo, quedó reservado."]);
    assert_eq!(calendar.starts().await, ["0900"]);
}

#[tokio::test]
async fn racing_bookings_that_overlap_from_different_starts_never_both_stand() {
    let Some(calendar) = Calendar::open().await else { return };
    let api = &calendar.clinic.api;
    let mut tool = api.list("/v1/agent-tools?slug=calendar.book").await.remove(0);
    tool["declaration"]["request"]["body"]["minutes"] = 60.into();
    api.patch(&format!("/v1/agent-tools/{}", tool["id"].text()), json!({"declaration": tool["declaration"]}))
        .await
        .ok();

    for (round, [early, late]) in [["09:00", "09:30"], ["11:00", "11:30"], ["15:00", "15:30"]].into_iter().enumerate() {
        let (one, other) = tokio::join!(calendar.book(ANA, early), calendar.book(BRUNO, late));

        let mut outcomes = [one["outcome"].text(), other["outcome"].text()];
        outcomes.sort();
        assert_eq!((outcomes, calendar.starts().await.len()), (["failed", "succeeded"], round + 1), "{one} {other}");
    }
}

#[tokio::test]
async fn a_slot_whose_event_staff_have_moved_can_be_booked_again() {
    let Some(calendar) = Calendar::open().await else { return };
    calendar.book(ANA, "10:00").await;
    let path = format!("/recado-{}T090000Z-0.ics", calendar.day.strftime("%Y%m%d"));
    let moved = calendar.text(&path).await.replace("T09", "T11");
    assert!(calendar.radicale.request("PUT", &path).body(moved).send().await.unwrap().status().is_success());

    assert_eq!(calendar.book(BRUNO, "10:00").await["outcome"], "succeeded");

    assert_eq!(calendar.starts().await, ["0900", "1100"]);
}

#[tokio::test]
async fn a_copy_that_staff_make_of_a_booking_is_not_the_customers() {
    let Some(calendar) = Calendar::open().await else { return };
    calendar.book(ANA, "10:00").await;
    let copy = calendar.text("/").await.replace("T09", "T11").replace("UID:recado", "UID:copy");
    calendar.radicale.send("PUT", "/copy.ics", copy).await.expect(201);

    let listed = calendar.call(ANA, "calendar.list_bookings", json!({})).await;

    assert_eq!((listed["model_sees"]["bookings"].items().len(), calendar.starts().await.len()), (1, 2));
}

/// Radicale cannot be made to fail at this moment, so a mock plays it.
#[tokio::test]
async fn a_retry_that_finds_its_own_event_under_another_withdraws_it_and_confirms_nothing() {
    let (clinic, server) = (Clinic::open().await, Endpoint::start());
    let (mut own, mut reports, url) = (String::new(), 0, server.url.clone());
    server.serve("*", move |request| {
        match request.method.as_str() {
            "PUT" => own = request.text(),
            "DELETE" => own.clear(),
            _ => reports += 1,
        }
        let other =
            format!("BEGIN:VEVENT\nDTSTART:{}T084500Z\nDURATION:PT1H\nEND:VEVENT", coming_tuesday().strftime("%Y%m%d"));
        let listed =
            [("own", own.as_str()), ("other", &other)].into_iter().filter(|(_, text)| reports > 1 && !text.is_empty());
        let listed: String = listed
            .map(|(name, text)| {
                format!("<response><href>{url}/{name}</href><calendar-data>{text}</calendar-data></response>")
            })
            .collect();
        match (request.method.as_str(), reports) {
            ("REPORT", 2) => Answer::status(503),
            ("REPORT", _) => Answer::bytes(207, "text/xml", format!("<multistatus>{listed}</multistatus>")),
            _ => Answer::status(204),
        }
    });
    connect(&clinic, "caldav", &[("CALDAV_URL", &server.url), ("CALDAV_USERNAME", "desk"), ("CALDAV_PASSWORD", KEY)])
        .await;
    let day = coming_tuesday();
    let booking = ("calendar.book", json!({"start": format!("{day} 10:00"), "name": "Ana"}));

    let seen = shown(&clinic, ANA, &[booking], "No sé si se pudo reservar.").await;

    assert_eq!(seen[0]["outcome"], "unknown");
    assert_eq!(server.requests().iter().filter(|request| request.method == "DELETE").count(), 1);
}
