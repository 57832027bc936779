//! Waiting for one of a stream's server-sent events.

use std::num::NonZeroUsize;
use std::sync::Arc;

use http::HeaderMap;
use http::header::CONTENT_TYPE;
use sse_core::{SseDecoder, SseEvent};

/// A request extension. If the answer is an event stream, reading stops at the first event whose data this accepts,
/// and that data becomes the answer's body. A server need not close the stream after it.
#[derive(Clone)]
pub struct AwaitedEvent(Arc<dyn Fn(&str) -> bool + Send + Sync>);

impl AwaitedEvent {
    pub fn new(accepts: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        Self(Arc::new(accepts))
    }

    /// `None` unless the headers are an event stream's.
    pub(crate) fn watch(self, headers: &HeaderMap) -> Option<Watch> {
        let media_type = headers.get(CONTENT_TYPE)?.to_str().ok()?.split(';').next()?.trim();
        // The caller's limit on the whole body already bounds each event.
        let decoder = SseDecoder::with_limit(NonZeroUsize::MAX);
        media_type.eq_ignore_ascii_case("text/event-stream").then_some(Watch { awaited: self, decoder })
    }
}

pub(crate) struct Watch {
    awaited: AwaitedEvent,
    decoder: SseDecoder,
}

impl Watch {
    pub fn feed(&mut self, mut chunk: &[u8]) -> Option<String> {
        std::iter::from_fn(|| self.decoder.next(&mut chunk)).find_map(|event| match event {
            Ok(SseEvent::Message(message)) if (self.awaited.0)(&message.data) => Some(message.data),
            _ => None,
        })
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
            let mut watch = AwaitedEvent::new(|data| data.starts_with('a')).watch(&headers).unwrap();
            assert_eq!(stream.as_bytes().chunks(size).find_map(|chunk| watch.feed(chunk)).unwrap(), "añ\nb");
        }
        assert!(AwaitedEvent::new(|_| true).watch(&HeaderMap::new()).is_none());
    }
}
