"""A cluster's services as plain processes on this machine, to try and to test the cluster's config."""
