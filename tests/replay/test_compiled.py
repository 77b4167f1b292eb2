import os
import subprocess
import sys

KERNEL = "from rlclaims.replay.compiled import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"


def test_the_cache_lies_where_the_user_says_and_sees_an_edit_to_a_called_kernel(tmp_path):
    (tmp_path / "caller.py").write_text(
        KERNEL.format("from called import inner", "outer", "inner()")
    )
    script = "from caller import outer; print(outer(), len(outer.stats.cache_hits))"
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def result_and_hits(returned):
        (tmp_path / "called.py").write_text(KERNEL.format("", "inner", returned))
        command = [sys.executable, "-c", script]
        return subprocess.check_output(command, cwd=tmp_path, env=settings, text=True).split()

    assert [result_and_hits(n) for n in (1, 1, 22)] == [["1", "0"], ["1", "1"], ["22", "0"]]
    assert {file.relative_to(tmp_path).parts[0] for file in tmp_path.rglob("*.nbi")} == {"cache"}
