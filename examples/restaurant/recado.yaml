agents:
  - name: host
    provider: openai
    model: gpt-5.4-mini
    prompt: prompts/host.md
    tools:
      - sandbox.tables.check_availability
      - sandbox.tables.book
      - sandbox.tables.list_bookings
      - sandbox.tables.cancel

bindings:
  - name: dining-room
    params:
      timezone: Europe/London
      inactiveResetDays: 1
    reglas:
      largest_party: 8
      dogs: Welcome on the terrace

assets:
  - name: menu
    file: assets/menu.pdf
    description: The whole menu, with prices
