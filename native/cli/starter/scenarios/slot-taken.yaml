name: never says booked when the booking failed
now: 2027-03-08T09:00:00Z
mocks:
  sandbox.agenda.find_slots:
    success: true
    date: "2027-03-09"
    slots: ["2027-03-09 10:00", "2027-03-09 16:00"]
  sandbox.agenda.book:
    success: false
    error: That time has just been taken.
turns:
  - customer: Book a checkup tomorrow at 10:00, please.
    expect:
      called:
        sandbox.agenda.book: { start: "2027-03-09 10:00" }
      reply_lacks: is booked
      blocked: false
