"""What a test asks of a platform's client, and the lines in which the client tells what happened."""

import asyncio
import json
import os
import sys
from dataclasses import dataclass, field
from typing import Literal


@dataclass
class CallScript:
    base_url: str
    api_key: str
    call_id: str
    caller: str
    utterances: list[str]
    ending: Literal["hang-up", "transfer", "failed transfer"]
    transfer_tried: asyncio.Event = field(default_factory=asyncio.Event)

    async def transfer(self, destination: str) -> None:
        report("transfer", destination)
        self.transfer_tried.set()
        if self.ending == "failed transfer":
            raise ConnectionError("nobody answered")


def report(event: str, text: str = "") -> None:
    # One write, so that a log line cannot land inside it.
    os.write(1, f"\n> {event}: {text.strip()}\n".encode())


def refuse_other_hosts(event: str, arguments: tuple[object, ...]) -> None:
    address = {"socket.connect": arguments[1:2], "socket.getaddrinfo": arguments[:1]}.get(event)
    if address and "127.0.0.1" not in repr(address):
        # Reported too, since a client may swallow the error.
        report("other host", repr(address))
        raise PermissionError("only loopback may be reached")


def read_script() -> CallScript:
    return CallScript(**json.loads(sys.argv[1]))


sys.addaudithook(refuse_other_hosts)
