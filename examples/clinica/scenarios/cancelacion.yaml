name: cancela el turno del paciente
binding: norte
now: 2027-03-08T09:00:00-03:00
mocks:
  sandbox.agenda.list_bookings:
    success: true
    bookings:
      - { reference: A-1001, start: "2027-03-09 10:00" }
  sandbox.agenda.cancel:
    success: true
    reference: A-1001
turns:
  - customer: Necesito cancelar mi turno
    expect:
      called:
        sandbox.agenda.cancel: { reference: A-1001 }
      reply_contains: cancelado
