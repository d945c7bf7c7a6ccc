"""What every Numba kernel stands on: the decorators, raw memory access and hashing."""
