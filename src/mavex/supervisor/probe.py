"""Looks into a Triton through its own socket, past the front and its limits."""

from typing import Any

from tritonclient.utils import InferenceServerException

from mavex.api.client import Connection, to_inputs
from mavex.api.errors import MavexError
from mavex.core.sample_photos import starter_photo
from mavex.supervisor.channel import TRIAL
from mavex.supervisor.front.grpc_port import CHANNEL

TIMEOUT_SECONDS = 120


class Probe:
    def __init__(self, url: str) -> None:
        self._triton = Connection(url, channel_args=[*CHANNEL.items()])

    def is_ready(self, name: str) -> bool:
        """Raises if the model failed to load."""
        for model in self._call("get_model_repository_index").models:
            if model.name == name and model.state == "UNAVAILABLE":
                raise MavexError(f"Triton could not load {name}: {cause_in(model.reason) or model.reason[:300]}")
            if model.name == name and model.state == "READY":
                return True
        return False

    def members_of(self, ensemble: str) -> set[str]:
        return {step.model_name for step in self._call("get_model_config", ensemble).config.ensemble_scheduling.step}

    def ask(self, ensemble: str) -> None:
        """A real question. Triton's own readiness does not prove that it can answer one."""
        self._call("infer", ensemble, to_inputs(starter_photo("coffee.png"), "What is in this cup?"), request_id=TRIAL)

    def close(self) -> None:
        self._triton.close()

    def _call(self, method: str, *arguments: object, **options: object) -> Any:
        try:
            return getattr(self._triton, method)(*arguments, **options, client_timeout=TIMEOUT_SECONDS)
        except InferenceServerException as error:
            raise MavexError(f"Triton failed: {error.message()[:300]}") from None
        except ValueError:  # of a channel that was closed
            raise MavexError("Triton has stopped") from None


def cause_in(text: str) -> str:
    """The message of an expected failure, out of a member's traceback."""
    return text.partition("MavexError: ")[2].partition("\n")[0].strip(" |")
