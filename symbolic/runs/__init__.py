"""A check from start to end: the jobs, their tasks for the workers, and the cache of judgements."""
