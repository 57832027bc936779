"""Recado's 22 sandbox tools as an endpoint of your own. It needs Python 3.10 or later and no packages.

    TOOL_TOKEN=<your agent's tool_token> python3 endpoint.py [--host 127.0.0.1] [--port 8080]

The tool sandbox.AREA.VERB is served at /sandbox/AREA/VERB. Its records are in memory: replace ENTRIES with your own
system, and put HTTPS in front. Keep these habits:

- Check the `token` header, which proves that the call comes from your agent.
- Take identity from `customer`, which Recado fills, and never from an argument, which the model fills.
- Answer a repeated Idempotency-Key with the first answer, so that a retry books nothing twice.
- Check and write in one step, so that two customers cannot get one slot.
- Refuse with {"success": false, "error": "..."}. The model reads the error word for word.
"""

import argparse
import hmac
import json
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

Json = dict[str, Any]

MAX_BODY_BYTES = 64 << 10
MAX_TEXT_CHARS = 200
MAX_ENTRIES = 500
KEPT_ANSWERS = 500
DAYS_AHEAD = 60
MINUTE = "%Y-%m-%d %H:%M"

SERVICES = {"checkup": 4000, "cleaning": 6500, "whitening": 18000}
HOURS = [9, 10, 11, 12, 15, 16, 17]
REGULARS_HOUR = 12  # Always taken.
SEATS = {time(13): 12, time(14, 30): 12, time(20): 12, time(21, 30): 2}
PRODUCTS = {  # Name, price in cents, units.
    "COFFEE": ("Coffee beans, 250 g", 950, 40),
    "TEA": ("Green tea, 100 g", 600, 25),
    "MUG": ("Stoneware mug", 1200, 3),
    "GRINDER": ("Hand coffee grinder", 3900, 0),
}
# The letter that starts each kind's references.
APPOINTMENT, TABLE, HOLD, CALLBACK, PERSON, ORDER = "ATHCPO"


class Refusal(Exception):
    def __init__(self, status: int, error: str) -> None:
        self.status, self.error = status, error


@dataclass
class Entry:
    kind: str
    reference: str
    customer: str
    status: str
    details: Json

    def show(self) -> Json:
        details = {name: value for name, value in self.details.items() if value is not None}
        return {"reference": self.reference, "status": self.status, **details}


ENTRIES: list[Entry] = []


def standing(kind: str) -> list[Entry]:
    return [entry for entry in ENTRIES if entry.kind == kind and entry.status != "cancelled"]


def euros(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02} EUR"


# Reading a call


def optional(fields: Json, name: str) -> str | None:
    value = fields.get(name)
    if value is None:
        return None
    if not isinstance(value, str) or len(value) > MAX_TEXT_CHARS:
        raise Refusal(422, f"{name} must be text of at most {MAX_TEXT_CHARS} characters.")
    return value.strip() or None


def text(fields: Json, name: str) -> str:
    value = optional(fields, name)
    if value is None:
        raise Refusal(422, f"{name} is required.")
    return value


def count(fields: Json, name: str, most: int) -> int:
    for number in range(1, most + 1):
        if str(fields.get(name)) in (f"{number}", f"{number}.0"):
            return number
    raise Refusal(422, f"{name} must be a whole number from 1 to {most}.")


def parse_time(value: str, layout: str, error: str) -> datetime:
    try:
        return datetime.strptime(value.replace("T", " "), layout)
    except ValueError:
        raise Refusal(422, error) from None


