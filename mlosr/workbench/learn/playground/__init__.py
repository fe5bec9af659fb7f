"""The Playground lesson: rows painted in the plane, and what SLAN and LSMM make of them."""
