use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::Variables;

#[derive(clap::Args, Clone)]
pub struct Options {
    /// The address to listen on; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3000")]
    pub listen: SocketAddr,
    /// Where the database and the generated keys are kept
    #[arg(long, value_name = "DIR", env = "RECADO_STATE_DIR", default_value = ".recado")]
    pub state_dir: PathBuf,
    /// Set up a booking agent and talk to it here. With no model key, a scripted stand-in answers
    #[arg(long)]
    pub demo: bool,
    /// What runs the components
    #[arg(long, value_enum, default_value_t = Host::Auto)]
    pub host: Host,
    /// Shift the wall clock that components see (local host only)
    #[arg(long, value_name = "SECONDS", default_value_t = 0, allow_negative_numbers = true)]
    pub clock_offset: i64,
    /// How long a stop waits for turns and sends that are under way
    #[arg(long, value_name = "SECONDS", env = "RECADO_GRACE", default_value_t = 25)]
    pub grace: u32,
    /// Do not call POST /v1/admin/tick every second
    #[arg(long)]
    pub no_tick: bool,
    /// Let names that resolve to private addresses be reached
    #[arg(long)]
    pub allow_private_networks: bool,
    /// Variables by lower-case name, which win over those of the environment.
    #[arg(skip)]
    pub variables: Variables,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq)]
pub enum Host {
    /// Spin if version 4.1 or later is on PATH, else the local host
    Auto,
    /// The `spin` on PATH
    Spin,
    /// The small host built into this program
    Local,
}

impl Host {
    /// The version of the Spin to use, or `None` for the local host.
    pub(crate) fn choose(
        self,
        shifts_clock: bool,
        find_spin: impl FnOnce() -> Option<String>,
    ) -> Result<Option<String>> {
        match self {
            Self::Spin if shifts_clock => bail!("--clock-offset works only with --host local"),
            Self::Spin => match find_spin() {
                None => bail!("--host spin needs Spin 4.1 or later on PATH"),
                found => Ok(found),
            },
            Self::Auto if !shifts_clock => Ok(find_spin()),
            Self::Auto | Self::Local => Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Host;

    #[test]
    fn spin_is_used_when_it_is_there_and_can_do_the_job() {
        let spin = || Some("4.1.0".to_owned());
        assert_eq!(Host::Auto.choose(false, spin).unwrap(), spin());
        assert_eq!(Host::Spin.choose(false, spin).unwrap(), spin());
        assert_eq!(Host::Auto.choose(false, || None).unwrap(), None);
        assert_eq!(Host::Auto.choose(true, spin).unwrap(), None);
        assert_eq!(Host::Local.choose(false, spin).unwrap(), None);
    }

    #[test]
    fn asking_for_spin_never_falls_back() {
        assert!(Host::Spin.choose(false, || None).unwrap_err().to_string().contains("4.1 or later"));
        assert!(Host::Spin.choose(true, || Some("4.1.0".into())).unwrap_err().to_string().contains("--clock-offset"));
    }
}
