import re
import sys

import pytest
from support import ROOT, call
from test_python_libraries import imported

pytestmark = pytest.mark.usefixtures("in_process")
PRINTED = {
    "fit_sweep": "The amplitude is 2.00, the damping 0.30 and the stretch 1.05.",
    "forces": "Thirteen atoms settle at the energy -44.3268.",
    "kernel_ridge": "The noise is 0.1, and the error at new points 0.02.",
    "kmeans": "The centres are within 0.0 of the true ones.",
    "nbody": "After 1000 steps, the energy is 1.00 of what it was.",
    "sinkhorn": "To move a cloud by 2 costs 4.0.",
    "sinkhorn_loss": "The points now lie at a radius of 1.0 about (2.0, 1.0).",
}


@pytest.mark.parametrize("example", sorted((ROOT / "examples/python").glob("*.py")), ids=lambda path: path.stem)
def test_an_example_finds_what_it_should(example, tmp_path):
    for library in {"torch", "scipy"} & set(re.findall(r"^(?:import|from) (\w+)", example.read_text(), re.MULTILINE)):
        imported(library)
    assert call(sys.executable, example, cwd=tmp_path) == PRINTED[example.stem] + "\n"
