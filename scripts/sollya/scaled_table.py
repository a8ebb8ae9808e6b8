"""Find the factor c for which all of c * 2^(j/8) lie closest to floats.

Softmax is unchanged by a common factor, so this table's rounding error nearly vanishes.
"""

import numpy as np

factors = np.arange(2**23, 2**24, dtype=np.float64) / 2**23
powers = 2.0 ** (np.arange(8) / 8)
errors = np.array([(factors * p).astype(np.float32) / (factors * p) - 1 for p in powers])
spread = np.ptp(errors, axis=0)
best = int(np.argmin(spread))
print(f"relative errors span {spread[best] * 2**24:.3f} * 2^-24")
for entry in np.sort(np.frexp(factors[best] * powers)[0] * 2):  # each scaled into [1, 2)
    print(hex(np.float32(entry).view(np.uint32)))
