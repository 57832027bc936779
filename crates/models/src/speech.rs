//! Tells speech from what Whisper writes for silence: a sound's name, or a line from the subtitles that it learned on.

/// A clause that starts with one of these is a credit or a video's sign-off. They are folded as [`fold`] does.
const CREDITS: &[&str] = &[
    "amara org",
    "subtitles by",
    "subtitled by",
    "subtitles made by",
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
    "visit www",
    "subs by www",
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
    "mas informacion www",
    "legendas pela",
    "legendas por",
    "legendado por",
    "legenda adriana",
    "transcricao e legendas",
    "por assistir$",
    "por assistirem$",
    "inscreva se no canal",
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
    "swr 20",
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
    "i zlediğiniz icin",
    "izlediğiniz icin",
    "субтитр",
    "редактор субтитров",
    "продолжение следует",
    "спасибо за просмотр",
    "ご視聴",
    "字幕",
    "中文字幕",
    "请不吝点赞",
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
/// Only these may stand before a credit, or in a clause beside one.
const FILLERS: &str = "thank thanks you so very much all and please don t do not see ll i in for more information english the \
    muchas gracias y no te nos vemos en al canal muito obrigado obrigada e nao se esqueca de inscreva inscrever ate \
    vielen dank danke bis zum merci bye adios tchau tschuss";
/// The names that follow a credit are few.
const MOST_WORDS_AFTER_CREDIT: usize = 8;

/// Whether nobody spoke. A transcript with any speech in it is kept whole, so that no real word is lost.
pub(crate) fn is_silence(transcript: &str) -> bool {
    let clauses = clauses(&without_sounds(transcript));
    let has_credit = clauses.iter().any(|clause| is_credit(clause));
    let is_loop = clauses.len() > 3 && clauses.iter().all(|clause| THANKS.contains(&clause.as_str()));
    let is_scrap = |clause: &String| {
        let beside_credit = |word: &str| has_credit && (is_filler(word) || word.parse::<u16>().is_ok());
        SCRAPS.contains(&clause.as_str())
            || is_credit(clause)
            || clause.split(' ').all(|word| word == "you" || beside_credit(word))
    };
    !transcript.contains('?') && (is_loop || clauses.iter().all(is_scrap)) || clauses.is_empty()
}

/// Folded. The dot of `Amara.org` or of an initial ends none.
fn clauses(text: &str) -> Vec<String> {
    let parts = text.split(['\n', ',', ';', '!', '。', '，', '！', '、']).flat_map(|part| part.split(". "));
    let mut clauses: Vec<String> = Vec::new();
    for part in parts.map(fold).filter(|part| !part.is_empty()) {
        match clauses.last_mut().filter(|last| last.rsplit(' ').next().is_some_and(|word| word.len() == 1)) {
            Some(last) => last.extend([" ", &part]),
            None => clauses.push(part),
        }
    }
    clauses
}

fn is_filler(word: &str) -> bool {
    FILLERS.split(' ').any(|filler| filler == word)
}

fn is_credit(clause: &str) -> bool {
    let clause = format!("{clause}$");
    CREDITS.iter().filter_map(|credit| clause.split_once(credit)).any(|(before, after)| {
        before.split_whitespace().all(is_filler) && after.split_whitespace().count() <= MOST_WORDS_AFTER_CREDIT
    })
}

/// Without the likes of `[Música]` and `*sigh*`.
fn without_sounds(text: &str) -> String {
    let pieces = text.split_inclusive([']', ')']).map(|piece| match piece.rsplit_once(['[', '(']) {
        Some((before, _)) if piece.ends_with([']', ')']) => before,
        _ => piece,
    });
    let text: String = pieces.collect();
    if text.matches('*').count() == 2 { text.split('*').step_by(2).collect() } else { text }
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
