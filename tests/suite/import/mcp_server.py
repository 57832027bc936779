"""A clinic's agenda, served by the official MCP SDK. Takes the bearer token to demand, and prints its address.

/mcp is the SDK as it comes. /handshake/mcp turns the stateless revision away, as an older server does, and never closes
an event stream, as the protocol allows. With --slow it keeps its events instead, and has a tool that needs them.
"""

import asyncio
import socket
import sys
from typing import Annotated

import uvicorn
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.streamable_http import EventCallback, EventMessage, EventStore
from mcp.shared.message import ServerMessageMetadata
from mcp_types import EmptyResult, JSONRPCMessage, PingRequest, ToolAnnotations
from pydantic import BaseModel, Field
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

server = MCPServer("agenda", log_level="WARNING")
free = ["10:00", "16:30"]


class Patient(BaseModel):
    name: str
    guardian: "Patient | None" = None


class Slots(BaseModel):
    town: str
    slots: list[str]


@server.tool(name="agenda.free_slots", annotations=ToolAnnotations(read_only_hint=True))
async def free_slots(town: Annotated[str, Field(json_schema_extra={"x-mcp-header": "Town"})], ctx: Context) -> Slots:
    """Lists the free slots in a town."""
    await ctx.report_progress(1, 2)
    return Slots(town=town, slots=free)


@server.tool(name="agenda.book")
def book(start: str, patient: Patient) -> dict[str, str]:
    """Books a visit in a free slot."""
    if start not in free:
        raise ToolError(f"{start} is taken")
    free.remove(start)
    return {"start": start, "name": patient.name}


class Events(EventStore):
    def __init__(self) -> None:
        self.events: list[tuple[str, JSONRPCMessage | None]] = []

    async def store_event(self, stream_id: str, message: JSONRPCMessage | None) -> str:
        self.events.append((stream_id, message))
        return str(len(self.events))

    async def replay_events_after(self, last_event_id: str, send_callback: EventCallback) -> str | None:
        stream = self.events[int(last_event_id) - 1][0]
        for number, (own, message) in enumerate(self.events, 1):
            if number > int(last_event_id) and own == stream and message:
                await send_callback(EventMessage(message, str(number)))
        return stream


if "--slow" in sys.argv:

    @server.tool(name="agenda.book_slowly")
    async def book_slowly(start: str, ctx: Context) -> dict[str, str]:
        """Waits for the answer to a ping, then closes its stream before it books."""
        on_this_stream = ServerMessageMetadata(related_request_id=ctx.request_context.request_id)
        await ctx.session.send_request(PingRequest(), EmptyResult, metadata=on_this_stream)
        await ctx.close_sse_stream()
        await asyncio.sleep(0.2)
        return book(start, Patient(name="Ana"))


sdk = server.streamable_http_app(event_store=Events() if "--slow" in sys.argv else None, retry_interval=50)


async def app(scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] != "http":
        return await sdk(scope, receive, send)
    headers = Headers(scope=scope)
    if headers.get("authorization") != f"Bearer {sys.argv[1]}":
        return await Response(status_code=401)(scope, receive, send)
    if scope["path"] != "/handshake/mcp":
        return await sdk(scope, receive, send)
    if headers.get("mcp-protocol-version", "") >= "2026":
        return await Response(status_code=400)(scope, receive, send)

    if "--slow" in sys.argv:
        return await sdk({**scope, "path": "/mcp"}, receive, send)

    is_stream = False

    async def keep_open(message: Message) -> None:
        nonlocal is_stream
        is_stream = is_stream or any(b"event-stream" in value for _, value in message.get("headers", []))
        await send({**message, "more_body": True} if is_stream else message)

    await sdk({**scope, "path": "/mcp"}, receive, keep_open)
    while is_stream and (await receive())["type"] != "http.disconnect":
        pass


listener = socket.create_server(("127.0.0.1", 0))
print(f"listening on 127.0.0.1:{listener.getsockname()[1]}", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="on")).run([listener])
