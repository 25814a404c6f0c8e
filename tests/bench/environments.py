"""Prints the agent-steps a second of N vectorised swarm environments, restarts included."""

import sys
import time

from mbot.gym import SwarmVectorEnv

count = int(sys.argv[1])
steps = max(2500, 100_000 // count)
envs = SwarmVectorEnv(count)
seen = envs.reset(seed=1)[0]
start = time.perf_counter()
for _ in range(steps):
    seen = envs.step(seen[..., 2:4] - seen[..., :2])[0]
print(steps * seen[..., 0].size / (time.perf_counter() - start))
