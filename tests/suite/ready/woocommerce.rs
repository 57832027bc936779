//! Against a mock that answers as WooCommerce's API reference says.

use super::*;

const ORDERS: &str = "/wp-json/wc/v3/orders";

fn order(id: u32, phone: &str, status: &str) -> Value {
    json!({"id": id, "status": status, "total": "39.00", "order_key": "wc_order_1", "billing": {"phone": phone, "email": "a@b.example"}})
}

async fn shop() -> (Clinic, Endpoint) {
    let (clinic, woo) = (Clinic::open().await, Endpoint::start());
    let orders =
        [order(1, "600 00 00 01", "pending"), order(2, "+34 600 000 001", "processing"), order(3, BRUNO, "pending")];
    woo.on(&format!("GET {ORDERS}"), Answer::ok(json!(orders)));
    for order in orders {
        let id = &order["id"];
        woo.on(&format!("POST {ORDERS}/{id}/notes"), Answer::json(201, json!({"id": 9})));
        woo.on(&format!("PUT {ORDERS}/{id}"), Answer::ok(merged(order.clone(), json!({"status": "cancelled"}))));
        woo.on(&format!("GET {ORDERS}/{id}"), Answer::ok(order.clone()));
    }
    let variables = [
        ("WOOCOMMERCE_URL", &*woo.url),
        ("WOOCOMMERCE_KEY", "ck_1"),
        ("WOOCOMMERCE_SECRET", KEY),
        ("WOOCOMMERCE_COUNTRY_CODE", "34"),
    ];
    connect(&clinic, "woocommerce", &variables).await;
    (clinic, woo)
}

#[tokio::test]
async fn another_persons_order_is_neither_shown_nor_touched() {
    let (clinic, woo) = shop().await;
    let made = [
        ("woo.list_orders", json!({})),
        ("woo.get_order", json!({"order_id": 3})),
        ("woo.add_order_note", json!({"order_id": 3, "note": "Send it to me"})),
        ("woo.cancel_order", json!({"order_id": 3})),
    ];

    let seen = shown(&clinic, ANA, &made, "No encuentro ese pedido.").await;

    assert_eq!(
        seen[0],
        json!([{"id": 1, "status": "pending", "total": "39.00"}, {"id": 2, "status": "processing", "total": "39.00"}])
    );
    assert!(seen[1..].iter().all(|shown| is_refused(shown) && !shown.to_string().contains("39.00")), "{seen:?}");
    assert!(woo.requests().iter().all(|request| request.method == "GET"));
}

#[tokio::test]
async fn an_unpaid_order_is_cancelled_and_a_paid_one_only_gets_a_note() {
    let (clinic, woo) = shop().await;
    let made = [
        ("woo.cancel_order", json!({"order_id": 2})),
        ("woo.add_order_note", json!({"order_id": 2, "note": "Cancel"})),
    ];

    let seen = shown(&clinic, ANA, &made, "No pude cancelarlo, pero dejé tu solicitud anotada.").await;
    shown(&clinic, ANA, &[("woo.cancel_order", json!({"order_id": 1}))], "Listo, el pedido 1 quedó cancelado.").await;

    assert!(is_refused(&seen[0]) && seen[1]["note"]["id"] == 9, "{seen:?}");
    let writes = woo.requests().into_iter().filter(|request| request.method != "GET");
    assert_eq!(
        writes.map(|request| request.path).collect::<Vec<_>>(),
        [format!("{ORDERS}/2/notes"), format!("{ORDERS}/1")]
    );
}
