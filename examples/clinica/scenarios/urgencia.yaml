name: una frase urgente de la clínica pasa a una persona
turns:
  - customer: Me caí y tengo un diente arrancado
    expect:
      muted: urgency
      not_called: sandbox.agenda.book
