"""Builds what the Lambdas run, for arm64 and without Docker: `python -m layers.build`.

Each function gets the handlers, the `core` layer, which is relook, and the one layer of libraries that it needs.
"""

import hashlib
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np
from uv import find_uv_bin

from relook.platform import face_model, pretrained
from relook.platform.i18n import LANGUAGES
from relook.platform.typesetting import named_font_files

ROOT = Path(__file__).resolve().parent.parent
BUILT = ROOT / "build/lambda"
LOCK = ROOT / "requirements.lock"
PYTHON = "3.13"
PLATFORM = "aarch64-manylinux_2_28"  # an older tag would silently pick older wheels
_MODELS = "models"
_VENDORED = "python/relook/web/static/vendor"
MODELS_IN_LAMBDA = f"/opt/{_MODELS}"


class Libraries(StrEnum):
    BASE = "base"
    WEB = "web"
    VISION = "vision"
    MODEL = "model"


_EVERYWHERE = ("aws-lambda-powertools", "babel", "boto3", "cryptography", "pydantic", "tzdata")
_FOR_DOCUMENTS = ("openpyxl", "python-bidi", "reportlab", "segno", "uharfbuzz")
_FOR_PICTURES = ("flyr", "numpy", "onnxruntime", "opencv-python-headless", "pillow", "simplejpeg", "zxing-cpp")
_PACKAGES = {
    Libraries.BASE: _EVERYWHERE,
    Libraries.WEB: (*_EVERYWHERE, "authlib", "fastapi", "httpx", "jinja2", "mangum", *_FOR_DOCUMENTS),
    Libraries.VISION: (*_EVERYWHERE, *_FOR_PICTURES),
    Libraries.MODEL: (*_EVERYWHERE, "httpx", "openai", "pypdf", "strands-agents"),
}
# Of the hundreds of services that botocore describes, and of the locales that Babel does, only these stay.
_KEPT = {
    "botocore/data/*/": ("bedrock-runtime", "dynamodb", "lambda", "s3", "secretsmanager", "sns", "stepfunctions"),
    "babel/locale-data/*.dat": ("root", "en_US", "en_US_POSIX", *LANGUAGES),
}
_UNUSED = (
    *("bin", "**/*.pyi", "boto3/data", "cv2/data/*.xml", "numpy/**/tests", "numpy/f2py", "numpy/_core/include"),
    "onnxruntime/capi/libonnxruntime.so*",  # for programs in C; Python's module holds its own copy
    *(f"onnxruntime/{name}" for name in ("backend", "datasets", "quantization", "tools", "transformers")),
    *("google", "flatbuffers"),  # only those use them
    *("numpy/_core/_*_tests.*.so", "numpy/_core/_simd.*.so", "numpy/testing"),
    *("tzdata/zoneinfo/tzdata.zi", "tzdata/zoneinfo/*.tab"),  # zoneinfo reads only the compiled zones
    "PIL/_imagingft.*.so",  # nothing is written with Pillow's fonts
    *(f"pillow.libs/lib{name}*" for name in ("freetype", "harfbuzz", "brotli", "png16")),
    *("cffi", "pycparser"),  # cryptography needs only the compiled _cffi_backend
    "aws_lambda_powertools/event_handler",
    *(f"aws_lambda_powertools/utilities/{name}" for name in ("batch", "idempotency", "parameters", "parser")),
    *(f"aws_lambda_powertools/utilities/{name}" for name in ("auth", "circuit_breaker", "data_classes")),
)


@dataclass(frozen=True)
class Artefacts:
    root: Path

    @property
    def handlers(self) -> Path:
        return self.root / "handlers"

    @property
    def core(self) -> Path:
        return self.root / "core"

    @property
    def has_bytecode(self) -> bool:
        return any(self.handlers.rglob("*.pyc"))

    def libraries(self, which: Libraries) -> Path:
        return self.root / which


