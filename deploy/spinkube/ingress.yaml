apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: recado
  annotations:
    # A webhook may have 4 MiB and an imported document 8. Other controllers name this setting otherwise.
    nginx.ingress.kubernetes.io/proxy-body-size: 9m
    # A chat may take two minutes.
    nginx.ingress.kubernetes.io/proxy-read-timeout: "130"
spec:
  tls:
    - hosts: [recado.example.com]
      secretName: recado-tls
  rules:
    - host: recado.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: recado
                port: { number: 80 }
