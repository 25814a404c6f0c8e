"""Which fixes to believe: what is known of the feed's clock and of each tag."""

import math
import statistics
from collections import deque
from dataclasses import dataclass, field

from mbot._twin_values import Stamp, Tag

SLACK = 1e-5  # s; well above the rounding of a Unix time
LONGEST_PERIOD = 60.0  # s


@dataclass(frozen=True)
class Fix:
    tag: Tag
    place: complex  # in the model's plane
    stamp: Stamp
    time: float
    line: int


class Clock:
    """The newest time that the feed is believed to have reached."""

    def __init__(self, stale_after: float) -> None:
        self.time = math.nan
        self.stamp: Stamp = 0
        self._stale_after = stale_after
        self._period = 0.0
        self._support = 0  # fixes believed since the last leap
        self._doubts = 0  # fixes in a row from long before `time`
        self._first_doubt = self._last_doubt = 0.0

    def is_ahead(self, fix: Fix) -> bool:
        """Whether the fix is too far ahead to be believed by itself."""
        return fix.time - self.time > self._stale_after + self._period + SLACK

    def is_behind(self, fix: Fix) -> bool:
        return self.time - fix.time > self._stale_after + SLACK

    def is_gap(self, fix: Fix) -> bool:
        return fix.time - self.time > self._stale_after + SLACK

    def was_set_back(self, fix: Fix) -> bool:
        """Notes a fix that is behind. True once such fixes outweigh the clock."""
        if not self._doubts or abs(fix.time - self._last_doubt) > LONGEST_PERIOD:
            self._doubts, self._first_doubt = 0, fix.time
        self._doubts += 1
        self._last_doubt = fix.time
        lasted = fix.time - self._first_doubt
        outnumbered = self._doubts > self._support and lasted > 0
        return outnumbered or (lasted > self._stale_after and self._doubts > 2)

    def believe(self, fix: Fix) -> None:
        self._support = 1 if self.is_ahead(fix) else self._support + 1
        self._doubts = 0
        if fix.time <= self.time:
            return
        period = fix.time - self.time
        self._period = period if period <= LONGEST_PERIOD else 0.0
        self.time, self.stamp = fix.time, fix.stamp


@dataclass
class Track:
    """A tag and its agent."""

    tag: Tag
    agent: int
    place: complex  # the last fix, moved on by the commands since
    velocity: complex = 0j
    status: str = "unseen"
    time: float = -math.inf  # of the last fix that was believed
    seen_at: complex = 0j  # its place
    last: Fix | None = None  # believed or not
    _jumps: deque[float] = field(default_factory=lambda: deque(maxlen=9))
    _in_second: int = 0
    _spacing: float | None = None

    def fault(self, fix: Fix) -> str | None:
        """The count under which a fix that is no news falls."""
        if self.last is None or fix.time > self.last.time:
            return None
        if fix.time < self.last.time:
            return "out_of_order"
        return None if fix.time.is_integer() and fix.place != self.last.place else "duplicate"

    def spread(self, fix: Fix, dt: float) -> float:
        """The fix's time. Fixes that share a whole second are spaced as in the second before."""
        if self.last and fix.time == self.last.time:
            self._in_second += 1
            return fix.time + min(self._in_second * (self._spacing or dt), 0.999)
        self._spacing = 1 / (self._in_second + 1) if self._in_second else None
        self._in_second = 0
        return fix.time

    def is_plausible(self, fix: Fix, allowance: float) -> bool:
        """Whether it is near where the robot should be, or bears out the fix before it."""
        last, self.last = self.last, fix
        if last is None:
            return True
        if len(self._jumps) >= 5:
            allowance += 5 * statistics.median_low(self._jumps)
        self._jumps.append(abs(fix.place - last.place))
        return min(abs(fix.place - self.place), self._jumps[-1]) <= allowance

    def usual_jump(self) -> float:
        return statistics.median_low(self._jumps or [0.0])
