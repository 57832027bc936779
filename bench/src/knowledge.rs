//! How long a hardware shop's price list takes to index and to search.

use std::time::Duration;

use anyhow::{Result, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::{Client, Method};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::clinic::{Clinic, call};
use crate::database::Storage;
use crate::mocks::Mocks;
use crate::server::Server;
use crate::{Options, load, search};

const KINDS: [&str; 12] = [
    "Tornillo",
    "Bulón",
    "Tuerca",
    "Arandela",
    "Remache",
    "Mecha",
    "Clavo",
    "Varilla",
    "Grampa",
    "Tarugo",
    "Pitón",
    "Espárrago",
];
const SHAPES: [&str; 7] =
    ["hexagonal", "fresado", "autoperforante", "reforzado", "de seguridad", "cabeza redonda", "allen"];
const FINISHES: [&str; 5] = ["zincado", "inoxidable", "negro", "de bronce", "galvanizado"];
const BRANDS: [&str; 11] =
    ["Andina", "Boreal", "Cóndor", "Delta", "Estrella", "Fénix", "Gaucho", "Huemul", "Inti", "Jaguar", "Kuntur"];
/// It is in a list of either size.
const SOUGHT: usize = 17_777;

/// The lists' lengths have no common factor, so no two rows of 200,000 are the same article.
fn article(row: usize) -> String {
    let (kind, shape, finish, brand) = (KINDS[row % 12], SHAPES[row % 7], FINISHES[row % 5], BRANDS[row % 11]);
    format!("{kind} {shape} {finish} M{} x {} {brand}", 3 + row % 13, 10 + 5 * (row % 17))
}

/// Uploads a list into a new base, and waits until it is ready. Gives the base's path.
pub async fn upload(client: &Client, server: &Server, clinic: &Clinic, rows: usize) -> Result<String> {
    let request = |method, path: &str| clinic.request(client, server, method, path);
    let row = |row| {
        format!("AB-{row:06};{};{},{:02};{}\r\n", article(row), row * 7919 % 9000 + 50, row % 100, row * 31 % 400)
    };
    let list = String::from("Código;Artículo;Precio;Stock\r\n") + &String::from_iter((0..rows).map(row));
    let path = |list: &str, record: Value| format!("{list}/{}", record["id"].as_str().unwrap_or_default());
    let base = call(request(Method::POST, "knowledge-bases").json(&json!({"name": format!("{rows} rows")}))).await?;
    let base = path("knowledge-bases", base);
    let (documents, file) =
        (format!("{base}/documents"), json!({"filename": "lista.csv", "content_base64": BASE64_STANDARD.encode(list)}));
    let document = path(&documents, call(request(Method::POST, &documents).json(&file)).await?);
    loop {
        let document = call(request(Method::GET, &format!("{document}?max_text_bytes=0"))).await?;
        if document["status"] != "processing" {
            ensure!(document["passages"] == rows, "the list was not read whole: {document}");
            return Ok(base);
        }
        sleep(Duration::from_millis(100)).await;
    }
}

pub async fn measure(options: &Options, host: &str, storage: Storage) -> Result<()> {
    let (dir, mocks, client) = (tempfile::tempdir_in(&options.dir)?, Mocks::start(Duration::ZERO)?, load::client()?);
    let (_cluster, database) = storage.create(dir.path())?;
    let server = Server::recado_on(options, host, dir.path(), &[&mocks], &database).await?;
    let clinic = Clinic::open(&client, &server, &mocks, "shop").await?;
    let code = format!("AB-{SOUGHT:06}");
    for rows in [20_000, 200_000] {
        let began = Instant::now();
        let (base, megabytes) = server.watch_memory(upload(&client, &server, &clinic, rows)).await?;
        let seconds = began.elapsed().as_secs_f64();
        println!("\n{host}, {storage:?}: {rows} rows were ready in {seconds:.1} s, with {megabytes:.0} MB at most\n");
        println!("| Search | Median | Slowest |\n|---|---:|---:|");
        for (name, query, wanted) in [
            ("A code", code.clone(), code.as_str()),
            ("An article in full", article(SOUGHT), &code),
            (
                "The same in a question",
                format!("hola, cuánto sale el {} y tienen stock?", article(SOUGHT).to_lowercase()),
                &code,
            ),
            ("Two words, one mistyped", "arandelas inoxidabes".into(), "Arandela"),
            ("A word of every row", "precio".into(), "AB-"),
        ] {
            let request = || {
                clinic.request(&client, &server, Method::POST, &format!("{base}/search")).json(&json!({"query": query}))
            };
            let found = call(request()).await?;
            let first_row = found["data"][0]["text"].as_str().and_then(|text| text.lines().nth(2));
            ensure!(first_row.is_some_and(|row| row.contains(wanted)), "{name}: unexpected answer: {found}");
            search::time(name, request).await?;
        }
    }
    Ok(())
}
