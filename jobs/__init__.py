"""What the worker runs: outbox consumers and batch jobs."""
