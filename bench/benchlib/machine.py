"""Describes the hardware that a figure was measured on."""

import os
import platform
import re
from pathlib import Path


def describe() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"
