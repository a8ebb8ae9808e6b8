"""Keep a build's compile commands, but only one for code that every instruction set shares.

SVE stays, because its header is quick to parse and its lanes are not a constant. So do the objects
that reach each set's own code: exp's variants, and log, which AVX-512 computes in its own way.
"""

import json
import re
import sys

OTHER_SET = re.compile(
    r"(?<!faulty)/(scalar|avx2|avx512|neon|rvv)(_kernels|_library|_unary_\w+)?\.[^/]*$"
)
commands = [
    command
    for command in json.load(sys.stdin)
    if " -c " in command["command"]
    and (not OTHER_SET.search(command["output"]) or "/avx512_unary_log." in command["output"])
]
json.dump(commands, sys.stdout)
