"""The decorator of every component. They run on the project's own image, and install nothing."""

import os
from importlib.metadata import version

from kfp import dsl

IMAGE = os.environ.get("MAVEX_IMAGE", f"mavex-python:{version('mavex')}")
component = dsl.component(base_image=IMAGE, install_kfp_package=False)
