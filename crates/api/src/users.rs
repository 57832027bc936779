//! The people who sign in to a tenant.

use crate::{List, Time};

operations! {
    /// Invite a user
    ///
    /// Recado sends no e-mail, so pass `invite_url` on yourself.
    CreateUser: POST "/v1/users" Owner, body NewUser => 201 User;
    /// List users
    ListUsers: GET "/v1/users" Owner, paged => 200 List<User>;
    /// Get a user
    GetUser: GET "/v1/users/{id}" Owner => 200 User;
    /// Edit a user
    ///
    /// A new role holds from their next request.
    UpdateUser: PATCH "/v1/users/{id}" Owner, body UserPatch => 200 User;
    /// Remove a user
    ///
    /// Their sessions and notifications end, and their threads have no assignee. What they wrote keeps their name.
    DeleteUser: DELETE "/v1/users/{id}" Owner => 204 ();
    /// Make a link with which a user sets a new password
    ///
    /// It replaces any earlier link. Using it ends the old password and all of the user's sessions.
    ResetPassword: POST "/v1/users/{id}/reset-password" Owner => 200 User;
    /// List those whom a thread can be assigned to
    ListColleagues: GET "/v1/colleagues" Inbox, paged => 200 List<Actor>;
    /// Invite a user to a tenant
    CreateTenantUser: POST "/v1/admin/tenants/{id}/users" Admin, body NewUser => 201 User;
    /// List a tenant's users
    ListTenantUsers: GET "/v1/admin/tenants/{id}/users" Admin, paged => 200 List<User>;
    /// Make a link with which a tenant's user sets a new password
    ResetTenantPassword: POST "/v1/admin/tenants/{id}/users/{user_id}/reset-password" Admin => 200 User;
}

dto! {
    /// A `builder` reaches all but users and keys, and `desk` only threads and their actions.
    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum UserRole {
        Owner,
        Builder,
        Desk,
    }

    #[derive(Copy, PartialEq, Eq)]
    #[serde(rename_all = "snake_case")]
    pub enum UserStatus {
        /// They have set no password yet.
        Invited,
        Active,
    }

    pub struct User {
        pub id: String,
        pub email: String,
        pub name: String,
        pub role: UserRole,
        pub status: UserStatus,
        /// It works once. Only the answer that makes the link has it.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub invite_url: Option<String>,
        /// Of the last link, if it has not been used.
        pub invite_expires_at: Option<Time>,
        pub created_at: Time,
        pub updated_at: Time,
    }

    pub struct NewUser {
        /// Unique in the tenant, whatever its letter case.
        pub email: String,
        pub name: String,
        pub role: UserRole,
    }

    /// Who did something, named as they were then.
    #[derive(PartialEq)]
    pub struct Actor {
        /// A user's id, a key's id, or `operator`.
        pub id: String,
        /// Null for the operator, and for a key that has none.
        pub name: Option<String>,
    }
}

patch! {
    pub struct UserPatch {
        pub name: String,
        pub role: UserRole,
    }
}
