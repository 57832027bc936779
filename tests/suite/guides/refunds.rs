use super::*;

#[tokio::test]
async fn a_large_refund_reaches_the_shop_only_once_it_is_approved() {
    if !has_program("curl") || !has_program("jq") {
        return;
    }
    let (mut reader, shop) = (Reader::of("refunds.md"), Endpoint::start());
    shop.on("POST /refunds", Answer::json(201, json!({"id": "RF-9"})));
    reader.follows_until("See what the customer was told").await;
    let tenant = reader.tenant();
    all_is_quiet(&tenant).await;
    reader.follows_until("Use the real shop").await;
    reader.has_own(&[("SHOP_URL", &shop.url), ("SHOP_KEY", "shop-key-0001")]);
    reader.follows_the_rest().await;

    reader.types("recado chat --contact +12025550111 'Please refund 50.01 euros for order 7'");
    reader.types("recado chat --contact +12025550112 'Please refund 50 euros for order 8'");
    reader.types("recado chat --contact stranger 'Please refund 5 euros for order 9'");
    let paid = || Vec::from_iter(shop.requests().iter().map(Request::json));
    let small = json!({"order": "8", "amount": 50, "phone": "12025550112"});
    assert_eq!(paid(), std::slice::from_ref(&small));

    let [held] = &tenant.list("/v1/approvals?status=pending").await[..] else { panic!("expected one to wait") };
    tenant.post(&format!("/v1/approvals/{}/approve", held["id"].text()), json!({})).await.ok();
    all_is_quiet(&tenant).await;
    assert_eq!(paid(), [small, json!({"order": "7", "amount": 50.01, "phone": "12025550111"})]);
}
