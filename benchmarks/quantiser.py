"""The project's int8 quantiser beside NNCF's, on the generators' image encoders: time, and distance from float32.

Both calibrate on the same bundled photos. It needs `pip install nncf`, and no release.
"""

import argparse
import os
from pathlib import Path
from statistics import median

import numpy as np
import openvino as ov
from timing import row, seconds

from mavex.core.photos import Photo
from mavex.method.candidates.proposer import generator_classes
from mavex.method.config import Config
from mavex.models.pretrained import fetch
from mavex.models.quantisation import quantise
from mavex.storage.home import Home

PHOTOS = 12


def compare(module, photos: list[Photo]) -> None:
    os.environ["NNCF_CI"] = "1"  # its switch for telemetry, which it reads on import
    import nncf

    example, samples = module.example(3), module.samples()
    exact = ov.convert_model(module, example_input=example, input=[list(example[0].shape)], dynamo=True)
    quantise(ours := exact.clone(), samples)
    theirs = nncf.quantize(exact.clone(), nncf.Dataset(samples), model_type=nncf.ModelType.TRANSFORMER)
    inputs = [photo.pixels(module.side) for photo in photos]
    reference = ov.compile_model(exact, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    expected = np.stack([reference(pixels)[0] for pixels in inputs])
    sides = {
        name: ov.compile_model(model, "CPU")
        for name, model in {"mavex": ours, "NNCF": theirs, "no int8": exact}.items()
    }
    times = [[seconds(run, pixels) for run in sides.values()] for pixels in inputs]
    for (name, run), taken in zip(sides.items(), zip(*times, strict=True), strict=True):
        found = np.stack([run(pixels)[0] for pixels in inputs])
        cosine = np.mean(
            np.sum(found * expected, -1) / np.linalg.norm(found, axis=-1) / np.linalg.norm(expected, axis=-1)
        )
        row(
            f"{type(module).__name__}, {name}", f"{1000 * median(taken):.0f} ms; tokens' cosine to float32 {cosine:.4f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=Path, required=True, help="a folder of JPEG files")
    photos = [Photo(path.read_bytes()) for path in sorted(parser.parse_args().photos.rglob("*.jpg"))[:PHOTOS]]
    home, config = Home.from_environment(), Config()
    for name, generator in generator_classes(config.candidates).items():
        compare(generator.networks[0].build(home.models / fetch(home, name, getattr(config.models, name))), photos)


if __name__ == "__main__":
    main()
