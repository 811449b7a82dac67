import logging
import os
import socket
import sys
import threading
import webbrowser
from argparse import Namespace

from werkzeug.serving import make_server

from mavex.api.address import HOST
from mavex.api.client import Client
from mavex.api.errors import MavexError
from mavex.ui.app import create_app


def main(options: Namespace) -> None:
    if options.data and not options.data.is_dir():
        raise MavexError(f"{options.data} is not a folder; give the data folder that `mavex run` reads")
    try:
        listener = socket.create_server((HOST, options.port))
    except OSError:
        raise MavexError(f"port {options.port} is in use or not allowed; choose another with --port") from None
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with listener, Client(options.url, options.timeout) as client:
        server = make_server(HOST, 0, create_app(client, options.data), threaded=True, fd=listener.fileno())
        page = f"http://{HOST}:{listener.getsockname()[1]}"
        print(f"The page is at {page} and asks {options.url}. Ctrl-C stops it.", flush=True)
        # With no screen, Python would start a text browser in this terminal.
        if not options.no_browser and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
            threading.Thread(target=webbrowser.open, args=(page,), daemon=True).start()
        server.serve_forever()
