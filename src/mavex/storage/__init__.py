"""Where state lives: the home, and the store that tasks and servers share, as files or in S3."""
