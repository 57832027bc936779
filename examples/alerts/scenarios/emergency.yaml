name: hands an emergency to a person
turns:
  - customer: My son can't breathe
    expect:
      muted: urgency
      reply_contains: emergency
