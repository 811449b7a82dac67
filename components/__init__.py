"""Kubeflow components, one to a file. Kubeflow ships a component's source alone, so its imports are inside it."""
