"""Short names for things that have none."""

import hashlib
import json

# 48 bits: among 100,000 findings, two share an id less than once in 50,000 folders.
DIGEST_DIGITS = 12


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:DIGEST_DIGITS]
