"""Support for the hot loops: compilation and its cache, SIMD and CSR matrices."""
