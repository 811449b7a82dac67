"""Requests as bytes, and a caller who sends just the frames that a test chooses."""

import json
import socket
import struct
from urllib.parse import unquote

import urllib3
from h2 import events
from h2.config import H2Configuration
from h2.connection import H2Connection
from tritonclient.grpc.service_pb2 import ModelInferRequest

INFER = "/inference.GRPCInferenceService/ModelInfer"


def tensor(value):
    return struct.pack("<I", len(value)) + value


def message(*, inline=False, **values):
    request = ModelInferRequest(model_name="mavex", id="one")
    request.parameters["timeout"].int64_param = 10**8
    for name, value in values.items():
        added = request.inputs.add(name=name, datatype="BYTES", shape=[1, 1])
        if inline:
            added.contents.bytes_contents.append(value)
        else:
            request.raw_input_contents.append(tensor(value))
    return request.SerializeToString()


def framed(content):
    return struct.pack(">?I", False, len(content)) + content


def http_request(**values):
    inputs = [
        {"name": name, "shape": [1, 1], "datatype": "BYTES", "parameters": {"binary_data_size": len(value) + 4}}
        for name, value in values.items()
    ]
    header = json.dumps({"inputs": inputs}).encode()
    return header + b"".join(map(tensor, values.values())), {"Inference-Header-Content-Length": str(len(header))}


def post(port, body, headers):
    url = f"http://127.0.0.1:{port}/v2/models/mavex/infer"
    return urllib3.request("POST", url, body=body, headers=headers, timeout=60, retries=False)


class Caller:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=30)
        self.h2 = H2Connection(H2Configuration(header_encoding="ascii"))
        self.h2.initiate_connection()

    def begin(self, start, path=INFER, **options):
        number = self.h2.get_next_available_stream_id()
        headers = {":method": "POST", ":scheme": "http", ":path": path, ":authority": "test"}
        self.h2.send_headers(number, [*headers.items(), ("content-type", "application/grpc"), ("te", "trailers")])
        self.h2.send_data(number, start, **options)
        return number

    def flush(self):
        self.socket.sendall(self.h2.data_to_send())

    def ending(self, number):
        """The status, its message, and the reply."""
        reply = b""
        while True:
            self.flush()
            received = self.socket.recv(2**16)
            assert received, "the server hung up"
            for event in self.h2.receive_data(received):
                if isinstance(event, events.DataReceived):
                    reply += event.data
                    self.h2.acknowledge_received_data(event.flow_controlled_length, event.stream_id)
                elif "grpc-status" in (headers := dict(getattr(event, "headers", ()))) and event.stream_id == number:
                    return int(headers["grpc-status"]), unquote(headers["grpc-message"]), reply[5:]
