//! Signing in and out. A session's token is sent wherever a key would be.

use crate::Time;
use crate::keys::Role;
use crate::tenants::{Limits, TenantSummary};
use crate::users::{Actor, UserRole};

pub const MOST_DEVICE_TOKENS: usize = 10;

operations! {
    /// Sign in, with an e-mail address and a password or with a tenant's key
    ///
    /// If they open several tenants it is a 409, `choose_tenant`, whose `errors` have the slugs as messages.
    SignIn: POST "/v1/sessions" Public, body Credentials => 201 Session;
    /// Sign out
    ///
    /// It ends the session whose token is sent, and those that were entered from it.
    SignOut: DELETE "/v1/sessions/current" Public => 204 ();
    /// See whom an invitation or a reset link is for
    GetInvitation: GET "/v1/invitations/{token}" Public => 200 Invitation;
    /// Set a password with an invitation or a reset link, and sign in
    AcceptInvitation: POST "/v1/invitations/{token}/accept" Public, body NewPassword => 201 Session;
    /// Get the caller's tenant, role and limits
    GetMe: GET "/v1/me" Inbox => 200 Me;
    /// Change your own password
    ///
    /// Your other sessions end.
    ChangePassword: POST "/v1/me/password" Inbox, body PasswordChange => 204 ();
    /// Sign in as the operator
    ///
    /// It needs the operator's key, which a session cannot stand in for here.
    OperatorSignIn: POST "/v1/admin/sessions" Admin => 201 Session;
    /// Enter a tenant, with an owner's rights
    ///
    /// The tenant's event log records it, as `tenant.entered`.
    EnterTenant: POST "/v1/admin/tenants/{id}/enter" Admin => 201 Session;
}

dto! {
    #[derive(Default)]
    pub struct Credentials {
        pub email: Option<String>,
        pub password: Option<String>,
        /// Its slug, for someone who has the same address and password in several.
        pub tenant: Option<String>,
        /// Up to 10, from earlier sign-ins. With the user's own, strangers' tries cannot keep them out.
        pub device_tokens: Option<Vec<String>>,
        /// In place of all the others.
        pub key: Option<String>,
    }

    pub struct Session {
        pub token: String,
        /// Using the session puts this off.
        pub expires_at: Time,
        /// A user's, to send with later sign-ins. It opens nothing, and lasts until their password changes.
        pub device_token: Option<String>,
    }

    pub struct Invitation {
        pub email: String,
        pub name: String,
        pub role: UserRole,
        pub tenant_name: String,
        /// They have a password, which this replaces.
        pub is_reset: bool,
    }

    pub struct NewPassword {
        /// From 12 to 256 characters.
        pub password: String,
    }

    pub struct PasswordChange {
        pub current_password: String,
        /// From 12 to 256 characters.
        pub password: String,
    }

    pub struct Me {
        pub tenant: TenantSummary,
        /// Null for a user and for the operator.
        pub key_id: Option<String>,
        /// `inbox` for a `desk` user, and `full` for the others.
        pub role: Role,
        pub actor: Actor,
        /// Only a user has one.
        pub email: Option<String>,
        /// A `full` key and the operator act as `owner`, and an `inbox` key as `desk`.
        pub acts_as: UserRole,
        pub limits: Limits,
        pub retention_days: Option<u32>,
    }
}
