// The form that makes a new client.
