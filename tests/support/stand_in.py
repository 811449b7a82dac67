"""A small gRPC server that speaks Triton's protocol, for testing callers without loading any model."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field

import grpc
import msgspec
import numpy as np
from tritonclient.grpc import service_pb2, service_pb2_grpc
from tritonclient.utils import serialize_byte_tensor

from mavex.api.answers import Answer, Evidence, ScoredCandidate
from mavex.api.errors import InvalidInputError
from mavex.core.photos import decode


def echo(question, image, candidates):
    """Answers with the question's last word, and gives the photo's size as evidence."""
    evidence = (Evidence("wikipedia", f"{image.width}x{image.height}", "https://example.org/size", 0.5),)
    answers = candidates or [question.split()[-1].rstrip("?")]
    scored = tuple(ScoredCandidate(text, -1.0, 0.5, 1 / len(answers), evidence) for text in answers)
    return Answer(answers[0], 0.75, True, "1", scored, ())


class StatusError(Exception):
    """Raised by `answer` with a gRPC status and its message."""


def _response(request, name, value):
    response = service_pb2.ModelInferResponse(model_name=request.model_name)
    response.outputs.add(name=name, datatype="BYTES", shape=[1, 1])
    response.raw_output_contents.append(serialize_byte_tensor(np.array([msgspec.json.encode(value)], object)).item())
    return response


@dataclass
class StandIn(service_pb2_grpc.GRPCInferenceServiceServicer):
    answer: object = echo
    url: str = ""
    asked: list = field(default_factory=list)
    items: list = field(default_factory=list)
    photos: dict = field(default_factory=dict)

    def ModelInfer(self, request, context):
        tensors = {one.name: raw[4:] for one, raw in zip(request.inputs, request.raw_input_contents, strict=True)}
        if request.model_name == "item_search":
            found = {name: photo for name, photo in self.photos.items() if tensors["ITEM"].decode() in name}
            return _response(request, "ITEMS", found)
        self.items.append(tensors.get("ITEM", b"").decode())
        self.asked.append(question := tensors["QUESTION"].decode())
        try:
            answer = self.answer(question, decode(tensors["IMAGE"]), json.loads(tensors.get("CANDIDATES", "null")))
        except InvalidInputError as error:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"in ensemble '{request.model_name}', {error}")
        except StatusError as error:
            context.abort(*error.args)
        return _response(request, "ILLUSTRATED" if request.model_name == "illustrated_answer" else "DETAILS", answer)

    def ModelStreamInfer(self, requests, context):
        for request in requests:
            yield service_pb2.ModelStreamInferResponse(infer_response=self.ModelInfer(request, context))

    def ServerLive(self, request, context):
        return service_pb2.ServerLiveResponse(live=True)


@contextmanager
def serving(answer=echo, credentials=None, socket=None, address="127.0.0.1:0"):
    stand_in = StandIn(answer)
    server = grpc.server(ThreadPoolExecutor(64), options=[("grpc.max_receive_message_length", -1)])
    service_pb2_grpc.add_GRPCInferenceServiceServicer_to_server(stand_in, server)
    port = server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
    if socket:
        server.add_insecure_port(f"unix:{socket}")
    stand_in.url = f"127.0.0.1:{port}"
    server.start()
    try:
        yield stand_in
    finally:
        server.stop(0).wait()
