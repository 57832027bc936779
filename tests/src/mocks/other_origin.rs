//! The mocks again, at a second port.

use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

pub struct OtherOrigin {
    pub address: String,
    relay: JoinHandle<()>,
}

impl OtherOrigin {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let relay = tokio::spawn(async move {
            while let Ok((mut caller, _)) = listener.accept().await {
                let mut mocks = TcpStream::connect(super::address().to_string()).await.unwrap();
                tokio::spawn(async move { tokio::io::copy_bidirectional(&mut caller, &mut mocks).await });
            }
        });
        Self { address, relay }
    }

    pub fn url_of(&self, mock_url: &str) -> String {
        mock_url.replace(&super::address().to_string(), &self.address)
    }
}

impl Drop for OtherOrigin {
    fn drop(&mut self) {
        self.relay.abort();
    }
}