class Call:
    def __init__(self, fields: Json) -> None:
        self.fields = fields
        self.now = parse_time(text(fields, "now")[:16], MINUTE, "now must be an RFC 3339 time.")
        self.customer = text(fields, "customer")

    def day(self) -> date:
        day = parse_time(text(self.fields, "date"), "%Y-%m-%d", "date must be a day, written yyyy-MM-dd.").date()
        self.check_reach(day, is_past=day < self.now.date())
        return day

    def start(self) -> datetime:
        error = "start must be a day and time, written yyyy-MM-dd HH:mm."
        start = parse_time(text(self.fields, "start"), MINUTE, error)
        self.check_reach(start.date(), is_past=start <= self.now)
        return start

    def check_reach(self, day: date, is_past: bool) -> None:
        today = self.now.date()
        if is_past:
            raise Refusal(422, f"That is in the past. Today is {today}.")
        if (day - today).days > DAYS_AHEAD:
            raise Refusal(422, f"Bookings open {DAYS_AHEAD} days ahead. Today is {today}.")

    def own(self, kind: str) -> list[Entry]:
        return [entry for entry in ENTRIES if entry.kind == kind and entry.customer == self.customer]

    def is_over(self, entry: Entry) -> bool:
        return "start" in entry.details and entry.details["start"] <= self.now.strftime(MINUTE)

    def current(self, kind: str) -> list[Json]:
        return [entry.show() for entry in self.own(kind) if entry.status != "cancelled" and not self.is_over(entry)]

    def add(self, kind: str, status: str, **details: Any) -> Json:
        if len(ENTRIES) >= MAX_ENTRIES:
            raise Refusal(409, f"The sandbox is full, with {MAX_ENTRIES} records. Its owner has to reset it.")
        ENTRIES.append(Entry(kind, f"{kind}-{1001 + len(ENTRIES)}", self.customer, status, details))
        return ENTRIES[-1].show()

    def referred(self, kind: str) -> Entry:
        """Another customer's reference is as unknown as a made-up one."""
        reference = text(self.fields, "reference").upper()
        entry = next((entry for entry in self.own(kind) if entry.reference == reference), None)
        if entry is None:
            raise Refusal(404, "This customer has nothing with that reference.")
        if entry.status == "cancelled":
            raise Refusal(409, "That is already cancelled.")
        if self.is_over(entry):
            raise Refusal(409, "That has already taken place.")
        return entry

    def cancel(self, kind: str) -> Json:
        entry = self.referred(kind)
        entry.status = "cancelled"
        return entry.show()


# Agenda


def slots(day: date) -> list[datetime]:
    return [] if day.isoweekday() == 7 else [datetime.combine(day, time(hour)) for hour in HOURS]


def is_taken(slot: datetime) -> bool:
    start = slot.strftime(MINUTE)
    return slot.hour == REGULARS_HOUR or any(entry.details["start"] == start for entry in standing(APPOINTMENT))


def free_start(call: Call) -> str:
    start = call.start()
    if start not in slots(start.date()):
        raise Refusal(422, "There is no slot at that time. Look up the free ones.")
    if is_taken(start):
        raise Refusal(409, "That slot is taken. Offer another.")
    return start.strftime(MINUTE)


def list_services(_: Call) -> Json:
    return {"services": [{"service": service, "price": euros(cents)} for service, cents in SERVICES.items()]}


def find_slots(call: Call) -> Json:
    day = call.day() if optional(call.fields, "date") else call.now.date()
    while (day - call.now.date()).days <= DAYS_AHEAD:
        free = [slot.strftime(MINUTE) for slot in slots(day) if slot > call.now and not is_taken(slot)]
        if free:
            return {"date": day.isoformat(), "weekday": day.strftime("%A"), "slots": free}
        day += timedelta(days=1)
    raise Refusal(409, "Nothing is free from that day on.")


def book_appointment(call: Call) -> Json:
    service = optional(call.fields, "service") or "checkup"
    if service not in SERVICES:
        raise Refusal(422, "service must be checkup, cleaning or whitening.")
    return call.add(
        APPOINTMENT, "confirmed", start=free_start(call), service=service, name=optional(call.fields, "name")
    )


def reschedule(call: Call) -> Json:
    entry = call.referred(APPOINTMENT)
    entry.details["start"] = free_start(call)
    return entry.show()


# Restaurant tables


def free_seats(start: datetime) -> int:
    tables = [entry.details for entry in standing(TABLE) if entry.details["start"] == start.strftime(MINUTE)]
    return SEATS[start.time()] - sum(int(table["party_size"]) for table in tables)


