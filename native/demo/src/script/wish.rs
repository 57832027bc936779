//! What one message asks for, as far as keywords can tell.

use jiff::civil::{Date, Time};

const SPANISH: &str = "hola buenas buenos gracias quiero quisiera necesito tengo tienen hay turno turnos cita citas \
    reserva reservar cancelar cancela anular cambiar mover para el la las los mi mis que cuando cuanto hoy manana libre \
    libres horarios primero primera por";
const ENGLISH: &str = "hi hello thanks i my the is what when how appointment appointments book cancel move at please \
    today tomorrow free first";
const WEEKDAYS: [&str; 7] = [
    "monday lunes",
    "tuesday martes",
    "wednesday miercoles",
    "thursday jueves",
    "friday viernes",
    "saturday sabado",
    "sunday domingo",
];
/// The clinic opens at nine, so an earlier hour means the afternoon.
const FIRST_HOUR: i8 = 8;

#[derive(Default)]
pub struct Wish {
    /// Lower-case, and without accents.
    pub words: Vec<String>,
    pub day: Option<Date>,
    pub time: Option<Time>,
}

impl Wish {
    pub fn read(message: &str, today: Option<Date>) -> Self {
        let plain =
            |letter| "áéíóúñ".chars().zip("aeioun".chars()).find(|pair| pair.0 == letter).map_or(letter, |pair| pair.1);
        let folded: String = message.to_lowercase().chars().map(plain).collect();
        let words = folded.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, ':' | '-'));
        let words = words.map(|word| word.trim_matches([':', '-'])).filter(|word| !word.is_empty());
        let mut wish = Self { words: words.map(str::to_owned).collect(), ..Self::default() };
        (wish.day, wish.time) = (wish.find_day(today), wish.find_time());
        wish
    }

    /// Whether it has any word of a space-separated list, in which `stem*` is any word that starts so.
    pub fn has(&self, list: &str) -> bool {
        self.count(list) > 0
    }

    pub fn says(&self, phrase: &str) -> bool {
        format!(" {} ", self.words.join(" ")).contains(&format!(" {phrase} "))
    }

    /// Those that may name a thing: not short, not common, and not in the list.
    pub fn rare_words(&self, list: &str) -> Vec<&str> {
        let is_rare = |word: &&str| word.len() > 2 && [SPANISH, ENGLISH, list].iter().all(|list| !is_in(list, word));
        self.words.iter().map(String::as_str).filter(is_rare).collect()
    }

    /// None if the words do not tell.
    pub fn is_spanish(&self) -> Option<bool> {
        let (spanish, english) = (self.count(SPANISH), self.count(ENGLISH));
        (spanish != english).then_some(spanish > english)
    }

    fn count(&self, list: &str) -> usize {
        self.words.iter().filter(|word| is_in(list, word)).count()
    }

    fn find_day(&self, today: Option<Date>) -> Option<Date> {
        if let Some(day) = self.words.iter().find_map(|word| Date::strptime("%Y-%m-%d", word).ok()) {
            return Some(day);
        }
        let mut days = std::iter::successors(today, |day| day.tomorrow().ok());
        if let Some(weekday) = WEEKDAYS.iter().position(|names| self.has(names)) {
            return days.skip(1).find(|day| day.weekday().to_monday_zero_offset() as usize == weekday);
        }
        days.nth(match () {
            () if self.says("pasado manana") || self.says("after tomorrow") => 2,
            () if self.has("today hoy") => 0,
            // "La mañana" is the morning.
            () if self.count("tomorrow manana") > usize::from(self.says("la manana")) => 1,
            () => return None,
        })
    }

    /// 16:00, 4pm, "at 4", "a las 4", or a number on its own.
    fn find_time(&self) -> Option<Time> {
        let before = std::iter::once("").chain(self.words.iter().map(String::as_str));
        before.zip(&self.words).find_map(|(before, word)| {
            let digits = word.trim_end_matches(['a', 'p', 'm', 'h', 's']);
            let (hour, minute) = digits.split_once(':').unwrap_or((digits, "0"));
            let is_time = hour != word || matches!(before, "at" | "to" | "las" | "la" | "");
            let hour = hour.parse::<i8>().ok().filter(|hour| is_time && *hour >= 0)?;
            let is_afternoon = hour < FIRST_HOUR || hour < 12 && (word.ends_with("pm") || self.has("pm"));
            Time::new(if is_afternoon { hour + 12 } else { hour }, minute.parse().ok()?, 0, 0).ok()
        })
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry.strip_suffix('*').map_or(entry == word, |stem| word.starts_with(stem)))
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::Wish;

    #[test]
    fn days_and_times_are_read_in_both_languages() {
        let tuesday = date(2027, 3, 9);
        for (message, day, time) in [
            ("Tomorrow at 4, please", Some(10), Some("16:00:00")),
            ("el Miércoles a las 10", Some(10), Some("10:00:00")),
            ("martes por la mañana", Some(16), None),
            ("a las 9 de la mañana", None, Some("09:00:00")),
            ("mañana por la mañana", Some(10), None),
            ("pasado mañana 9pm", Some(11), Some("21:00:00")),
            ("2027-03-20 15:30", Some(20), Some("15:30:00")),
            ("11", None, Some("11:00:00")),
            ("cancel A-1001 for 2 people at 127:99", None, None),
        ] {
            let wish = Wish::read(message, Some(tuesday));
            assert_eq!(wish.day, day.map(|day| date(2027, 3, day)), "{message}");
            assert_eq!(wish.time.map(|time| time.to_string()).as_deref(), time, "{message}");
        }
    }
}
