"""Radicale on a free port, which its own command cannot take. Takes a folder that has a `users` file."""

import sys
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

from radicale import config
from radicale.app import Application


class Server(ThreadingMixIn, WSGIServer):
    request_queue_size = 64


settings = config.load()
settings.update(
    {
        "auth": {"type": "htpasswd", "htpasswd_filename": f"{sys.argv[1]}/users", "htpasswd_encryption": "plain"},
        "storage": {"filesystem_folder": f"{sys.argv[1]}/data"},
    },
    "the test",
)
server = make_server("127.0.0.1", 0, Application(settings), Server)
print(f"listening on 127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
