//! A pretend business's API that wants a key: prices for the README's quickstart, orders and refunds for the guides.

use std::sync::atomic::{AtomicU32, Ordering};

use hyper::header::AUTHORIZATION;
use hyper::{Request, StatusCode};
use serde_json::{Value, json};

pub const PREFIX: &str = "/shop/";
const KEY: &str = "Bearer demo-shop-key";
const PRICES: [(&str, &str); 3] = [("helmet", "39.00 EUR"), ("lock", "24.50 EUR"), ("bell", "7.00 EUR")];

pub fn answer<Body>(request: &Request<Body>) -> (StatusCode, Value) {
    if request.headers().get(AUTHORIZATION).is_none_or(|key| key != KEY) {
        return (StatusCode::UNAUTHORIZED, json!({"error": "The shop's key is missing or wrong."}));
    }
    let path = Vec::from_iter(request.uri().path().trim_start_matches(PREFIX).split('/'));
    match (request.method().as_str(), &path[..]) {
        ("GET", ["prices", item]) => price(item),
        ("POST", ["orders"]) => created('O', "Your order is placed."),
        ("POST", ["refunds"]) => created('R', "Your refund has been issued."),
        _ => (StatusCode::NOT_FOUND, json!({"error": "No such route."})),
    }
}

fn price(wanted: &str) -> (StatusCode, Value) {
    match PRICES.iter().find(|(item, _)| *item == wanted) {
        Some((item, price)) => (StatusCode::OK, json!({"item": item, "price": price})),
        None => (StatusCode::NOT_FOUND, json!({"error": "The shop sells a helmet, a lock and a bell."})),
    }
}

/// It keeps nothing but the count.
fn created(letter: char, news: &str) -> (StatusCode, Value) {
    static NEXT: AtomicU32 = AtomicU32::new(1001);
    let id = format!("{letter}-{}", NEXT.fetch_add(1, Ordering::Relaxed));
    (StatusCode::CREATED, json!({"message": format!("{news} Reference {id}."), "id": id}))
}
