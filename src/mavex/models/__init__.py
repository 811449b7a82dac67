"""Pretrained models and the engines that run them."""
