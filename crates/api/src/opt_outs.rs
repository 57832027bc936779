//! Contacts who have asked not to be written to first.

use recado_types::scheduling::{OptOutScope, OptOutSource};

use crate::{List, Time};

operations! {
    /// Opt a contact out
    ///
    /// It holds for all of the tenant's numbers, and drops what was scheduled. If one stands already, that is the answer.
    CreateOptOut: POST "/v1/opt-outs" Inbox, body NewOptOut => 201 OptOut;
    /// List opt-outs
    ListOptOuts: GET "/v1/opt-outs" Inbox, paged, query OptOutFilter => 200 List<OptOut>;
    /// Get an opt-out
    GetOptOut: GET "/v1/opt-outs/{id}" Inbox => 200 OptOut;
    /// Opt a contact back in
    DeleteOptOut: DELETE "/v1/opt-outs/{id}" Inbox => 204 ();
}

dto! {
    pub struct OptOut {
        pub id: String,
        /// A phone number or a user id. Null once the contact has been erased, when only a hash is kept.
        pub contact: Option<String>,
        pub scope: OptOutScope,
        pub source: OptOutSource,
        pub created_at: Time,
    }

    pub struct NewOptOut {
        /// A phone number in any usual spelling, or a business-scoped user id.
        pub contact: String,
    }

    #[derive(Default)]
    pub struct OptOutFilter {
        /// It finds one whose contact has been erased, too.
        pub contact: Option<String>,
    }
}