def check_availability(call: Call) -> Json:
    day, party_size = call.day(), count(call.fields, "party_size", 8)
    starts = [datetime.combine(day, sitting) for sitting in SEATS]
    return {"slots": [at.strftime(MINUTE) for at in starts if at > call.now and free_seats(at) >= party_size]}


def book_table(call: Call) -> Json:
    start, party_size = call.start(), count(call.fields, "party_size", 8)
    if start.time() not in SEATS:
        raise Refusal(422, "The sittings are at 13:00, 14:30, 20:00 and 21:30.")
    if free_seats(start) < party_size:
        raise Refusal(409, f"That sitting has room for {free_seats(start)}. Offer another.")
    name = optional(call.fields, "name")
    return call.add(TABLE, "confirmed", start=start.strftime(MINUTE), party_size=party_size, name=name)


# Stock and orders


def known_sku(fields: Json) -> str:
    sku = text(fields, "sku").upper()
    if sku not in PRODUCTS:
        raise Refusal(404, "No product has that code. Search for it first.")
    return sku


def available(sku: str, earlier: list[Json]) -> int:
    held = [entry.details for entry in standing(HOLD)]
    ordered = [line for entry in standing(ORDER) for line in entry.details["items"]]
    return PRODUCTS[sku][2] - sum(int(line["quantity"]) for line in held + ordered + earlier if line["sku"] == sku)


def show_product(sku: str) -> Json:
    name, cents, _ = PRODUCTS[sku]
    return {"sku": sku, "name": name, "price": euros(cents), "available": available(sku, [])}


def take(fields: Json, earlier: list[Json]) -> Json:
    """One line, if there is stock for it after the earlier lines of the same order."""
    sku, quantity = known_sku(fields), count(fields, "quantity", 99)
    left = available(sku, earlier)
    if left < quantity:
        raise Refusal(409, f"{sku} has only {left} left." if left else f"{sku} is out of stock.")
    return {"sku": sku, "quantity": quantity}


def search(call: Call) -> Json:
    query = (optional(call.fields, "query") or "").lower()
    products = [show_product(sku) for sku, (name, _, _) in PRODUCTS.items() if query in name.lower()]
    if not products:
        raise Refusal(404, "No product has that in its name. Search with no query to list them all.")
    return {"products": products}


def create_order(call: Call) -> Json:
    given = call.fields.get("items")
    if not isinstance(given, list) or not 1 <= len(given) <= 10 or not all(isinstance(line, dict) for line in given):
        raise Refusal(422, "items must be a list of 1 to 10 objects.")
    items: list[Json] = []
    for line in given:
        items.append(take(line, items))
    total = euros(sum(PRODUCTS[line["sku"]][1] * line["quantity"] for line in items))
    return call.add(ORDER, "registered", items=items, address=optional(call.fields, "address"), total=total)


# Call-backs and contacts


def request_callback(call: Call) -> Json:
    fields = call.fields
    details = {
        "reason": text(fields, "reason"),
        "when": optional(fields, "when"),
        "phone": optional(fields, "other_number"),
    }
    if waiting := call.current(CALLBACK):
        raise Refusal(409, f"This customer is already waiting for a call: {waiting[0]['reference']}.")
    return call.add(CALLBACK, "registered", **details)


def get_contact(call: Call) -> Json:
    if cards := call.own(PERSON):
        return cards[0].show()
    raise Refusal(404, "This customer is not on file.")


def save_contact(call: Call) -> Json:
    name, email = text(call.fields, "name"), optional(call.fields, "email")
    user, _, host = (email or "").partition("@")
    if email and not (user and "." in host):
        raise Refusal(422, "email is not an email address.")
    if cards := call.own(PERSON):
        cards[0].details.update(name=name, email=email or cards[0].details["email"])
        return cards[0].show()
    return call.add(PERSON, "registered", name=name, email=email)


