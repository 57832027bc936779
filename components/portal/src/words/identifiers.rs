//! The names of tools and of their fields, as words.

use crate::lang::Lang;

/// Whole names only: a guess at a part could turn what staff are asked to approve into something else.
#[rustfmt::skip]
const IN_SPANISH: &[(&str, &str)] = &[
    ("address", "dirección"), ("amount", "importe"), ("appointment", "cita"), ("book", "reservar"),
    ("book appointment", "reservar una cita"), ("book visit", "reservar una visita"), ("booked", "reservada"),
    ("booking", "reserva"), ("cancel", "cancelar"), ("cancel booking", "cancelar la reserva"),
    ("cancel order", "cancelar el pedido"), ("canceled", "cancelada"), ("cancelled", "cancelada"), ("code", "código"),
    ("confirmed", "confirmada"), ("created", "creación"), ("created at", "creación"), ("currency", "moneda"),
    ("customer", "cliente"), ("date", "fecha"), ("day", "día"), ("description", "descripción"),
    ("discount", "descuento"), ("duration", "duración"), ("email", "correo"), ("end", "fin"), ("end time", "fin"),
    ("ends at", "fin"), ("guests", "personas"), ("id", "referencia"), ("items", "artículos"), ("location", "lugar"),
    ("message", "mensaje"), ("name", "nombre"), ("note", "nota"), ("notes", "notas"), ("number", "número"),
    ("order", "pedido"), ("order id", "pedido"), ("paid", "pagado"), ("party size", "personas"),
    ("patient", "paciente"), ("pending", "pendiente"), ("people", "personas"), ("phone", "teléfono"),
    ("place order", "hacer un pedido"), ("price", "precio"), ("product", "producto"), ("quantity", "cantidad"),
    ("reason", "motivo"), ("reference", "referencia"), ("refund", "reembolso"), ("reschedule", "cambiar la fecha"),
    ("reservation", "reserva"), ("reserve", "reservar"), ("service", "servicio"), ("slot", "turno"),
    ("start", "inicio"), ("start time", "inicio"), ("starts at", "inicio"), ("state", "estado"), ("status", "estado"),
    ("time", "hora"), ("title", "título"), ("topic", "tema"), ("type", "tipo"), ("weekday", "día"), ("when", "cuándo"),
];

/// `startsAt` and `starts_at` are both "starts at".
pub fn spaced(name: &str) -> String {
    let (mut words, mut follows_lowercase) = (String::new(), false);
    for letter in name.chars() {
        if follows_lowercase && letter.is_uppercase() {
            words.push(' ');
        }
        words.extend(if matches!(letter, '_' | '-' | '.') { ' ' } else { letter }.to_lowercase());
        follows_lowercase = letter.is_lowercase();
    }
    words.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn identifier(l: &Lang, name: &str) -> String {
    let words = spaced(name);
    let translated = IN_SPANISH.iter().find(|known| *l == Lang::Es && known.0 == words);
    let mut letters = translated.map_or(words.as_str(), |known| known.1).chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn tool(l: &Lang, slug: &str) -> String {
    let in_sandbox = slug.strip_prefix("sandbox.").and_then(|rest| rest.rsplit('.').next());
    identifier(l, in_sandbox.unwrap_or(slug))
}