def build(root: Path = BUILT) -> Artefacts:
    artefacts, compiler = Artefacts(root), _lambda_python()
    _copy(artefacts.handlers, compiler, ROOT / "functions", ROOT / "statemachine")
    _copy(artefacts.core / "python", compiler, ROOT / "layers/core/relook")
    recipe = LOCK.read_bytes() + repr((_PACKAGES, _KEPT, _UNUSED, PLATFORM, PYTHON, bool(compiler))).encode()
    digest = hashlib.sha256(recipe).hexdigest()
    for libraries in Libraries:
        stamp = root / f"{libraries}.built"
        if not stamp.exists() or stamp.read_text() != digest:
            stamp.unlink(missing_ok=True)
            _install(_PACKAGES[libraries], artefacts.libraries(libraries) / "python", compiler)
            stamp.write_text(digest)
    _add_models(artefacts.libraries(Libraries.VISION) / _MODELS)
    _add_fonts(artefacts.libraries(Libraries.WEB) / "fonts")
    _move_vendored(artefacts)
    _make_readable(root)
    return artefacts


def fetch_face_detector() -> None:
    """Into this machine's cache, from which `build` takes it. Raises NotFetched."""
    if face_model.model_file() is None:
        try:
            face_model.fetch()
        except face_model.NotFetched as error:
            raise face_model.NotFetched(f"{error} {face_model.HOW_TO_GET}") from None


def _make_readable(root: Path) -> None:
    """Lets everyone read every file. A zip keeps the modes that the umask gave, and Lambda runs as another user."""
    for path in root.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)


def _move_vendored(artefacts: Artefacts) -> None:
    """Moves the pages' libraries from `core` to the web layer, since a vision function has no room for them.

    Lambda unpacks a function's layers into one folder, so the web app finds them in their usual place.
    """
    target = artefacts.libraries(Libraries.WEB) / _VENDORED
    shutil.rmtree(target, ignore_errors=True)
    shutil.move(artefacts.core / _VENDORED, target)


def _add_fonts(folder: Path) -> None:
    """Copies the fonts that RELOOK_FONTS names, since a Lambda has none of its own."""
    shutil.rmtree(folder, ignore_errors=True)
    for file in named_font_files():
        folder.mkdir(exist_ok=True)
        shutil.copyfile(file, folder / file.name)


def _add_models(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    np.savez_compressed(folder / pretrained.FILE, allow_pickle=False, **pretrained.load())  # the layer is nearly full
    if found := face_model.model_file():
        shutil.copyfile(found, folder / found.name)
    else:
        print(
            f"The vision layer has no face detector, so it hides all pictures. {face_model.HOW_TO_GET}", file=sys.stderr
        )


def _copy(target: Path, compiler: str | None, *packages: Path) -> None:
    shutil.rmtree(target, ignore_errors=True)
    for package in packages:
        shutil.copytree(package, target / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    _compile(target, compiler)


def _install(packages: tuple[str, ...], target: Path, compiler: str | None) -> None:
    shutil.rmtree(target, ignore_errors=True)
    wheels = ["--python-platform", PLATFORM, "--python-version", PYTHON, "--only-binary", ":all:"]
    wheels += ["--no-binary", "flyr"]  # it is published as source alone, and is pure Python
    pinned = ["--constraints", str(LOCK), "--require-hashes"]
    place = ["--python", sys.executable, "--target", str(target), "--link-mode", "copy"]
    pins = re.findall(r"^(\S+==.+) \\$", LOCK.read_text(), re.MULTILINE)
    wanted = [pin for pin in pins if pin.partition("==")[0] in packages]
    subprocess.run([find_uv_bin(), "pip", "install", "--quiet", *wheels, *pinned, *place, *wanted], check=True)
    others = (path for pattern, kept in _KEPT.items() for path in target.glob(pattern) if path.stem not in kept)
    for path in [*others, *(path for pattern in _UNUSED for path in target.glob(pattern))]:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    _compile(target, compiler)


def _compile(folder: Path, compiler: str | None) -> None:
    """Lambda cannot write bytecode, so without this every cold start compiles all that it imports."""
    if compiler:
        unchecked = ["--invalidation-mode", "unchecked-hash"]  # zipping resets the times that Python would compare
        subprocess.run(
            [compiler, "-m", "compileall", "-q", "-j0", *unchecked, "-s", str(folder), str(folder)], check=True
        )


def _lambda_python() -> str | None:
    found = subprocess.run([find_uv_bin(), "python", "find", "--no-project", PYTHON], capture_output=True, text=True)
    if found.returncode:
        print(f"No Python {PYTHON} here, so the layers get no bytecode and will start more slowly.", file=sys.stderr)
        return None
    return found.stdout.strip()


if __name__ == "__main__":
    print(build().root)
