"""The card table, where a person plays against agents and reviews records.

`play`, `saved` and `review` do the work, and `web` and `terminal` show it. None holds any rules.
"""