TOOLS: dict[str, Callable[[Call], Json]] = {
    "GET /sandbox/agenda/list_services": list_services,
    "GET /sandbox/agenda/find_slots": find_slots,
    "POST /sandbox/agenda/book": book_appointment,
    "GET /sandbox/agenda/list_bookings": lambda call: {"bookings": call.current(APPOINTMENT)},
    "POST /sandbox/agenda/reschedule": reschedule,
    "POST /sandbox/agenda/cancel": lambda call: call.cancel(APPOINTMENT),
    "GET /sandbox/tables/check_availability": check_availability,
    "POST /sandbox/tables/book": book_table,
    "GET /sandbox/tables/list_bookings": lambda call: {"bookings": call.current(TABLE)},
    "POST /sandbox/tables/cancel": lambda call: call.cancel(TABLE),
    "GET /sandbox/stock/search": search,
    "GET /sandbox/stock/check": lambda call: show_product(known_sku(call.fields)),
    "POST /sandbox/stock/reserve": lambda call: call.add(HOLD, "reserved", **take(call.fields, [])),
    "POST /sandbox/stock/release": lambda call: call.cancel(HOLD),
    "POST /sandbox/callbacks/request": request_callback,
    "GET /sandbox/callbacks/list": lambda call: {"callbacks": call.current(CALLBACK)},
    "POST /sandbox/callbacks/cancel": lambda call: call.cancel(CALLBACK),
    "GET /sandbox/contacts/get": get_contact,
    "POST /sandbox/contacts/save": save_contact,
    "POST /sandbox/orders/create": create_order,
    "GET /sandbox/orders/list": lambda call: {"orders": [entry.show() for entry in call.own(ORDER)]},
    "POST /sandbox/orders/cancel": lambda call: call.cancel(ORDER),
}

# HTTP

TOKEN = os.environ.get("TOOL_TOKEN", "")
LOCK = threading.Lock()
ANSWERS: dict[str, tuple[Json, Json]] = {}  # By Idempotency-Key: the request, and its answer.


def run_once(route: str, fields: Json, key: str | None) -> Json:
    request = {**fields, "route": route, "now": None}  # A retry may come with a later clock.
    with LOCK:
        if key in ANSWERS:
            first_request, first_answer = ANSWERS[key]
            if first_request != request:
                raise Refusal(422, "That Idempotency-Key was used for another request.")
            return first_answer
        answer = {"success": True, **TOOLS[route](Call(fields))}
        if key:
            ANSWERS[key] = (request, answer)
            if len(ANSWERS) > KEPT_ANSWERS:
                del ANSWERS[next(iter(ANSWERS))]
        return answer


class Handler(BaseHTTPRequestHandler):
    timeout = 30

    def do_GET(self) -> None:
        try:
            status, answer = 200, self.answer()
        except Refusal as refusal:
            status, answer = refusal.status, {"success": False, "error": refusal.error}
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def answer(self) -> Json:
        body = self.read_body()
        if not hmac.compare_digest(self.headers.get("token", "").encode(), TOKEN.encode()):
            raise Refusal(401, "The token header must hold an agent's tool token.")
        url = urlsplit(self.path)
        route = f"{self.command} {url.path}"
        if route not in TOOLS:
            raise Refusal(404, "There is no such tool.")
        if self.command == "GET":
            return run_once(route, dict(parse_qsl(url.query)), None)
        try:
            fields = json.loads(body)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            raise Refusal(400, "The body must be a JSON object.")
        return run_once(route, fields, self.headers.get("Idempotency-Key"))

    def read_body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or len(length) > 9 or int(length) > MAX_BODY_BYTES:
            raise Refusal(413, f"Content-Length must be at most {MAX_BODY_BYTES}.")
        return self.rfile.read(int(length))


class Server(ThreadingHTTPServer):
    request_queue_size = 128


def main() -> None:
    parser = argparse.ArgumentParser(description="Serves Recado's sandbox tools.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8080, help="0 picks a free one")
    options = parser.parse_args()
    if not TOKEN:
        parser.error("set TOOL_TOKEN to the tool_token of the agent that will call")
    with Server((options.host, options.port), Handler) as server:
        print(f"listening on http://{options.host}:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
