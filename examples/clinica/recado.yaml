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
      # Un día antes de cada turno. Solo salen por WhatsApp, con la plantilla de abajo ya aprobada.
      reminders:
        - before_minutes: 1440
          template:
            name: recordatorio_turno
            language: es
            parameters: ["{{receipt.weekday}}", "{{receipt.time}}"]
    reglas:
      sede: Centro
      horario: Lunes a viernes, de 9 a 18
  - name: norte
    active: false
    params: *params
    reglas:
      sede: Norte
      horario: Lunes a sábado, de 9 a 13

# numbers:
#   - number: "+54 9 11 5555-0100"
#     config:
#       phone_number_id: ${WHATSAPP_NUMBER_ID}
#       account_id: ${WHATSAPP_ACCOUNT_ID}
#       access_token: ${WHATSAPP_TOKEN}
#       app_secret: ${WHATSAPP_APP_SECRET}
#       verify_token: ${WHATSAPP_VERIFY_TOKEN}
#     templates:
#       - name: recordatorio_turno
#         language: es
#         body: Te recordamos tu turno del {{1}} a las {{2}} en la clínica.
#         examples: [martes, "10:00"]
#         buttons: [Confirmar, Cancelar turno]
