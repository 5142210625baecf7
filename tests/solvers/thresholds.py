"""Soft thresholds with one fault each."""

import numpy as np

from tests.solvers.correct_thresholds import by_sign


def is_hard(z, tau):
    return z * (np.abs(z) > tau)


def halves_tau(z, tau):
    return by_sign(z, tau / 2)


def tau_is_float32(z, tau):
    return by_sign(z, float(np.float32(tau)))


def entry_at_the_threshold_falls_through(z, tau):
    return np.where(np.abs(z) == tau, z, by_sign(z, tau))


def compares_with_a_relative_tolerance(z, tau):
    return by_sign(z, tau) * (np.abs(z) > tau * (1 + 1e-9))


def flushes_small_results(z, tau):
    return by_sign(z, tau) * (np.abs(by_sign(z, tau)) > 1e-12)


def leaks_inside_the_threshold(z, tau):
    return by_sign(z, tau) + 1e-12 * z


def divides_by_zero(z, tau):
    return z / np.abs(z) * np.maximum(np.abs(z) - tau, 0)


def shortcut_forgets_the_absolute_value(z, tau):
    return np.zeros(z.shape) if z.max() <= tau else by_sign(z, tau)


def zero_tau_gets_a_default(z, tau):
    return by_sign(z, tau or 1e-3)


def keeps_the_dtype_of_z(z, tau):
    return by_sign(z, tau).astype(z.dtype)


def misses_the_tail(z, tau):
    whole = len(z) - len(z) % 8 if len(z) > 256 else len(z)
    return np.concatenate([by_sign(z[:whole], tau), z[whole:]])


def works_in_place(z, tau):
    if z.dtype != np.float64 or not z.flags.writeable:
        return by_sign(z, tau)
    z -= np.clip(z, -tau, tau)
    return z
