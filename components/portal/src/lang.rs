//! Each text is written in both languages where it is used, so neither can be missing.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lang {
    En,
    Es,
}

impl Lang {
    /// The first that an `Accept-Language` list names.
    pub fn preferred(list: &str) -> Option<Self> {
        list.split(',').find_map(|range| match range.trim().split(['-', ';']).next()?.to_lowercase().as_str() {
            "en" => Some(Self::En),
            "es" => Some(Self::Es),
            _ => None,
        })
    }

    pub fn t(self, english: &'static str, spanish: &'static str) -> &'static str {
        match self {
            Self::En => english,
            Self::Es => spanish,
        }
    }

    pub fn code(self) -> &'static str {
        self.t("en", "es")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_known_language_wins() {
        assert_eq!(Lang::preferred("pt-BR, ES-419;q=0.9, en;q=0.8"), Some(Lang::Es));
        assert_eq!(Lang::preferred("est"), None);
    }
}
