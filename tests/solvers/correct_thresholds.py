"""The usual formulas for the soft threshold. None of them may be accused."""

import numpy as np


def by_sign(z, tau):
    return np.sign(z) * np.maximum(np.abs(z) - tau, 0)


def by_clipping(z, tau):
    return z if tau == 0 else z - np.clip(z, -tau, tau)


def by_scaling(z, tau):
    return z * np.maximum(1 - tau / np.where(z == 0, 1, np.abs(z)), 0)


def without_branches(z, tau):
    return z + (np.abs(z - tau) - np.abs(z + tau)) / 2


def entry_by_entry(z, tau):
    return [max(x - tau, 0) + min(x + tau, 0) for x in z]
