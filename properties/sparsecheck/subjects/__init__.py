"""The code under test: loading it, running it in a process of its own, and the presets."""

from sparsecheck.subjects.interface import About, Kind, Reply, Subject, Target
from sparsecheck.subjects.opening import close_shared_subjects, open_subject, shared_subject

__all__ = [
    "About",
    "Kind",
    "Reply",
    "Subject",
    "Target",
    "close_shared_subjects",
    "open_subject",
    "shared_subject",
]
