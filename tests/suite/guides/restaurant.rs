use super::*;

#[tokio::test]
async fn the_restaurant_quotes_its_menu_and_its_kitchen_gets_an_order_once() {
    let (mut reader, kitchen) = (Reader::of("restaurant.md"), Endpoint::start());
    kitchen.on("POST /orders", Answer::json(201, json!({"id": "K-77"})));
    reader.follows_until("Use the real kitchen").await;
    reader.has_own(&[("KITCHEN_URL", &kitchen.url), ("KITCHEN_KEY", "kitchen-key-0001")]);
    reader.follows_the_rest().await;

    let mut orders = |what: &str| reader.types(&format!("recado chat --contact +12025550111 'I want to order {what}'"));
    let replies = ["3 leek soup", "3 leek soup", "1 lobster"].map(&mut orders);

    assert!(replies[0].lines().last().unwrap().contains("K-77"), "{replies:?}");
    let [order] = &kitchen.requests()[..] else { panic!("expected one order: {replies:?}") };
    assert_eq!(order.json(), json!({"items": [{"dish": "leek soup", "quantity": 3}], "phone": "12025550111"}));
    assert_eq!(order.bearer(), Some("kitchen-key-0001"));
}
