//! What a tenant may spend and run unless the operator says otherwise.

use recado_types::plan::Limits;

use recado_types::money::USD;

pub const DEFAULT: Limits = Limits { thread: USD, day: 50 * USD, month: 500 * USD, concurrent_turns: 100 };
