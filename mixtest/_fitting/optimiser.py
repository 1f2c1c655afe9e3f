"""The one optimisation loop: EM with a quasi-Newton correction, from many starts at once.

EM converges slowly where components overlap. Its step is the gradient times a known matrix, so
BFGS need only learn the difference between that matrix and the inverse Hessian (Jamshidian and
Jennrich's method QN2). Each iteration costs one E-step.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from .._base.checks import Array
from .._data.batch import Batch
from .model import Model, Point
from .settings import MAX_ITERATIONS, SAME_MAXIMUM, Stopping

#: A step may stray from EM's by this many standard deviations of one observation's estimate.
TRUST_RADIUS = 0.5
#: The step length is divided by this after a failure, and multiplied where the objective is convex.
BACKTRACK = 3
#: The correction is forgotten once the step length is under this: after two failures running.
RESTART_LENGTH = 0.2
#: A step may lose this much, over the number of iterations so far. Early losses often pay.
SLACK = 0.5
#: EM's step never overshoots, but a scoring step does if the objective curves more than the
#: information says. Past this ratio, only a gain in the objective itself counts.
OVERSHOOT = 1.5
#: Where a constraint puts a kink in the objective, a start may circle its maximum for ever. It ends
#: once it has not beaten its own best in this many iterations.
PATIENCE = 12
#: Less than this does not count as beating it. Between coinciding components a start creeps so.
LEAST_PROGRESS = 1e-7


class Optimum(NamedTuple):
    """Where iterations ended. The last axis of each array runs over the rows of the batch."""

    theta: Array
    value: Array
    converged: Array

    def pick(self, starts: Array) -> Optimum:
        return Optimum(*(array[..., starts, np.arange(self.value.shape[1])] for array in self))

    def distinct(self, most: int) -> Optimum:
        """Each row's highest few starts, in order, passing over those that ended together."""
        ranked = self.pick(np.argsort(-self.value, axis=0, kind="stable"))
        repeat = np.diff(ranked.value, axis=0, prepend=np.inf) > -SAME_MAXIMUM
        count = min(most, (~repeat).sum(axis=0).max())
        return ranked.pick(np.argsort(repeat, axis=0, kind="stable")[:count])

    def best(self) -> Optimum:
        """The highest of each row's starts."""
        return self.pick(self.value.argmax(axis=0))


def maximise(model: Model, batch: Batch, starts: Array, stopping: Stopping) -> Optimum:
    """Iterate from `starts`, which are laid out like `theta` with an axis before the rows'."""
    _keep_freed_memory()
    shape = starts.shape[2:]
    active = np.arange(shape[0] * shape[1])
    if shape[0] > 1:
        model, batch = model.for_rows(active % shape[1]), batch[active % shape[1]]
    state = _State.at(
        model.em_step(batch, starts.reshape(*starts.shape[:2], -1).copy()), batch.x.dtype
    )
    ends = Optimum(state.point.theta.copy(), np.empty(active.size), np.zeros(active.size, bool))
    for iteration in range(1, MAX_ITERATIONS + 1):
        move, predicted_gain = state.propose(model)
        trial = model.em_step(batch, state.point.theta + move)
        converged = state.check_convergence(trial, predicted_gain, stopping.tolerance)
        concave, overshot = state.update_correction(trial)
        state.accept_or_backtrack(trial, concave, overshot, SLACK / iteration)

        converged |= state.has_stalled(max(stopping.tolerance, LEAST_PROGRESS))
        finished = converged | (iteration == MAX_ITERATIONS)
        if stopping.survivors.get(iteration, shape[0]) < shape[0]:
            ends.value[active] = _after_em_step(state.point) + np.minimum(predicted_gain, 1)
            finished |= _ranks(ends.value.reshape(shape))[active] >= stopping.survivors[iteration]
        if finished.any():
            done, rest = np.flatnonzero(finished), np.flatnonzero(~finished)
            for array, new in zip(ends, (*state.point[:2], converged), strict=True):
                array[..., active[done]] = new[..., done]
            if not rest.size:
                break
            model, batch = model.for_rows(rest), batch[rest]
            state, active = state.take(rest), active[rest]
    return Optimum(*(array.reshape(*array.shape[:-1], *shape) for array in ends))


@cache
def _keep_freed_memory() -> None:
    """Freeing one large block tells glibc's allocator to keep freed memory for reuse.

    Otherwise it hands every temporary array back to the system, and tests take a sixth longer.
    """
    np.empty(2**21)


