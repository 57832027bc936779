slug: get_price
description: Gives the price of one of the shop's items.
declaration:
  input:
    type: object
    required: [item]
    properties:
      item:
        type: string
        description: One lower-case word in the singular, such as helmet
  request:
    connection: shop
    url: /prices/{{args.item}}
  response:
    pick: [item, price]
