import pkgutil
import subprocess
import sys
from importlib import import_module

import relook
from relook.checks.owned_records import record_types


def test_erasure_finds_every_type_of_record_without_opencv():
    for module in pkgutil.walk_packages(relook.__path__, "relook."):
        import_module(module.name)
    record_types.cache_clear()
    defined = {kind.__name__ for kind in record_types() if kind.__module__.startswith("relook.")}
    code = (
        "import sys; from relook.checks.owned_records import record_types;"
        "print(*(kind.__name__ for kind in record_types()), *{'cv2', 'numpy'} & set(sys.modules))"
    )
    assert set(subprocess.check_output([sys.executable, "-c", code], text=True).split()) == defined
    assert {"Check", "Finding", "Job", "PartResult", "Turn", "Delivery", "Credential"} <= defined
