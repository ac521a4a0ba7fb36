"""Shengji's rules, as kernels over one row.

A kernel that says `Rule "Name"` carries out that paragraph of `docs/shengji.md`.
"""
