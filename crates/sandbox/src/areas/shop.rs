//! A coffee shop's stock and orders. Holds and orders draw on the same units.

use recado_types::sandbox::{Details, Line, Order};
use serde_json::{Value, json};

use super::{euros, saved};
use crate::call::{Call, Done, Fields, Refusal, Result, conflict, invalid};

struct Product {
    sku: &'static str,
    name: &'static str,
    cents: u64,
    units: u32,
}

static PRODUCTS: [Product; 4] = [
    Product { sku: "COFFEE", name: "Coffee beans, 250 g", cents: 950, units: 40 },
    Product { sku: "TEA", name: "Green tea, 100 g", cents: 600, units: 25 },
    Product { sku: "MUG", name: "Stoneware mug", cents: 1200, units: 3 },
    Product { sku: "GRINDER", name: "Hand coffee grinder", cents: 3900, units: 0 },
];
const MOST_UNITS: u32 = 99;
const MOST_LINES: usize = 10;

pub fn search(call: &Call) -> Result<Done> {
    let query = call.fields.optional("query")?.unwrap_or_default().to_lowercase();
    let matching = PRODUCTS.iter().filter(|product| product.name.to_lowercase().contains(&query));
    let products: Vec<_> = matching.map(|product| show(call, product)).collect();
    if products.is_empty() {
        return Err(Refusal::new(404, "No product has that in its name. Search with no query to list them all."));
    }
    Ok(Done::new(json!({"products": products}), None))
}

pub fn check(call: &Call) -> Result<Done> {
    Ok(Done::new(show(call, product(call.fields)?), None))
}

pub fn reserve(call: &Call) -> Result<Done> {
    Ok(saved(call.new_entry(Details::Hold(take(call, call.fields, &[])?))))
}

pub fn order(call: &Call) -> Result<Done> {
    let misshapen = || invalid(format!("items must be a list of 1 to {MOST_LINES} objects."));
    let given = call.fields.0.get("items").and_then(Value::as_array);
    let mut items = Vec::new();
    for line in given.filter(|lines| (1..=MOST_LINES).contains(&lines.len())).ok_or_else(misshapen)? {
        items.push(take(call, Fields(line.as_object().ok_or_else(misshapen)?), &items)?);
    }
    Ok(saved(call.new_entry(Details::Order(Order { items, address: call.fields.owned("address")? }))))
}

pub fn total(lines: &[Line]) -> String {
    euros(PRODUCTS.iter().map(|product| product.cents * u64::from(units(product, lines))).sum())
}

/// One line, if there is stock for it after the `earlier` lines of the same order.
fn take(call: &Call, fields: Fields, earlier: &[Line]) -> Result<Line> {
    let (product, quantity) = (product(fields)?, fields.count("quantity", MOST_UNITS)?);
    match available(call, product).saturating_sub(units(product, earlier)) {
        0 => Err(conflict(format!("{} is out of stock.", product.sku))),
        left if left < quantity => Err(conflict(format!("{} has only {left} left.", product.sku))),
        _ => Ok(Line { sku: product.sku.into(), quantity }),
    }
}

fn product(fields: Fields) -> Result<&'static Product> {
    let sku = fields.text("sku")?;
    let found = PRODUCTS.iter().find(|product| product.sku.eq_ignore_ascii_case(sku));
    found.ok_or_else(|| Refusal::new(404, "No product has that code. Search for it first."))
}

fn available(call: &Call, product: &Product) -> u32 {
    call.standing().fold(product.units, |left, entry| match &entry.details {
        Details::Hold(line) => left.saturating_sub(units(product, std::slice::from_ref(line))),
        Details::Order(order) => left.saturating_sub(units(product, &order.items)),
        _ => left,
    })
}

fn units(product: &Product, lines: &[Line]) -> u32 {
    lines.iter().filter(|line| line.sku == product.sku).map(|line| line.quantity).sum()
}

fn show(call: &Call, product: &Product) -> Value {
    let Product { sku, name, cents, .. } = product;
    json!({"sku": sku, "name": name, "price": euros(*cents), "available": available(call, product)})
}
