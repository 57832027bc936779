//! New clients.
