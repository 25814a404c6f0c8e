"""The swarm as Gymnasium environments, in which one policy drives the whole team.

Importing this registers `mbot/Swarm-v0`. Keywords are parameters of the swarm model.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mbot._errors import InputError
from mbot._swarm_batch import SwarmBatch, next_seed

# isort: split
import gymnasium
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

__all__ = ["SwarmEnv", "SwarmVectorEnv"]

Array = NDArray[Any]
Info = dict[str, Any]


class SwarmEnv(gymnasium.Env[Array, Array]):
    """Observations are agents x 21 and actions agents x 2. The reward is minus the objective."""

    def __init__(self, render_mode: None = None, **parameters: object) -> None:
        self.render_mode = render_mode
        self._batch = SwarmBatch(1, parameters)
        self.observation_space = self._batch.observation_space(self._batch.agents)
        self.action_space = self._batch.action_space(self._batch.agents)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._batch.start(0, next_seed(seed, self.np_random))
        self._batch.started = True
        return self._batch.observations()[0], {}

    def step(self, action: Array) -> tuple[Array, float, bool, bool, Info]:
        batch = self._batch
        batch.step(action)
        terminated = bool(batch.terminated()[0])
        truncated = bool(batch.ended()[0]) and not terminated
        return (
            batch.observations()[0],
            float(batch.rewards[0]),
            terminated,
            truncated,
            batch.result(0),
        )


class SwarmVectorEnv(VectorEnv[Array, Array, Array]):
    """Many `SwarmEnv` in one call. One that has ended starts again in the next step."""

    def __init__(self, num_envs: int = 1, render_mode: None = None, **parameters: object) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.render_mode = render_mode
        self.num_envs = num_envs
        self._batch = batch = SwarmBatch(num_envs, parameters)
        self._randoms = np.random.default_rng().spawn(num_envs)
        self.single_observation_space = batch.observation_space(batch.agents)
        self.single_action_space = batch.action_space(batch.agents)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | list[int] | None = None, options: Info | None = None
    ) -> tuple[Array, Info]:
        """With one seed, environment i gets seed + i."""
        seeds: Any = [seed] * self.num_envs if seed is None else seed
        if np.ndim(seeds) == 0:
            seeds = range(seeds, seeds + self.num_envs)
        if len(seeds) != self.num_envs:
            raise InputError(f"there are {len(seeds)} seeds for {self.num_envs} environments")
        for index, own in enumerate(seeds):
            self._batch.start(index, next_seed(own, self._randoms[index]))
            if own is not None:
                self._randoms[index] = np.random.default_rng(own)
        self._batch.started = True
        return self._batch.observations(), {}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        batch = self._batch
        restarting = np.flatnonzero(batch.ended()).tolist()
        batch.step(actions)
        for index in restarting:
            batch.start(index, next_seed(None, self._randoms[index]))
        rewards = batch.rewards.copy()
        rewards[restarting] = 0
        ended, terminated = batch.ended(), batch.terminated()
        infos: Info = {}
        for index in np.flatnonzero(ended).tolist():
            infos = self._add_info(infos, batch.result(index), index)
        return batch.observations(), rewards, terminated, ended & ~terminated, infos


gymnasium.register(
    "mbot/Swarm-v0", "mbot.gym:SwarmEnv", vector_entry_point="mbot.gym:SwarmVectorEnv"
)
