//! The transcript describes what is not text in English tags, such as `[image]`, which are meant for the model.

use recado_api::threads::TranscriptEntry;

use crate::lang::Lang;

/// Each tag's name, and its words in English and in Spanish.
const TAGS: [(&str, &str, &str); 21] = [
    ("a message that could not be read", "A message that could not be read", "Un mensaje que no se pudo leer"),
    ("about product", "About a product", "Sobre un producto"),
    ("call permission", "Permission to call", "Permiso para llamar"),
    ("contact", "Contact", "Contacto"),
    ("deleted a message", "Deleted a message", "Eliminó un mensaje"),
    ("document", "Document", "Documento"),
    ("form", "Form", "Formulario"),
    ("forwarded", "Forwarded", "Reenviado"),
    ("from an ad", "From an ad", "Desde un anuncio"),
    ("image", "Picture", "Imagen"),
    ("location", "Location", "Ubicación"),
    ("media", "File", "Archivo"),
    ("opened the chat", "Opened the chat", "Abrió el chat"),
    ("order", "Order", "Pedido"),
    ("reaction", "Reaction", "Reacción"),
    ("reaction removed", "Reaction removed", "Quitó la reacción"),
    ("sticker", "Sticker", "Sticker"),
    ("system", "WhatsApp notice", "Aviso de WhatsApp"),
    ("template", "Template", "Plantilla"),
    ("video", "Video", "Vídeo"),
    ("voice note, not transcribed", "Voice note", "Nota de voz"),
];

/// Tags stand at the start of a line. A preview may end inside one.
pub fn said(l: &Lang, text: &str) -> String {
    // A button's payload is an id, and its label is beside it.
    let text = text.rsplit_once(" [button payload: ").map_or(text, |(label, _)| label);
    let line = |line: &str| match text.starts_with("[order]\n") && line.contains(" × ") {
        true => line.replacen(" at ", l.t(" at ", " a "), 1),
        false => reword(*l, line),
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

fn reword(l: Lang, line: &str) -> String {
    let known = line.strip_prefix('[').and_then(|inside| {
        TAGS.iter().find_map(|(name, english, spanish)| {
            let rest = inside.strip_prefix(name).filter(|rest| rest.starts_with([']', ':']))?;
            Some((*name, l.t(english, spanish), rest))
        })
    });
    let Some((name, words, rest)) = known else { return line.to_owned() };
    let (details, after) = rest.split_at(rest.find("] ").map_or(rest.len(), |end| end + 2));
    let details = match (name, details) {
        ("call permission", ": accept]") => l.t(": yes]", ": sí]"),
        ("call permission", ": reject]") => ": no]",
        _ => details,
    };
    let precedes_a_message = ["forwarded", "from an ad", "about product"].contains(&name);
    format!("[{words}{details}{}", if precedes_a_message { reword(l, after) } else { after.to_owned() })
}

/// A file that is shown needs no tag in its place.
pub fn bubble(l: &Lang, entry: &TranscriptEntry) -> String {
    let Some(media) = &entry.media else { return said(l, &entry.text) };
    let named = media.filename.iter().flat_map(|name| [format!("[document: {name}]"), format!("[video: {name}]")]);
    let bare = ["[image]", "[video]", "[document]", "[sticker]", "[voice note, not transcribed]"].map(String::from);
    let caption = named.chain(bare).find_map(|tag| entry.text.strip_prefix(&tag));
    caption.map_or_else(|| said(l, &entry.text), |caption| caption.trim_start().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_translated_and_a_person_s_words_are_not() {
        for (text, shown) in [
            ("[forwarded] [image] [order] soon", "[Reenviado] [Imagen] [order] soon"),
            ("[document: a long na", "[Documento: a long na"),
            ("[contact: Ana]\n[contact: Bo]", "[Contacto: Ana]\n[Contacto: Bo]"),
            ("[order]\n2 × pan at 3 USD\nat noon", "[Pedido]\n2 × pan a 3 USD\nat noon"),
            ("Confirmar [button payload: bk_12]", "Confirmar"),
            ("[images] and an [image]", "[images] and an [image]"),
        ] {
            assert_eq!(said(&Lang::Es, text), shown);
        }
    }
}
