"""Runs TuneD so that its changes can be undone after a SIGKILL. TuneD itself keeps the original values only in memory.

    apply     Tunes the node until SIGTERM. Standard input is JSON: {"profile", "debug", "files": {name: tuned.conf}}.
    restore   Undoes what a killed run has left.
    guard     The same, on SIGTERM. It has a container of its own, so that a pod whose agent is dead still cleans up.

A later release must read the files in STATE as they are.
"""
import ctypes
import fcntl
import json
import logging
import os
import pickle
import re
import shutil
import signal
import sys
from pathlib import Path

# A reboot resets the kernel, and makes the recorded values wrong.
STATE = Path("/run/cdk8s-efficiency/tuned", Path("/proc/sys/kernel/random/boot_id").read_text().strip())
REQUEST, ORIGINALS, STORAGE = STATE / "request.json", STATE / "originals.json", STATE / "storage.pickle"
CONFIG = Path("/etc/tuned")

# Applying the host's sysctl.d again would undo what others have set since boot, such as the network plugin's forwarding.
# The scheduler plugin may take a whole sleep interval to stop.
MAIN_CONF = "dynamic_tuning = 0\nreapply_sysctl = 0\nsleep_interval = 5\n"

# Writing one of a pair zeroes the other, and the zero cannot be written back.
PAIRS = [("dirty_bytes", "dirty_ratio"), ("dirty_background_bytes", "dirty_background_ratio"), ("overcommit_kbytes", "overcommit_ratio")]
TWINS = {f"/proc/sys/vm/{one}": f"/proc/sys/vm/{other}" for pair in PAIRS for one, other in (pair, pair[::-1])}


def complain(message: str) -> None:
    """In the form of TuneD's log."""
    print(f"ERROR reversible_tuned: {message}", file=sys.stderr)


def save(path: Path, content: bytes) -> None:
    draft = path.with_suffix(".draft")
    draft.write_bytes(content)
    draft.replace(path)


def value_in(path: str) -> str | None:
    """What to write to get a file's present value: of "always [madvise] never", the choice in brackets."""
    try:
        text = Path(path).read_text().strip()
    except (OSError, ValueError):
        return None
    choice = re.search(r"\[([^\]]+)\]", text)
    return choice[1] if choice else text


class Originals:
    """The value of each of the kernel's files, recorded before this process first opens it for writing."""

    def __init__(self) -> None:
        self.values: dict[str, str] = json.loads(ORIGINALS.read_text()) if ORIGINALS.exists() else {}
        sys.addaudithook(self.on_event)

    def on_event(self, event: str, args: tuple) -> None:
        if event != "open" or isinstance(args[0], int) or not args[2] & (os.O_WRONLY | os.O_RDWR):
            return
        path = os.path.realpath(os.fsdecode(args[0]))
        if path.startswith(("/proc/sys/", "/proc/irq/", "/sys/")) and path not in self.values:
            for each in (TWINS.get(path, path), path):
                if (value := value_in(each)) is not None:
                    self.values.setdefault(each, value)
            save(ORIGINALS, json.dumps(self.values).encode())

    def changed(self) -> list[str]:
        return [path for path, value in reversed(self.values.items()) if value_in(path) not in (value, None)]

    def put_back(self) -> None:
        # Twice, since one value may bound another, as a lowest frequency does the highest.
        for _ in range(2):
            for path in self.changed():
                try:
                    Path(path).write_text(f"{self.values[path]}\n")
                except OSError:
                    pass
        for path in self.changed():
            complain(f"cannot put {self.values[path]!r} back in {path}")
        self.values.clear()
        ORIGINALS.unlink(missing_ok=True)


def lasting_storage() -> type:
    """TuneD's store of what it reads through tools such as ethtool. This one is on disk, and keeps the first value that it is given."""
    from tuned.storage.pickle_provider import PickleProvider

    class LastingStorage(PickleProvider):
        def __init__(self) -> None:
            super().__init__(str(STORAGE))
            self.load()

        def set(self, namespace: str, option: str, value: object) -> None:
            self._data.setdefault(namespace, {}).setdefault(option, value)
            save(STORAGE, pickle.dumps(self._data))

    return LastingStorage


def run_tuned(request: dict, until_stopped: bool) -> None:
    """Applies a profile, and rolls it back."""
    for folder in filter(Path.is_dir, CONFIG.iterdir()):
        shutil.rmtree(folder)
    (CONFIG / "tuned-main.conf").write_text(MAIN_CONF)
    for name, text in request["files"].items():
        (CONFIG / name).mkdir()
        (CONFIG / name / "tuned.conf").write_text(text, encoding="utf-8")

    # Importing takes a while, and most restores have nothing to do.
    import tuned.daemon
    import tuned.storage
    tuned.storage.PickleProvider = lasting_storage()
    logging.getLogger("tuned").setLevel("DEBUG" if request["debug"] else "INFO")
    daemon = tuned.daemon.Application(request["profile"]).daemon
    daemon.start()
    while until_stopped and daemon.is_running() and not signal.sigtimedwait({signal.SIGTERM}, 5):
        pass
    # Told only to stop, TuneD would ask systemd whether to roll everything back.
    daemon.stop(profile_switch=True)


def restore(originals: Originals) -> None:
    try:
        if REQUEST.exists():
            # Only TuneD knows how to undo what it did through tools and scripts. It gets one try, in case it is what hangs.
            request = json.loads(REQUEST.read_text())
            REQUEST.unlink()
            run_tuned(request, until_stopped=False)
    finally:
        STORAGE.unlink(missing_ok=True)
        originals.put_back()


def apply(originals: Originals) -> None:
    request = json.load(sys.stdin)
    save(REQUEST, json.dumps(request).encode())
    run_tuned(request, until_stopped=True)
    REQUEST.unlink()
    restore(originals)


def enter_host() -> None:
    """Many sysctls belong to a namespace. Only this process needs the host's, so the pod takes no port on the node."""
    libc = ctypes.CDLL(None, use_errno=True)
    for kind in ("net", "ipc", "uts"):
        with open(f"/proc/1/ns/{kind}", "rb") as namespace:
            if libc.setns(namespace.fileno(), 0) != 0:
                raise OSError(ctypes.get_errno(), f"cannot enter the host's {kind} namespace")


def main(command: str) -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    if command == "guard":
        signal.sigwait({signal.SIGTERM})
    STATE.mkdir(mode=0o700, parents=True, exist_ok=True)
    with open(STATE / "lock", "wb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | (0 if command == "guard" else fcntl.LOCK_NB))
        except BlockingIOError:
            complain("the pod of another NodeTuning is tuning this node")
            sys.exit(1)
        enter_host()
        originals = Originals()
        restore(originals)
        if command == "apply":
            apply(originals)


if __name__ == "__main__":
    main(sys.argv[1])
