"""Shengji's rules, as kernels over one row. `docs/shengji.md` has them in words."""
