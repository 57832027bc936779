agents:
  - name: reception
    # On the operator's key. To use your own, declare it under `providers` and name it here.
    provider: openai
    model: gpt-5.4-mini
    prompt: prompts/reception.md
    # The sandbox's tools work at once, on test data. Your own go in tools/.
    tools:
      - sandbox.agenda.list_services
      - sandbox.agenda.find_slots
      - sandbox.agenda.book
      - sandbox.agenda.list_bookings
      - sandbox.agenda.reschedule
      - sandbox.agenda.cancel

bindings:
  # With no `number`, it answers on all of the tenant's numbers.
  - name: front-desk
    params:
      timezone: UTC
    # Added to the prompt.
    reglas:
      opening_hours: Monday to Friday, 9:00 to 18:00
    # secrets:
    #   erp_key: ${ERP_KEY}

# Who is told when a thread needs a person. Have one before you go live: `recado doctor` checks.
# alerts:
#   - name: staff
#     to: { push: true }

# A chat for your site needs no other account. Give a binding `channel: site` to answer it.
# channels:
#   - name: site
#     kind: web
#     config:
#       allowed_origins: [https://www.example.com]

# numbers:
#   - number: "+1 202 555 0199"
#     config:
#       phone_number_id: ${WHATSAPP_NUMBER_ID}
#       access_token: ${WHATSAPP_TOKEN}
#       app_secret: ${WHATSAPP_APP_SECRET}
#       verify_token: ${WHATSAPP_VERIFY_TOKEN}
