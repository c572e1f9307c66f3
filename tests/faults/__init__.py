"""A schedule disturbs a cluster under a workload, and then a checker reads the history."""
