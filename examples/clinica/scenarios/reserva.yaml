name: reserva el horario elegido
now: 2027-03-08T09:00:00-03:00
contact: "+54 9 11 5555-0100"
mocks:
  sandbox.agenda.find_slots:
    success: true
    date: "2027-03-09"
    slots: ["2027-03-09 10:00", "2027-03-09 16:00"]
  sandbox.agenda.book:
    success: true
    reference: A-1001
    start: "2027-03-09 10:00"
turns:
  - customer: Hola, ¿qué horarios hay libres mañana?
    expect:
      called:
        sandbox.agenda.find_slots: { date: "2027-03-09" }
      not_called: sandbox.agenda.book
      reply_contains: ["10:00", "16:00"]
  - customer: Quiero una revisión mañana a las 10
    expect:
      called:
        sandbox.agenda.book: { start: "2027-03-09 10:00" }
      reply_contains: A-1001
      cost_under: 0.05
