# A tool of your own. Point it at your API, give the binding the secret `erp_key`,
# and add its slug to the agent's `tools`.
slug: find_invoices
description: Lists this customer's unpaid invoices.
declaration:
  request:
    method: GET
    url: https://erp.example.com/invoices
    query:
      phone: "{{context.contact.phone}}"
    headers:
      Authorization: "Bearer {{secrets.erp_key}}"
  response:
    pick: ["invoices[].number", "invoices[].amount", "invoices[].due"]
    limit: 5
