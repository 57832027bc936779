//! The usual keys of an answer, in English, Spanish, Portuguese and German. Each is written as [`fold`] leaves it.

use serde_json::{Map, Value};

use crate::words::{fold, is_in};

pub type Fields = Map<String, Value>;

pub const SUCCESS: &str = "success issuccess exito sucesso erfolg";
pub const OK: &str = "ok isok";
/// A record may have these too, as a payment that was looked up does.
pub const WENT_WELL: &str = "succeeded successful issuccessful exitoso exitosa erfolgreich";
pub const STATUS: &str = "status state estado estatus situacao zustand outcome result resultado ergebnis";
pub const HTTP_STATUS: &str = "status statuscode httpstatus httpcode code codigo";
pub const ERROR: &str =
    "error errors erro erros errores fehler err iserror haserror haserrors errormessage errormessages
    errormsg errmsg errordescription errorcode errcode usererrors validationerrors mensajeerror
    mensajedeerror codigoerror mensagemerro mensagemdeerro codigoerro fehlermeldung fehlercode fehlertext fault";
pub const MESSAGE: &str = "message messages msg mensaje mensajes mensagem mensagens meldung nachricht";
pub const EXPLANATION: &str = "detail details detalle detalles detalhe detalhes reason reasons motivo razon razao grund
    cause causa title titulo hint violations issues invalidparams nonfielderrors fielderrors formerrors failurereason
    failuremessage declinecode";
/// What an envelope has besides its verdict and its reason.
const TRIMMINGS: &str = "type timestamp path instance requestid traceid correlationid extensions meta jsonrpc docs
    documentationurl";
pub const ID: &str =
    "id uid uuid ref reference referencia referenz bookingid appointmentid reservationid orderid ticketid
    reservaid turnoid citaid pedidoid agendamentoid idreserva idturno idcita idpedido buchungsnummer bestellnummer";
/// The answer proper may be inside one of these.
pub const WRAPPERS: &str = "data datos dados daten d result resultado ergebnis response respuesta resposta antwort body
    payload";

/// The values under any of these keys, in any spelling.
pub fn under<'a>(fields: &'a Fields, keys: &'a str) -> impl Iterator<Item = &'a Value> {
    fields.iter().filter(move |(key, _)| is_in(&fold(key), keys)).map(|(_, value)| value)
}

/// An object, also as the only item of a list.
pub fn object(value: &Value) -> Option<&Fields> {
    match value.as_array().map(Vec::as_slice) {
        Some([only]) => only.as_object(),
        _ => value.as_object(),
    }
}

pub fn is_envelope_key(key: &str) -> bool {
    let key = fold(key);
    [SUCCESS, OK, STATUS, HTTP_STATUS, ERROR, MESSAGE, EXPLANATION, TRIMMINGS].iter().any(|keys| is_in(&key, keys))
}

/// Whether there is nothing here but a verdict and its reason.
pub fn is_bare(fields: &Fields) -> bool {
    let wraps = |key: &str, value: &Value| is_in(&fold(key), WRAPPERS) && (value.is_object() || value.is_array());
    fields.iter().all(|(key, value)| !holds(value) || (is_envelope_key(key) && !wraps(key, value)))
}

/// Whether there is anything but nulls and blanks.
pub fn holds(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => items.iter().any(holds),
        Value::Object(fields) => fields.values().any(holds),
        _ => true,
    }
}

/// Some back ends write a boolean as a string or a number.
pub fn truth(value: &Value) -> Option<bool> {
    let word = match value {
        Value::Bool(truth) => return Some(*truth),
        Value::Number(number) => number.as_str().to_owned(),
        Value::String(text) if text.len() < 8 && !text.starts_with('-') => fold(text),
        _ => return None,
    };
    match () {
        () if is_in(&word, "true 1 yes si sim ja") => Some(true),
        () if is_in(&word, "false 0 no nao nein") => Some(false),
        () => None,
    }
}

pub fn says(fields: &Fields, keys: &str, wanted: bool) -> bool {
    under(fields, keys).any(|value| truth(value) == Some(wanted))
}
