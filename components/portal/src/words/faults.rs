//! The API's remarks on a field, which are in English and have no codes.

use crate::lang::Lang;

/// The first that fits is used. Each `{}` takes what stood in the place of its counterpart.
const IN_SPANISH: &[(&str, &str)] = &[
    ("is required", "es obligatorio"),
    ("must not be empty", "no puede estar vacío"),
    ("is required, and must not be empty", "es obligatorio"),
    ("is required, as a string", "es obligatorio, y debe ser un texto"),
    ("is required with reminders, for bookings' times and quiet hours", "es obligatorio si hay recordatorios"),
    ("is required with provider", "es obligatorio si hay proveedor"),
    ("is required with model", "es obligatorio si hay modelo"),
    ("is required, unless mcp is given", "es obligatorio, salvo que indiques un servidor MCP"),
    ("is required: it tells the model what to put in {}", "es obligatorio: le dice al modelo qué poner en {}"),
    ("is required{}", "es obligatorio en este caso"),
    ("must be text that is not empty", "debe ser un texto, y no vacío"),
    ("must be a string", "debe ser un texto"),
    ("must be an object", "debe ser un objeto"),
    ("must be a list", "debe ser una lista"),
    ("must be true or false", "debe ser true o false"),
    ("must be one of: {}", "debe ser uno de estos: {}"),
    ("must be one of {}", "debe ser uno de estos: {}"),
    ("must be at most {} characters", "admite hasta {} caracteres"),
    ("is longer than {} characters", "admite hasta {} caracteres"),
    ("must be at most {} bytes", "admite hasta {} bytes"),
    ("is longer than {} bytes", "admite hasta {} bytes"),
    ("must be at least {}", "debe ser al menos {}"),
    ("must be from {} to {}", "debe ir de {} a {}"),
    ("must be a number from {} to {}", "debe ser un número de {} a {}"),
    ("must be a whole number from {} to {}", "debe ser un número entero de {} a {}"),
    (
        "must be a whole number, neither negative nor too large",
        "debe ser un número entero, ni negativo ni demasiado grande",
    ),
    ("must be a number that is not negative", "debe ser un número que no sea negativo"),
    ("must list at most {} tools", "admite hasta {} herramientas"),
    ("must list at most {} knowledge bases, each once", "admite hasta {} bases de conocimiento"),
    (
        "must not contain line breaks or other control characters",
        "no admite saltos de línea ni otros caracteres de control",
    ),
    ("must be a phone number with its country code{}", "debe ser un teléfono con su código de país"),
    ("must be an IANA time zone, such as {}", "debe ser una zona horaria de la IANA, como {}"),
    ("must be a date such as {}", "debe ser una fecha como {}"),
    (
        "must list spans such as 09:00-13:00{}",
        "debe tener tramos como 09:00-13:00; si uno pasa la medianoche, córtalo a las 24:00",
    ),
    ("must be a language code{}", "debe ser un código de idioma, como es o pt_BR"),
    ("must be an e-mail address, such as {}", "debe ser un correo electrónico, como {}"),
    ("must not be blank", "no puede estar en blanco"),
    ("the URL must start with https://", "la URL debe empezar por https://"),
    ("the URL is not valid: relative URL without a base", "la URL debe empezar por https://"),
    ("the URL is not valid{}", "la URL no es válida"),
    ("the URL is longer than {} bytes", "la URL admite hasta {} bytes"),
    ("the URL contains a control character", "la URL no admite caracteres de control"),
    ("the URL must not contain a user name or password", "la URL no admite usuario ni contraseña"),
    (
        "the URL's host is {}",
        "el servidor de la URL no es público; el operador puede permitirlo con allow_private_hosts",
    ),
    ("must be six digits", "debe tener seis cifras"),
    ("must be the id that Meta shows{}", "debe ser el ID que muestra Meta, no un nombre ni un teléfono"),
    (
        "must be the dollars that one message costs, at most {}",
        "debe ser lo que cuesta un mensaje, en dólares, hasta {}",
    ),
    ("must be the name of one of your providers{}", "debe ser uno de tus proveedores, u openai, anthropic o gemini"),
    (
        "must be sent again, because the address moves to another origin",
        "hay que escribirlo de nuevo, porque la dirección pasa a otro servidor",
    ),
    ("must be sent again{}", "hay que escribirlo de nuevo con este cambio"),
    (
        "is masked, and no value is stored: send the real one",
        "está oculto y no hay ninguno guardado: escribe el verdadero",
    ),
    (
        "must be below the connection's base_url{}",
        "debe estar bajo la dirección de la conexión, porque allí va su credencial",
    ),
    (
        "has the mask in it{}",
        "contiene los asteriscos que ocultan el secreto: escribe solo el valor nuevo, o deja solo los asteriscos",
    ),
    (
        "is blank, and a value is stored{}",
        "está en blanco, y hay uno guardado: deja los asteriscos para conservarlo, o quítalo del todo",
    ),
    ("is not a declared argument", "no es un argumento declarado"),
    ("is not one of your connections", "no es una de tus conexiones"),
    ("is not the slug of one of your tools", "no es el slug de una de tus herramientas"),
    ("is already another tool's slug", "ya es el slug de otra herramienta"),
    (
        "is the name of a tool that every agent already has",
        "es el nombre de una herramienta que ya tienen todos los agentes",
    ),
    ("is not a valid header name", "no es un nombre de cabecera válido"),
    ("may have only lower-case letters, digits and underscores", "solo admite minúsculas, cifras y guiones bajos"),
    ("must be the document itself, not its URL", "debe ser el documento, no su URL"),
    ("is not an OpenAPI document{}", "no es un documento OpenAPI"),
    ("unknown field; did you mean {}?", "campo desconocido; ¿querías decir {}?"),
    ("unknown field; the fields are {}", "campo desconocido; los campos son {}"),
];

pub fn fault(l: Lang, remark: &str) -> String {
    let translate = |(english, spanish): &(&str, &str)| {
        let mut blanks = blanks(english, remark)?.into_iter();
        let mut parts = spanish.split("{}");
        let start = parts.next()?.to_owned();
        Some(parts.fold(start, |all, part| all + blanks.next().unwrap_or_default() + part))
    };
    match l {
        Lang::En => remark.into(),
        Lang::Es => IN_SPANISH
            .iter()
            .find_map(translate)
            .unwrap_or_else(|| format!("no se aceptó. El motivo, en inglés: {remark}")),
    }
}

/// What a text has where its pattern has `{}`, if it fits.
fn blanks<'a>(pattern: &str, text: &'a str) -> Option<Vec<&'a str>> {
    let mut parts = pattern.split("{}");
    let (mut rest, mut found) = (text.strip_prefix(parts.next()?)?, Vec::new());
    for part in parts {
        let (blank, after) = if part.is_empty() { (rest, "") } else { rest.split_once(part)? };
        found.push(blank);
        rest = after;
    }
    rest.is_empty().then_some(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remark_keeps_its_figures_and_an_unknown_one_is_not_lost() {
        assert_eq!(fault(Lang::Es, "must be from 0 to 100"), "debe ir de 0 a 100");
        assert_eq!(fault(Lang::Es, "is required when scope is channel"), "es obligatorio en este caso");
        assert!(fault(Lang::Es, "must be a string, or a list").ends_with(": must be a string, or a list"));
    }
}
