"""A shop with bugs. Arguments: the DSN, a port, and "raven" or "current"."""

import sys

from flask import Flask, request

dsn, port, client = sys.argv[1:]
app = Flask(__name__)

if client == "raven":
    from raven.contrib.flask import Sentry

    app.config["SENTRY_CONFIG"] = {"release": "shop@1.0.0"}
    Sentry(app, dsn=dsn)
else:
    import sentry_sdk

    sentry_sdk.init(dsn, release="shop@1.0.0", send_default_pii=True)


@app.get("/health")
def health():
    return ""


@app.post("/orders/<number>")
def find_order(number):
    raise LookupError(f"No order {number}")


@app.post("/refund")
def refund():
    raise LookupError("Refund too large")


@app.post("/checkout")
def check_out():
    try:
        int("many")
    except ValueError as cause:
        raise RuntimeError("Checkout failed") from cause


@app.post("/connect")
def connect():
    password = request.form["password"]
    url = f"postgres://shop:{password}@db/shop"
    raise ConnectionError(f"Cannot reach {url}")


app.run("127.0.0.1", int(port))
