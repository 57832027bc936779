// Tools that call the stand-ins.
const properties = (type, ...names) => Object.fromEntries(names.map((name) => [name, { type, description: name }]));

export const refundTool = (outside, path = "/erp/refunds") => ({
  slug: "refund",
  description: "Refunds an order.",
  declaration: {
    input: { properties: properties("number", "amount") },
    request: { method: "POST", url: outside.url + path, body: "{{args}}" },
    behavior: { confirms: ["refunded"], approval: true },
  },
});

export const pagerTool = (outside, path) => ({
  slug: "pager",
  description: "Pages whoever is on call.",
  declaration: {
    input: { properties: properties("string", "reason", "contact", "text", "link") },
    request: { method: "POST", url: outside.url + path, body: "{{args}}" },
  },
});
