//! What went wrong, in the reader's language. The API speaks English, so its codes are what is translated.

use crate::api::Problem;
use crate::lang::Lang;
use crate::medium::Medium;

/// Why staff cannot write.
pub fn window_closed(l: &Lang, medium: &Medium) -> &'static str {
    match medium {
        Medium::Call => l.t(
            "This is a call, so nothing can be written to it. To answer, call them back.",
            "Es una llamada, así que no se le puede escribir. Para responder, devuelve la llamada.",
        ),
        Medium::WhatsApp => l.t(
        "WhatsApp's 24-hour window has closed. Until the customer writes, only an approved template can be sent.",
        "La ventana de 24 h de WhatsApp se cerró. Hasta que el cliente escriba, solo se puede enviar una plantilla aprobada.",
        ),
        _ => l.t(
            "The 24-hour window has closed. Nothing can be sent from here until the customer writes.",
            "La ventana de 24 h se cerró. No se puede enviar nada desde aquí hasta que el cliente escriba.",
        ),
    }
}

pub fn templates_unread(l: Lang) -> &'static str {
    l.t("Meta did not give the templates.", "Meta no entregó las plantillas. El motivo, en inglés:")
}

pub fn file_unavailable(l: &Lang) -> &'static str {
    l.t(
        "This file is no longer available. It may be too old or too large: ask for it again.",
        "Este archivo ya no está disponible. Puede ser muy antiguo o muy grande: pídelo de nuevo.",
    )
}

pub fn problem<'a>(l: &Lang, problem: &'a Problem) -> &'a str {
    match (problem.code.as_str(), l) {
        ("", _) => &problem.detail,
        ("stale", _) => l.t(
            "The conversation had changed, so nothing was done. Look at it, then try again.",
            "La conversación había cambiado, así que no se hizo nada. Revísala y vuelve a intentarlo.",
        ),
        ("changed", _) => l.t(
            "It was changed elsewhere after this page was opened, so nothing was done. Look at it as it is now, then try again.",
            "Se cambió en otro lugar después de abrir esta página, así que no se hizo nada. Mira cómo está ahora y vuelve a intentarlo.",
        ),
        ("already_decided", _) => {
            l.t("Someone has already decided that, or it has expired.", "Alguien ya lo decidió, o el plazo venció.")
        }
        ("in_progress", _) => l.t(
            "The first try is still under way. Wait a moment: it will not be done twice.",
            "El primer intento sigue en curso. Espera un momento: no se hará dos veces.",
        ),
        ("idempotency_key_reused", _) => l.t(
            "An earlier try went through, with other content. Check it before you send this.",
            "Un intento anterior sí llegó, con otro contenido. Revísalo antes de enviar esto.",
        ),
        ("opted_out", _) => l.t(
            "It was not sent: this contact has opted out of such messages.",
            "No se envió: este contacto se dio de baja de estos mensajes.",
        ),
        ("nothing_to_roll_back", _) => l.t("There is no earlier version to go back to.", "No hay una versión anterior a la que volver."),
        ("already_sent", _) => l.t("That message has left already.", "Ese mensaje ya salió."),
        ("no_meta_app", _) => l.t(
            "Signup links need a Meta app, and this server has none. Its operator must set meta_app_id, meta_app_secret and meta_signup_config_id. Until then, add the number with its own credentials.",
            "Los enlaces de alta necesitan una app de Meta, y este servidor no tiene. Su operador debe configurar meta_app_id, meta_app_secret y meta_signup_config_id. Mientras tanto, añade el número con sus propias credenciales.",
        ),
        ("media_unavailable", _) => file_unavailable(l),
        (_, Lang::En) => &problem.detail,
        ("full", Lang::Es) if !problem.detail.contains("message") => "No caben más. Elimina alguno primero.",
        (code, Lang::Es) => in_spanish(code, problem.status),
    }
}

fn in_spanish(code: &str, status: u16) -> &'static str {
    match (code, status) {
        ("no_question", _) => "El agente no tiene ninguna pregunta abierta. Puede que ya la hayan respondido.",
        ("already_retried", _) => "Este mensaje ya se volvió a enviar.",
        ("not_failed", _) => "Solo se puede reenviar un mensaje que Recado no logró enviar.",
        ("already_settled", _) => "Ya se sabe si esa acción se hizo.",
        ("full", _) => "Hay demasiados mensajes en cola para este contacto. Inténtalo cuando hayan salido.",
        ("indexing", _) => "Las conversaciones aún se están preparando para la búsqueda. Inténtalo en un momento.",
        ("duplicate", _) => "Ya existe uno igual.",
        ("still_referenced", _) => "No se puede, porque todavía está en uso.",
        ("last_key", _) => "Es la última clave con acceso a todo. Crea otra primero.",
        ("last_owner", _) => "Nadie más tiene el rol de propietario. Dáselo antes a otra persona.",
        ("channel_error", _) => "Meta rechazó la petición o no respondió.",
        (_, 403) => "No tienes permiso para hacer eso.",
        (_, 404) => "No se encontró. Puede que se haya borrado.",
        (_, 409) => "Ahora no se puede. Revisa cómo está y vuelve a intentarlo.",
        (_, 413) => "Es demasiado grande.",
        (_, 429) => "Demasiadas peticiones. Espera un momento y vuelve a intentarlo.",
        (_, 400..500) => "No se aceptó. Revisa lo que escribiste: puede estar vacío o ser demasiado largo.",
        _ => "Recado no pudo completarlo. Inténtalo de nuevo en un momento.",
    }
}

/// Why a message was not delivered. WhatsApp's reasons start with its code, which is kept for whoever must mend it.
pub fn send_error(l: &Lang, medium: &Medium, error: &str) -> String {
    if *l == Lang::En {
        return error.to_owned();
    }
    let Some(code) = error.split_once(':').and_then(|(code, _)| code.parse::<u32>().ok()) else {
        let known = [
            ("withdrawn", "Se retiró, porque el agente fue silenciado antes de enviarlo."),
            ("24-hour", window_closed(l, medium)),
            ("channel was deleted", "El canal fue eliminado."),
            ("number was deleted", "El número del negocio fue eliminado."),
        ];
        return known
            .iter()
            .find(|known| error.contains(known.0))
            .map_or("El envío no se completó.", |known| known.1)
            .into();
    };
    let reason = match code {
        _ if *medium != Medium::WhatsApp => "No se pudo entregar el mensaje.",
        4 | 80007 | 130429 | 131056 => "Se enviaron demasiados mensajes seguidos.",
        2 | 131016 | 131057 | 133004 => "WhatsApp no está disponible.",
        0 | 3 | 10 | 190 | 200..=299 | 131005 => "El acceso a WhatsApp venció o le falta un permiso.",
        131047 => window_closed(l, medium),
        131021 | 131026 | 131030 | 131062 => "Este contacto no puede recibir el mensaje por WhatsApp.",
        131049 | 131050 | 130472 => "Este contacto no recibe más mensajes de publicidad.",
        132000..=132999 => "La plantilla no existe, está pausada o tiene valores incorrectos.",
        131042 => "La cuenta de WhatsApp tiene un problema de pago.",
        33 | 368 | 130497 | 131031 | 131037 | 131045 | 131048 | 131064 | 133010 => {
            "El número del negocio está restringido o sin registrar."
        }
        _ => "WhatsApp no pudo entregar el mensaje.",
    };
    format!("{reason} (Código {code})")
}
