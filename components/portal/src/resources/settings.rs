use recado_api::Operation;
use recado_api::{connections::*, keys::*, llm_providers::*, webhook_endpoints::*};
use recado_types::Named;
use recado_types::plan::ProviderKind;
use serde_json::{Value, json};

use super::{Column, Resource, Shape};
use crate::form::Kind::{Checks, Json, Secret, Select, Text};
use crate::form::text;
use crate::lang::Lang;
use crate::session::Visit;
use crate::view::Cell;

pub fn providers(l: Lang) -> Resource {
    Resource {
        title: l.t("Providers", "Proveedores"),
        intro: l.t("Your own accounts with model vendors.", "Tus propias cuentas con proveedores de modelos."),
        new: l.t("Add a provider", "Añadir un proveedor"),
        empty: l.t(
            "Add your own key, or let agents use the operator's if there is one.",
            "Añade tu propia clave, o deja que los agentes usen la del operador si la hay.",
        ),
        list: ListProviders::ROUTE,
        create: CreateProvider::ROUTE,
        edit: Some((GetProvider::ROUTE, UpdateProvider::ROUTE)),
        delete: DeleteProvider::ROUTE,
        columns: vec![
            (l.t("Name", "Nombre"), Column::Text("/name")),
            (l.t("Kind", "Tipo"), Column::Text("/kind")),
            (l.t("Address", "Dirección"), Column::Code("/base_url")),
        ],
        fields: vec![
            Text.field("name", l.t("Name", "Nombre")).required(),
            Select.field("kind", l.t("Kind", "Tipo")).required().among(ProviderKind::NAMES).hint(
                l.t("Choose openai for any compatible server.", "Elige openai para cualquier servidor compatible."),
            ),
            Secret.field("api_key", l.t("API key", "Clave de API")),
            Text.field("base_url", l.t("Address", "Dirección"))
                .hint(l.t("The vendor's own by default.", "Por defecto, la del proveedor.")),
            Json.field("prices", l.t("Prices", "Precios"))
                .hint(l.t("USD per million tokens, by model.", "USD por millón de tokens, por modelo."))
                .example(r#"{"my-model": {"input": 0.4, "output": 1.6}}"#),
        ],
        defaults: json!({}),
        shown_once: None,
        subpage: None,
        notices: Vec::new(),
        shape: Shape::SAME,
    }
}

const OAUTH: &str = "oauth2_client_credentials";

fn auth_types(l: Lang) -> [(&'static str, &'static str); 6] {
    [
        ("none", l.t("None", "Ninguna")),
        ("bearer", l.t("Bearer token", "Token Bearer")),
        ("basic", l.t("User name and password", "Usuario y contraseña")),
        ("header", l.t("Key in a header", "Clave en una cabecera")),
        ("query", l.t("Key in the query", "Clave en la URL")),
        (OAUTH, l.t("OAuth 2 client credentials", "Credenciales de cliente OAuth 2")),
    ]
}

fn roles(l: Lang) -> [(&'static str, &'static str); 2] {
    [("inbox", l.t("Inbox only", "Solo la bandeja")), ("full", l.t("Everything", "Todo"))]
}

pub fn connections(l: Lang) -> Resource {
    Resource {
        title: l.t("Connections", "Conexiones"),
        intro: l.t(
            "An address and a credential that several tools share.",
            "Una dirección y una credencial que comparten varias herramientas.",
        ),
        new: l.t("Add a connection", "Añadir una conexión"),
        empty: l.t("Add one for each API that your tools call.", "Añade una por cada API que usen tus herramientas."),
        list: ListConnections::ROUTE,
        create: CreateConnection::ROUTE,
        edit: Some((GetConnection::ROUTE, UpdateConnection::ROUTE)),
        delete: DeleteConnection::ROUTE,
        columns: vec![
            (l.t("Name", "Nombre"), Column::Text("/name")),
            (l.t("Address", "Dirección"), Column::Code("/base_url")),
            (l.t("Authentication", "Autenticación"), Column::among("/auth/type", auth_types(l))),
        ],
        fields: vec![
            Text.field("name", l.t("Name", "Nombre")).required(),
            Text.field("base_url", l.t("Address", "Dirección")).required().example("https://erp.example/api"),
            Select.field("auth.type", l.t("Authentication", "Autenticación")).required().options(auth_types(l)),
            Secret.field("auth.token", "Token").required().when("auth.type", "bearer"),
            Text.field("auth.username", l.t("User name", "Usuario")).required().when("auth.type", "basic"),
            Secret.field("auth.password", l.t("Password", "Contraseña")).required().when("auth.type", "basic"),
            Text.field("auth.name", l.t("Parameter", "Parámetro")).required().when("auth.type", "header query"),
            Secret.field("auth.value", l.t("Value", "Valor")).required().when("auth.type", "header query"),
            Text.field("auth.token_url", l.t("Token URL", "URL del token")).required().when("auth.type", OAUTH),
            Text.field("auth.client_id", l.t("Client ID", "ID de cliente")).required().when("auth.type", OAUTH),
            Secret
                .field("auth.client_secret", l.t("Client secret", "Secreto de cliente"))
                .required()
                .when("auth.type", OAUTH),
            Text.field("auth.scope", "Scope").when("auth.type", OAUTH),
            Text.field("auth.audience", "Audience").when("auth.type", OAUTH),
            Text.field("auth.resource", "Resource").when("auth.type", OAUTH),
            Json.field("auth.extra", l.t("More fields for the token request", "Más campos para pedir el token"))
                .when("auth.type", OAUTH),
            Json.field("headers", l.t("Headers", "Cabeceras")).example(r#"{"Accept": "application/json"}"#),
        ],
        defaults: json!({}),
        shown_once: None,
        subpage: None,
        notices: Vec::new(),
        shape: Shape::SAME,
    }
}

pub fn webhooks(l: Lang) -> Resource {
    Resource {
        title: "Webhooks",
        intro: l.t(
            "Recado posts events to these addresses, signed and with retries.",
            "Recado envía los eventos a estas direcciones, firmados y con reintentos.",
        ),
        new: l.t("Add an endpoint", "Añadir un endpoint"),
        empty: l.t(
            "Add an endpoint to hear of handoffs and failures at once.",
            "Añade un endpoint para enterarte al instante de derivaciones y fallos.",
        ),
        list: ListWebhookEndpoints::ROUTE,
        create: CreateWebhookEndpoint::ROUTE,
        edit: Some((GetWebhookEndpoint::ROUTE, UpdateWebhookEndpoint::ROUTE)),
        delete: DeleteWebhookEndpoint::ROUTE,
        columns: vec![("URL", Column::Code("/url")), (l.t("Events", "Eventos"), Column::Made(event_types))],
        fields: vec![
            Text.field("url", "URL").required().example("https://crm.example/hooks/recado"),
            Checks
                .field("event_types", l.t("Events", "Eventos"))
                .among(EVENT_TYPES)
                .hint(l.t("With none ticked, all are sent.", "Si no marcas ninguno, se envían todos.")),
        ],
        defaults: json!({}),
        shown_once: Some((
            "secret",
            l.t("Copy the signing secret. It is shown only now.", "Copia el secreto de firma. Solo se muestra ahora."),
        )),
        subpage: None,
        notices: Vec::new(),
        shape: Shape::SAME,
    }
}

fn event_types(v: &Visit, endpoint: &Value) -> Cell {
    let types: Vec<_> = endpoint["event_types"].as_array().into_iter().flatten().map(text).collect();
    Cell::Text(if types.is_empty() { v.l.t("All", "Todos").into() } else { types.join(", ") })
}

pub fn keys(l: Lang) -> Resource {
    Resource {
        title: l.t("Keys", "Claves"),
        intro: l.t(
            "A key opens the API and this portal. Give each receptionist an inbox key; deleting it signs them out.",
            "Una clave abre la API y este portal. Da a cada recepcionista una de bandeja; al eliminarla se cierra su sesión.",
        ),
        new: l.t("New key", "Nueva clave"),
        empty: l.t("No keys.", "No hay claves."),
        list: ListKeys::ROUTE,
        create: IssueKey::ROUTE,
        edit: None,
        delete: RevokeKey::ROUTE,
        columns: vec![
            (l.t("Name", "Nombre"), Column::Text("/name")),
            (l.t("Role", "Rol"), Column::among("/role", roles(l))),
            (l.t("Ends in", "Termina en"), Column::Code("/hint")),
            (l.t("Created", "Creada"), Column::Created),
        ],
        fields: vec![
            Text.field("name", l.t("Name", "Nombre")),
            Select.field("role", l.t("Role", "Rol"))
                .required()
                .options(roles(l)),
        ],
        defaults: json!({}),
        shown_once: Some(("api_key", l.t("Copy the key. It is shown only now.", "Copia la clave. Solo se muestra ahora."))),
        subpage: None,
        notices: Vec::new(),
        shape: Shape::SAME,
    }
}
