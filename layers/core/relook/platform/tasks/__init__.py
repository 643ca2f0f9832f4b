"""Background tasks, and calls to a worker that has OpenCV. See docs/internals/extending.md.

A module that declares either is imported by whoever starts or calls it, so its heavy imports go inside the function.
"""

from relook.platform.backends import Needs
from relook.platform.tasks.definition import task, vision_call
from relook.platform.tasks.starting import start_task
from relook.platform.tasks.work import Work

__all__ = ["Needs", "Work", "start_task", "task", "vision_call"]
