"""Trains PPO to drive a swarm to its goals, and compares it with a random policy.

pip install -e './analysis[gym]' stable-baselines3
python experiments/learning/ppo.py
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from mbot.gym import SwarmEnv

SWARM: dict[str, Any] = {"start": "random", "dt": 0.5, "duration": 30}
TEST_SEEDS = range(1000, 1050)

Policy = Callable[[NDArray[Any]], NDArray[Any]]


def train(steps: int, seed: int) -> Policy:
    envs = VecNormalize(make_vec_env(lambda: SwarmEnv(**SWARM), n_envs=16, seed=seed), gamma=0.9)
    model = PPO("MlpPolicy", envs, n_steps=120, batch_size=240, gamma=0.9, seed=seed, device="cpu")
    model.learn(steps)
    return lambda seen: model.predict(envs.normalize_obs(seen), deterministic=True)[0]


def report(name: str, policy: Policy) -> None:
    env, returns, last = SwarmEnv(**SWARM), [], []
    for seed in TEST_SEEDS:
        seen, info = env.reset(seed=seed)
        total = 0.0
        while not info:
            seen, reward, _, _, info = env.step(policy(seen))
            total += reward
        returns.append(total)
        last.append(info["objective"])
    margin = 2 * np.std(returns, ddof=1) / np.sqrt(len(returns))
    print(f"{name}: return {np.mean(returns):.0f} ± {margin:.0f}, objective {np.mean(last):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=200_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    actions = SwarmEnv(**SWARM).action_space
    actions.seed(args.seed)
    report("random", lambda _: actions.sample())
    report("straight", lambda seen: seen[:, 2:4] - seen[:, 0:2])
    report("PPO", train(args.steps, args.seed))


if __name__ == "__main__":
    main()
