"""`make bench ONLY=gpu`: checks CUDA against the CPU, and times it. It needs no network."""
