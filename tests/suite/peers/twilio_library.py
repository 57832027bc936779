"""Twilio's own library, for one job: `sign` a request, or `compare` an answer with what its builder makes."""

import inspect
import json
import sys
from typing import Any
from xml.etree import ElementTree

from twilio.request_validator import RequestValidator  # type: ignore[import-untyped]
from twilio.twiml.voice_response import VoiceResponse  # type: ignore[import-untyped]


def sign(secret: str, url: str, form: dict[str, str], algorithm: str) -> object:
    return RequestValidator(secret).compute_signature(url, form, algorithm)


def nest(parent: Any, verbs: list[list[Any]], next_url: str | None) -> Any:
    """Each verb is a builder's method, its arguments, and then its own verbs. NEXT stands for the answer's URL."""
    for name, arguments, *children in verbs:
        method = getattr(parent, name)
        # The builder would take any misspelt attribute.
        assert set(arguments) <= set(inspect.signature(method).parameters), f"{name} does not take {arguments}"
        verb = method(**{key: next_url if value == "NEXT" else value for key, value in arguments.items()})
        nest(verb, children, next_url)
    return parent


def compare(xml: str, verbs: list[list[Any]]) -> object:
    urls = (verb.text if verb.tag == "Redirect" else verb.get("action") for verb in ElementTree.fromstring(xml))
    next_url = next(filter(None, urls), None)
    built = nest(VoiceResponse(), verbs, next_url).to_xml()
    return {"answered": ElementTree.canonicalize(xml), "built": ElementTree.canonicalize(built), "next": next_url}


job = json.loads(sys.argv[2])
print(json.dumps(sign(**job) if sys.argv[1] == "sign" else compare(**job)))
