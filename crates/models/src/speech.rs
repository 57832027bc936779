//! Tells speech from what Whisper writes for silence: a sound's name, or a line from the subtitles that it learned on.

/// A sentence with one of these is a credit or a video's sign-off. They are folded as [`fold`] does.
const CREDITS: &[&str] = &[
    "amara org",
    "subtitles by",
    "subtitled by",
    "subtitles made by",
    "subs by",
    "captions by",
    "captioning by",
    "captioned by",
    "transcribed by",
    "transcription by",
    "transcript emily",
    "for watching",
    "subscribe to my channel",
    "subscribe to the channel",
    "subscribe to our channel",
    "like and subscribe",
    "forget to subscribe",
    "please subscribe$",
    "the next video",
    "information visit www",
    "takk for at du s",
    "subtitulos por",
    "subtitulos realizados",
    "subtitulos creados",
    "subtitulos hechos",
    "subtitulos en espanol de",
    "subtitulado por",
    "gracias por ver$",
    "gracias por ver el video",
    "gracias por ver este video",
    "gracias por vernos$",
    "suscribete",
    "suscribanse",
    "olvides suscribirte",
    "el proximo video",
    "alimmenta com",
    "legendas pela",
    "legendas por",
    "legendado por",
    "legenda adriana",
    "transcricao e legendas",
    "por assistir$",
    "por assistirem$",
    "se no canal",
    "inscreva no canal",
    "inscrever no canal",
    "ative o sininho",
    "o proximo video",
    "untertitel der",
    "untertitel von",
    "untertitel im auftrag",
    "untertitelung",
    "furs zuschauen",
    "fur s zuschauen",
    "furs zusehen",
    "copyright wdr",
    "^swr 20",
    "nachsten video",
    "sous titres realises",
    "sous titres par",
    "sous titrage",
    "d avoir regarde",
    "sottotitoli",
    "ondertitel",
    "napisy stworzone",
    "altyazi m",
    "altyazı m",
    "zlediğiniz icin",
    "субтитр",
    "продолжение следует",
    "спасибо за просмотр",
    "ご視聴",
    "字幕",
    "点赞 订阅",
    "谢谢观看",
    "시청해",
    "mbc 뉴스",
    "ترجمة نانسي",
    "اشتركوا في القناة",
];
/// What Whisper writes for hiss.
const SCRAPS: &[&str] = &["music", "musica", "musik", "silence", "silencio", "applause", "aplausos", "blank audio"];
/// Said once, these are a customer's. Whisper repeats them over noise.
const THANKS: &[&str] = &["thank you", "gracias", "obrigado", "obrigada", "danke", "vielen dank"];
/// A longer sentence has more in it than a credit.
const MOST_WORDS_IN_CREDIT: usize = 16;

/// Empty if nobody spoke. A transcript with any speech in it is kept whole, so that no real word is lost.
pub(crate) fn in_transcript(text: &str) -> String {
    // Whisper ends a line after each segment.
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let is_speech = |sentence: &String| {
        let words = fold(sentence);
        !words.is_empty()
            && !SCRAPS.contains(&words.as_str())
            && !is_credit(sentence)
            && !words.split(' ').all(|word| word == "you")
    };
    let sentences = sentences(&without_sounds(&text));
    let is_loop = sentences.len() > 3 && sentences.iter().all(|sentence| THANKS.contains(&fold(sentence).as_str()));
    if !is_loop && sentences.iter().any(is_speech) { text } else { String::new() }
}

fn sentences(text: &str) -> Vec<String> {
    let mut sentences = vec![String::new()];
    for word in text.split(' ') {
        if let Some(last) = sentences.last_mut() {
            last.extend([if last.is_empty() { "" } else { " " }, word]);
        }
        // Not after an initial.
        if word.ends_with(['.', '!', '?', '。']) && word.chars().count() > 2 {
            sentences.push(String::new());
        }
    }
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

fn is_credit(sentence: &str) -> bool {
    let words = format!("^{}$", fold(sentence));
    !sentence.contains('?')
        && words.split(' ').count() <= MOST_WORDS_IN_CREDIT
        && CREDITS.iter().any(|credit| words.contains(credit))
}

/// Without the likes of `[Música]` and `*sigh*`.
fn without_sounds(text: &str) -> String {
    let pieces = text.split_inclusive([']', ')']).map(|piece| match piece.rsplit_once(['[', '(']) {
        Some((before, _)) if piece.ends_with([']', ')']) => before,
        _ => piece,
    });
    pieces.collect::<String>().split('*').step_by(2).collect()
}

/// Lower-case words with single spaces, and without the commonest accents.
fn fold(text: &str) -> String {
    let plain = |c: char| match c {
        'á' | 'à' | 'ã' | 'â' | 'ä' => 'a',
        'é' | 'ê' | 'è' => 'e',
        'í' => 'i',
        'ó' | 'ô' | 'õ' | 'ö' => 'o',
        'ú' | 'ü' => 'u',
        'ñ' => 'n',
        'ç' => 'c',
        c if c.is_alphanumeric() => c,
        _ => ' ',
    };
    text.to_lowercase().chars().map(plain).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}
