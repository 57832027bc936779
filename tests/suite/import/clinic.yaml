openapi: 3.0.3
info: {title: Clínica Norte, version: "1"}
servers:
  - url: https://{branch}.clinic.example/api
    variables:
      branch: {default: north}
security:
  - apiKey: []
paths:
  /slots:
    get:
      operationId: searchSlots
      summary: Lists the free slots of a day
      description: |
        Times are local.
        Also for mañana.
      parameters:
        - {name: day, in: query, required: true, schema: {type: string, format: date}}
        - {name: "staff[]", in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: country, in: query, schema: {type: string, enum: [ES, NO]}}
      responses:
        200: {description: The slots}
  /branches/{branch-id}/bookings:
    post:
      operationId: createBooking
      summary: Books a visit
      parameters:
        - $ref: "#/components/parameters/Branch"
      requestBody:
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Booking"}
  /scans:
    post:
      requestBody:
        content:
          multipart/form-data: {}
components:
  securitySchemes:
    apiKey: {type: apiKey, in: header, name: X-Key}
  parameters:
    Branch: {name: branch-id, in: path, required: true, schema: {type: string}}
  schemas:
    Booking:
      type: object
      required: [id, start]
      properties:
        id: {type: string, readOnly: true}
        start: {type: string, description: "Start, yyyy-MM-dd HH:mm"}
        follows: {$ref: "#/components/schemas/Booking"}
