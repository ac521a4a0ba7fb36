"""Banzipao's rules, as kernels over one row. `docs/banzipao.md` has them in words."""
