//! Waiting for one of a stream's server-sent events.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded};
use http::HeaderMap;
use http::header::CONTENT_TYPE;
use sse_core::{SseDecoder, SseEvent};

/// A request extension. If the answer is an event stream, reading stops at the first event whose data this accepts,
/// and that data becomes the answer's body. A server need not close the stream after it.
#[derive(Clone)]
pub struct AwaitedEvent {
    accepts: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    others: UnboundedSender<String>,
    place: Arc<Mutex<Place>>,
}

/// How far the streams of one awaited event have come.
#[derive(Clone, Default)]
pub struct Place {
    /// Of the first.
    pub headers: HeaderMap,
    pub last_event_id: Option<Arc<str>>,
    /// How long the server asks to be left before it is asked for the rest.
    pub retry: Option<Duration>,
}

impl AwaitedEvent {
    /// The receiver gets the data of the events before it, as they come.
    pub fn new(accepts: impl Fn(&str) -> bool + Send + Sync + 'static) -> (Self, UnboundedReceiver<String>) {
        let (others, receiver) = unbounded();
        (Self { accepts: Arc::new(accepts), others, place: Arc::default() }, receiver)
    }

    pub fn place(&self) -> Place {
        self.place.lock().map(|place| place.clone()).unwrap_or_default()
    }

    fn note(&self, change: impl FnOnce(&mut Place)) {
        _ = self.place.lock().map(|mut place| change(&mut place));
    }

    /// `None` unless the headers are an event stream's.
    pub(crate) fn watch(self, headers: &HeaderMap) -> Option<Watch> {
        let media_type = headers.get(CONTENT_TYPE)?.to_str().ok()?.split(';').next()?.trim();
        if !media_type.eq_ignore_ascii_case("text/event-stream") {
            return None;
        }
        self.note(|place| {
            if place.headers.is_empty() {
                place.headers.clone_from(headers);
            }
        });
        // The caller's limit on the whole body already bounds each event.
        Some(Watch { awaited: self, decoder: SseDecoder::with_limit(NonZeroUsize::MAX) })
    }
}

pub(crate) struct Watch {
    awaited: AwaitedEvent,
    decoder: SseDecoder,
}

impl Watch {
    pub fn feed(&mut self, mut chunk: &[u8]) -> Option<String> {
        while let Some(event) = self.decoder.next(&mut chunk) {
            match event {
                Ok(SseEvent::Message(message)) if (self.awaited.accepts)(&message.data) => return Some(message.data),
                Ok(SseEvent::Message(message)) => _ = self.awaited.others.unbounded_send(message.data),
                Ok(SseEvent::Retry(ms)) => {
                    self.awaited.note(|place| place.retry = Some(Duration::from_millis(ms.into())))
                }
                Err(_) => {}
            }
        }
        if let Some(id) = self.decoder.last_event_id() {
            self.awaited.note(|place| place.last_event_id = Some(id.clone()).filter(|id| !id.is_empty()));
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_awaited_event_is_found_wherever_the_stream_is_cut() {
        let stream =
            ": ping\r\n\r\nid: 1\r\ndata:\r\n\r\ndata: other\r\n\r\nevent: message\r\ndata: añ\r\ndata: b\r\n\r\n";
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, "Text/Event-Stream; charset=utf-8".parse().unwrap())]);
        for size in 1..=stream.len() {
            let mut watch = AwaitedEvent::new(|data| data.starts_with('a')).0.watch(&headers).unwrap();
            assert_eq!(stream.as_bytes().chunks(size).find_map(|chunk| watch.feed(chunk)).unwrap(), "añ\nb");
        }
        assert!(AwaitedEvent::new(|_| true).0.watch(&HeaderMap::new()).is_none());
    }
}
