"""Judges request bodies by Meta's OpenAPI file, whose path is the one argument.

Reads a list of {"edge", "body"}, and prints a list with null for each valid one, or else what is wrong with it.
"""

import json
import sys
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator

PATHS = {
    None: "{Phone-Number-ID}",
    "messages": "{Phone-Number-ID}/messages",
    "register": "{Phone-Number-ID}/register",
    "subscribed_apps": "{WABA-ID}/subscribed_apps",
    "message_templates": "{WABA-ID}/message_templates",
}


def mend(schemas: dict[str, Any]) -> None:
    """Drops the three rules that the file's own examples break."""
    # Beside `allOf`, this forbids `to`, so that no message at all would pass.
    for message in schemas["Message"]["discriminator"]["mapping"].values():
        schemas[message.rsplit("/", 1)[1]]["allOf"][1].pop("additionalProperties", None)
    schemas["LanguageObject"]["required"].remove("policy")
    # It reads "^[2-6, 11-14]$", which no template's first button has.
    del schemas["TemplateComponent"]["properties"]["index"]["pattern"]


def main() -> None:
    spec = yaml.safe_load(Path(sys.argv[1]).read_text())
    mend(spec["components"]["schemas"])
    faults = []
    for case in json.load(sys.stdin):
        body = spec["paths"]["/{Version}/" + PATHS[case["edge"]]]["post"]["requestBody"]
        schema = body["content"]["application/json"]["schema"] | {"components": spec["components"]}
        fault = next(Draft202012Validator(schema).iter_errors(case["body"]), None)
        faults.append(fault and fault.message)
    print(json.dumps(faults))


if __name__ == "__main__":
    main()
