//! What voice platforms and Twilio ask during a call.

use crate::Object;

operations! {
    /// Answer a caller, as a voice platform's custom model
    ///
    /// It speaks OpenAI's chat protocol, and takes the channel's `api_key` as bearer. The call is `call.id` or
    /// `X-Call-Id`, and the caller `customer.number` or `X-Caller`. Unless `stream` is true, the answer is one JSON object.
    CompleteChat: POST "/voice/{id}/chat/completions" Public, body Object, media "text/event-stream" => 200 String;
    /// List the one model, for a platform that warms its connection
    ListVoiceModels: GET "/voice/{id}/models" Public => 200 Object;
    /// Answer a call through Twilio
    ///
    /// The body is Twilio's form, which `X-Twilio-Signature` must sign. The answer is TwiML.
    ReceiveTwilioCall: POST "/webhooks/twilio/{id}" Public, body Object, limit 64 << 10, media "text/xml" => 200 String;
}
