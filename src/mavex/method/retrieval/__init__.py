"""Stage 2: answer-guided knowledge retrieval, the paper's steps S1 to S3."""
