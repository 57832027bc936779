"""A browser and its push service, on other people's libraries. Takes the number that its private key is made from.

It prints its subscription's keys. Given a push too, as JSON, it checks the signature and prints the payload.
"""

import base64
import hashlib
import importlib
import json
import sys
import time

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

# It has no type annotations.
http_ece = importlib.import_module("http_ece")


def encoded(value: bytes) -> str:
    return base64.urlsafe_b64encode(value).decode().rstrip("=")


seed = hashlib.sha256(sys.argv[1].encode()).digest()
private_key, auth = ec.derive_private_key(int.from_bytes(seed[:30], "big"), ec.SECP256R1()), seed[:16]
if len(sys.argv) == 2:
    point = private_key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    print(json.dumps({"p256dh": encoded(point), "auth": encoded(auth)}))
    sys.exit()

push = json.loads(sys.argv[2])
scheme, fields = push["authorization"].split(" ", 1)
token, key = (field.strip().split("=", 1)[1] for field in fields.split(","))
assert (scheme, key) == ("vapid", push["server_key"]), "it is not the key that was subscribed with"
server_key = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), base64.urlsafe_b64decode(key + "=="))
claims = jwt.decode(token, server_key, algorithms=["ES256"], audience=push["origin"], options={"require": ["exp"]})
assert claims["exp"] <= push.get("now", time.time()) + 24 * 3600 and claims["sub"].startswith(("https:", "mailto:")), (
    claims
)
payload = http_ece.decrypt(bytes.fromhex(push["body"]), private_key=private_key, auth_secret=auth, version="aes128gcm")
sys.stdout.buffer.write(payload)
