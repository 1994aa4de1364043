"""Finds a bubblewrap that works here: the machine's, or else conda-forge's."""

import os
import platform
import re
import shutil
import sys
from pathlib import Path

from memory.skills.errors import UnavailableError
from memory.skills.sandbox import seccomp
from memory.skills.sandbox.validator import Validator
from monitor.lib import conda
from monitor.lib.errors import CognetiError


def locate(data_folder: Path) -> Validator:
    try:
        return _locate(data_folder, os.environ.get("COGNETI_BUBBLEWRAP", ""))
    except (CognetiError, OSError) as error:
        fault = f"No sandbox can run here, so no code is run: {error}"
        raise UnavailableError(fault + _remedy(str(error))) from error


def _remedy(error: str) -> str:
    if not re.search(r"uid map|RTM_NEW|namespace", error):
        return ""
    return (
        ". Where AppArmor restricts user namespaces, as on Ubuntu 24.04, install bubblewrap and"
        " give /usr/bin/bwrap an AppArmor profile with the rule `userns,`, or run"
        " `sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
    )


def _locate(data_folder: Path, choice: str) -> Validator:
    if sys.platform != "linux" or platform.machine() not in seccomp.MACHINES:
        raise UnavailableError("bubblewrap needs Linux on x86-64 or 64-bit Arm")
    if choice not in ("", "conda"):
        return _tried(Path(choice).absolute(), data_folder)
    if not choice and (installed := shutil.which("bwrap")):
        try:
            return _tried(Path(installed), data_folder)
        except UnavailableError as error:
            # A newer build mends an unknown option, but not a kernel that forbids namespaces.
            if "Unknown option" not in str(error):
                raise
    fetched = data_folder / "bubblewrap" / "bin" / "bwrap"
    try:
        conda.fetch("bubblewrap", fetched.parents[1], works=fetched.exists)
    except CognetiError as error:
        raise UnavailableError(f"cannot fetch bubblewrap ({error}); install it") from error
    return _tried(fetched, data_folder)


def _tried(program: Path, data_folder: Path) -> Validator:
    validator = Validator(program, hidden=(data_folder.resolve(), Path.home().resolve()))
    verdict = validator.validate("answer = 42", "assert answer == 42")
    if not verdict.valid:
        raise UnavailableError(f"{program} failed a trial run: {verdict.error}")
    return validator
