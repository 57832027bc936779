# Sends an alert as a plain-text e-mail through Resend. The binding needs these secrets:
#   resend_api_key    a key with sending access
#   alert_email_from  an address on a domain that you have verified with Resend
#   alert_email_to    one address, which may be a group's
slug: alert_email
description: Tells staff by e-mail that a conversation needs a person.
declaration:
  input:
    type: object
    properties:
      title: { type: string, description: Why a person is needed }
      contact: { type: string, description: Who wrote }
      text: { type: string, description: What it is about. It may be empty. }
      link: { type: string, description: The conversation in the portal }
  request:
    method: POST
    url: https://api.resend.com/emails
    send_token: false
    headers:
      Authorization: "Bearer {{secrets.resend_api_key}}"
    body:
      from: "{{secrets.alert_email_from}}"
      to: ["{{secrets.alert_email_to}}"]
      subject: "{{args.title}}: {{args.contact}}"
      # Never `html`: the customer wrote part of this.
      text: "{{args.link}}\n\n{{args.contact}}\n{{args.text}}"
  response:
    success_when: { path: id }
  behavior:
    confirms: [sent]
