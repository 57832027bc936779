//! Stands between a server and its Postgres, and spoils one commit.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use recado_tests::Postgres;

const COMMIT: &[u8] = b"COMMIT\0";

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// The transaction stays open, as when an instance traps inside one.
    NeverSent,
    /// It commits, and the connection breaks before the answer.
    NeverAnswered,
}

/// The fault, and a text that the transaction it waits for sends.
type Plan = Mutex<Option<(Fault, &'static str)>>;

pub struct Relay {
    pub url: String,
    plan: Arc<Plan>,
}

impl Relay {
    pub fn to(database: &Postgres) -> Self {
        let (listener, mut url) = (TcpListener::bind("127.0.0.1:0").unwrap(), database.url.clone());
        let (port, plan) = (url.port().unwrap(), Arc::<Plan>::default());
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        let shared = plan.clone();
        std::thread::spawn(move || {
            for client in listener.incoming() {
                join(client.unwrap(), TcpStream::connect(("127.0.0.1", port)).unwrap(), shared.clone());
            }
        });
        Self { url: url.into(), plan }
    }

    pub fn spoil_commit_after(&self, text: &'static str, fault: Fault) {
        *self.plan.lock().unwrap() = Some((fault, text));
    }

    pub fn has_struck(&self) -> bool {
        self.plan.lock().unwrap().is_none()
    }
}

fn join(client: TcpStream, server: TcpStream, plan: Arc<Plan>) {
    let (cut, mut due) = (Arc::new(AtomicBool::new(false)), None);
    let is_cut = cut.clone();
    pipe(&server, &client, move |bytes| !is_cut.load(Ordering::SeqCst) || find(bytes, COMMIT).is_none());
    pipe(&client, &server, move |bytes| {
        let planned = plan.lock().unwrap().take_if(|(_, text)| find(bytes, text.as_bytes()).is_some());
        due = due.or(planned.map(|(fault, _)| fault));
        match find(bytes, COMMIT).and_then(|at| Some((at, due.take()?))) {
            Some((at, Fault::NeverSent)) => bytes[at..][..COMMIT.len()].copy_from_slice(b"SELECT\0"),
            Some((_, Fault::NeverAnswered)) => cut.store(true, Ordering::SeqCst),
            None => {}
        }
        true
    });
}

/// Copies until `passes` refuses a piece.
fn pipe(from: &TcpStream, to: &TcpStream, mut passes: impl FnMut(&mut [u8]) -> bool + Send + 'static) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    to.set_nodelay(true).unwrap();
    std::thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            if !passes(&mut buffer[..length]) || to.write_all(&buffer[..length]).is_err() {
                break;
            }
        }
        let _ = to.shutdown(Shutdown::Both);
    });
}

fn find(bytes: &[u8], text: &[u8]) -> Option<usize> {
    bytes.windows(text.len()).position(|window| window == text)
}
