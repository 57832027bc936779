"""Holds one call through LiveKit's AgentSession, with no room. The caller types, and the voice reports its text."""

import asyncio
import time

from call_script import read_script, report
from livekit import rtc
from livekit.agents import (
    DEFAULT_API_CONNECT_OPTIONS,
    AgentSession,
    APIConnectOptions,
    tts,
)
from livekit.agents.voice import io
from recado_livekit import RecadoAgent

SAMPLE_RATE = 16_000


class ReportedSpeech(tts.ChunkedStream):
    async def _run(self, output_emitter: tts.AudioEmitter) -> None:
        report("agent", self.input_text)
        output_emitter.initialize(request_id="speech", sample_rate=SAMPLE_RATE, num_channels=1, mime_type="audio/pcm")
        output_emitter.push(bytes(SAMPLE_RATE))


class ReportingVoice(tts.TTS[None]):
    def synthesize(
        self, text: str, *, conn_options: APIConnectOptions = DEFAULT_API_CONNECT_OPTIONS
    ) -> tts.ChunkedStream:
        return ReportedSpeech(tts=self, input_text=text, conn_options=conn_options)


class InstantSpeaker(io.AudioOutput):
    is_playing = False

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        if not self.is_playing:
            self.is_playing = True
            self.on_playback_started(created_at=time.time())

    def flush(self) -> None:
        super().flush()
        if self.is_playing:
            self.is_playing = False
            self.on_playback_finished(playback_position=0.5, interrupted=False)

    def clear_buffer(self) -> None:
        self.flush()


async def main() -> None:
    script = read_script()
    voice = ReportingVoice(capabilities=tts.TTSCapabilities(streaming=False), sample_rate=SAMPLE_RATE, num_channels=1)
    # The default detectors of turns and interruptions are services of LiveKit's.
    session = AgentSession[None](
        tts=voice, vad=None, turn_handling={"turn_detection": "manual", "interruption": {"mode": "vad"}}
    )
    session.output.audio = InstantSpeaker(label="speaker", capabilities=io.AudioOutputCapabilities(pause=False))
    closed = asyncio.Event()
    session.on("close", lambda _: closed.set())
    agent = RecadoAgent(
        base_url=script.base_url,
        api_key=script.api_key,
        call_id=script.call_id,
        caller=script.caller,
        transfer=script.transfer,
    )
    await session.start(agent, capture_run=True, record=False)
    for utterance in script.utterances:
        report("caller", utterance)
        await session.run(user_input=utterance)
    if script.ending == "hang-up":
        # With no room to delete, the hang-up also logs that it has no job context.
        await closed.wait()
        report("hung up")
    await session.aclose()


asyncio.run(main())
report("done")
