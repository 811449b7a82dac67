"""Models that are asked in a chat: any of transformers', or one behind an OpenAI-compatible endpoint."""
