"""Holds one call through a Pipecat pipeline, with no transport. The caller types, and the voice reports its text."""

import asyncio
from collections.abc import AsyncGenerator

from call_script import read_script, report
from pipecat.frames.frames import (
    EndFrame,
    Frame,
    LLMFullResponseEndFrame,
    LLMMessagesAppendFrame,
    LLMRunFrame,
    TTSAudioRawFrame,
)
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_response_universal import (
    LLMUserAggregatorParams,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.settings import TTSSettings
from pipecat.services.tts_service import TTSService
from pipecat.turns.user_turn_strategies import ExternalUserTurnStrategies
from pipecat.workers.runner import WorkerRunner
from recado_pipecat import recado_pipeline


class ReportingVoice(TTSService):
    async def run_tts(self, text: str, context_id: str) -> AsyncGenerator[Frame, None]:
        report("agent", text)
        yield TTSAudioRawFrame(bytes(960), self.sample_rate, 1, context_id=context_id)


class Ear(FrameProcessor):
    """Tells when each answer of the model has been spoken."""

    def __init__(self) -> None:
        super().__init__()
        self.answers = asyncio.Semaphore(0)

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        await self.push_frame(frame, direction)
        if isinstance(frame, LLMFullResponseEndFrame):
            self.answers.release()


async def main() -> None:
    script, ear = read_script(), Ear()
    settings = TTSSettings(model=None, voice=None, language=None)
    pipeline = recado_pipeline(
        base_url=script.base_url,
        api_key=script.api_key,
        call_id=script.call_id,
        caller=script.caller,
        transfer=script.transfer,
        listening=[],
        speaking=[ReportingVoice(push_start_frame=True, push_stop_frames=True, settings=settings), ear],
        user_params=LLMUserAggregatorParams(user_turn_strategies=ExternalUserTurnStrategies()),
    )
    worker, runner = PipelineWorker(pipeline), WorkerRunner()
    await runner.add_workers(worker)
    call = asyncio.create_task(runner.run())
    await worker.queue_frame(LLMRunFrame())
    await ear.answers.acquire()
    for utterance in script.utterances:
        await worker.flush_pipeline()
        report("caller", utterance)
        await worker.queue_frame(LLMMessagesAppendFrame([{"role": "user", "content": utterance}], run_llm=True))
        await ear.answers.acquire()
    if script.ending == "hang-up":
        await call
        report("hung up")
        return
    await script.transfer_tried.wait()
    if script.ending == "failed transfer":
        await ear.answers.acquire()
    await worker.flush_pipeline()
    await worker.queue_frame(EndFrame())
    await call


asyncio.run(main())
report("done")
