# Un agente para dos sedes. Cada una tiene sus reglas; añade su `number` para atender por WhatsApp.
agents:
  - name: recepcion
    provider: openai
    model: gpt-5.4-mini
    prompt: prompts/recepcion.md
    tools:
      - sandbox.agenda.list_services
      - sandbox.agenda.find_slots
      - sandbox.agenda.book
      - sandbox.agenda.list_bookings
      - sandbox.agenda.reschedule
      - sandbox.agenda.cancel
    guardrails_config:
      urgencyPhrases: [diente arrancado]

bindings:
  - name: centro
    params: &params
      timezone: America/Argentina/Buenos_Aires
      language: es
    reglas:
      sede: Centro
      horario: Lunes a viernes, de 9 a 18
  - name: norte
    active: false
    params: *params
    reglas:
      sede: Norte
      horario: Lunes a sábado, de 9 a 13
