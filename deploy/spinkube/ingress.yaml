apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: recado
  # These are ingress-nginx's. Other controllers name them otherwise, and ignore these.
  annotations:
    # A document is the largest body. Each is read whole before Spin sees it.
    nginx.ingress.kubernetes.io/proxy-body-size: 30m
    nginx.ingress.kubernetes.io/proxy-request-buffering: "on"
    nginx.ingress.kubernetes.io/proxy-send-timeout: "60"
    # A chat may take two minutes.
    nginx.ingress.kubernetes.io/proxy-read-timeout: "130"
    # Requests at once from one address. Each can cost Spin an instance.
    nginx.ingress.kubernetes.io/limit-connections: "128"
spec:
  tls:
    - hosts: [recado.example.com]
      secretName: recado-tls
  rules:
    - host: recado.example.com
      http:
        # Everything but /v1/admin/. Listing what is open hides that on any controller.
        paths:
          - path: /api/v1
            pathType: Prefix
            backend: &recado
              service:
                name: recado
                port: { number: 80 }
          - { path: /chat, pathType: Prefix, backend: *recado }
          - { path: /voice, pathType: Prefix, backend: *recado }
          - { path: /healthz, pathType: Prefix, backend: *recado }
          - { path: /portal, pathType: Prefix, backend: *recado }
          # The console takes the operator's key too. No such service exists, and the longer prefix wins.
          - { path: /portal/admin, pathType: Prefix, backend: { service: { name: hidden, port: { number: 80 } } } }
          - { path: /sandbox, pathType: Prefix, backend: *recado }
          - { path: /webhooks, pathType: Prefix, backend: *recado }
          - { path: /v1/agent-bindings, pathType: Prefix, backend: *recado }
          - { path: /v1/agent-events, pathType: Prefix, backend: *recado }
          - { path: /v1/agent-threads, pathType: Prefix, backend: *recado }
          - { path: /v1/agent-tools, pathType: Prefix, backend: *recado }
          - { path: /v1/agent-versions, pathType: Prefix, backend: *recado }
          - { path: /v1/agents, pathType: Prefix, backend: *recado }
          - { path: /v1/backlog, pathType: Prefix, backend: *recado }
          - { path: /v1/channels, pathType: Prefix, backend: *recado }
          - { path: /v1/connections, pathType: Prefix, backend: *recado }
          - { path: /v1/docs, pathType: Prefix, backend: *recado }
          - { path: /v1/keys, pathType: Prefix, backend: *recado }
          - { path: /v1/knowledge-bases, pathType: Prefix, backend: *recado }
          - { path: /v1/knowledge-gaps, pathType: Prefix, backend: *recado }
          - { path: /v1/llm-providers, pathType: Prefix, backend: *recado }
          - { path: /v1/me, pathType: Prefix, backend: *recado }
          - { path: /v1/openapi.json, pathType: ImplementationSpecific, backend: *recado }
          - { path: /v1/phone-numbers, pathType: Prefix, backend: *recado }
          - { path: /v1/sandbox, pathType: Prefix, backend: *recado }
          - { path: /v1/tick, pathType: Prefix, backend: *recado }
          - { path: /v1/usage, pathType: Prefix, backend: *recado }
          - { path: /v1/alerts, pathType: Prefix, backend: *recado }
          - { path: /v1/approvals, pathType: Prefix, backend: *recado }
          - { path: /v1/assets, pathType: Prefix, backend: *recado }
          - { path: /v1/files, pathType: Prefix, backend: *recado }
          - { path: /v1/opt-outs, pathType: Prefix, backend: *recado }
          - { path: /v1/scheduled-messages, pathType: Prefix, backend: *recado }
          - { path: /v1/signup, pathType: Prefix, backend: *recado }
          - { path: /v1/signup-links, pathType: Prefix, backend: *recado }
          - { path: /v1/push-key, pathType: Prefix, backend: *recado }
          - { path: /v1/push-subscriptions, pathType: Prefix, backend: *recado }
          - { path: /v1/webhook-endpoints, pathType: Prefix, backend: *recado }
          - { path: /v1/users, pathType: Prefix, backend: *recado }
          - { path: /v1/colleagues, pathType: Prefix, backend: *recado }
          - { path: /v1/sessions, pathType: Prefix, backend: *recado }
          - { path: /v1/invitations, pathType: Prefix, backend: *recado }
