"""Runs the built arm64 artefacts under qemu: `make arm64`.

Each handler is imported from nothing but its own code and layers, the vision layer compares drawn and real pairs, and
what was pruned from the others is shown not to be needed.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import relook
from eval.aws.imports import modules_of
from eval.aws.services import no_account
from eval.aws.template import Installation, synthesized
from eval.split import PHOTOS, load_cases
from layers.build import PYTHON, ROOT
from relook.samples import SAMPLES, Visit

ARM = ROOT / "build/arm64"
REAL_SUITES = ("close", "light", "wide")
GLIBC = "2.34"  # that of Lambda's Amazon Linux 2023
# ONNX Runtime reads these, and this machine's would describe another processor. Lambda lists no processors in /sys.
_AS_IN_LAMBDA = {
    "proc/cpuinfo": "processor\t: 0\nCPU implementer\t: 0x41\nCPU architecture: 8\nCPU part\t: 0xd0c\n",
    "sys/devices/system/cpu/possible": "",
    "sys/devices/system/cpu/present": "",
}

_COMPARE = """
import json, sys, relook
print(json.dumps([relook.compare(*pair).verdict for pair in json.loads(sys.argv[1])]))
"""
_SPANISH_MAIL = """
from relook.platform.i18n import catalog
assert catalog("es").gettext("Report") == "Informe"
"""
_SPANISH_PDF = """
from datetime import UTC, datetime
from relook.platform.pdf import Document
from relook.assets.reports.sections import day
from relook.platform.i18n import use_language
with use_language("es"):
    assert day(datetime(2027, 1, 1, tzinfo=UTC)) == "1 ene 2027"
    assert Document("Año").to_bytes().startswith(b"%PDF")
"""
_BEDROCK = """
from relook.model import providers, settings
providers.provider(settings.configured(), 100, None)
"""


def _tool(*names: str) -> str:
    found = next(filter(None, map(shutil.which, names)), None)
    if found is None:
        raise SystemExit(f"This needs {names[0]} on the PATH. See docs/internals/aws.md.")
    return found


def _arm_python() -> list[str]:
    """The command that runs an arm64 Python under qemu. It installs that Python the first time."""
    qemu = _tool("qemu-aarch64-static", "qemu-aarch64")
    if not (ARM / "bin/python3").exists():
        packages = [f"python={PYTHON}", f"sysroot_linux-aarch64={GLIBC}"]
        options = ["-qy", "--no-pyc", "--platform", "linux-aarch64", "-p", str(ARM), "-c", "conda-forge"]
        create = [_tool("micromamba"), "create", *options, *packages]
        subprocess.run(create, env=os.environ | {"CONDA_OVERRIDE_GLIBC": GLIBC}, check=True)
    sysroot = ARM / "aarch64-conda-linux-gnu/sysroot"
    for name, text in _AS_IN_LAMBDA.items():
        (sysroot / name).parent.mkdir(parents=True, exist_ok=True)
        (sysroot / name).write_text(text)
    return [qemu, "-cpu", "neoverse-n1", "-L", str(sysroot), str(ARM / "bin/python3"), "-S", "-P"]


def _run(python: list[str], installation: Installation, name: str, *arguments: str) -> str:
    """Runs a script with one function's code, layers and environment, and returns what it printed."""
    variables = installation.functions[name]["Environment"]["Variables"]
    handlers, *layers = installation.folders(name)
    path = os.pathsep.join(map(str, [handlers, *(layer / "python" for layer in layers)]))
    if "RELOOK_MODELS" in variables:  # Lambda unpacks its layers into /opt
        variables = variables | {"RELOOK_MODELS": str(layers[0] / Path(variables["RELOOK_MODELS"]).name)}
    with no_account(PYTHONPATH=path, TZ=":UTC", **variables):
        return subprocess.check_output([*python, "-c", *arguments], text=True)


def _drawn_pairs(folder: Path) -> list[tuple[str, str]]:
    files = {visit: folder / f"{visit.name}.jpg" for visit in (Visit.BASELINE, Visit.UNCHANGED, Visit.FOREIGN_OBJECT)}
    for visit, file in files.items():
        file.write_bytes(SAMPLES[0].shots[visit].jpeg())
    baseline, *photos = map(str, files.values())
    return [(baseline, photo) for photo in photos]


def _real_pairs() -> list[tuple[str, str]]:
    """One unchanged and one changed case of each of some suites, if the benchmark's photos are here."""
    cases = load_cases(REAL_SUITES, "held-out") if PHOTOS.is_dir() else []
    chosen = {(case.suite, case.label): case for case in cases}
    return [(str(case.references[0]), str(case.photo)) for case in chosen.values()]


def main() -> None:
    python = _arm_python()
    with TemporaryDirectory() as folder:
        installation = synthesized(Path(folder))
        for name in installation.functions:
            modules = ", ".join(modules_of(installation, name))
            machine = _run(python, installation, name, f"import platform, {modules}; print(platform.machine())")
            print(f"{name} imports on {machine.strip()}", flush=True)
        for name, script in {"sweep": _SPANISH_MAIL, "work-plain": _SPANISH_PDF, "model": _BEDROCK}.items():
            _run(python, installation, name, script)
        pairs = _drawn_pairs(Path(folder)) + _real_pairs()
        here = [relook.compare(*pair).verdict.value for pair in pairs]
        there = json.loads(_run(python, installation, "vision", _COMPARE, json.dumps(pairs)))
    print(f"Verdicts here: {here}. On arm64: {there}.")
    raise SystemExit(here != there)


if __name__ == "__main__":
    main()
