"""The `mavex` command. Each subcommand imports only what it uses."""
