//! The language that a contact gets Recado's fixed texts in.

use recado_config::params::Params;
use recado_types::common::Language::{self, De, En, Es, Pt};

/// Calling codes of countries where most would read one of the four.
const COUNTRIES: [(Language, &str); 4] = [
    (Es, "34 51 52 53 54 56 57 58 240 376 502 503 504 505 506 507 591 593 595 598 1787 1809 1829 1849 1939"),
    (Pt, "55 238 239 244 245 258 351 670"),
    (De, "41 43 49 423"),
    (En, "27 44 61 64 65 91 233 234 254 353"),
];

/// The starts of time zones' names.
const ZONES: [(Language, &str); 4] = [
    (
        Es,
        "America/Argentina America/Asuncion America/Bahia_Banderas America/Bogota America/Buenos_Aires America/Cancun \
        America/Caracas America/Chihuahua America/Ciudad_Juarez America/Cordoba America/Costa_Rica America/El_Salvador \
        America/Guatemala America/Guayaquil America/Havana America/Hermosillo America/La_Paz America/Lima \
        America/Managua America/Matamoros America/Mazatlan America/Mendoza America/Merida America/Mexico_City \
        America/Monterrey America/Montevideo America/Panama America/Puerto_Rico America/Punta_Arenas America/Santiago \
        America/Santo_Domingo America/Tegucigalpa America/Tijuana Africa/Ceuta Africa/Malabo Atlantic/Canary Chile/ \
        Europe/Andorra Europe/Madrid Mexico/",
    ),
    (
        Pt,
        "America/Araguaina America/Bahia America/Belem America/Boa_Vista America/Campo_Grande America/Cuiaba \
        America/Eirunepe America/Fortaleza America/Maceio America/Manaus America/Noronha America/Porto_Velho \
        America/Recife America/Rio_Branco America/Santarem America/Sao_Paulo Africa/Bissau Africa/Luanda Africa/Maputo \
        Atlantic/Azores Atlantic/Cape_Verde Atlantic/Madeira Brazil/ Europe/Lisbon",
    ),
    (De, "Europe/Berlin Europe/Busingen Europe/Vaduz Europe/Vienna Europe/Zurich"),
    (En, "Africa/ America/ Asia/ Australia/ Canada/ Europe/ Pacific/ US/"),
];

/// The customer's own, else the binding's, else that of their country, else that of the binding's time zone.
pub fn of_notices(written: Option<Language>, phone: Option<&str>, params: &Params) -> Language {
    let phone = phone.map(|phone| phone.trim_start_matches('+'));
    written
        .or(params.language)
        .or_else(|| by_start(&COUNTRIES, phone?))
        .or_else(|| by_start(&ZONES, params.timezone.as_deref()?))
        .unwrap_or(if phone.is_some() { En } else { Es })
}

fn by_start(table: &[(Language, &str)], name: &str) -> Option<Language> {
    let starts_it = |start: &str| name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    table.iter().find(|(_, starts)| starts.split_ascii_whitespace().any(starts_it)).map(|(language, _)| *language)
}
