//! The commands that fit in one file each.

pub mod apply;
pub mod channels;
pub mod chat;
pub mod events;
pub mod export;
pub mod init;
mod init_with;
pub mod numbers;
pub mod release;
pub mod tenants;
pub mod threads;
