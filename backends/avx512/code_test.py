"""What the compiler makes of the AVX-512 kernels."""

import re
import subprocess

from testing import RELEASE


def test_no_whole_vector_constant_is_loaded_under_a_mask():
    """With no lane selected, such a load never faults its page in, and takes hundreds of
    nanoseconds each time. Constants of one element lie among those that plain loads read."""
    command = ["llvm-objdump-19", "-d", "--no-show-raw-insn", RELEASE / "backends" / "avx512.so"]
    code = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    masked = re.findall(r"\t(\w+)\t.*\(%rip\), (.*\{%k\d\})", code)
    assert masked
    assert [each for each in masked if not re.search(r"broadcast|s[sd]$", each[0])] == []
