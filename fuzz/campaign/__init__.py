"""Campaigns: worker processes check generated programs, and one coordinator keeps the books."""
