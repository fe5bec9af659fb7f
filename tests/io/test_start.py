import subprocess
import sys

SCRIPT = """
import sys
from mlosr.cli import main
main(["info", sys.argv[1]], standalone_mode=False)
print(*sys.modules)
"""
HEAVY = {"h5py", "numba", "openpyxl", "plotly", "pooch", "rich", "scipy.io", "sklearn", "streamlit"}


def test_reading_a_csv_file_loads_no_heavy_library(tmp_path):
    path = tmp_path / "tiny.csv"
    path.write_text("a,b,tags\n1,2,x\n2,3,y\n3,1,x;y\n")
    output = subprocess.check_output([sys.executable, "-c", SCRIPT, path], text=True)
    assert output.startswith("tiny: 3 rows, 2 features, 2 labels")
    assert not HEAVY.intersection(output.split())