@dataclass
class _State:
    """What the iteration remembers for each start."""

    point: Point
    #: BFGS's estimate of the inverse Hessian, less the matrix that EM uses in its place.
    correction: Array
    step_length: Array
    #: Whether to forget the correction, and take EM's own step.
    restart: Array
    #: How many iterations running have gained less than the tolerance.
    small_gains: Array
    #: The highest objective so far, and the number of iterations since it last rose.
    record: Array
    waited: Array

    @classmethod
    def at(cls, point: Point, precision: np.dtype) -> _State:
        size, rows = _flat(point.step).shape
        ones = np.ones(rows)
        return cls(
            point,
            np.zeros((size, size, rows), precision),
            ones,
            ones > 0,
            0 * ones,
            point.value.copy(),
            0 * ones,
        )

    def take(self, rows: Array) -> _State:
        point, *arrays = vars(self).values()
        point = Point(*(array.take(rows, axis=-1) for array in point))
        return _State(point, *(array.take(rows, axis=-1) for array in arrays))

    def propose(self, model: Model) -> tuple[Array, Array]:
        """The next move, and twice the gain that the quadratic model still expects."""
        step, gradient = self.point.step, self.point.gradient
        direction = step + _times(self.correction, _flat(gradient)).reshape(step.shape)
        gain = _dot(direction, gradient)
        self.restart = restart = self.restart | (gain <= 0)
        if restart.any():
            self.correction[..., restart], self.step_length[restart] = 0, 1
            direction[..., restart] = step[..., restart]
            gain = _dot(direction, gradient)
        step = step * np.minimum(self.step_length, 1)
        extra = self.step_length * direction - step
        squares = np.maximum(
            extra[0] ** 2, model.family.squared_length(extra[1:], self.point.information)
        )
        excess = np.sqrt(squares.max(axis=0)) / TRUST_RADIUS
        return step + extra / np.maximum(excess, 1), gain

    def check_convergence(self, trial: Point, predicted_gain: Array, tolerance: float) -> Array:
        small = np.abs(trial.value - self.point.value) < 10 * tolerance
        self.small_gains = (self.small_gains + 1) * (small & (predicted_gain < tolerance))
        # A closed form is there in one step, and the next predicts nothing at all.
        exact = small & (predicted_gain < 1e-6 * tolerance)
        return (self.small_gains >= 2) | exact

    def update_correction(self, trial: Point) -> tuple[Array, Array]:
        """The BFGS update. Returns where the objective proved concave, and where too much so."""
        moved = _flat(trial.theta - self.point.theta)
        change, by_em = (
            _flat(self.point.gradient - trial.gradient),
            _flat(self.point.step - trial.step),
        )
        curvature = _dot(moved, change)
        concave = curvature > 1e-18
        inverse = concave / np.where(concave, curvature, 1)
        predicted = by_em + _times(self.correction, change)
        half = ((1 + inverse * _dot(change, predicted)) / 2 * moved - predicted) * inverse
        precision = self.correction.dtype
        outer = half.astype(precision, copy=False)[:, None] * moved.astype(precision, copy=False)
        self.correction += outer
        self.correction += outer.swapaxes(0, 1)
        return concave, inverse * _dot(change, by_em) > OVERSHOOT

    def accept_or_backtrack(
        self, trial: Point, concave: Array, overshot: Array, slack: float
    ) -> None:
        lost = self.point.value - trial.value
        # A step along a curved ridge lands beside it, so judge by where EM goes from there.
        no_worse = _after_em_step(trial) >= _after_em_step(self.point) - slack
        overshot = overshot | (self.restart & ~(lost < 1))
        rejected = np.where(overshot, ~(lost <= 0), ~(no_worse | self.restart))
        longer = np.where(concave, 1, np.minimum(BACKTRACK * self.step_length, 1e6))
        self.step_length = np.where(rejected, np.minimum(self.step_length, 1) / BACKTRACK, longer)
        self.restart = rejected & ~overshot & (self.step_length < RESTART_LENGTH)
        if rejected.any():
            rows = np.flatnonzero(rejected)
            for new, old in zip(trial, self.point, strict=True):
                new[..., rows] = old[..., rows]
        self.point = trial

    def has_stalled(self, tolerance: float) -> Array:
        value = self.point.value
        self.waited = (self.waited + 1) * (value <= self.record + tolerance)
        self.record = np.maximum(self.record, value)
        # It ends near the top of its circle, unless it never comes back there.
        return self.waited >= PATIENCE * np.where(value > self.record - SAME_MAXIMUM, 1, 3)


def _after_em_step(point: Point) -> Array:
    """The objective after the EM step, to second order."""
    return point.value + _dot(point.step, point.gradient) / 2


def _ranks(values: Array) -> Array:
    """Each start's place among those of its row, from 0 for the best."""
    return np.argsort(-values, axis=0, kind="stable").argsort(axis=0).ravel()


def _flat(array: Array) -> Array:
    return array.reshape(-1, array.shape[-1])


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("pr,pr->r", _flat(a), _flat(b))


def _times(matrices: Array, vectors: Array) -> Array:
    return np.einsum("pqr,qr->pr", matrices, vectors.astype(matrices.dtype, copy=False))
