//! Making a tenant from a project or from another tenant.

use std::collections::BTreeMap;

use crate::BODY_LIMIT;
use crate::tenants::Tenant;
use crate::users::User;

/// Of all of a project's files together.
pub const LARGEST_PROJECT: usize = 16 << 20;
pub const MOST_PROJECT_FILES: usize = 2000;
/// Room for base64 with line breaks, and for the paths.
const UPLOAD_LIMIT: usize = LARGEST_PROJECT / 5 * 7 + BODY_LIMIT;

operations! {
    /// Make a client in one step: its tenant, its owner and its agents
    ///
    /// It starts from a `project`, as a copy of another tenant, or empty. If any part fails, nothing is left.
    CreateClient: POST "/v1/admin/clients" Admin, body NewClient, limit UPLOAD_LIMIT => 201 MadeClient;
    /// Read a project, and say which variables it needs
    ///
    /// Nothing is saved.
    OutlineProject: POST "/v1/admin/clients/outline" Admin, body ProjectFolder, limit UPLOAD_LIMIT => 200 ProjectOutline;
}

dto! {
    pub struct NewClient {
        pub name: String,
        /// Unique.
        pub slug: String,
        /// What the operator's reports add to its costs: from 0, the default, to 1,000.
        pub markup_percent: Option<f64>,
        /// Who is invited to run it.
        pub owner: Option<NewOwner>,
        /// A tenant's id. The copy has none of its secrets, addresses, numbers, people or conversations.
        pub copy_of: Option<String>,
        /// It is applied as `recado apply` would.
        pub project: Option<NewClientProject>,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewOwner {
        pub name: String,
        pub email: String,
    }

    #[serde(deny_unknown_fields)]
    pub struct NewClientProject {
        pub files: Vec<ProjectFile>,
        /// Values for each `${NAME}`. They win over those of a `.env` among the files, and nothing else is looked at.
        pub variables: Option<BTreeMap<String, String>>,
        /// Which of its `tenants` this is, if it lists several. Default: the one named as the slug.
        pub tenant: Option<String>,
    }

    pub struct ProjectFolder {
        pub files: Vec<ProjectFile>,
    }

    /// A project may have 2,000 files, of 16 MiB in all.
    #[serde(deny_unknown_fields)]
    pub struct ProjectFile {
        /// From the project's folder, such as `recado.yaml` or `prompts/reception.md`.
        pub path: String,
        pub content_base64: String,
    }

    pub struct ProjectOutline {
        /// Their names.
        pub agents: Vec<String>,
        /// One for each that the project lists, or else one with no name.
        pub tenants: Vec<TenantOutline>,
        pub warnings: Vec<String>,
    }

    pub struct TenantOutline {
        pub name: Option<String>,
        pub variables: Vec<ProjectVariable>,
    }

    pub struct ProjectVariable {
        pub name: String,
        /// The project's `.env` has a value for it.
        pub is_set: bool,
    }

    pub struct MadeClient {
        /// With its first `api_key`, which no other answer has.
        pub tenant: Tenant,
        /// With their `invite_url`.
        pub owner: Option<User>,
        /// What is left to do, in order.
        pub next_steps: Vec<NextStep>,
        pub warnings: Vec<String>,
    }

    pub struct NextStep {
        pub action: NextAction,
        /// Of the new client's record that it is about.
        pub id: Option<String>,
        pub name: Option<String>,
        /// What is to be set, or what needs it.
        pub items: Vec<String>,
        /// What to paste elsewhere.
        pub value: Option<String>,
        /// A voice channel's. No other answer has it.
        pub api_key: Option<String>,
        /// The host or value that the copied tenant has in its place.
        pub was: Option<String>,
    }

    #[derive(Copy, PartialEq, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    pub enum NextAction {
        AddAgent,
        /// The prompts, rules, knowledge and files still speak of the tenant `name`.
        ReviewWording,
        /// A provider needs its key, and its address if it has a `was`.
        SetProvider,
        /// A connection needs its address, and the credentials in `items`.
        SetConnection,
        /// The tools in `items` take their host from the binding's param `name`.
        SetHost,
        /// The tools in `items` take an id or a recipient from the binding's param `name`.
        SetValue,
        /// A binding needs the params in `items`.
        SetParams,
        /// A binding needs the secrets in `items`.
        SetSecrets,
        /// A knowledge base needs its `embedding` or `pdf_model` again, once the provider has a key.
        ChooseModels,
        /// Endpoints that check an agent's `token` header need a new one.
        ShareToolToken,
        ConnectNumber,
        /// Meta needs a number's callback URL.
        RegisterNumber,
        /// A channel of the copied tenant was left out, since it is an account of theirs.
        AddChannel,
        /// A channel's tag or address must be pasted where it is used.
        SetUpChannel,
        /// A binding is off until it has a number or a channel.
        ActivateBinding,
        AddAlert,
        /// An alert goes to the new client's browsers, and no longer to the tool in `items` or to a number.
        ChooseRecipient,
        AddWebhookEndpoint,
        InviteOwner,
    }
}

impl NextStep {
    pub fn new(action: NextAction) -> Self {
        Self { action, id: None, name: None, items: Vec::new(), value: None, api_key: None, was: None }
    }

    pub fn about(action: NextAction, id: &str, name: &str) -> Self {
        Self { id: Some(id.into()), name: Some(name.into()), ..Self::new(action) }
    }
}
