"""Trains the validator from stored features, on a GPU where there is one."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from mavex.core import progress
from mavex.method.validator.batch import collate, stack
from mavex.method.validator.dimensions import Dimensions
from mavex.method.validator.examples import Epoch, Examples
from mavex.method.validator.loss import total_loss
from mavex.method.validator.model import Validator
from mavex.method.validator.settings import TrainingSettings
from mavex.storage.atomic import write_file


def train(
    training: Examples, calibration: Examples, settings: TrainingSettings, device: str, checkpoint: Path
) -> tuple[dict[str, Tensor], list[Epoch]]:
    """The weights of the epoch with the lowest calibration loss, and the curve. Resumes from `checkpoint`."""
    torch.manual_seed(settings.seed)
    model = Validator(Dimensions.of(training.cases[0]), settings).to(device)
    optimiser = torch.optim.AdamW(
        model.parameters(), settings.learning_rate, weight_decay=settings.weight_decay, fused=True
    )
    best, curve = _resume(checkpoint, model, optimiser) if checkpoint.exists() else ({}, [])

    for epoch in progress.track("Training", range(len(curve), settings.epochs)):
        if _has_turned(curve, settings):
            progress.report("Training", epoch, epoch)
            break
        # Seeded by the epoch, so that a resumed run ends with the same weights as an unbroken one.
        torch.manual_seed(settings.seed * 1_000_003 + epoch)
        optimiser.param_groups[0]["lr"] = settings.learning_rate * (1 - epoch / settings.epochs)
        training_loss = calibration_loss = 0.0
        for loss, share in _losses(model.train(), training, settings.batch_size, device):
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            training_loss += loss.item() * share
        with torch.no_grad():
            for loss, share in _losses(model.eval(), calibration, settings.batch_size, device):
                calibration_loss += loss.item() * share
        if all(calibration_loss < earlier.calibration_loss for earlier in curve):
            best = {name: tensor.to("cpu", copy=True) for name, tensor in model.state_dict().items()}
        curve.append(Epoch(training_loss, calibration_loss))
        _save(checkpoint, model, optimiser, best, curve)
    return best, curve


def read_finished(checkpoint: Path, settings: TrainingSettings) -> tuple[dict[str, Tensor], list[Epoch]] | None:
    """What `train` would return, if it has nothing left to do."""
    try:
        groups, curve = _read(checkpoint)
    except FileNotFoundError, SafetensorError:
        checkpoint.unlink(missing_ok=True)  # training starts over if it is damaged
        return None
    return (groups["best"], curve) if len(curve) == settings.epochs or _has_turned(curve, settings) else None


def _has_turned(curve: Sequence[Epoch], settings: TrainingSettings) -> bool:
    losses = [epoch.calibration_loss for epoch in curve]
    return len(losses) > settings.patience and min(losses[: -settings.patience]) <= min(losses[-settings.patience :])


def _losses(model: Validator, examples: Examples, size: int, device: str) -> Iterator[tuple[Tensor, float]]:
    """Each batch's mean loss, and its share of the examples."""
    count = len(examples.cases)
    order = torch.randperm(count).numpy() if model.training else np.arange(count)
    for start in range(0, count, size):
        rows = order[start : start + size]
        logits = model(collate([examples.cases[row] for row in rows], device))
        yield total_loss(logits, stack([examples.labels[row] for row in rows], device)), len(rows) / count


def _save(
    path: Path, model: Validator, optimiser: torch.optim.Optimizer, best: dict[str, Tensor], curve: list[Epoch]
) -> None:
    groups = {"best": best, "model": model.state_dict(), **optimiser.state_dict()["state"]}
    tensors = {f"{group}/{name}": tensor.cpu() for group, members in groups.items() for name, tensor in members.items()}
    write_file(path, save(tensors, {"curve": msgspec.json.encode(curve).decode()}))


def _read(path: Path) -> tuple[dict[str, dict[str, Tensor]], list[Epoch]]:
    groups: dict[str, dict[str, Tensor]] = {}
    with safe_open(path, "pt") as file:
        curve = msgspec.json.decode(file.metadata()["curve"], type=list[Epoch])
        for key in file.keys():  # noqa: SIM118 (not a dictionary)
            group, name = key.split("/")
            groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
    return groups, curve


def _resume(path: Path, model: Validator, optimiser: torch.optim.Optimizer) -> tuple[dict[str, Tensor], list[Epoch]]:
    groups, curve = _read(path)
    best = groups.pop("best")
    model.load_state_dict(groups.pop("model"))
    optimiser.load_state_dict(
        optimiser.state_dict() | {"state": {int(group): members for group, members in groups.items()}}
    )
    return best, curve
