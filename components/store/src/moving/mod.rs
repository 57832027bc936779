//! Moving one tenant, with its data, between servers.
