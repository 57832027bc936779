# An agent on the shop's own API. With `recado up --demo`, source its demo.env and set
#   SHOP_URL=$RECADO_DEMO_URL/shop  SHOP_KEY=demo-shop-key
agents:
  - name: assistant
    provider: openai
    model: gpt-5.4-mini
    prompt: prompts/assistant.md
    tools: [get_price]

connections:
  - name: shop
    base_url: ${SHOP_URL}
    auth:
      type: bearer
      token: ${SHOP_KEY}

bindings:
  - name: shop-front
    reglas:
      returns: Within 30 days, with the receipt
