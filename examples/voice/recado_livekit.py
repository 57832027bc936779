"""A LiveKit agent whose model is a Recado `voice` channel. See docs/voice.md."""

from collections.abc import AsyncIterator, Awaitable, Callable

from livekit.agents import (
    Agent,
    FlushSentinel,
    ModelSettings,
    RunContext,
    function_tool,
    llm,
)
from livekit.agents.beta.tools import EndCallTool
from livekit.plugins import openai


class RecadoAgent(Agent):
    """Make one for each call. `transfer` connects the caller to a destination, and raises if it cannot."""

    def __init__(
        self, *, base_url: str, api_key: str, call_id: str, caller: str, transfer: Callable[[str], Awaitable[object]]
    ) -> None:
        headers = {"X-Call-Id": call_id, "X-Caller": caller}
        super().__init__(
            # The prompt is in Recado.
            instructions="",
            llm=openai.LLM(model="recado", base_url=base_url, api_key=api_key, extra_headers=headers),
            # Recado has already said goodbye.
            tools=[EndCallTool(end_instructions=None)],
            # Asking before the caller has finished could book on half a sentence.
            turn_handling={"preemptive_generation": {"enabled": False}},
        )
        self._transfer = transfer

    async def on_enter(self) -> None:
        self.session.generate_reply()

    async def llm_node(
        self, chat_ctx: llm.ChatContext, tools: list[llm.Tool], model_settings: ModelSettings
    ) -> AsyncIterator[llm.ChatChunk | str | FlushSentinel]:
        async for chunk in Agent.default.llm_node(self, chat_ctx, tools, model_settings):
            yield chunk
            # Recado sends whole sentences. Unflushed, the filler would wait for the reply.
            if isinstance(chunk, llm.ChatChunk) and chunk.delta and chunk.delta.content:
                yield FlushSentinel()

    @function_tool
    async def transfer_call(self, context: RunContext[None], destination: str) -> None:
        """Transfer the caller to a person."""
        await context.wait_for_playout()
        await self._transfer(destination)
