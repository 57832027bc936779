"""A Pipecat pipeline whose model is a Recado `voice` channel. See docs/voice.md."""

from collections.abc import Awaitable, Callable

from pipecat.frames.frames import EndWorkerFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    LLMContextAggregatorPair,
    LLMUserAggregatorParams,
)
from pipecat.processors.aggregators.llm_text_processor import LLMTextProcessor
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.services.llm_service import FunctionCallParams
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.utils.text.base_text_aggregator import TextType
from pipecat.utils.text.simple_text_aggregator import SimpleTextAggregator


def recado_pipeline(
    *,
    base_url: str,
    api_key: str,
    call_id: str,
    caller: str,
    transfer: Callable[[str], Awaitable[object]],
    listening: list[FrameProcessor],
    speaking: list[FrameProcessor],
    user_params: LLMUserAggregatorParams,
) -> Pipeline:
    """Make one for each call. `transfer` connects the caller to a destination, and raises if it cannot."""

    async def end_call(params: FunctionCallParams) -> None:
        """Hang up."""
        await params.result_callback(None)
        await params.llm.push_frame(EndWorkerFrame())

    async def transfer_call(params: FunctionCallParams, destination: str) -> None:
        """Transfer the caller to a person."""
        # The caller first hears why.
        await params.pipeline_worker.flush_pipeline()
        await transfer(destination)
        await params.result_callback(None)

    llm = OpenAILLMService(
        base_url=base_url,
        api_key=api_key,
        default_headers={"X-Call-Id": call_id, "X-Caller": caller},
        settings=OpenAILLMService.Settings(model="recado"),
    )
    # Recado sends whole sentences. Split again, the filler would wait for the reply.
    unsplit = SimpleTextAggregator(aggregation_type=TextType.TOKEN)  # type: ignore[no-untyped-call]
    history = LLMContextAggregatorPair(LLMContext(tools=[end_call, transfer_call]), user_params=user_params)
    recado = [history.user(), llm, LLMTextProcessor(text_aggregator=unsplit)]
    return Pipeline([*listening, *recado, *speaking, history.assistant()])
