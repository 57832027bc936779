"""Writes prices/table.txt and retirements.txt in the given folder. scripts/refresh-models runs it."""

import json
import re
import sys
from collections.abc import Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from importlib.metadata import distribution, version
from pathlib import Path

from genai_prices import data
from genai_prices.types import (
    ClauseEquals,
    ClauseOr,
    ModelInfo,
    ModelPrice,
    Provider,
    StartDateConstraint,
    TieredPrices,
)

TODAY = datetime.now(UTC).date()
# The models of each vendor that can hold a conversation or transcribe. Where two sell one name, the first counts.
VENDORS = {
    "openai": r"(gpt-(?!oss)|o\d|chat|whisper)",
    "anthropic": r"claude-",
    "google": r"gemini-",
    "deepseek": r"deepseek-",
    "groq": r"",
    "mistral": r"(m|codestral|devstral|voxtral|pixtral)",
    "x-ai": r"grok-",
}
OTHER_USES = re.compile(r"image|tts|embed|realtime|live|voice|ocr|guard|robotics|banana|omni|search|:")
LITELLM_VENDORS = {"openai", "anthropic", "gemini", "deepseek", "groq", "mistral", "xai"}


def key(name: str) -> str:
    return name.lower().replace(".", "-")


def source(package: str, path: str) -> str:
    return Path(str(distribution(package).locate_file(path))).read_text(encoding="utf-8")


def aliases(clause: object) -> Iterator[str]:
    if isinstance(clause, ClauseEquals):
        yield clause.equals
    elif isinstance(clause, ClauseOr):
        for inner in clause.or_:
            yield from aliases(inner)


def models(provider: Provider) -> Iterator[tuple[str, ModelInfo]]:
    """Each name that genai-prices or a vendor's SDK lists, with the model that it is priced as."""
    names = {name for model in provider.models for name in [model.id, *aliases(model.match)]}
    # These are matched by prefix, so their usual spellings are not listed.
    names |= {name.removesuffix("-latest") for name in names} | {name.removesuffix("-0") for name in names}
    for package, path in [("openai", "openai/types/shared/chat_model.py"), ("anthropic", "anthropic/types/model.py")]:
        names |= set(re.findall(r'^ +"([\w.-]+)",$', source(package, path), re.MULTILINE))
    for name in sorted(names):
        matching = [model for model in provider.models if model.match.is_match(name)]
        model = next(iter(matching + [model for model in provider.models if model.id == name]), None)
        if model and re.match(VENDORS[provider.id], name) and not OTHER_USES.search(name):
            yield name, model


def prices_from_today(model: ModelInfo) -> list[ModelPrice]:
    if isinstance(model.prices, ModelPrice):
        return [model.prices]
    prices: list[ModelPrice] = []
    for entry in model.prices:
        if isinstance(entry.constraint, StartDateConstraint) and entry.constraint.start_date <= TODAY:
            prices.clear()
        prices.append(entry.prices)
    return prices


def cells(model: ModelInfo) -> str | None:
    prices = prices_from_today(model)

    def stated(*units: str) -> list[Decimal | TieredPrices]:
        firsts = (
            next((getattr(price, unit) for unit in units if getattr(price, unit, None)), None) for price in prices
        )
        return [rate for rate in firsts if rate]

    def highest(rates: list[Decimal | TieredPrices], is_long: bool = False) -> str:
        def amount(rate: Decimal | TieredPrices) -> Decimal:
            if isinstance(rate, Decimal):
                return rate
            return rate.tiers[-1].price if is_long and rate.tiers else rate.base

        return f"{max(map(amount, rates)).normalize():f}"

    text, audio, hour = stated("input_mtok"), stated("input_audio_mtok"), stated("input_audio_hours", "audio_hours")
    columns = [
        text,
        stated("cache_read_mtok", "input_mtok"),
        stated("cache_write_mtok", "input_mtok"),
        stated("output_mtok"),
    ]
    if not all(columns):
        return f"hour {highest(hour)}" if hour else None
    row = [highest(column) for column in columns]
    starts = [
        tier.start for column in columns for rate in column if isinstance(rate, TieredPrices) for tier in rate.tiers
    ]
    if starts:
        row += ["above", str(min(starts)), *(highest(column, is_long=True) for column in columns)]
    if audio and highest(audio) != row[0]:
        row += ["audio", highest(audio)]
    return " ".join(row)


def retirements(deprecated: set[str]) -> dict[str, str]:
    """A vendor's own SDK outranks LiteLLM."""
    days = dict.fromkeys(deprecated, "-")
    for name, model in json.loads(source("litellm", "litellm/model_prices_and_context_window_backup.json")).items():
        vendor, day = model.get("litellm_provider"), model.get("deprecation_date")
        if day and vendor in LITELLM_VENDORS and not OTHER_USES.search(name):
            days[key(name.removeprefix(f"{vendor}/"))] = date.fromisoformat(day).isoformat()
    for path in ["openai/types/shared/chat_model.py", "openai/types/audio_model.py"]:
        for item in " ".join(source("openai", path).split()).split(" - ")[1:]:
            if announced := re.search(r"shutdown date: ([\d-]{10})", item):
                days |= {key(name): announced[1] for name in re.findall(r'"([\w.-]+)"', item)}
    listed = source("anthropic", "anthropic/_data/deprecated_models.py")
    for name, month, day, year in re.findall(r'"([\w.-]+)": "(\w+) (\d+)\w*, (\d+)"', listed):
        days[key(name)] = datetime.strptime(f"{month} {day} {year}", "%B %d %Y").replace(tzinfo=UTC).date().isoformat()
    return days


def rows(table: dict[str, str]) -> str:
    """A dated snapshot needs a row only where it differs from its model."""
    undated = {name: re.sub(r"-20\d\d-?\d\d-?\d\d$", "", name) for name in table}
    kept = (name for name in sorted(table) if undated[name] == name or table.get(undated[name]) != table[name])
    return "".join(f"{name} {table[name]}\n" for name in kept)


def main(folder: Path) -> None:
    prices: dict[str, str] = {}
    deprecated: set[str] = set()
    for vendor in VENDORS:
        for name, model in models(next(provider for provider in data.providers if provider.id == vendor)):
            if row := cells(model):
                prices.setdefault(key(name), row)
            if model.deprecated:
                deprecated.add(key(name))
    days = retirements(deprecated)
    (folder / "prices/table.txt").write_text(
        f"""\
# List prices in US dollars on {TODAY}, from genai-prices {version("genai-prices")} (github.com/pydantic/genai-prices, MIT licence,
# copyright Pydantic Services Inc.). Where a price varies by hour, or a change is announced, the highest is listed.
# Written by scripts/refresh-models.
#
# Names are lower-case, with dashes for dots. Token prices are per million.
#   NAME input cached_input cache_write output [above INPUT_TOKENS input cached_input cache_write output] [audio input]
#   NAME hour PRICE_PER_HOUR_OF_AUDIO

{rows(prices)}""",
        encoding="utf-8",
    )
    (folder / "retirements.txt").write_text(
        f"""\
# The day on which each model's vendor closes it, as known on {TODAY}, or `-` if it is only marked as deprecated.
# From the SDKs openai {version("openai")} and anthropic {version("anthropic")}, LiteLLM {version("litellm")} (MIT licence) and genai-prices.
# Written by scripts/refresh-models.

{rows(days)}""",
        encoding="utf-8",
    )
    print(f"{len(prices)} names are priced, and {len(days)} are retired or will be.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
