//! Links from which a client connects their own number to the operator's Meta app, by Embedded Signup.

use crate::phone_numbers::ConnectStep;
use crate::{List, Time};

operations! {
    /// Make a link that connects one number
    ///
    /// It works once, for 7 days. Unless the operator has set up a Meta app, this is a 409, `no_meta_app`.
    CreateSignupLink: POST "/v1/signup-links" Full, body NewSignupLink => 201 SignupLink;
    /// List signup links
    ListSignupLinks: GET "/v1/signup-links" Full, paged => 200 List<SignupLink>;
    /// Get a signup link
    GetSignupLink: GET "/v1/signup-links/{id}" Full => 200 SignupLink;
    /// Delete a signup link
    DeleteSignupLink: DELETE "/v1/signup-links/{id}" Full => 204 ();
    /// Get what a link's page needs to open Meta's dialog
    ///
    /// A link that is used or has expired is a 404.
    OpenSignup: GET "/v1/signup/{token}" Public => 200 Signup;
    /// Connect the number that Meta's dialog has given
    FinishSignup: POST "/v1/signup/{token}" Public, body SignupGrant, limit 16 << 10 => 200 SignupResult;
}

dto! {
    pub struct SignupLink {
        pub id: String,
        pub name: Option<String>,
        /// Only in the answer that creates it.
        pub url: Option<String>,
        /// The number that it connected.
        pub phone_number_id: Option<String>,
        pub expires_at: Time,
        pub created_at: Time,
    }

    #[derive(Default)]
    pub struct NewSignupLink {
        /// Whom it is for. The link's page shows it.
        pub name: Option<String>,
    }

    pub struct Signup {
        /// The link's, or else the tenant's.
        pub name: String,
        pub app_id: String,
        pub config_id: String,
    }

    #[derive(Default)]
    pub struct SignupGrant {
        /// It lasts 30 seconds.
        pub code: String,
        /// Version 4 of the dialog gives this.
        pub waba_id: Option<String>,
        /// Version 5 gives these.
        pub messaging_account_ids: Option<Vec<String>>,
        /// Not needed if the account has only one number.
        pub phone_number_id: Option<String>,
        /// The number stays in the WhatsApp Business app too.
        pub is_on_biz_app: Option<bool>,
        /// The number's two-step PIN, if it has one. By default a random one is set.
        pub pin: Option<String>,
    }

    pub struct SignupResult {
        pub number: String,
        /// If false, the number is saved and the link can be tried again.
        pub connected: bool,
        pub steps: Vec<ConnectStep>,
    }
}
