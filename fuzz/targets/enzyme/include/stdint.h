// See cstdint.
