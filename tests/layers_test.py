"""scripts/check-layers passes src/, and refuses each kind of wrong arrow in a copy of it."""
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def faults_with(folder: str, header: str, declared: str = "") -> str:
    with tempfile.TemporaryDirectory() as temporary:
        src = Path(shutil.copytree(ROOT / "src", Path(temporary) / "src"))
        (src / folder / "planted.cpp").write_text(f'#include "{header}"\n')
        lists = (src / folder).parent / "CMakeLists.txt"
        start = f"joules_layer({Path(folder).name} "
        lists.write_text(lists.read_text().replace(start, f"{start}USES {declared} "))
        done = subprocess.run([sys.executable, ROOT / "scripts/check-layers", src], capture_output=True, text=True)
        assert (done.returncode == 0) == (done.stderr == "")
        return done.stderr


class Layers(unittest.TestCase):
    def test_an_allowed_include_passes(self) -> None:
        self.assertEqual(faults_with("tool/store", "profile/run.hpp"), "")

    def test_an_undeclared_include_fails_however_it_is_spelled(self) -> None:
        for header in ("record/sink.hpp", "tool/record/sink.hpp", "../record/sink.hpp"):
            self.assertIn("planted.cpp:1: includes record/", faults_with("tool/store", header))

    def test_declaring_it_does_not_help(self) -> None:
        self.assertIn("report may not use process", faults_with("tool/store", "process/child.hpp", "process"))
        self.assertIn("meter may not use profile", faults_with("library/meter", "profile/run.hpp", "profile"))
        self.assertIn("record alone", faults_with("tool/workflow", "unwind/unwinder.hpp", "unwind"))
        self.assertIn("use each other", faults_with("tool/import", "workflow/console.hpp", "workflow"))


if __name__ == "__main__":
    unittest.main()
