"""How records age: decay, reinforcement, summaries and the GC policy."""
