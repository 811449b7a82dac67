"""Small parts that every layer may use: records, photos, digests, words and progress."""
