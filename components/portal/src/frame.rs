//! What surrounds a page: whose it is, and the menu that their role has.

use std::hash::{DefaultHasher, Hash, Hasher};

use recado_types::common::Person;

use crate::lang::Lang;
use crate::session::Visit;

pub struct Frame<'a> {
    pub l: Lang,
    /// The path with its query.
    pub address: &'a str,
    /// The console has none.
    pub visit: Option<&'a Visit>,
}

/// Its path below /portal, whose last part also names its icon, and its label.
type Section = (&'static str, &'static str);

impl Frame<'_> {
    pub fn home(&self) -> &'static str {
        if self.visit.is_some() { "/portal" } else { "/portal/admin" }
    }

    pub fn name(&self) -> &str {
        self.visit.map_or(self.l.t("Console", "Consola"), |v| &v.me.tenant.name)
    }

    pub fn actor(&self) -> &str {
        self.visit.map_or(Person::OPERATOR, |v| &v.me.actor.id)
    }

    pub fn is_operator(&self) -> bool {
        self.actor() == Person::OPERATOR
    }

    /// Lets the script tell one sign-in from the next. The token cannot be had from it.
    pub fn session_mark(&self) -> u32 {
        let mut hasher = DefaultHasher::new();
        self.visit.map(|v| &v.api.key).hash(&mut hasher);
        hasher.finish() as u32
    }

    /// Groups of sections.
    pub fn menu(&self) -> Vec<(&'static str, Vec<Section>)> {
        let l = self.l;
        let Some(v) = self.visit else {
            let console =
                vec![("admin/clients", l.t("Clients", "Clientes")), ("admin/reports", l.t("Reports", "Informes"))];
            return vec![("", console)];
        };
        let mut desk = vec![
            ("inbox", l.t("Inbox", "Bandeja")),
            ("scheduled", l.t("Scheduled", "Programados")),
            ("opt-outs", l.t("Opt-outs", "Bajas")),
        ];
        if !v.is_builder() {
            return vec![("", desk)];
        }
        desk.extend([("usage", l.t("Usage", "Consumo")), ("events", l.t("Events", "Eventos"))]);
        let build = vec![
            ("start", l.t("Get started", "Primeros pasos")),
            ("agents", l.t("Agents", "Agentes")),
            ("tools", l.t("Tools", "Herramientas")),
            ("knowledge", l.t("Knowledge", "Conocimiento")),
            ("files", l.t("Files", "Archivos")),
            ("playground", l.t("Playground", "Pruebas")),
            ("bindings", l.t("Bindings", "Asignaciones")),
        ];
        let mut settings = vec![
            ("alerts", l.t("Alerts", "Alertas")),
            ("numbers", l.t("Numbers", "Números")),
            ("channels", l.t("Channels", "Canales")),
            ("providers", l.t("Providers", "Proveedores")),
            ("connections", l.t("Connections", "Conexiones")),
            ("webhooks", "Webhooks"),
        ];
        if v.is_owner() {
            settings.extend([("people", l.t("People", "Personas")), ("keys", l.t("Keys", "Claves"))]);
        }
        vec![("", desk), (l.t("Build", "Construir"), build), (l.t("Settings", "Ajustes"), settings)]
    }

    pub fn is_in(&self, section: &str) -> bool {
        let path = self.address.split('?').next().unwrap_or_default().trim_end_matches('/');
        let path = path.trim_start_matches("/portal/").replace("signup-links", "numbers");
        let path = if path == "admin" { "admin/clients" } else { &path };
        path.strip_prefix(section).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}
