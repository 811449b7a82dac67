"""The pretrained models as torch modules with plain tensors in and out, a file for each model."""
